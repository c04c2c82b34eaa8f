"""Where things go in diagrams. Positions are percentages, so a diagram fits any width without script."""

import calendar
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from daybook.model.agents import Agent, Workflow
from daybook.model.clock import Clock
from daybook.model.reports import Day, DayTotals, Session
from daybook.render.human import MONTHS, short_date, time_of_day
from daybook.report.trees import Delegate

_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 14400, 21600, 43200, 86400)
_MOST_STEPS = 6
_MOST_ROWS = 8
_TARGET_GAP = 0.04  # of the axis: bars nearer than this go on separate rows, so that each can be tapped


class Bar(NamedTuple):
    x: float
    width: float


class Axis(NamedTuple):
    start: int
    end: int
    ticks: list[tuple[float, str]]

    def bar(self, start: int, end: int) -> Bar:
        """Wide enough to see, however short."""
        width = max((end - start) * 100 / (self.end - self.start), 0.5)
        x = min((start - self.start) * 100 / (self.end - self.start), 100 - width)
        return Bar(round(x, 2), round(width, 2))


def axis(
    start: int, end: int, clock: Clock, shortest_step_s: int = 1, most_steps: int = _MOST_STEPS, *, of_day: str = ""
) -> Axis:
    """Ticks fall on round local times. They are dated unless all lie on one day, and that is `of_day` if given."""
    needed = max((end - start) / 1000 / (most_steps - 1), shortest_step_s)
    step = next((step for step in _STEPS_S if step >= needed), ceil(needed / 86400) * 86400) * 1000
    first = start - (start - clock.start_of(clock.day(start))) % step
    steps = max(1, ceil((end - first) / step))
    times = [first + n * step for n in range(steps + 1)]
    labels = [time_of_day(time, clock, seconds=step < 60_000) for time in times]
    if step >= 86_400_000:  # by its noon, since a change of the clocks moves a tick off midnight
        labels = [short_date(clock.day(time + 43_200_000), year=False) for time in times]
    elif not clock.day(start) == clock.day(end) == (of_day or clock.day(end)):
        for n, time in enumerate(times):
            date = short_date(clock.day(time), year=False)
            if n in (0, steps):
                labels[n] = f"{date} {labels[n]}"
            elif time == clock.start_of(clock.day(time)):
                labels[n] = date
    return Axis(first, times[-1], [(round(n * 100 / steps, 2), label) for n, label in enumerate(labels)])


class Stretch(NamedTuple):
    session: Session
    row: int
    whole: Bar
    active: list[Bar]


class ProjectLane(NamedTuple):
    name: str
    rows: int
    stretches: list[Stretch]


class Timeline(NamedTuple):
    axis: Axis
    lanes: list[ProjectLane]


def timeline(day: Day, clock: Clock) -> Timeline:
    scale = axis(min(s.start for s in day.sessions), max(s.end for s in day.sessions), clock, 60, of_day=day.date)
    lanes, gap = [], (scale.end - scale.start) * _TARGET_GAP
    for project in day.projects:
        ends: list[int] = []
        stretches = []
        for session in project.contributions:  # parallel sessions stack
            row = next(
                (row for row, end in enumerate(ends) if end + gap < session.start), min(len(ends), _MOST_ROWS - 1)
            )
            ends[row : row + 1] = [max([session.end, *ends[row : row + 1]])]
            active = [scale.bar(*span) for span in session.active]
            stretches.append(Stretch(session, row, scale.bar(session.start, session.end), active))
        lanes.append(ProjectLane(project.name, len(ends), stretches))
    return Timeline(scale, lanes)


class Swimlane(NamedTuple):
    run: Workflow | None  # None for agents that merely ran side by side
    axis: Axis | None
    phases: list[tuple[str, list[tuple[Agent, Bar | None]]]]


def swimlanes(session: Session, clock: Clock) -> list[Swimlane]:
    members = defaultdict(list)
    for agent in sorted((part for whole in session.agents for part in _each_run(whole)), key=lambda part: part.start):
        members[agent.run_id].append(agent)
    drawn = []
    for run in session.workflows:  # each run of a resumed one gets an axis of its own
        starts = [stint.start for stint in run.stints[1:]]
        for place, part in enumerate(_each_run(run)):
            agents = [agent for agent in members[run.run_id] if bisect_right(starts, agent.start) == place]
            drawn.append(_swimlane(part, agents, clock))
    return drawn + [_swimlane(None, group, clock) for group in _overlapping(members[""])]


def _each_run(whole: Delegate) -> list[Delegate]:
    return [whole._replace(start=r.start, end=r.end, status=r.status, runs=[r]) for r in whole.runs] or [whole]


def on_day(session: Session, date: str, clock: Clock) -> Session:
    """The session with only the agents and workflows that ran on one of its days."""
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
        run._replace(runs=[stint for part in runs if part.run_id == run.run_id for stint in part.runs])
        for run in {run.run_id: run for run in runs}.values()
    ]
    return session._replace(agents=agents, workflows=runs)


def _overlapping(agents: Sequence[Agent]) -> list[list[Agent]]:
    """A parent always overlaps its children, so only siblings count as parallel."""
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


class Month(NamedTuple):
    name: str
    cells: list[tuple[int, DayTotals | None, int]]  # day of the month or 0, its totals, and a shade from 1 to 4


def months(days: Sequence[DayTotals]) -> list[Month]:
    """The months that have any activity, oldest first. Shades are quartiles of active time."""
    ranked = sorted(day.figures.active_ms for day in days)
    limits = [ranked[len(ranked) * n // 4] for n in (1, 2, 3)] if ranked else []
    by_date = {day.date: day for day in days}
    found = []
    for prefix in sorted({day.date[:7] for day in days}):
        year, month = int(prefix[:4]), int(prefix[5:])
        cells = []
        for number in calendar.Calendar().itermonthdays(year, month):
            day = by_date.get(f"{prefix}-{number:02}")
            cells.append((number, day, 1 + sum(day.figures.active_ms >= limit for limit in limits) if day else 0))
        found.append(Month(f"{MONTHS[month - 1]} {year}", cells))
    return found


def share(part: float, whole: float) -> float:
    return round(max(part * 100 / whole, 0.8), 1) if part and whole else 0.0
