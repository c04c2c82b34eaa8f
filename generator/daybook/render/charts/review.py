"""Lays out the chart of a review's days, split by project. Positions are percentages, and days are equally wide."""

from collections.abc import Sequence
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

from daybook.model.spend import Spend
from daybook.render.charts.geometry import round_step
from daybook.render.human import WEEKDAYS, compact, short_date
from daybook.summary.reviews import Review, ReviewDay

_SERIES = 5  # The theme has this many fills.


class Segment(NamedTuple):
    series: int
    y: float
    height: float


class Column(NamedTuple):
    day: ReviewDay
    x: float
    segments: Sequence[Segment]


class ReviewChart(NamedTuple):
    measure: str
    series: Sequence[str]  # These name the projects. If there are more projects than fills, the rest share the last.
    width: float  # This is the width of one day.
    columns: Sequence[Column]
    levels: Sequence[tuple[float, str]]
    ticks: Sequence[tuple[float, str]]


def review_chart(review: Review) -> ReviewChart | None:
    """Chart each day's cost, or its tokens if nothing has a price. Return None if there are no tokens either."""
    is_priced = bool(review.total.figures.spend.usd)

    def amount(spend: Spend) -> float:
        return spend.usd if is_priced else spend.tokens.total

    highest = max((amount(day.total.figures.spend) for day in review.days), default=0)
    if not highest:
        return None
    names = [project.name for project in review.projects if amount(project.total.figures.spend)]
    series_of = {name: min(place, _SERIES - 1) for place, name in enumerate(names)}
    step = round_step(highest / 4 if is_priced else max(highest / 4, 1))
    steps = ceil(highest / step)
    start = date.fromisoformat(review.since)
    length = (date.fromisoformat(review.until) - start).days + 1

    def column(day: ReviewDay) -> Column:
        segments, y = [], 100.0
        for series in range(_SERIES):
            if part := sum(amount(spend) for spend in day.projects if series_of.get(spend.name) == series):
                height = 100 * part / (step * steps)
                y -= height
                segments.append(Segment(series, round(y, 2), round(height, 2)))
        return Column(day, round(100 * (date.fromisoformat(day.date) - start).days / length, 3), segments)

    def level(value: float) -> str:
        return f"${value:,.{0 if step >= 1 else 2}f}" if is_priced else compact(round(value))

    rest = len(names) - _SERIES + 1
    return ReviewChart(
        "Estimated cost" if is_priced else "Tokens",
        names if rest < 2 else [*names[: _SERIES - 1], f"{rest:,} others"],
        round(100 / length, 3),
        [column(day) for day in review.days],
        [(round(100 - 100 * n / steps, 2), level(n * step)) for n in range(steps + 1)],
        _ticks(start, length),
    )


def _ticks(start: date, length: int) -> list[tuple[float, str]]:
    """Label every day of a range of up to a week, or a few Mondays of a longer one."""
    if length <= 7:
        days = [start + timedelta(n) for n in range(length)]
        labels = [f"{WEEKDAYS[day.weekday()][:3]} {day.day}" for day in days]
    else:
        every = 7 * ceil(length / (35 if length <= 366 else 21))
        days = [start + timedelta(n) for n in range(-start.weekday() % 7, length, every)]
        labels = [short_date(day.isoformat(), year=length > 366) for day in days]
    return [(round(100 * ((day - start).days + 0.5) / length, 2), text) for day, text in zip(days, labels, strict=True)]
