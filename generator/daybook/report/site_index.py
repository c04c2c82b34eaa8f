"""Adds the totals of a site's days up by project, month and week."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

from daybook.model.periods import month_of, week_of
from daybook.model.reports import DayTotals
from daybook.model.site_index import PeriodRow, ProjectRow, SiteIndex
from daybook.report.sums import by_name, total_days, total_spend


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
