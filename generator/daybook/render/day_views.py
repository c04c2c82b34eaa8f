"""A day as its page can show it: whole, or narrowed to one project."""

from collections.abc import Iterable

from daybook.model.reports import Day, Project, Session
from daybook.render.paths import anchor
from daybook.report.days import day_of


def day_views(day: Day) -> dict[str, Day]:
    """By the value of the filter's button, which is empty for the whole day."""
    narrowed = day.projects if len(day.projects) > 1 else ()
    return {"": day} | {anchor("project", one.name): _narrowed(day, one) for one in narrowed}


def _narrowed(day: Day, project: Project) -> Day:
    own = day_of(day.date, project.sessions)
    return own._replace(figures=project.figures, models=project.models, sessions=project.contributions)


def shipped_first(sessions: Iterable[Session]) -> list[Session]:
    """Those that got something done: with pull requests, then with commits, then with tasks, then the rest."""
    working = (session for session in sessions if not session.work.is_empty)
    return sorted(working, key=lambda one: (not one.work.pull_requests, not one.work.commits, not one.work.tasks))
