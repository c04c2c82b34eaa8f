"""Adds the totals of a site's days up for its index: in all, and by project, month and week."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

from daybook.model.combining import GIVEN, SUM, combinable, combined, grouped
from daybook.model.periods import month_of, week_of
from daybook.model.reports import DaysFigures, Figures
from daybook.model.spend import Spend, Spends, total_spend
from daybook.model.text import Date
from daybook.summary.days import DayTotals


@combinable
class Overview(NamedTuple):
    """All the days of a site or a document."""

    days: Annotated[Sequence[DayTotals], GIVEN]
    sessions: Annotated[int, GIVEN]
    figures: DaysFigures = Figures()
    projects: Spends = ()
    models: Spends = ()
    agent_types: Spends = ()


@combinable
class PeriodRow(NamedTuple):
    """A week or a month. It has no count of sessions, since one session may be on several of its days."""

    name: Annotated[str, GIVEN]
    days: Annotated[Sequence[DayTotals], GIVEN]
    figures: DaysFigures
    commits: Annotated[int, SUM]
    projects: Spends


class ProjectRow(NamedTuple):
    spend: Spend  # It bears the project's name.
    days: int
    last_day: Date


class SiteIndex(NamedTuple):
    """The lists of an index, each with the latest first."""

    projects: Sequence[ProjectRow]
    months: Sequence[PeriodRow]
    weeks: Sequence[PeriodRow]


def overview_of(days: Sequence[DayTotals], sessions: int) -> Overview:
    """Add days up. `sessions` counts each session once, however many days it is on."""
    return combined(Overview, days, days=days, sessions=sessions)


def site_index(days: Sequence[DayTotals]) -> SiteIndex:
    """Make the index's lists from a site's days, which come in order."""
    return SiteIndex(_projects(days), _periods(days, month_of), _periods(days, week_of))


def _projects(days: Sequence[DayTotals]) -> list[ProjectRow]:
    spends = grouped((spend for day in days for spend in day.projects), lambda spend: spend.name)
    last_days = {spend.name: day.date for day in days for spend in day.projects}
    busy = {spend.name for day in days for spend in day.projects if spend.name not in day.idle}
    rows = [ProjectRow(total_spend(spends[name], name), len(spends[name]), last_days[name]) for name in sorted(busy)]
    return sorted(rows, key=lambda row: (row.last_day, row.spend.usd), reverse=True)


def _periods(days: Sequence[DayTotals], period_of: Callable[[str], str]) -> list[PeriodRow]:
    periods = grouped(days, lambda day: period_of(day.date))
    return [combined(PeriodRow, own, name=name, days=own) for name, own in reversed(periods.items())]
