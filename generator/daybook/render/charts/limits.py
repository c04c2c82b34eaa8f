"""Lays out the use of one limit over a review's days. Positions are percentages of the plot."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

from daybook.model.clock import Clock
from daybook.model.limits import FULL
from daybook.render.human import short_date
from daybook.summary.limits import Limit, Reached
from daybook.summary.reviews import Review

_TICKS = 7


class Line(NamedTuple):
    """The readings of one window."""

    points: str
    day: str  # This is the day of its highest reading.
    peak: float


class Mark(NamedTuple):
    """A time that the limit was reached. Its width runs to the reset."""

    x: float
    width: float
    reached: Reached


class LimitChart(NamedTuple):
    lines: Sequence[Line]
    marks: Sequence[Mark]
    ticks: Sequence[tuple[float, str]]  # Each is at the midnight that begins its day.


def limit_chart(limit: Limit, review: Review, clock: Clock) -> LimitChart:
    since, until = (review.since, review.until) if review.name else (review.days[0].date, review.days[-1].date)
    start, end = clock.start_of(since), clock.end_of(until)

    def x(time: int) -> float:
        return round(100 * (min(max(time, start), end) - start) / (end - start), 2)

    lines = []
    for window in limit.windows:
        points = [f"{x(one.time)},{round(FULL - min(one.percent, FULL), 1)}" for one in window]
        peak = max(window, key=lambda one: one.percent)
        # A line needs two points to be drawn, even as a dot.
        lines.append(Line(" ".join([points[0], *points]), clock.day(peak.time), peak.percent))
    marks = [Mark(x(one.time), round(x(max(one.resets_at, one.time)) - x(one.time), 2), one) for one in limit.reached]
    first = date.fromisoformat(since)
    count = (date.fromisoformat(until) - first).days + 1
    step = ceil(count / _TICKS)
    days = [(first + timedelta(number)).isoformat() for number in range(0, count - step // 2, step)]
    return LimitChart(lines, marks, [(x(clock.start_of(day)), short_date(day, year=False)) for day in days])
