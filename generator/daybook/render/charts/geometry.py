"""Computes axes, scales and bars. Positions are percentages, so a chart fits any width without a script."""

from itertools import count
from math import ceil
from typing import NamedTuple

from daybook.model.clock import Clock
from daybook.render.human import short_date, time_of_day

_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 14400, 21600, 43200, 86400)
_MOST_STEPS = 6


class Bar(NamedTuple):
    x: float
    width: float


class Axis(NamedTuple):
    start: int
    end: int
    ticks: list[tuple[float, str]]

    def bar(self, start: int, end: int) -> Bar:
        """Place a span of time on the axis, as a bar that is wide enough to see however short the span is."""
        width = max((end - start) * 100 / (self.end - self.start), 0.5)
        x = min((start - self.start) * 100 / (self.end - self.start), 100 - width)
        return Bar(round(x, 2), round(width, 2))


def axis(
    start: int, end: int, clock: Clock, shortest_step_s: int = 1, most_steps: int = _MOST_STEPS, *, of_day: str = ""
) -> Axis:
    """Make a time axis with ticks on round local times.

    The labels carry dates, unless the span lies within one day and that day is `of_day`, where one is given.
    """
    needed = max((end - start) / 1000 / (most_steps - 1), shortest_step_s)
    step = next((step for step in _STEPS_S if step >= needed), ceil(needed / 86400) * 86400) * 1000
    first = start - (start - clock.start_of(clock.day(start))) % step
    steps = max(1, ceil((end - first) / step))
    times = [first + n * step for n in range(steps + 1)]
    labels = [time_of_day(time, clock, seconds=step < 60_000) for time in times]
    if step >= 86_400_000:  # Date a tick by its noon, since a change of the clocks moves it off midnight.
        labels = [short_date(clock.day(time + 43_200_000), year=False) for time in times]
    elif not clock.day(start) == clock.day(end) == (of_day or clock.day(end)):
        for n, time in enumerate(times):
            date = short_date(clock.day(time), year=False)
            if n in (0, steps):
                labels[n] = f"{date} {labels[n]}"
            elif time == clock.start_of(clock.day(time)):
                labels[n] = date
    return Axis(first, times[-1], [(round(n * 100 / steps, 2), label) for n, label in enumerate(labels)])


def share(part: float, whole: float) -> float:
    """Return `part` as a percentage of `whole`, large enough to see unless it is zero."""
    return round(max(part * 100 / whole, 0.8), 1) if part and whole else 0.0


def round_step(least: float) -> float:
    """Return the smallest of 0.01, 0.02, 0.05, 0.1, 0.2 and so on that is no less than `least`."""
    steps = (digit * 10.0**power / 100 for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if step >= least)
