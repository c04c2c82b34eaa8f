"""Works with ISO weeks and calendar months, which are named like `2026-W20` and `2026-05`."""

from calendar import monthrange
from datetime import date, timedelta

from daybook.model.text import SafeText


def week_of(day: str) -> SafeText:
    year, week, _ = date.fromisoformat(day).isocalendar()
    return SafeText(f"{year:04}-W{week:02}")


def month_of(day: str) -> SafeText:
    return SafeText(date.fromisoformat(day).isoformat()[:7])


def is_week(period: str) -> bool:
    return "W" in period


def bounds(period: str) -> tuple[str, str]:
    """Return a period's first and last day. Raise ValueError if there is no such week or month."""
    year, number = map(int, period.replace("W", "").split("-"))
    if is_week(period):
        return date.fromisocalendar(year, number, 1).isoformat(), date.fromisocalendar(year, number, 7).isoformat()
    return date(year, number, 1).isoformat(), date(year, number, monthrange(year, number)[1]).isoformat()


def named(since: str, until: str) -> str:
    """Return the week or month that begins and ends on exactly these days, or an empty string."""
    is_plausible = since > "1971" and until < "9999"  # No period lies beyond the ends of the calendar.
    names = (week_of(since), month_of(since)) if until and is_plausible else ()
    return next((name for name in names if bounds(name) == (since, until)), "")


def previous(period: str) -> SafeText:
    """Return the week before a week, or the month before a month."""
    eve = (date.fromisoformat(bounds(period)[0]) - timedelta(1)).isoformat()
    return week_of(eve) if is_week(period) else month_of(eve)
