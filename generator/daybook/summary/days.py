"""Puts sessions' cards together into days, and tells what on a day needs a look."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from daybook.model.combining import combined
from daybook.model.errors import BuildWarning
from daybook.model.outcomes import LANDING_KINDS, Extensions, Friction, OpenItem
from daybook.model.reports import Approval, Figures, Session
from daybook.model.spend import Spend, by_name, total_spend
from daybook.model.text import Date, composed
from daybook.model.work import CommitRow, PullRow, Work, total_work
from daybook.report.projects.narrowing import in_project
from daybook.summary.limits import Limit, limits_of, times_reached
from daybook.summary.results import is_from_git
from daybook.summary.slices import (
    Breakdown,
    Slice,
    Total,
    breakdown_of,
    is_idle,
    total_of,
    totals_if_several,
    whole_slice,
)

_WORST_FIRST = ("error", "checks", "agent", "question", "denied", "tasks")
_GUARDS = ("rule", "hook", "classifier", "reviewer")


class Concern(NamedTuple):
    """One line under "Needs a look"."""

    kind: str  # It is one of `_WORST_FIRST`.
    about: Session
    details: Sequence[tuple[str, int]] = ()  # Each is a text and its count, for templates copied from older releases.
    item: OpenItem | None = None
    denials: Sequence[Approval] = ()  # A concern has either these or an item.

    @property
    def session(self) -> str:
        return self.about.id

    @property
    def title(self) -> str:
        return self.about.headline

    @property
    def project(self) -> str:
        return self.about.project


class Project(NamedTuple):
    """What was done in one project on a day, or over the days of a document."""

    name: str
    figures: Figures
    work: Work
    sessions: Sequence[Session]  # These are the sessions whose main project it is.
    models: Sequence[Spend] = ()
    friction: Friction = Friction()
    contributions: Sequence[Session] = ()  # Every session that worked in it, with only its figures and work there.


class Day(NamedTuple):
    date: Date
    total: Total
    projects: Sequence[Project]
    sessions: Sequence[Session]
    attention: Sequence[Concern]
    warnings: Sequence[BuildWarning]
    limits: Sequence[Limit] | None = None
    breakdown: Breakdown = Breakdown()

    @property
    def figures(self) -> Figures:
        return self.total.figures

    @property
    def models(self) -> Sequence[Spend]:
        return self.breakdown.models

    @property
    def friction(self) -> Friction:
        return self.breakdown.friction

    @property
    def extensions(self) -> Extensions:
        return combined(Extensions, [session.extensions for session in self.sessions])

    @property
    def concerns(self) -> list[Concern]:
        """List the concerns for which a template copied from 0.1.0 has words."""
        yolo = [Concern(composed("yolo"), session) for session in self.sessions if session.is_yolo]
        return [*(concern for concern in self.attention if concern.kind in ("agent", "denied")), *yolo]


class DayTotals(NamedTuple):
    """All that an index needs of a day. A site's manifest stores it, so it outlives the day's cards."""

    date: Date
    sessions: int
    figures: Figures
    commits: int
    concerns: int
    projects: Sequence[Spend]
    models: Sequence[Spend]
    agent_types: Sequence[Spend]
    idle: Sequence[str] = ()  # These projects had neither cost nor work.


def day_of(date: str, cards: Iterable[Session], warnings: Iterable[BuildWarning] = ()) -> Day:
    """Put one date's cards together, with the warnings that belong to none of them."""
    sessions = [_as_on_its_day(card) for card in in_order(cards)]
    slices = [whole_slice(session) for session in sessions]
    return Day(
        date,
        total_of(slices),
        projects_of(sessions),
        sessions,
        _attention(sessions),
        sorted({*warnings, *(warning for session in sessions for warning in session.warnings)}),
        limits_of(slices),
        breakdown_of(slices),
    )


def in_order(cards: Iterable[Session]) -> list[Session]:
    """Sort one day's cards as its page has them."""
    return sorted(cards, key=lambda card: (card.start, card.id))


def _as_on_its_day(card: Session) -> Session:
    """Take from a card what git told of later days, so that a day's pages stay the same whatever comes of its work."""
    work = card.work
    rows: list[CommitRow | PullRow] = [*work.commits, *work.pull_requests, *work.linked_pull_requests]
    left_open = [item for item in card.open if item.kind not in LANDING_KINDS]
    if not (is_from_git(card.shares) or any(row.as_of for row in rows) or len(left_open) < len(card.open)):
        return card
    portions = [portion._replace(work=_without_states(portion.work), shares=()) for portion in card.portions]
    return card._replace(work=_without_states(work), open=left_open, portions=portions, shares=())


def _without_states(work: Work) -> Work:
    """Remove the states and titles that came from git. A merge that the log proves has no `as_of`, and stays."""

    def bare(pulls: Sequence[PullRow]) -> list[PullRow]:
        untitled = (pull._replace(title="", from_git="") if pull.from_git else pull for pull in pulls)
        return [pull._replace(state="", as_of="") if pull.as_of else pull for pull in untitled]

    return work._replace(
        commits=[commit._replace(state="", as_of="") for commit in work.commits],
        pull_requests=bare(work.pull_requests),
        linked_pull_requests=bare(work.linked_pull_requests),
    )


def projects_of(sessions: Iterable[Session]) -> list[Project]:
    """Sort cards into projects, the busiest first.

    A card stands under its main project, but its figures and work count where they were done.
    """
    members = defaultdict(list)
    for session in sessions:
        for name in dict.fromkeys([session.project, *(portion.project for portion in session.portions)]):
            members[name].append(session)
    projects = [_project(name, own) for name, own in members.items()]
    projects = [one for one in projects if one.sessions or not is_idle(one.figures, one.work)]
    return sorted(projects, key=lambda project: (-project.figures.active_ms, project.name))


def _project(name: str, sessions: Sequence[Session]) -> Project:
    own, parts = [one for one in sessions if one.project == name], [in_project(one, name) for one in sessions]
    total, work = total_of([whole_slice(part) for part in parts]), total_work([part.work for part in parts])
    models = by_name(spend for part in parts for spend in part.models)
    return Project(name, total.figures, work, own, models, combined(Friction, [s.friction for s in own]), parts)


def people_of(cards: Sequence[Session]) -> list[Total]:
    """Add a day's cards up by person, if there are several."""
    if len({card.person for card in cards}) < 2:
        return []
    return totals_if_several([whole_slice(card) for card in cards], lambda one: one.person)


def totals_of(day: Day) -> DayTotals:
    """Reduce a day to what an index needs of it."""
    return DayTotals(
        day.date,
        len(day.sessions),
        day.figures,
        sum(len(project.work.commits) for project in day.projects),
        len(day.attention) + len(times_reached(day.limits)),
        [project.figures.spend._replace(name=project.name) for project in day.projects],
        day.models,
        day.breakdown.agent_types,
        tuple(project.name for project in day.projects if is_idle(project.figures, project.work)),
    )


def slices_of_totals(day: DayTotals) -> list[Slice]:
    """Make slices for a day that has no cards. Only its cost is known by project, so the rest goes with the first."""
    unknown = Friction(is_partial=True)
    slices = [
        Slice(one.name, day.date, figures=Figures(spend=total_spend([one])), friction=unknown) for one in day.projects
    ]
    if slices:
        first = slices[0]
        figures = day.figures._replace(spend=first.figures.spend)
        active = [(0, figures.active_ms)]
        slices[0] = first._replace(figures=figures, active=active, models=day.models, agent_types=day.agent_types)
    return slices


def _attention(sessions: Sequence[Session]) -> list[Concern]:
    """List what a person would act on, the worst first."""
    concerns = [concern for session in sessions for concern in _concerns(session)]
    return sorted(concerns, key=lambda concern: _WORST_FIRST.index(concern.kind))


def _concerns(session: Session) -> Iterator[Concern]:
    left_open = () if session.is_housekeeping else session.open  # Such a day only repeats the one before.
    for item in left_open:
        if not item.is_under_way and (item.kind != "tasks" or item.reason == "in_progress"):
            kind = composed("agent") if item.kind == "agents" else item.kind
            yield Concern(kind, session, list(Counter(item.names).items()), item)
    if blocked := [one for one in session.approvals if one.kind == "denied" and one.by in _GUARDS]:
        details = Counter(composed("{} ({})", one.tool or composed("a call"), one.by) for one in blocked)
        yield Concern(composed("denied"), session, list(details.items()), denials=blocked)
