"""Lays out the chart of a session's context size over time. Positions are percentages."""

from itertools import groupby
from math import ceil
from typing import NamedTuple

from daybook.model.clock import Clock
from daybook.model.reports import Session
from daybook.render.charts.geometry import Axis, Bar, axis, round_step
from daybook.render.human import compact
from daybook.render.paths import Links, anchor

_FEWEST_CALLS = 4
_MOST_STEPS = 10
_KINDS = ("prompt", "commit", "compaction", "rebuild")


class Mark(NamedTuple):
    x: float
    time: int
    link: str  # This leads to the last prompt before the mark, if the site has the conversation.


class Panel(NamedTuple):
    """One day of the chart. Each day has its own axis, since the nights would leave no room for the work."""

    day: str
    axis: Axis
    line: str  # Holds the points of an SVG polyline, in a box of 100 by 100.
    area: str
    active: list[Bar]
    marks: list[tuple[str, list[Mark]]]  # The marks are grouped by kind.


class ContextChart(NamedTuple):
    levels: list[tuple[float, str]]  # The grid lines are listed from the top.
    peak: int
    panels: list[Panel]


def context_chart(session: Session, links: Links | None = None, *, clock: Clock) -> ContextChart | None:
    """Lay out the context's size with a panel for each day, or return None if there were too few calls."""
    if len(session.context) < _FEWEST_CALLS:
        return None
    peak = max(size for _, size in session.context)
    step = int(round_step(max(peak / 5, 1000)))
    top = step * max(1, ceil(peak / step))
    levels = [(round(100 - size * 100 / top, 2), compact(size)) for size in range(top, -1, -step)]
    by_day = groupby(session.context, key=lambda point: clock.day(point[0]))
    panels = [_panel(session, day, list(points), top, clock, links or Links()) for day, points in by_day]
    return ContextChart(levels, peak, panels)


def _panel(session: Session, day: str, points: list[tuple[int, int]], top: int, clock: Clock, links: Links) -> Panel:
    moments = [moment for moment in session.moments if clock.day(moment.time) == day]
    times = [points[0][0], points[-1][0], *(moment.time for moment in moments)]
    scale = axis(min(times), max(times), clock, most_steps=_MOST_STEPS)

    def x(time: int) -> float:
        return round((time - scale.start) * 100 / (scale.end - scale.start), 2)

    steps = []  # a context keeps its size until the next call
    for (time, size), (until, _) in zip(points, [*points[1:], (max(times), 0)], strict=True):
        y = round(100 - size * 100 / top, 1)
        steps += [f"{x(time)},{y}", f"{x(until)},{y}"]
    line = " ".join(dict.fromkeys(steps))
    marks: dict[str, list[Mark]] = {kind: [] for kind in _KINDS}
    link = ""
    for moment in sorted(moments, key=lambda moment: (moment.time, moment.kind != "prompt")):
        if moment.kind == "prompt" and links.places:
            target = anchor("prompt", session.id, str(moment.time))
            link = f"{links.page(links.places[target])}#{target}" if target in links.places else ""
        marks[moment.kind].append(Mark(x(moment.time), moment.time, link))
    area = f"{x(points[0][0])},100 {line} {x(max(times))},100"
    spans = ((max(start, min(times)), min(end, max(times))) for start, end in session.active)
    active = [scale.bar(start, end) for start, end in spans if start < end]
    return Panel(day, scale, line, area, active, [(kind, found) for kind, found in marks.items() if found])
