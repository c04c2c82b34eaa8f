"""Adds up tokens, cost and tool calls for each day and thread of a session."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from daybook.model.facts import MAIN, Place, Usage
from daybook.model.money import Money
from daybook.model.spend import Spend, Tokens, by_name
from daybook.report.cost.context import Contexts, Rebuild, as_if_cached, rewritten
from daybook.report.cost.price_list import Rates
from daybook.report.cost.prices import Prices, at_rates, blended_rates, is_regional, model_name
from daybook.report.cost.purposes import Purposes, Target, split
from daybook.report.cost.savings import Bill, Habits
from daybook.report.history import History, Log
from daybook.report.work.pulls import Purpose

UsageByDay = dict[str, dict[str, "ThreadUsage"]]  # by day, then thread
_PRICE_UNITS = 1e10  # A dollar has this many, because sums of whole numbers do not depend on their order.


@dataclass(slots=True, eq=False, repr=False)
class ThreadUsage:
    """What one thread spent and which tools it called on one day."""

    models: list[Spend] = field(default_factory=list)
    tools: Counter[str] = field(default_factory=Counter)
    ran: int = 0
    spend_by_place: list[tuple[Place, Spend]] = field(default_factory=list)
    money_by_place: list[tuple[Place, Money]] = field(default_factory=list)
    # This is filled only for a session whose calls went into more than one thing.
    spend_by_purpose: list[tuple[Place, Purpose, Spend]] = field(default_factory=list)
    calls_by_place: dict[Place, int] = field(default_factory=lambda: defaultdict(int))


@dataclass(slots=True, eq=False, repr=False)
class _Sum:
    """A running sum of tokens and their price, which is in `_PRICE_UNITS`."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    price: int = 0
    unpriced: int = 0
    approximate: int = 0

    def add(self, usage: Usage, price: int, *, is_listed: bool, is_blended: bool) -> None:
        self.price += price
        if not is_listed and is_blended:
            self.approximate += usage.context + usage.output
        elif not is_listed:
            self.unpriced += usage.context + usage.output
        self.input += usage.input
        self.output += usage.output
        self.cache_write += usage.cache_write
        self.cache_read += usage.cache_read

    def spend(self, model: str) -> Spend:
        tokens = Tokens(self.input, self.output, self.cache_write, self.cache_read)
        return Spend(model, tokens, self.price / _PRICE_UNITS, self.unpriced, self.approximate)

    def divided(self, target: Target) -> Iterator[tuple[Purpose, Spend]]:
        """Divide the sum among a target's purposes, to the last token."""
        columns = (split(getattr(self, name), target) for name in self.__slots__)
        for (purpose, _), *amounts in zip(target, *columns, strict=True):
            yield purpose, _Sum(*amounts).spend("")


def usage_by_day(history: History, prices: Prices, purposes: Purposes) -> tuple[UsageByDay, Contexts]:
    """Return each thread's spend and tool calls by day, and the session's context sizes and cache rebuilds."""
    contexts = Contexts()
    usages: UsageByDay = defaultdict(lambda: defaultdict(ThreadUsage))
    blended = blended_rates(cost for log in history.logs for cost in log.facts.stated_costs)
    seen: dict[str, set[int]] = defaultdict(set)
    for log in history.logs:
        threads, names = log.threads, log.facts.names
        for call in log.facts.calls:
            if (day := log.days[call.at]) and call.key not in seen[day]:
                seen[day].add(call.key)
                used = usages[day][names[threads[call.at]]]
                used.tools[names[call.tool]] += 1
                used.ran += call.ran
                used.calls_by_place[log.facts.places[log.places[call.at]]] += 1
        sums, by_target = _spend(log, prices, blended, contexts, purposes)
        for (day, thread, place, _), (target, total) in by_target.items():
            parts = usages[day][names[thread]].spend_by_purpose
            parts += [(log.facts.places[place], purpose, spend) for purpose, spend in total.divided(target)]
        for (day, thread, model, place), (total, bill) in sums.items():
            used = usages[day][names[thread]]
            used.spend_by_place.append((log.facts.places[place], total.spend(model)))
            used.money_by_place.append((log.facts.places[place], bill.money()))
    for by_thread in usages.values():
        for used in by_thread.values():
            used.models = by_name(spend for _, spend in used.spend_by_place)
    return usages, contexts


def _spend(
    log: Log, prices: Prices, blended: Mapping[str, Rates], contexts: Contexts, purposes: Purposes
) -> tuple[dict[tuple[str, int, str, int], tuple[_Sum, Bill]], dict[tuple[str, int, int, int], tuple[Target, _Sum]]]:
    """Add up a log's API calls by day, thread, model and place, and again by day, thread, place and target.

    Record context sizes, rebuilds and each call's cost in `contexts`.
    """
    by_target: dict[tuple[str, int, int, int], tuple[Target, _Sum]] = {}
    is_divided = purposes.is_divided
    facts, claim = log.facts, log.stored.claim
    lost, larger = set(claim.usage_lost), {usage.key: usage for usage in map(Usage._make, claim.usage_larger)}
    models = {model: model_name(facts.names[model]) for model in set(facts.usage.column("model"))}
    regional = {model for model in models if is_regional(facts.names[model])}
    services = ["", *facts.names]  # `Usage.tier` is an index into this.
    sums: dict[tuple[str, int, str, int], tuple[_Sum, Bill]] = defaultdict(lambda: (_Sum(), Bill()))
    shows_cache = any(facts.usage.column("cache_read")) or any(facts.usage.column("cache_write"))
    habits: dict[int, Habits] = {}  # by thread
    for usage in facts.usage:
        day, time, thread = log.days[usage.at], log.times[usage.at], log.threads[usage.at]
        if thread not in habits and usage.context:  # A fork's first call is one that counts for its parent.
            habits[thread] = Habits(usage.context, shows_cache=shows_cache)
        if not day or usage.key in lost:
            continue
        usage, model = larger.get(usage.key, usage), models[usage.model]
        if usage.model in regional:
            usage = usage._replace(regional=1)
        listed = prices.rates(model, usage, time, services[usage.tier])
        rates, context = listed or blended.get(model), usage.context
        usd = at_rates(usage, rates) if rates else 0
        contexts.costs[day].add(time, usd)
        place, units, is_listed = log.places[usage.at], round(usd * _PRICE_UNITS), listed is not None
        total, bill = sums[day, thread, model, place]
        total.add(usage, units, is_listed=is_listed, is_blended=model in blended)
        standard = rates
        if rates:
            bill.add(usage, context, rates)
            if usage.fast:
                standard = bill.add_premium(usage, rates, prices.rates(model, usage._replace(fast=0), time))
        if is_divided:
            target = purposes.at(time, facts.names[thread])
            if (key := (day, thread, place, id(target))) not in by_target:  # Hashing a target would be slow.
                by_target[key] = target, _Sum()
            by_target[key][1].add(usage, units, is_listed=is_listed, is_blended=model in blended)
        own = habits.get(thread)
        if not (own and context) or (own.before and own.before.at == usage.at):
            continue  # It is a search, or another model's part in a call.
        if facts.names[thread] == MAIN:
            contexts.sizes[day].add(time, context)
        if tokens := rewritten(own.before, usage) if own.before else 0:
            extra = max(0, usd - at_rates(as_if_cached(usage, tokens), rates)) if rates else 0
            contexts.rebuilds[day].append(Rebuild(time, extra, facts.names[thread] == MAIN))
        own.add(usage, context, time, tokens, standard, bill)
    return sums, by_target
