"""Lays out cost on a true time axis: a bar is as wide as its day, week or month, and idle time is a gap."""

from collections.abc import Iterable, Sequence
from datetime import date
from math import ceil
from typing import Literal, NamedTuple

from daybook.model import periods
from daybook.model.spend import Spend, total_spend
from daybook.render.charts.geometry import round_step
from daybook.render.human import MONTHS, period_label, short_date
from daybook.summary.days import DayTotals
from daybook.summary.slices import Total

Unit = Literal["day", "week", "month"]
_MOST_BARS = 70
_MOST_TICKS = 6


class CostBar(NamedTuple):
    name: str  # This names the bar's day, week or month.
    label: str
    spend: Spend
    x: float
    width: float
    height: float


class CostChart(NamedTuple):
    unit: Unit
    bars: list[CostBar]
    ticks: list[tuple[float, str]]
    levels: list[tuple[float, str]]  # The grid lines are listed from the top.


def cost_by_time(days: Sequence[DayTotals]) -> CostChart:
    """Chart cost by day, week or month, whichever is the finest that leaves the bars wide enough."""
    span = _ordinal(days[-1].date) - _ordinal(days[0].date) + 1
    if span <= _MOST_BARS:
        return _chart("day", ((day.date, day.figures.spend) for day in days))
    if span <= _MOST_BARS * 7:
        return _chart("week", ((periods.week_of(day.date), day.figures.spend) for day in days))
    return _chart("month", ((periods.month_of(day.date), day.figures.spend) for day in days))


def cost_by_week(weeks: Sequence[Total]) -> CostChart:
    return _chart("week", ((week.name, week.figures.spend) for week in weeks))


def _ordinal(day: str) -> int:
    return date.fromisoformat(day).toordinal()


def _chart(unit: Unit, parts: Iterable[tuple[str, Spend]]) -> CostChart:
    named: dict[str, list[Spend]] = {}
    for name, spend in parts:
        named.setdefault(name, []).append(spend)
    spends = {name: total_spend(own) for name, own in named.items()}
    spans = {name: [*map(_ordinal, (name, name) if unit == "day" else periods.bounds(name))] for name in spends}
    end = max(last for _, last in spans.values()) + 1
    start = min(first for first, _ in spans.values())
    highest = max(spend.usd for spend in spends.values())
    step = round_step(highest / 4)
    steps = max(1, ceil(highest / step))
    per_day = 100 / (end - start)
    bars = []
    for name, spend in spends.items():
        first, last = spans[name]
        width = (last + 1 - first) * per_day
        height = max(spend.usd * 100 / (step * steps), 1.0) if spend.usd else 0.0
        label = short_date(name, weekday=True) if unit == "day" else period_label(name)
        x = (first - start) * per_day + width * 0.1
        bars.append(CostBar(name, label, spend, round(x, 2), round(width * 0.8, 2), round(height, 1)))
    middle = 0.5 if unit == "day" else 0  # a day is named under its bar, and anything longer where it starts
    ticks = [(round((day - start + middle) * per_day, 2), label) for day, label in _ticks(unit, start, end)]
    levels = [(round(100 - n * 100 / steps, 2), f"${n * step:,.{2 if step < 1 else 0}f}") for n in range(steps + 1)]
    return CostChart(unit, bars, ticks, levels[::-1])


def _ticks(unit: Unit, start: int, end: int) -> list[tuple[int, str]]:
    """Choose a few days, Mondays or first days of months to label, and return their ordinals and labels."""
    days = [date.fromordinal(number) for number in range(start, end)]
    if len(days) <= 120:
        if unit != "day" or len(days) > 21:
            days = [day for day in days if day.weekday() == 0]
        return [(d.toordinal(), short_date(d.isoformat(), year=False)) for d in days[:: ceil(len(days) / _MOST_TICKS)]]
    firsts = [day for day in days if day.day == 1]
    needed = len(firsts) / _MOST_TICKS
    step = next((step for step in (1, 2, 3, 6) if step >= needed), ceil(needed / 12) * 12)
    chosen = (day for day in firsts if (day.year * 12 + day.month - 1) % step == 0)
    return [(day.toordinal(), f"{MONTHS[day.month - 1][:3]} {day.year}") for day in chosen]
