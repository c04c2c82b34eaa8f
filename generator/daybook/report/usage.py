"""Tokens, cost and tool calls, for each day and thread of a session."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from daybook.model.facts import Usage
from daybook.model.spend import Spend, Tokens
from daybook.report.history import History, Log
from daybook.report.prices import Prices, model_name
from daybook.report.sums import by_name

UsageByDay = dict[str, dict[str, "ThreadUsage"]]  # by day, then thread


@dataclass(slots=True)
class ThreadUsage:
    models: list[Spend] = field(default_factory=list)
    tools: Counter[str] = field(default_factory=Counter)
    ran: int = 0


def usage_by_day(history: History, prices: Prices) -> UsageByDay:
    usages: UsageByDay = defaultdict(lambda: defaultdict(ThreadUsage))
    seen: dict[str, set[int]] = defaultdict(set)
    for log in history.logs:
        threads, names = log.facts.records.column("thread"), log.facts.names
        for call in log.facts.calls:
            if (day := log.days[call.at]) and call.key not in seen[day]:
                seen[day].add(call.key)
                used = usages[day][names[threads[call.at]]]
                used.tools[names[call.tool]] += 1
                used.ran += call.ran
        for (day, thread, model), sums in _spend(log, prices).items():
            spend = Spend(model, Tokens(*sums[:4]), sums[4] / 1e10, sums[5])
            usages[day][names[thread]].models.append(spend)
    for used in (used for threads_ in usages.values() for used in threads_.values()):
        used.models = by_name(used.models)
    return usages


def _spend(log: Log, prices: Prices) -> dict[tuple[str, int, str], list[int]]:
    """Four kinds of token, the price in whole ten-billionths of a dollar, and the unpriced tokens."""
    facts, claim = log.facts, log.stored.claim
    lost, larger = set(claim.usage_lost), {row[0]: Usage(*row) for row in claim.usage_larger}
    times, threads = facts.records.column("time"), facts.records.column("thread")
    models = {model: model_name(facts.names[model]) for model in set(facts.usage.column("model"))}
    sums: dict[tuple[str, int, str], list[int]] = defaultdict(lambda: [0] * 6)
    for usage in facts.usage:
        day = log.days[usage.at]
        if not day or usage.key in lost:
            continue
        usage = larger.get(usage.key, usage)
        row = sums[day, threads[usage.at], models[usage.model]]
        row[0] += usage.input
        row[1] += usage.output
        row[2] += usage.cache_write
        row[3] += usage.cache_read
        usd = prices.usd(models[usage.model], usage, times[usage.at])
        if usd is None:
            row[5] += usage.input + usage.output + usage.cache_write + usage.cache_read
        else:
            row[4] += round(usd * 1e10)
    return sums
