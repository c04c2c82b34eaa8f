"""Adds figures up. Every sum is independent of the order of its parts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum
from typing import NamedTuple, TypeVar

from daybook.model.reports import Figures
from daybook.model.spend import Spend, Tokens

IDLE_MS = 5 * 60 * 1000
Interval = tuple[int, int]
_COUNTS = [name for name in Figures._fields if name not in ("active_ms", "spend")]


def total_spend(parts: Iterable[Spend], name: str = "") -> Spend:
    listed = list(parts)
    if len(listed) < 2:
        return listed[0]._replace(name=name) if listed else Spend(name)
    _, tokens, usd, unpriced, approximate = zip(*listed, strict=True)
    return Spend(name, Tokens(*map(sum, zip(*tokens, strict=True))), fsum(usd), sum(unpriced), sum(approximate))


def by_name(parts: Iterable[Spend]) -> list[Spend]:
    """One sum for each name that has any tokens, dearest first."""
    named = defaultdict(list)
    for part in parts:
        named[part.name].append(part)
    sums = [total_spend(group, name) for name, group in named.items()]
    return sorted((spend for spend in sums if any(spend.tokens)), key=lambda spend: (-spend.usd, spend.name))


def total_figures(parts: Sequence[Figures], active_ms: int) -> Figures:
    counts = {name: sum(getattr(part, name) for part in parts) for name in _COUNTS}
    return Figures(**counts, active_ms=active_ms, spend=total_spend(part.spend for part in parts))


def total_days(days: Sequence[Figures]) -> Figures:
    """Different days cannot overlap, so their active time adds up."""
    return total_figures(days, sum(day.active_ms for day in days))


def active_spans(times: Iterable[int]) -> list[Interval]:
    """Intervals in which records are at most five minutes apart."""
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
    joined: list[Interval] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] <= IDLE_MS:
            start, reached = joined.pop()
            end = max(end, reached)
        joined.append((start, end))
    return joined


def union_ms(spans: Iterable[Interval]) -> int:
    total = reached = 0
    for start, end in sorted(spans):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def person_ms(parts: Iterable[tuple[str, Iterable[Interval]]]) -> int:
    """One person's parallel sessions do not add up, and two people's do."""
    spans: dict[str, list[Interval]] = defaultdict(list)
    for person, active in parts:
        spans[person] += active
    return sum(map(union_ms, spans.values()))


def ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    """Most frequent first."""
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def total_counts(pairs: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for name, count in pairs:
        counts[name] += count
    return ranked(counts)


def most_used(pairs: Iterable[tuple[str, int]]) -> str:
    """Of the values that are not empty."""
    return next((value for value, _ in total_counts(pairs) if value), "")


Row = TypeVar("Row", bound=NamedTuple)


def overlaid(new: Row, old: Row) -> Row:
    """`new`, with each of its empty fields taken from `old`."""
    return new._make(value or fallback for value, fallback in zip(new, old, strict=True))
