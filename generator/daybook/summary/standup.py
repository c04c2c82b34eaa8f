"""Chooses what a standup note has room to say."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from daybook.model.outcomes import Friction, OpenItem
from daybook.model.reports import Session
from daybook.summary.days import Concern, Day, Project
from daybook.summary.limits import times_reached
from daybook.summary.sessions import helper_ids, whole_sessions

_LINES = 19  # for the projects, between the title and the line about the rest
_SHORT = 14
_WRONG = ("error", "checks", "agents")


class OpenLine(NamedTuple):
    session: Session
    item: OpenItem


class ProjectNote(NamedTuple):
    name: str
    sessions: Sequence[Session]  # those that did most come first
    open: Sequence[OpenLine]
    wrong: Sequence[OpenLine]
    blocked: Sequence[Concern]
    outages: Friction  # These are the limits that were hit, unless `wrong` already tells of an error.
    reviews: Sequence[Session] = ()  # These only reviewed a branch, and share one line.
    room: int = 1  # lines for its sessions

    @property
    def has_trouble(self) -> bool:
        return bool(self.wrong or self.blocked or self.outages.api_errors)

    @property
    def lines(self) -> int:
        """Count the lines that the project takes, with its name and the blank line above that."""
        return 2 + self.room + bool(self.reviews) + bool(self.open) + self.has_trouble


class Standup(NamedTuple):
    projects: Sequence[ProjectNote]
    others: Sequence[ProjectNote]  # there is only room for their names
    pull_lines: int = 0  # Each session may list its pull requests on so many lines below its own.


def standup_of(projects: Sequence[Project], days: Sequence[Day]) -> Standup:
    """Share a note's few lines out among the projects, giving room first to those where something went wrong."""
    blocked = [concern for day in days for concern in day.attention if concern.kind == "denied"]
    latest = {card.id: card for day in days for card in day.sessions}
    notes = [note for project in projects if (note := _note(project, blocked, latest)).sessions or note.reviews]
    for_limits = 2 if any(times_reached(day.limits) for day in days) else 0
    rooms, spare = {}, _LINES - for_limits
    for note in sorted(notes, key=lambda note: not note.wrong):
        if note.lines <= spare:
            rooms[note.name], spare = 1, spare - note.lines
    # The projects take turns at the lines that are left.
    wishes = ([note.name] * (len(note.sessions) - 1) for note in notes if note.name in rooms)
    for name in [name for name in chain(*zip_longest(*wishes)) if name is not None][:spare]:
        rooms[name] += 1
    shown = [note._replace(room=rooms[note.name]) for note in notes if note.name in rooms]
    # Pull requests get lines of their own only while the note stays short.
    spare = _SHORT - for_limits - sum(note.lines for note in shown)
    with_pulls = sum(bool(one.work.pull_requests) for note in shown for one in note.sessions[: note.room])
    return Standup(
        shown,
        [note for note in notes if note.name not in rooms],
        max(0, spare // max(with_pulls, 1)),
    )


def _note(project: Project, blocked: Sequence[Concern], latest: Mapping[str, Session]) -> ProjectNote:
    """Gather what there is to say of a project. A session's last card tells what is open, under that card's project."""
    worked = sorted((one for one in whole_sessions(project) if not one.is_housekeeping), key=_output, reverse=True)
    reviews = [one for one in worked if one.is_review and not (one.work.commits or one.work.files)]
    sessions = [one for one in worked if one not in reviews]
    helpers = [latest[name] for name in sorted(helper_ids(worked)) if name in latest]
    left = [
        OpenLine(session, item)
        for session in (*worked, *helpers)
        if latest[session.id].project == project.name
        for item in session.open
    ]
    wrong = sorted((one for one in left if one.item.kind in _WRONG), key=lambda one: _WRONG.index(one.item.kind))
    outages = Friction(api_errors=project.friction.rate_limits, rate_limits=project.friction.rate_limits)
    return ProjectNote(
        project.name,
        sessions,
        sorted((one for one in left if one.item.kind not in _WRONG), key=_urgency),
        wrong,
        [concern for concern in blocked if concern.project == project.name],
        Friction() if any(one.item.kind == "error" for one in wrong) else outages,
        sorted(reviews, key=lambda one: one.start),
    )


def _urgency(left: OpenLine) -> tuple[bool, bool]:
    """Sort what awaits an answer first, then what was left in progress, then what was never started."""
    return left.item.kind == "tasks", left.item.reason != "in_progress"


def _output(session: Session) -> tuple[int, ...]:
    work = session.work
    return len(work.pull_requests), len(work.commits), len(work.tasks), len(work.files), session.figures.active_ms
