"""Picks the savings that are worth showing, with the sessions that caused them and the figures to compare with."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.money import Money
from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.model.text import composed
from daybook.summary.slices import Total

_LEAST_USD, _LEAST_SHARE = 1, 1 / 30
_MOST_SAVINGS, _MOST_CAUSES = 3, 3
_NAMES = {
    "premium_tier": composed("premium_tier"),
    "cache_after_break": composed("cache_after_break"),
    "cache_after_change": composed("cache_after_change"),
    "long_context": composed("long_context"),
}


class Cause(NamedTuple):
    session: Session
    usd: float


class Compared(NamedTuple):
    """The same saving in another week or month."""

    period: str
    usd: float | None  # It is None if that period's cards cannot tell.
    cost: float


class Saving(NamedTuple):
    kind: str
    usd: float
    causes: Sequence[Cause] = ()  # The largest is first, as in `agents`.
    agents: Sequence[str] = ()  # These coding agents had a tenth of it or more.
    compared: Sequence[Compared] = ()


class Spending(NamedTuple):
    """Where the money of a period, a project, a person or a session went."""

    name: str = composed("")
    spend: Spend = Spend(composed(""))
    money: Money = Money()
    savings: Sequence[Saving] = ()  # The largest is first.
    mended: Sequence[Saving] = ()  # These were worth showing in the period before, and no longer are.


def is_notable(usd: float, spend: Spend) -> bool:
    """Return whether an amount is at least a dollar and a thirtieth of the cost."""
    return usd >= _LEAST_USD and usd >= spend.usd * _LEAST_SHARE


def notable_savings(money: Money, spend: Spend) -> list[Saving]:
    """List the savings that are worth showing, the largest first."""
    found = [Saving(_NAMES[kind], usd) for kind, usd in money.savings.items() if is_notable(usd, spend)]
    return sorted(found, key=lambda saving: -saving.usd)


def is_known(kind: str, money: Money, spend: Spend) -> bool:
    """Return whether the cards can tell a saving. They cannot if what their logs leave open could be notable."""
    is_hidden = kind.startswith("cache_") and is_notable(money.cache_unknown, spend)
    return not (is_hidden or money.untold(spend) or (spend.unpriced and not spend.usd))


def session_spending(session: Session) -> Spending:
    savings = notable_savings(session.money, session.figures.spend)[:_MOST_SAVINGS]
    own = [saving._replace(agents=[session.agent]) for saving in savings]
    return Spending(session.id, session.figures.spend, session.money, own)


def spending_of(total: Total, sessions: Iterable[Session], periods: Sequence[Total] = ()) -> Spending:
    """Say where a total's money went. `periods` are the weeks or months to compare with, each named after itself."""
    spend, sessions = total.figures.spend, list(sessions)
    savings = [
        _explained(saving, sessions)._replace(compared=_compared(saving.kind, periods))
        for saving in notable_savings(total.money, spend)[:_MOST_SAVINGS]
    ]
    return Spending(total.name, spend, total.money, savings)


def period_spending(total: Total, sessions: Iterable[Session], before: Total | None) -> Spending:
    """Do as `spending_of` does for a week or a month, and add the savings that have gone since the one before."""
    spend = total.figures.spend
    if not (before and before.figures.spend.usd and spend.usd):
        return spending_of(total, sessions)
    mended = [
        Saving(old.kind, usd, compared=_compared(old.kind, [before]))
        for old in notable_savings(before.money, before.figures.spend)
        if not is_notable(usd := getattr(total.money, old.kind), spend)
        and is_known(old.kind, total.money, spend)
        and usd / spend.usd < old.usd / before.figures.spend.usd / 2
    ]
    return spending_of(total, sessions, [before])._replace(mended=mended)


def _explained(saving: Saving, sessions: Sequence[Session]) -> Saving:
    causes = [Cause(session, usd) for session in sessions if (usd := getattr(session.money, saving.kind))]
    causes.sort(key=lambda cause: (-cause.usd, cause.session.id))
    by_agent = {
        agent: sum(cause.usd for cause in own) for agent, own in grouped(causes, lambda one: one.session.agent).items()
    }
    agents = [agent for agent, usd in by_agent.items() if usd * 10 >= sum(by_agent.values())]
    largest = [cause for cause in causes[:_MOST_CAUSES] if cause.usd * 10 >= causes[0].usd]
    return saving._replace(causes=largest, agents=sorted(agents, key=lambda agent: -by_agent[agent]))


def _compared(kind: str, periods: Sequence[Total]) -> list[Compared]:
    return [
        Compared(one.name, getattr(one.money, kind) if is_known(kind, one.money, spend) else None, spend.usd)
        for one in periods
        if (spend := one.figures.spend).usd
    ]


def daily_spends(session: Session) -> Sequence[tuple[str, Spend]]:
    """List what each of a session's days cost."""
    return session.daily or [(day, session.figures.spend) for day in session.days if len(session.days) == 1]
