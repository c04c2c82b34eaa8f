"""Reads token usage, once per API call."""

from daybook.model.facts import Facts, Usage
from daybook.model.keys import key_of
from daybook.readers.fields import Json, count, mapping, mappings, text
from daybook.readers.protocol import Entry

SYNTHETIC = "<synthetic>"


class UsageReader:
    """One call is written as several records, whose output count grows from one to the next."""

    def __init__(self, facts: Facts, names: dict[str, int]) -> None:
        self._facts = facts
        self._names = names
        self._rows: dict[int, int] = {}
        self._last: tuple[str, Json, int] = ("", {}, 0)

    def read(self, entry: Entry, message: Json, at: int, session: str) -> None:
        usage, model = mapping(message, "usage"), text(message, "model")
        if not usage or model == SYNTHETIC:
            return
        call = text(message, "id") or str(entry.key)
        if not text(entry.record, "requestId"):  # gateways reuse message ids between sessions
            call = f"{call} {session}"
        if call == self._last[0] and usage == self._last[1] and entry.time >= self._last[2]:
            return
        self._last = call, usage, entry.time
        self._add(call, at, model, usage)
        for place, iteration in enumerate(mappings(usage, "iterations")) if "iterations" in usage else ():
            if iteration.get("type") == "advisor_message":
                self._add(f"{call} advisor {place}", at, text(iteration, "model") or model, iteration)

    def _add(self, call: str, at: int, model: str, usage: Json) -> None:
        tiers = mapping(usage, "cache_creation")
        hour = count(tiers, "ephemeral_1h_input_tokens")
        written = count(usage, "cache_creation_input_tokens") or hour + count(tiers, "ephemeral_5m_input_tokens")
        key = key_of(call)
        new = (
            key,
            at,
            self._names.setdefault(model or "unknown model", len(self._names)),
            usage.get("speed") == "fast",
            count(usage, "input_tokens"),
            count(usage, "output_tokens"),
            written,
            min(hour, written),
            count(usage, "cache_read_input_tokens"),
            count(mapping(usage, "server_tool_use"), "web_search_requests"),
        )
        rows, records = self._facts.usage, self._facts.records
        row = self._rows.get(key)
        if row is None:
            self._rows[key] = len(self._rows)
            rows.add(*new)
        else:
            old, again = rows[row], Usage._make(new)
            rows[row] = again.at_largest(old) if records[at].time < records[old.at].time else old.at_largest(again)
