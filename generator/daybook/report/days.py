"""Puts sessions' cards together into days, and days into an overview."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from daybook.model.agents import FAILED
from daybook.model.errors import BuildWarning
from daybook.model.reports import Concern, Day, DayTotals, Figures, Overview, Project, Session
from daybook.model.text import composed
from daybook.report.sums import by_name, total_figures, union_ms
from daybook.report.work import total_work


def day_of(date: str, cards: Iterable[Session], warnings: Iterable[BuildWarning] = ()) -> Day:
    sessions = sorted(cards, key=lambda card: (card.start, card.id))
    return Day(
        date,
        _figures(sessions),
        projects_of(sessions),
        sessions,
        by_name(spend for session in sessions for spend in session.models),
        [concern for session in sessions for concern in _concerns(session)],
        sorted({*warnings, *(warning for session in sessions for warning in session.warnings)}),
    )


def projects_of(sessions: Iterable[Session]) -> list[Project]:
    """Busiest first."""
    grouped = defaultdict(list)
    for session in sessions:
        grouped[session.project].append(session)
    projects = [
        Project(name, _figures(group), total_work([session.work for session in group]), group)
        for name, group in grouped.items()
    ]
    return sorted(projects, key=lambda project: (-project.figures.active_ms, project.name))


def totals_of(day: Day) -> DayTotals:
    return DayTotals(
        day.date,
        len(day.sessions),
        day.figures,
        sum(len(project.work.commits) for project in day.projects),
        len(day.concerns),
        [project.figures.spend._replace(name=project.name) for project in day.projects],
        day.models,
        by_name(spend for session in day.sessions for spend in session.agent_types),
    )


def overview_of(days: Sequence[DayTotals], sessions: int) -> Overview:
    """`sessions` counts each session once, however many days it is on."""
    return Overview(
        days,
        sessions,
        total_figures([day.figures for day in days], sum(day.figures.active_ms for day in days)),
        by_name(spend for day in days for spend in day.projects),
        by_name(spend for day in days for spend in day.models),
        by_name(spend for day in days for spend in day.agent_types),
    )


def _figures(sessions: Sequence[Session]) -> Figures:
    active_ms = union_ms(span for session in sessions for span in session.active)
    return total_figures([session.figures for session in sessions], active_ms)


def _concerns(session: Session) -> Iterator[Concern]:
    approvals = session.approvals
    details: dict[str, Sequence[str]] = {
        "denied": [
            composed("{} ({})", a.tool or composed("a call"), a.reason) for a in approvals if a.kind == "denied"
        ],
        "refused": [a.reason for a in approvals if a.kind == "refused"],
        "workflow": [
            composed("{} ({})", run.name or run.run_id, run.status) for run in session.workflows if run.status in FAILED
        ],
        "agent": [composed("{} ({})", agent.label, agent.status) for agent in session.agents if agent.status in FAILED],
        "blocked": [task.subject for tasks in session.task_lists for task in tasks.blocked],
    }
    if session.is_yolo:
        yield Concern(composed("yolo"), session)
    for kind, found in details.items():
        if found:
            yield Concern(composed(kind), session, list(Counter(found).items()))
