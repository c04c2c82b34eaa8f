"""ISO weeks and calendar months, by name: `2026-W20` and `2026-05`."""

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
    """Its first and last day. Raises ValueError if there is no such week or month."""
    year, number = map(int, period.replace("W", "").split("-"))
    if is_week(period):
        return date.fromisocalendar(year, number, 1).isoformat(), date.fromisocalendar(year, number, 7).isoformat()
    return date(year, number, 1).isoformat(), date(year, number, monthrange(year, number)[1]).isoformat()


def named(since: str, until: str) -> str:
    """The week or month that these days bound, if they bound one."""
    is_plausible = since > "1971" and until < "9999"  # the calendar has no period before its first or after its last
    names = (week_of(since), month_of(since)) if until and is_plausible else ()
    return next((name for name in names if bounds(name) == (since, until)), "")


def previous(period: str) -> SafeText:
    eve = (date.fromisoformat(bounds(period)[0]) - timedelta(1)).isoformat()
    return week_of(eve) if is_week(period) else month_of(eve)
