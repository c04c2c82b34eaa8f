"""Reads token usage, once per API call."""

from daybook.model.facts import Facts, StatedCost, Usage
from daybook.model.keys import key_of
from daybook.readers.claude.calls import Outcome
from daybook.readers.fields import Json, count, mapping, mappings, text
from daybook.readers.protocol import Entry

SYNTHETIC = "<synthetic>"
MODEL_CALLS = "model-calls"
"""This thread holds the calls that compact a conversation. Its records are no messages."""


def stated_costs(record: Json) -> list[StatedCost]:
    """Return the costs in a `cost-state` record, or none if Claude Code lacked a price and so only guessed."""
    models = {} if record.get("hasUnknownModelCost") is True else mapping(record, "modelUsage")
    return [
        StatedCost(
            model,
            float(usd),
            count(used, "inputTokens"),
            count(used, "outputTokens"),
            count(used, "cacheCreationInputTokens"),
            min(count(used, "cacheCreationEphemeral1hInputTokens"), count(used, "cacheCreationInputTokens")),
            count(used, "cacheReadInputTokens"),
            count(used, "webSearchRequests"),
        )
        for model, used in models.items()
        if type(used) is dict and type(usd := used.get("costUSD", 0)) in (int, float) and 0 < usd < 1e7
    ]


class UsageReader:
    """Counts each API call once. A call is written as several records, whose output count grows."""

    def __init__(self, facts: Facts, names: dict[str, int]) -> None:
        self._facts = facts
        self._names = names
        self._rows: dict[int, int] = {}
        self._last: tuple[str, Json, int] = ("", {}, 0)
        self._models: dict[str, str] = {}  # each thread's latest

    def read(self, entry: Entry, message: Json, at: int, session: str) -> None:
        usage, model = mapping(message, "usage"), text(message, "model")
        if not usage or model == SYNTHETIC:
            return
        call = text(message, "id") or str(entry.key)
        if not text(entry.record, "requestId"):  # gateways reuse message ids between sessions
            call = f"{call} {session}"
        if call == self._last[0] and usage == self._last[1] and entry.time >= self._last[2]:
            return
        self._last, self._models[entry.thread] = (call, usage, entry.time), model
        self._add(call, at, model, usage)
        if "iterations" not in usage:
            return
        iterations = mappings(usage, "iterations")
        for place, iteration in enumerate(iterations):
            if iteration.get("type") == "advisor_message":
                self._add(f"{call} advisor {place}", at, text(iteration, "model") or model, iteration)
            elif iteration.get("type") == "fallback_message":
                self._fall_back(call, at, text(iteration, "model") or model, iterations[:place])

    def _fall_back(self, call: str, at: int, served: str, earlier: list[Json]) -> None:
        """Give a call to the model that took it over, and record what those that declined it had used.

        The call's totals leave those out. One that declined before any output is not billed.
        """
        # The call's first record may have been written while the first model was still answering.
        self._facts.usage.put(self._rows[key_of(call)], "model", self._model(served))
        for place, iteration in enumerate(earlier):
            is_reply = iteration.get("type") in ("message", "fallback_message")
            if is_reply and count(iteration, "output_tokens") and text(iteration, "model") != served:
                self._add(f"{call} declined {place}", at, text(iteration, "model"), iteration)

    def read_model_call(self, entry: Entry, at: int) -> None:
        """Record a call that Claude Code made for itself. One record has what was sent, and a later one what came."""
        call = mapping(entry.record, "attachment")
        if call.get("type") == "model_call":
            model = text(mapping(call, "sent"), "model") or self._models.get(MODEL_CALLS, "")
            self._models[MODEL_CALLS] = model
            if usage := mapping(mapping(call, "came"), "usage"):
                self._add(text(mapping(call, "came"), "requestId") or str(entry.key), at, model, usage)

    def read_searches(self, outcome: Outcome, at: int) -> None:
        """Record web searches. Each is an API call of its own, of which the log has only a count."""
        if outcome.call.name == "WebSearch" and (searches := count(outcome.details, "searchCount")):
            usage = {"server_tool_use": {"web_search_requests": searches}}
            self._add(f"{outcome.call.id} searches", at, self._models.get(outcome.call.thread, ""), usage)

    def _model(self, name: str) -> int:
        return self._names.setdefault(name or "unknown model", len(self._names))

    def _add(self, call: str, at: int, model: str, usage: Json) -> None:
        tiers = mapping(usage, "cache_creation")
        hour = count(tiers, "ephemeral_1h_input_tokens")
        written = count(usage, "cache_creation_input_tokens") or hour + count(tiers, "ephemeral_5m_input_tokens")
        key = key_of(call)
        new = (
            key,
            at,
            self._model(model),
            usage.get("speed") == "fast",
            count(usage, "input_tokens"),
            count(usage, "output_tokens"),
            written,
            min(hour, written),
            count(usage, "cache_read_input_tokens"),
            count(mapping(usage, "server_tool_use"), "web_search_requests"),
            usage.get("inference_geo") == "us",
            0,  # Fast mode is the only tier that Claude Code asks for.
        )
        rows, records = self._facts.usage, self._facts.records
        row = self._rows.get(key)
        if row is None:
            self._rows[key] = len(self._rows)
            rows.add(*new)
        else:
            old, again = rows[row], Usage._make(new)
            rows[row] = again.at_largest(old) if records[at].time < records[old.at].time else old.at_largest(again)
