"""What an index shows beside its `Overview`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from daybook.model.combining import by_name, total_days, total_spend
from daybook.model.periods import month_of, week_of
from daybook.model.reports import DayTotals, Figures
from daybook.model.spend import Spend
from daybook.model.text import Date


class ProjectRow(NamedTuple):
    spend: Spend  # with the project's name
    days: int
    last_day: Date


class PeriodRow(NamedTuple):
    """A week or a month. It has no count of sessions, since one session may be on several of its days."""

    name: str
    days: Sequence[DayTotals]
    figures: Figures
    commits: int
    projects: Sequence[Spend]  # dearest first


class SiteIndex(NamedTuple):
    """Each list has the latest first."""

    projects: Sequence[ProjectRow]
    months: Sequence[PeriodRow]
    weeks: Sequence[PeriodRow]


def site_index(days: Sequence[DayTotals]) -> SiteIndex:
    """The days are in order."""
    return SiteIndex(_projects(days), _periods(days, month_of), _periods(days, week_of))


def _projects(days: Sequence[DayTotals]) -> list[ProjectRow]:
    spends, last_days = defaultdict(list), {}
    for day in days:
        for spend in day.projects:
            spends[spend.name].append(spend)
            last_days[spend.name] = day.date
    rows = [ProjectRow(total_spend(own, name), len(own), last_days[name]) for name, own in sorted(spends.items())]
    return sorted(rows, key=lambda row: (row.last_day, row.spend.usd), reverse=True)


def _periods(days: Sequence[DayTotals], period_of: Callable[[str], str]) -> list[PeriodRow]:
    return [_period(name, list(own)) for name, own in groupby(days, lambda day: period_of(day.date))][::-1]


def _period(name: str, days: Sequence[DayTotals]) -> PeriodRow:
    figures = total_days([day.figures for day in days])
    projects = by_name(spend for day in days for spend in day.projects)
    return PeriodRow(name, days, figures, sum(day.commits for day in days), projects)
