"""Works out, call by call, what each kind of token cost and what a change of habit would have saved.

`docs/money.md` gives the method. Each saving is taken from what the ones before it leave of a call's cost.
"""

from dataclasses import dataclass

from daybook.model.facts import Usage
from daybook.model.money import LONG_CONTEXT, SUMMARY, Money
from daybook.report.cost.context import SMALLEST_REBUILD, has_shrunk, sent_again
from daybook.report.cost.price_list import Rates
from daybook.report.cost.prices import at_rates

_FIVE_MINUTES, _HOUR = 300_000, 3_600_000


@dataclass(slots=True, eq=False, repr=False)
class Bill:
    """A running `Money`. Its amounts are in millionths of a dollar, which is what tokens times rates come to."""

    input: float = 0
    output: float = 0
    cache_write: float = 0
    cache_read: float = 0
    other: float = 0
    premium_tier: float = 0
    cache_after_break: float = 0
    cache_after_change: float = 0
    long_context: float = 0
    cache_unknown: float = 0
    calls: int = 0
    context: int = 0

    def add(self, call: Usage, context: int, rates: Rates) -> None:
        """Add what a call paid for each kind of token."""
        self.input += call.input * rates.input
        self.output += call.output * rates.output
        self.cache_read += call.cache_read * rates.cache_read
        hour = call.cache_write_1h
        self.cache_write += (call.cache_write - hour) * rates.cache_write + hour * rates.cache_write_1h
        self.other += call.searches * rates.searches * 1e3
        if context:
            self.calls += 1
            self.context += context

    def add_premium(self, call: Usage, paid: Rates, standard: Rates | None) -> Rates:
        """Add what a call paid above the standard tier, and return the rates at which its other savings count."""
        extra = at_rates(call, paid) - at_rates(call, standard) if standard else 0
        if not standard or extra <= 0:
            return paid
        self.premium_tier += extra * 1e6
        return standard

    def money(self) -> Money:
        dollars = {name: round(getattr(self, name) / 1e6, 10) for name in Money._fields[:-2]}
        return Money(**dollars, calls=self.calls, context=self.context)


class Habits:
    """Follows one thread's calls, and adds to their bills what keeping the cache and compacting would have saved."""

    __slots__ = ("_compacted", "_debt", "_dropped", "_is_hourly", "_shows_cache", "_time", "before")

    def __init__(self, first_context: int, *, shows_cache: bool) -> None:
        self.before: Usage | None = None
        self._time, self._is_hourly, self._shows_cache = 0, False, shows_cache
        self._compacted = first_context + SUMMARY
        self._dropped = 0  # The imagined compactions have taken this many tokens out of the context.
        self._debt = 0.0  # They cost this much more than they have saved so far.

    def add(self, call: Usage, context: int, time: int, rewritten: int, rates: Rates | None, bill: Bill) -> None:
        """Follow a call. `rewritten` counts the tokens that it wrote to the cache again."""
        if self.before and rates:
            lost = 0
            if rewritten or call.input >= SMALLEST_REBUILD:
                lost = self._add_lost_cache(self.before, call, time, rewritten, rates, bill)
            if self._dropped and has_shrunk(self.before, call):  # It was really compacted.
                self._dropped = 0
            elif self._dropped:
                saved = min(self._dropped, call.cache_read + lost) * rates.cache_read
                self._settle(saved, bill)
        if call.cache_write:
            self._is_hourly = call.cache_write_1h * 2 > call.cache_write
        if rates and context - self._dropped > LONG_CONTEXT > self._compacted:
            self._dropped = context - self._compacted
            self._settle(
                -SUMMARY * (rates.output + (rates.cache_write_1h if self._is_hourly else rates.cache_write)), bill
            )
        self.before, self._time = call, time

    def _add_lost_cache(self, before: Usage, call: Usage, time: int, rewritten: int, rates: Rates, bill: Bill) -> int:
        """Add what a lost cache cost beyond reading it, and return how many tokens that saving is for."""
        is_break = time - self._time > (_HOUR if self._is_hourly else _FIVE_MINUTES)
        if tokens := rewritten:
            hourly = call.cache_write_1h / call.cache_write
            rate = rates.cache_write * (1 - hourly) + rates.cache_write_1h * hourly
        else:
            tokens, rate = sent_again(before, call), rates.input
            if not self._shows_cache:
                bill.cache_unknown += tokens * rate
                return 0
            # A cache that is kept without being asked for also misses by chance, which no habit would prevent.
            if not is_break and (call.model, call.tier) == (before.model, before.tier):
                return 0
        if rate <= rates.cache_read:
            return 0
        if is_break:
            bill.cache_after_break += tokens * (rate - rates.cache_read)
        else:
            bill.cache_after_change += tokens * (rate - rates.cache_read)
        return tokens

    def _settle(self, amount: float, bill: Bill) -> None:
        """Add a gain or a cost of compacting. A bill never goes below zero: later calls pay off the rest."""
        balance = bill.long_context + amount - self._debt
        bill.long_context, self._debt = (balance, 0.0) if balance > 0 else (0.0, -balance)
