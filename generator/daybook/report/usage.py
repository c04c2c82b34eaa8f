"""Tokens, cost and tool calls, for each day and thread of a session."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from daybook.model.facts import Usage
from daybook.model.spend import Spend, Tokens
from daybook.report.history import History, Log
from daybook.report.price_list import Rates
from daybook.report.prices import Prices, at_rates, blended_rates, is_regional, model_name
from daybook.report.sums import by_name

UsageByDay = dict[str, dict[str, "ThreadUsage"]]  # by day, then thread
_PRICE_UNITS = 1e10  # to a dollar: sums of whole numbers do not depend on their order


@dataclass(slots=True)
class ThreadUsage:
    models: list[Spend] = field(default_factory=list)
    tools: Counter[str] = field(default_factory=Counter)
    ran: int = 0


@dataclass(slots=True)
class _Sum:
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    price: int = 0
    unpriced: int = 0
    approximate: int = 0

    def spend(self, model: str) -> Spend:
        tokens = Tokens(self.input, self.output, self.cache_write, self.cache_read)
        return Spend(model, tokens, self.price / _PRICE_UNITS, self.unpriced, self.approximate)


def usage_by_day(history: History, prices: Prices) -> UsageByDay:
    usages: UsageByDay = defaultdict(lambda: defaultdict(ThreadUsage))
    blended = blended_rates(cost for log in history.logs for cost in log.facts.stated_costs)
    seen: dict[str, set[int]] = defaultdict(set)
    for log in history.logs:
        threads, names = log.facts.records.column("thread"), log.facts.names
        for call in log.facts.calls:
            if (day := log.days[call.at]) and call.key not in seen[day]:
                seen[day].add(call.key)
                used = usages[day][names[threads[call.at]]]
                used.tools[names[call.tool]] += 1
                used.ran += call.ran
        for (day, thread, model), total in _spend(log, prices, blended).items():
            usages[day][names[thread]].models.append(total.spend(model))
    for used in (used for threads_ in usages.values() for used in threads_.values()):
        used.models = by_name(used.models)
    return usages


def _spend(log: Log, prices: Prices, blended: Mapping[str, Rates]) -> dict[tuple[str, int, str], _Sum]:
    """By day, thread and model."""
    facts, claim = log.facts, log.stored.claim
    lost, larger = set(claim.usage_lost), {usage.key: usage for usage in map(Usage._make, claim.usage_larger)}
    times, threads = facts.records.column("time"), facts.records.column("thread")
    models = {model: model_name(facts.names[model]) for model in set(facts.usage.column("model"))}
    regional = {model for model in models if is_regional(facts.names[model])}
    sums: dict[tuple[str, int, str], _Sum] = defaultdict(_Sum)
    for usage in facts.usage:
        day = log.days[usage.at]
        if not day or usage.key in lost:
            continue
        usage, model = larger.get(usage.key, usage), models[usage.model]
        total = sums[day, threads[usage.at], model]
        total.input += usage.input
        total.output += usage.output
        total.cache_write += usage.cache_write
        total.cache_read += usage.cache_read
        usd = prices.usd(model, usage._replace(regional=1) if usage.model in regional else usage, times[usage.at])
        if usd is None:
            tokens = usage.input + usage.output + usage.cache_write + usage.cache_read
            if model not in blended:
                total.unpriced += tokens
                continue
            total.approximate += tokens
            usd = at_rates(usage, blended[model])
        total.price += round(usd * _PRICE_UNITS)
    return sums
