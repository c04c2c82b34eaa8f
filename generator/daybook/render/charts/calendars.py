"""Lays out the index's calendar, where each month is a grid of days shaded by active time."""

import calendar
from collections.abc import Sequence
from typing import NamedTuple

from daybook.render.human import period_title
from daybook.summary.days import DayTotals


class Month(NamedTuple):
    name: str
    # Each cell holds the day of the month (0 for padding), its totals, and a shade from 1 to 4.
    cells: list[tuple[int, DayTotals | None, int]]


def months(days: Sequence[DayTotals]) -> list[Month]:
    """Return the months that have any activity, oldest first. Shades are quartiles of active time."""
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
        found.append(Month(period_title(prefix), cells))
    return found
