"""Lays out a day's timeline of sessions, and a session's swimlanes of agents."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.agents import Agent, Workflow
from daybook.model.clock import Clock
from daybook.model.reports import Session
from daybook.render.charts.geometry import Axis, Bar, axis
from daybook.report.agents.trees import Delegate
from daybook.summary.days import Day

_MOST_ROWS = 8
_TARGET_GAP = 0.04  # Bars nearer than this share of the axis go on separate rows, so that each can be tapped.


class SessionBar(NamedTuple):
    session: Session
    row: int
    whole: Bar
    active: list[Bar]


class ProjectLane(NamedTuple):
    name: str
    rows: int
    stretches: list[SessionBar]


class Timeline(NamedTuple):
    axis: Axis
    lanes: list[ProjectLane]


def timeline(day: Day, clock: Clock) -> Timeline:
    """Lay out a day's sessions as bars, with a lane for each project."""
    scale = axis(min(s.start for s in day.sessions), max(s.end for s in day.sessions), clock, 60, of_day=day.date)
    lanes, gap = [], (scale.end - scale.start) * _TARGET_GAP
    for project in day.projects:
        ends: list[int] = []
        stretches = []
        for session in project.contributions:  # parallel sessions stack
            row = next(
                (row for row, end in enumerate(ends) if end + gap < session.start), min(len(ends), _MOST_ROWS - 1)
            )
            if row == len(ends):
                ends.append(session.end)
            else:
                ends[row] = max(ends[row], session.end)
            active = [scale.bar(*span) for span in session.active]
            stretches.append(SessionBar(session, row, scale.bar(session.start, session.end), active))
        lanes.append(ProjectLane(project.name, len(ends), stretches))
    return Timeline(scale, lanes)


class Swimlane(NamedTuple):
    run: Workflow | None  # This is None for agents that merely ran side by side.
    axis: Axis | None
    phases: list[tuple[str, list[tuple[Agent, Bar | None]]]]


def swimlanes(session: Session, clock: Clock) -> list[Swimlane]:
    """Lay out a chart for each workflow run, and one for each group of other agents that ran in parallel."""
    members = defaultdict(list)
    for agent in sorted((part for whole in session.agents for part in _each_run(whole)), key=lambda part: part.start):
        members[agent.run_id].append(agent)
    drawn = []
    for run in session.workflows:  # each run of a resumed one gets an axis of its own
        starts = [span.start for span in run.spans[1:]]
        for place, part in enumerate(_each_run(run)):
            agents = [agent for agent in members[run.run_id] if bisect_right(starts, agent.start) == place]
            drawn.append(_swimlane(part, agents, clock))
    return drawn + [_swimlane(None, group, clock) for group in _overlapping(members[""])]


def _each_run(whole: Delegate) -> list[Delegate]:
    """Split an agent or a workflow that was resumed into one copy for each of its runs."""
    return [whole._replace(start=r.start, end=r.end, status=r.status, runs=[r]) for r in whole.runs] or [whole]


def on_day(session: Session, date: str, clock: Clock) -> Session:
    """Return the session with only the agents and workflows that ran on the given day."""
    start, end = clock.start_of(date), clock.end_of(date)
    runs = [part for run in session.workflows for part in _each_run(run) if part.start < end and part.end >= start]
    agents = [
        part
        for agent in session.agents
        for part in _each_run(agent)
        if (part.start < end and part.end >= start)
        or any(run.run_id == part.run_id and (not run.runs or run.start <= part.start <= run.end) for run in runs)
    ]
    # A workflow is drawn once, however many of its runs fell on the day.
    runs = [
        run._replace(runs=[span for part in runs if part.run_id == run.run_id for span in part.runs])
        for run in {run.run_id: run for run in runs}.values()
    ]
    return session._replace(agents=agents, workflows=runs)


def _overlapping(agents: Sequence[Agent]) -> list[list[Agent]]:
    """Group the agents that ran at the same time. Only siblings count, as a parent always overlaps its children."""
    groups: list[list[Agent]] = []
    latest: dict[str | None, list[Agent]] = {}
    reached: dict[str | None, int] = {}
    for agent in agents:
        if agent.start:
            if agent.start >= reached.get(agent.parent, 0):
                latest[agent.parent] = []
                groups.append(latest[agent.parent])
            latest[agent.parent].append(agent)
            reached[agent.parent] = max(reached.get(agent.parent, 0), agent.end)
    return [group for group in groups if len({agent.id for agent in group}) > 1]


def _swimlane(run: Workflow | None, agents: Sequence[Agent], clock: Clock) -> Swimlane:
    timed = [agent for agent in agents if agent.start]
    scale = axis(min(a.start for a in timed), max(a.end for a in timed), clock) if timed else None
    phases: dict[str, list[tuple[Agent, Bar | None]]] = {phase: [] for phase in (run.phases if run else ())}
    for agent in agents:
        bar = scale.bar(agent.start, agent.end) if scale and agent.start else None
        phases.setdefault(agent.phase if run else "", []).append((agent, bar))
    return Swimlane(run, scale, [phase for phase in phases.items() if phase[1]])
