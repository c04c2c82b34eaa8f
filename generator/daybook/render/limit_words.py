"""Puts limits, plans and model fallbacks into words."""

from collections import Counter
from collections.abc import Sequence

from daybook.model.clock import Clock
from daybook.model.headlines import product
from daybook.model.limits import FIVE_HOURS, WEEK, Fallback
from daybook.render import human
from daybook.summary.limits import Limit, Plan, Reached

_WINDOWS = {0: "usage", FIVE_HOURS: "five-hour", 1440: "daily", WEEK: "weekly"}
_TRIGGERS = {"overloaded": ", which was overloaded", "model_not_found": ", which was not available"}


def account_name(account: Limit | Plan) -> str:
    return product(account.agent) + (f" ({account.source})" if account.source else "")


def limit_name(limit: Limit) -> str:
    """Name a limit, as in `Codex five-hour limit`."""
    units = ((1440, "day"), (60, "hour"), (1, "minute"))
    length = next(f"{limit.minutes // size}-{unit}" for size, unit in units if limit.minutes % size == 0)
    which = "" if limit.limit_id in ("", limit.agent) else f" for {human.brief(limit.limit_id, 40)}"
    return f"{account_name(limit)} {_WINDOWS.get(limit.minutes, length)} limit{which}"


def limit_summary(limit: Limit) -> str:
    """Say how near a limit came, or how often it was reached."""
    if limit.reached:
        return f"reached {human.times(len(limit.reached))}"
    return f"peaked at {limit.peak:g}%"


def reset_words(reached: Reached, clock: Clock) -> str:
    """Say when a limit reset, with the date if that was on another day."""
    if not reached.resets_at:
        return "reset time not logged"
    if clock.day(reached.resets_at) == clock.day(reached.time):
        return f"reset at {human.time_of_day(reached.resets_at, clock)}"
    return f"reset on {human.moment(reached.resets_at, clock)}"


def lost_words(reached: Reached) -> str:
    """Say how long work was held up. With no later call in the report, the wait for the reset is only a bound."""
    if not reached.refused_at:
        return "no work was blocked in these logs"
    if not reached.lost_ms:
        return "a call was refused"
    return f"{'' if reached.resumed_at else 'up to '}{human.duration(reached.lost_ms)} lost"


def plan_words(plan: Plan) -> str:
    """Set the value of a month's work beside the plan's price, and say how often a limit was reached."""
    value, price = plan.value, human.dollars(plan.price).removesuffix(".00")
    words = f"The work would have cost {human.cost(value) or '$0'} at list prices, against {price} paid"
    if plan.price and value.usd and not value.unpriced:
        ratio = value.usd / plan.price
        share = f"{ratio:.1f} times" if ratio >= 1 else "under 1% of" if ratio < 0.01 else f"{int(ratio * 100)}% of"
        words += f": {share} the price"
    if plan.reached:
        return f"{words}. A limit was reached {'at least ' if plan.is_partial else ''}{human.times(plan.reached)}."
    if plan.is_partial:
        return f"{words}. Whether a limit was reached is not known for every session."
    return f"{words}. The logs show no limit reached."


def fallback_words(fallbacks: Sequence[Fallback]) -> str:
    """Say which models took over from which, and why if the reason is a known one."""
    changes = Counter(
        f"to {human.brief(one.fallback, 60)}"
        + (f" from {human.brief(one.original, 60)}{_TRIGGERS.get(one.trigger, '')}" if one.original else "")
        for one in fallbacks
    )
    return "Fell back " + "; ".join(words + (f" ({human.times(n)})" if n > 1 else "") for words, n in changes.items())
