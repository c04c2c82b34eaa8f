"""Counts each request's tokens once, from the three places in which Copilot states them.

The usage table has every request, rewound ones too. Newer versions also write each as an event. A run that has
neither is known only by the totals of its shutdown.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from daybook.model.facts import MAIN
from daybook.model.keys import key_of
from daybook.readers.fields import Json, count, ident, mapping, text, timestamp

_COUNTS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_MOST_REWOUND = 10_000  # A larger count of requests is damage, and must not fill the memory.


class Request(NamedTuple):
    key: int
    time: int
    thread: str
    model: str
    tokens: tuple[int, int, int, int, int]  # These are in the order of `Usage`.


class Requests:
    """Gives out a session's requests as its events are read."""

    def __init__(self, session: str, rows: list[Json]) -> None:
        self._session = session
        self._met: Counter[tuple[str, int, int]] = Counter()
        self._rows = deque(self._request("row", row, timestamp(row), ident(row, "agentId") or MAIN) for row in rows)
        self._in_table = {row.key for row in self._rows}
        self.first_row_time = self._rows[0].time if rows else 0
        self._totals: dict[str, list[int]] = {}  # These are by model, as of the last shutdown.
        self._replies: dict[str, list[int]] = defaultdict(list)  # These are by model, since the last shutdown.
        self._is_itemised = False  # This is true if any request since the last shutdown was stated on its own.

    def rows_until(self, time: float) -> Iterator[Request]:
        """Yield the table's requests that were made by this time and have not been given out."""
        while self._rows and self._rows[0].time <= time:
            self._is_itemised = True
            yield self._rows.popleft()

    def stated(self, usage: Json, time: int, thread: str, *, is_compaction: bool) -> Iterator[Request]:
        """Yield the request that an event states, unless the table has it."""
        self._is_itemised |= not is_compaction  # A shutdown's totals leave compactions out.
        request = self._request("event", usage, time, thread)
        if any(request.tokens) and request.key not in self._in_table:
            yield request

    def replied(self, model: str, at: int) -> None:
        self._replies[model].append(at)

    def at_shutdown(self, shutdown: Json) -> Iterator[tuple[int, Request]]:
        """Yield what a run added to the totals, if nothing else told of it, each part with the position of a reply.

        A model's total is spread evenly over its requests. As one request it would be priced as a huge context.
        """
        replies, is_itemised = self._replies, self._is_itemised
        self._replies, self._is_itemised = defaultdict(list), False
        every = sorted(at for places in replies.values() for at in places)
        metrics = mapping(shutdown, "modelMetrics")
        for model in metrics:
            usage, requests = (mapping(mapping(metrics, model), name) for name in ("usage", "requests"))
            now = [count(requests, "count"), *(count(usage, name) for name in _COUNTS)]
            added = [new - old for new, old in zip(now, self._totals.get(model, [0] * len(now)), strict=True)]
            self._totals[model] = now
            if is_itemised or not any(added[1:]):
                continue
            made, *tokens = now if min(added) < 0 else added  # Older versions began again from zero when resumed.
            places = replies.get(model) or every[: made or 1]
            # Rewound requests go with the first reply, so a ledger that saw them before does not count them again.
            places = places[:1] * min(made - len(places), _MOST_REWOUND) + places
            for n, at in enumerate(places):
                share = {name: (total + n) // len(places) for name, total in zip(_COUNTS, tokens, strict=True)}
                request = self._request("total", {**share, "model": model}, 0, MAIN)
                yield at, request._replace(key=key_of(f"share of {request.key}"))

    def _request(self, source: str, usage: Json, time: int, thread: str) -> Request:
        """Make a request. A row and an event share no id, so its key comes from its counts, which they do share."""
        sent, output, read, written = (count(usage, name) for name in _COUNTS)
        self._met[source, sent, output] += 1
        key = key_of(f"usage {self._session} {sent} {output} {self._met[source, sent, output]}")
        tokens = max(0, sent - read - written), output, written, 0, read  # Copilot's input includes the cache.
        return Request(key, time, thread, text(usage, "model"), tokens)
