"""Measures each thread's context at each API call, and finds where its cache had to be written again."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import ceil
from typing import Generic, NamedTuple, TypeVar

from daybook.model.facts import Usage

SMALLEST_REBUILD = 10_000  # tokens; less is the churn of any conversation
_MOST_POINTS = 160

Amount = TypeVar("Amount", int, float)


class Rebuild(NamedTuple):
    """An API call that wrote its context to the cache again, and what that cost extra."""

    time: int
    usd: float
    is_main: bool


class Series(Generic[Amount]):
    """Holds a time and an amount for each API call, in arrays, which take a seventh of the memory of tuples."""

    def __init__(self, amounts: "array[Amount]") -> None:
        """Start a series. `amounts` is an empty array of the type that the amounts have."""
        self._times = array("q")
        self._amounts: array[Amount] = amounts

    def __iter__(self) -> Iterator[tuple[int, Amount]]:
        return zip(self._times, self._amounts, strict=True)

    def add(self, time: int, amount: Amount) -> None:
        self._times.append(time)
        self._amounts.append(amount)


class Contexts:
    """Holds a session's context sizes, its cache rebuilds, and the time and cost of each API call, by day."""

    def __init__(self) -> None:
        self.sizes: dict[str, Series[int]] = defaultdict(lambda: Series(array("q")))  # These are the main thread's.
        self.rebuilds: dict[str, list[Rebuild]] = defaultdict(list)
        self.costs: dict[str, Series[float]] = defaultdict(lambda: Series(array("d")))


def rewritten(before: Usage, call: Usage) -> int:
    """Count the tokens that `call` wrote to the cache though the call before it had left them there.

    A context that has shrunk, as after a compaction, is new text and no rebuild.
    """
    cached = before.cache_read + before.cache_write
    lost = min(call.cache_write, cached - call.cache_read)
    return lost if lost >= SMALLEST_REBUILD and lost >= cached // 2 and not has_shrunk(before, call) else 0


def sent_again(before: Usage, call: Usage) -> int:
    """Count the tokens of a lost cache for a model that logs no cache writes, where they show as plain input."""
    if before.cache_write or call.cache_write:
        return 0
    lost = min(call.input, before.context - call.cache_read)
    return lost if lost >= max(SMALLEST_REBUILD, before.context // 2) and not has_shrunk(before, call) else 0


def has_shrunk(before: Usage, call: Usage) -> bool:
    """Return whether the context lost more than a tenth between two calls."""
    return call.context * 10 < before.context * 9


def as_if_cached(call: Usage, tokens: int) -> Usage:
    """Return an API call as it would have been had it read these tokens from the cache and not written them."""
    written = call.cache_write - tokens
    return call._replace(
        cache_write=written,
        cache_write_1h=call.cache_write_1h * written // call.cache_write,
        cache_read=call.cache_read + tokens,
    )


def thinned(points: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Thin a chart's points, keeping each interval's lowest and highest, so that no peak or compaction is lost."""
    points = sorted(points)
    if len(points) <= _MOST_POINTS:
        return points
    step = ceil(len(points) * 2 / _MOST_POINTS)
    stretches = (points[start : start + step] for start in range(0, len(points), step))
    kept = {pick(stretch, key=lambda point: point[1]) for stretch in stretches for pick in (min, max)}
    return sorted({points[0], *kept, points[-1]})
