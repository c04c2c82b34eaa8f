"""Puts sessions' cards together into days, and days into an overview."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from daybook.model.combining import by_name, person_ms, total_days, total_figures
from daybook.model.errors import BuildWarning
from daybook.model.reports import Concern, Day, DayTotals, Figures, Overview, Project, Session
from daybook.model.text import composed
from daybook.model.work import total_work
from daybook.report.projects.narrowing import in_project
from daybook.report.work.friction import total_extensions, total_friction

_WORST_FIRST = ("error", "checks", "agent", "question", "denied", "tasks", "yolo")
_GUARDS = ("rule", "hook", "classifier", "reviewer")


def day_of(date: str, cards: Iterable[Session], warnings: Iterable[BuildWarning] = ()) -> Day:
    sessions = sorted(cards, key=lambda card: (card.start, card.id))
    return Day(
        date,
        _figures(sessions),
        projects_of(sessions),
        sessions,
        by_name(spend for session in sessions for spend in session.models),
        _attention(sessions),
        sorted({*warnings, *(warning for session in sessions for warning in session.warnings)}),
        total_friction([session.friction for session in sessions]),
        total_extensions([session.extensions for session in sessions]),
    )


def projects_of(sessions: Iterable[Session]) -> list[Project]:
    """Busiest first. A card stands under its main project, and its figures and work go where they belong."""
    grouped = defaultdict(list)
    for session in sessions:
        for name in dict.fromkeys([session.project, *(portion.project for portion in session.portions)]):
            grouped[name].append(session)
    projects = [_project(name, group) for name, group in grouped.items()]
    return sorted(projects, key=lambda project: (-project.figures.active_ms, project.name))


def _project(name: str, sessions: Sequence[Session]) -> Project:
    own, parts = [one for one in sessions if one.project == name], [in_project(one, name) for one in sessions]
    return Project(
        name,
        _figures(parts),
        total_work([part.work for part in parts]),
        own,
        by_name(spend for part in parts for spend in part.models),
        total_friction([session.friction for session in own]),
        parts,
    )


def totals_of(day: Day) -> DayTotals:
    return DayTotals(
        day.date,
        len(day.sessions),
        day.figures,
        sum(len(project.work.commits) for project in day.projects),
        sum(concern.kind != "yolo" for concern in day.attention),
        [project.figures.spend._replace(name=project.name) for project in day.projects],
        day.models,
        by_name(spend for session in day.sessions for spend in session.agent_types),
    )


def overview_of(days: Sequence[DayTotals], sessions: int) -> Overview:
    """`sessions` counts each session once, however many days it is on."""
    return Overview(
        days,
        sessions,
        total_days([day.figures for day in days]),
        by_name(spend for day in days for spend in day.projects),
        by_name(spend for day in days for spend in day.models),
        by_name(spend for day in days for spend in day.agent_types),
    )


def _figures(sessions: Sequence[Session]) -> Figures:
    active_ms = person_ms((session.person, session.active) for session in sessions)
    return total_figures([session.figures for session in sessions], active_ms)


def _attention(sessions: Sequence[Session]) -> list[Concern]:
    """What a person would act on, worst first."""
    concerns = [concern for session in sessions for concern in _concerns(session)]
    return sorted(concerns, key=lambda concern: _WORST_FIRST.index(concern.kind))


def _concerns(session: Session) -> Iterator[Concern]:
    left_open = () if session.is_housekeeping else session.open  # such a day only repeats the one before
    for item in left_open:
        if not item.is_under_way and (item.kind != "tasks" or item.reason == "in_progress"):
            kind = composed("agent") if item.kind == "agents" else item.kind
            yield Concern(kind, session, list(Counter(item.names).items()), item)
    blocked = (one for one in session.approvals if one.kind == "denied" and one.by in _GUARDS)
    if details := Counter(composed("{} ({})", one.tool or composed("a call"), one.by) for one in blocked):
        yield Concern(composed("denied"), session, list(details.items()))
    if session.is_yolo:
        yield Concern(composed("yolo"), session)
