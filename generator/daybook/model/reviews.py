"""A review: what a week, a month or any range of days came to. Templates see these, after the privacy gate."""

from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.outcomes import Friction, OpenItem
from daybook.model.periods import is_week
from daybook.model.reports import Session
from daybook.model.slices import Total
from daybook.model.spend import Spend
from daybook.model.text import Date
from daybook.model.work import CommitRow, FileRow, PullRow


class Coverage(NamedTuple):
    """The first and last day on record. An end is empty where the records are known to go further."""

    first: Date = ""
    last: Date = ""


class Shipped(NamedTuple):
    """A pull request, a commit or a completed task."""

    date: Date
    session: Session
    pull: PullRow | None = None
    commit: CommitRow | None = None
    task: str = ""


class LeftOpen(NamedTuple):
    date: Date  # of the session's last card in the review
    session: Session
    item: OpenItem


class ProjectReview(NamedTuple):
    total: Total
    shipped: Sequence[Shipped] = ()  # pull requests, then commits, then tasks; each kind newest first
    files: Sequence[FileRow] = ()
    open: Sequence[LeftOpen] = ()  # worst first

    @property
    def name(self) -> str:
        return self.total.name


class ReviewDay(NamedTuple):
    date: Date
    total: Total
    projects: Sequence[Spend]


class Earlier(NamedTuple):
    """The period before. While the reviewed one is unfinished, only as many of its days."""

    name: str
    since: Date
    until: Date
    total: Total
    is_partial: bool = False  # the records begin after its first day
    has_bare_days: bool = False


class Review(NamedTuple):
    name: str  # of its week or month; empty for any other range
    since: Date
    until: Date
    total: Total
    days: Sequence[ReviewDay] = ()
    projects: Sequence[ProjectReview] = ()  # dearest first, as are the next five
    models: Sequence[Spend] = ()
    agent_types: Sequence[Spend] = ()
    agents: Sequence[Total] = ()  # coding agents; empty unless there are several
    people: Sequence[Total] = ()  # empty unless there are several
    costliest: Sequence[Session] = ()
    friction: Friction = Friction()
    earlier: Earlier | None = None
    coverage: Coverage = Coverage()  # only the ends that cut into this period or the one before
    bare_days: Sequence[Date] = ()  # known by their totals alone: no sessions, work or friction

    @property
    def is_week(self) -> bool:
        return is_week(self.name)
