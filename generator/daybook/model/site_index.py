"""What an index shows beside its `Overview`."""

from collections.abc import Sequence
from typing import NamedTuple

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
