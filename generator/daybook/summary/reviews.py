"""Adds slices up into a review: what a week, a month or any other range of days came to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from daybook.model import periods
from daybook.model.combining import grouped
from daybook.model.errors import BuildWarning, Lapse
from daybook.model.outcomes import Friction
from daybook.model.periods import is_week
from daybook.model.reports import Session, Share
from daybook.model.spend import Spend, by_name
from daybook.model.text import Date, Id
from daybook.model.work import (
    CommitRow,
    FileRow,
    PullRow,
    opened_and_linked,
    total_files,
)
from daybook.summary.limits import Limit, Plan, limits_of, plans_of
from daybook.summary.money import Spending, period_spending
from daybook.summary.open_work import LeftOpen, left_open, unsettled
from daybook.summary.results import Results, dated_commits, outcomes_of, pieces_of, results_of
from daybook.summary.slices import (
    Breakdown,
    Slice,
    Total,
    breakdown_of,
    dearest_first,
    in_name_order,
    oldest_first,
    sessions_of,
    total_of,
    totals_by,
    totals_if_several,
    without_idle_projects,
)


class Coverage(NamedTuple):
    """Where a period, or the one before it, is known only in part. Both ends are empty for a whole one."""

    first: Date = ""  # The records begin on this day.
    last: Date = ""  # The period is still running or has been cut short, and this is its last day on record.
    warnings: Sequence[BuildWarning] = ()  # These are about shared files that would cover some of the period.


class Extent(NamedTuple):
    """How far the records go."""

    first: str  # This is the first day on record, or empty if older logs are waiting to be read.
    today: str
    gaps: Sequence[str] = ()  # Work on these days is missing: a range left it out, or a shared file ends before it.
    lapses: Sequence[Lapse] = ()


class Shipped(NamedTuple):
    """One piece of work done: a pull request, a commit or a completed task."""

    date: Date
    session: Session
    pull: PullRow | None = None
    commit: CommitRow | None = None
    task: str = ""


class ProjectReview(NamedTuple):
    total: Total
    shipped: Sequence[Shipped] = ()  # pull requests, then commits, then tasks; each kind newest first
    files: Sequence[FileRow] = ()
    open: Sequence[LeftOpen] = ()  # worst first
    results: Results = Results()
    sessions: Mapping[Id, Session] = {}  # These are the sessions that `results` names.

    @property
    def name(self) -> str:
        return self.total.name

    @property
    def tasks(self) -> list[Shipped]:
        return [row for row in self.shipped if row.task]


class ReviewDay(NamedTuple):
    date: Date
    total: Total
    projects: Sequence[Spend]


class Earlier(NamedTuple):
    """The period before the reviewed one. While that one is partial, this has only as many days as it does."""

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
    projects: Sequence[ProjectReview] = ()  # dearest first, as are the agents and the costliest
    agents: Sequence[Total] = ()  # coding agents; empty unless there are several
    people: Sequence[Total] = ()  # in name order; empty unless a source has a label
    costliest: Sequence[Session] = ()
    earlier: Earlier | None = None
    coverage: Coverage = Coverage()  # only the ends that cut into this period or the one before
    bare_days: Sequence[Date] = ()  # known by their totals alone: no sessions, work or friction
    outcomes: Sequence[Share] = ()  # These add up to the whole cost. There are none unless git told something.
    spending: Spending = Spending()
    people_spending: Sequence[Spending] = ()  # There is one for each of `people`.
    limits: Sequence[Limit] | None = None
    plans: Sequence[Plan] = ()  # Only a month has them.
    breakdown: Breakdown = Breakdown()

    @property
    def models(self) -> Sequence[Spend]:
        return self.breakdown.models

    @property
    def agent_types(self) -> Sequence[Spend]:
        return self.breakdown.agent_types

    @property
    def friction(self) -> Friction:
        return self.breakdown.friction

    @property
    def pulls_by_person(self) -> Counter[str]:
        """Count the pull requests that the review lists under each person's name."""
        pulls = (piece for project in self.projects for piece in project.results.pulls)
        return Counter(person for piece in pulls for person in piece.people or [""])

    @property
    def is_week(self) -> bool:
        return is_week(self.name)


_COSTLIEST = 5


def coverage_of(period: str, days: Sequence[str], extent: Extent) -> Coverage:
    """Tell whether a week or a month with activity on these days, or the one before it, is known only in part.

    A period that is over is whole even if its last days were idle.
    """
    (since, until), earlier = periods.bounds(period), periods.bounds(periods.previous(period))[0]
    is_cut = any(since <= gap <= until and gap > extent.first for gap in extent.gaps)
    return Coverage(
        extent.first if extent.first > earlier else "",
        days[-1] if is_cut or extent.today <= until else "",
        tuple(sorted({lapse.warning for lapse in extent.lapses if lapse.touches(since, until)})),
    )


def period_review(
    name: str,
    slices: Sequence[Slice],
    earlier: Sequence[Slice],
    coverage: Coverage,
    plans: Sequence[tuple[str, float]] = (),
) -> Review:
    """Review a week or a month, and compare it with `earlier`, the slices of the period before."""
    before = _earlier(name, earlier, coverage)
    compared = [one for one in earlier if one.date <= before.until]
    review = range_review(*periods.bounds(name), slices, before, compared, earlier)
    if plans and not is_week(name):
        review = review._replace(plans=plans_of(dict(plans), slices, review.limits))
    return review._replace(name=name, earlier=before, coverage=coverage)


def range_review(
    since: str,
    until: str,
    slices: Sequence[Slice],
    before: Earlier | None = None,
    compared: Sequence[Slice] = (),
    earlier: Sequence[Slice] = (),
) -> Review:
    """Review the days from `since` to `until`. Savings are compared with `before`, whose slices are `compared`.

    `earlier` has the whole period before, in which a limit's window may have begun.
    """
    slices = oldest_first(slices)
    sessions = {session.id: session for session in sessions_of(slices)}
    by_project = grouped(slices, lambda one: one.project)
    still_open = grouped(unsettled(slices), lambda one: one.project)
    projects = [
        _project_review(total, by_project[total.name], sessions, still_open.get(total.name, ()))
        for total in dearest_first(totals_by(without_idle_projects(slices), lambda one: one.project))
    ]
    days = [
        ReviewDay(day, total_of(own), by_name(one.figures.spend._replace(name=one.project) for one in own))
        for day, own in grouped(slices, lambda one: one.date).items()
    ]
    priced = (session for session in sessions.values() if session.figures.spend.usd)
    whole, has_labels = total_of(slices), any(one.person for one in slices)
    people = in_name_order(totals_by(slices, lambda one: one.person)) if has_labels else []
    return Review(
        "",
        since,
        until,
        whole,
        days,
        projects,
        totals_if_several(slices, lambda one: one.agent),
        people,
        sorted(priced, key=lambda session: (-session.figures.spend.usd, session.id))[:_COSTLIEST],
        bare_days=sorted({one.date for one in slices if not one.session}),
        outcomes=outcomes_of(slices),
        spending=period_spending(whole, sessions.values(), before and before.total._replace(name=before.name)),
        people_spending=[
            period_spending(
                person,
                (session for session in sessions.values() if session.person == person.name),
                before and total_of([one for one in compared if one.person == person.name], before.name),
            )
            for person in people
        ],
        limits=limits_of(slices, earlier),
        breakdown=breakdown_of(slices),
    )


def _project_review(
    total: Total, slices: Sequence[Slice], sessions: Mapping[str, Session], still_open: Sequence[Slice]
) -> ProjectReview:
    pieces = pieces_of(slices)
    return ProjectReview(
        total,
        _shipped(slices, sessions),
        total_files(file for one in slices for file in one.work.files),
        left_open(still_open, sessions),
        results_of(pieces, outcomes_of(slices)),
        {name: sessions[name] for piece in pieces if piece.pull for name in (*piece.sessions, *piece.reviews)},
    )


def _earlier(name: str, slices: Sequence[Slice], coverage: Coverage) -> Earlier:
    before = periods.previous(name)
    since, until = periods.bounds(before)
    if coverage.last:  # three days against seven would always look like a fall
        elapsed = date.fromisoformat(coverage.last) - date.fromisoformat(periods.bounds(name)[0])
        until = min(until, (date.fromisoformat(since) + elapsed).isoformat())
    own = [one for one in slices if one.date <= until]
    return Earlier(before, since, until, total_of(own), bool(coverage.first), any(not one.session for one in own))


def _shipped(slices: Sequence[Slice], sessions: Mapping[str, Session]) -> list[Shipped]:
    """List the pull requests, then the commits, then the completed tasks, each kind newest first."""
    rows = [(one.date, sessions[one.session], one.work) for one in slices if one.session and any(one.work)]
    # A later day, or another session, may know of a pull request's merge.
    opened = [pull for _, _, work in rows for pull in work.pull_requests]
    linked = [pull for _, _, work in rows for pull in work.linked_pull_requests]
    known = {pull.identity: pull for pull in opened_and_linked(opened, linked)[0]}
    pulls = {
        pull.identity: Shipped(day, session, known[pull.identity])
        for day, session, work in rows
        for pull in work.pull_requests
    }
    # Sessions that share a task list may each report the same task.
    tasks = {(day, task): Shipped(day, session, task=task) for day, session, work in rows for task in work.tasks}
    commits = [Shipped(one.date, sessions[one.session], commit=commit) for one, commit in dated_commits(slices)]
    in_order = sorted(pulls.values(), key=lambda row: (row.date, row.pull.number if row.pull else 0))
    return [*reversed(in_order), *reversed(commits), *reversed(tasks.values())]
