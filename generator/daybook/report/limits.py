"""Gathers for each of a session's days what its logs say of the plan's limits, and when it spent what."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from math import fsum

from daybook.model.clock import SLOT_MS
from daybook.model.facts import Usage
from daybook.model.limits import FULL, Fallback, Limits, Reading, Refusal, thinned_readings
from daybook.report.cost.prices import Prices, at_rates, blended_rates, is_regional, model_name
from daybook.report.history import History


class LimitHistory:
    def __init__(self, history: History, prices: Prices) -> None:
        self._history = history
        self._stated = history.by_day(lambda facts: facts.limits)
        self._fallbacks = history.by_day(lambda facts: facts.fallbacks)
        self._calls: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for day, time, usd in _priced_calls(history, prices):
            self._calls[day].append((time, usd))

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
        is_partial = any(not log.facts.knows("limits") and day in log.days for log in self._history.logs)
        return Limits(readings, refusals, self._spending(day, cuts), is_partial)

    def fallbacks(self, day: str) -> list[Fallback]:
        return [
            Fallback(found.time, found.fact.original, found.fact.fallback, found.fact.trigger)
            for found in self._fallbacks[day]
        ]

    def _spending(self, day: str, cuts: list[int]) -> list[tuple[int, int, float]]:
        """Add up the day's calls by quarter of an hour, keeping those before and after each of `cuts` apart."""
        parts = defaultdict(list)
        for call in sorted(self._calls[day]):
            parts[call[0] // SLOT_MS, bisect_left(cuts, call[0])].append(call)
        return [(own[0][0], own[-1][0], round(fsum(usd for _, usd in own), 6)) for own in parts.values()]


def _priced_calls(history: History, prices: Prices) -> Iterator[tuple[str, int, float]]:
    """Yield the day, time and cost of each API call that counts for the session."""
    blended = blended_rates(cost for log in history.logs for cost in log.facts.stated_costs)
    for log in history.logs:
        names, claim, days, times = log.facts.names, log.stored.claim, log.days, log.times
        lost, larger = set(claim.usage_lost), {usage.key: usage for usage in map(Usage._make, claim.usage_larger)}
        models = {at: (model_name(names[at]), is_regional(names[at])) for at in set(log.facts.usage.column("model"))}
        services = ["", *names]
        for usage in log.facts.usage:
            if (day := days[usage.at]) and usage.key not in lost:
                time, (model, regional) = times[usage.at], models[usage.model]
                usage = larger.get(usage.key, usage)
                usage = usage._replace(regional=1) if regional else usage
                rates = prices.rates(model, usage, time, services[usage.tier]) or blended.get(model)
                yield day, time, at_rates(usage, rates) if rates else 0.0
