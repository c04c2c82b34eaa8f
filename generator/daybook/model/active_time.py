"""Measures active time, which is the intervals in which a session's records follow each other closely."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

IDLE_MS = 5 * 60 * 1000
Interval = tuple[int, int]


def active_spans(times: Iterable[int]) -> list[Interval]:
    """Return the intervals in which records are at most five minutes apart."""
    spans: list[Interval] = []
    start = end = 0
    for time in sorted(times):
        if not start or time - end > IDLE_MS:
            if start:
                spans.append((start, end))
            start = time
        end = time
    return [*spans, (start, end)] if start else spans


def joined_spans(spans: Iterable[Interval]) -> list[Interval]:
    """Sort one session's intervals, and join those that are at most five minutes apart."""
    joined: list[Interval] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= IDLE_MS:
            start, reached = joined.pop()
            end = max(end, reached)
        joined.append((start, end))
    return joined


def union_ms(spans: Iterable[Interval]) -> int:
    """Return the milliseconds that the intervals cover, counting an overlap once."""
    total = reached = 0
    for start, end in sorted(spans):
        if end > reached:
            total += end - max(start, reached)
            reached = end
    return total


def uncovered(spans: Iterable[Interval], covering: Sequence[Interval]) -> Iterator[Interval]:
    """Yield the parts of intervals that lie outside the covering ones, which are sorted and do not overlap."""
    for start, end in spans:
        for first, last in covering[bisect_left(covering, start, key=itemgetter(1)) :]:
            if first > end:
                break
            if first > start:
                yield start, first
            start = last
        if start < end:
            yield start, end
