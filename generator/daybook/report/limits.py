"""Gathers for each of a session's days what its logs say of the plan's limits, and when it spent what."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import fsum

from daybook.model.clock import SLOT_MS
from daybook.model.limits import FULL, Fallback, Limits, Reading, Refusal, thinned_readings
from daybook.report.history import History


class LimitHistory:
    def __init__(self, history: History, calls: Mapping[str, Iterable[tuple[int, float]]]) -> None:
        """Prepare a session's limits. `calls` has the time and the cost of each API call, by day."""
        self._history = history
        self._stated = history.by_day(lambda facts: facts.limits)
        self._fallbacks = history.by_day(lambda facts: facts.fallbacks)
        self._calls = calls

    def on(self, day: str) -> Limits:
        stated = [found.fact._replace(time=found.fact.time or found.time) for found in self._stated[day]]
        readings = thinned_readings(
            Reading(one.time, one.limit_id, one.minutes, one.resets_at, one.percent)
            for one in stated
            if not one.is_refusal
        )
        refusals = sorted(
            {Refusal(one.time, one.limit_id, one.minutes, one.resets_at) for one in stated if one.is_refusal}
        )
        cuts = sorted([*(one.time for one in refusals), *(one.time for one in readings if one.percent >= FULL)])
        return Limits(readings, refusals, self._spending(day, cuts), self._history.lacks("limits", day))

    def fallbacks(self, day: str) -> list[Fallback]:
        return [
            Fallback(found.time, found.fact.original, found.fact.fallback, found.fact.trigger)
            for found in self._fallbacks[day]
        ]

    def _spending(self, day: str, cuts: list[int]) -> list[tuple[int, int, float]]:
        """Add up the day's calls by quarter of an hour, keeping those before and after each of `cuts` apart."""
        parts = defaultdict(list)
        for call in sorted(self._calls.get(day, ())):
            parts[call[0] // SLOT_MS, bisect_left(cuts, call[0])].append(call)
        return [(own[0][0], own[-1][0], round(fsum(usd for _, usd in own), 6)) for own in parts.values()]
