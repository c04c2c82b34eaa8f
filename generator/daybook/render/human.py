"""Formats numbers, dates and words for people. The spelling is fixed, so that a site is the same in any locale."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from daybook.model.clock import Clock
from daybook.model.headlines import CODEX, COPILOT
from daybook.model.periods import bounds, is_week
from daybook.model.reports import YOLO
from daybook.model.spend import Spend

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MODES = {YOLO: "bypass permissions", "acceptEdits": "accept edits"}
_OWN_MODES = {(CODEX, YOLO): "full access, no approvals", (COPILOT, YOLO): "allow all"}
_DECIDERS = {
    "person": "by a person",
    "rule": "by a rule",
    "hook": "by a hook",
    "mode": "by the permission mode",
    "classifier": "by the auto mode classifier",
    "reviewer": "by the automatic reviewer",
    "nobody": "with nobody there to ask",
}
_STATUSES = {"running": "no end logged", "continues": "ran past midnight", "unknown": "", "in_progress": "in progress"}


def number(value: int) -> str:
    return f"{value:,}"


def compact(value: int) -> str:
    """Shorten a large number, as in `1.2k` or `3M`."""
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if value >= max(size * 0.99995, 1000):
            return f"{value / size:.1f}".removesuffix(".0") + suffix
    return str(value)


def noun(count: int, one: str, many: str = "") -> str:
    """Return the singular or the plural, whichever suits the count."""
    return one if count == 1 else many or f"{one}s"


def plural(count: int, one: str, many: str = "") -> str:
    """Return a count with its noun, as in `1 file` or `2,000 files`."""
    return f"{count:,} {noun(count, one, many)}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def cost(spend: Spend) -> str:
    """Format a cost in dollars, marking what is approximate or has no price. Return "" if nothing was spent."""
    price = f"≈{dollars(spend.usd).lstrip('<')}" if spend.approximate else dollars(spend.usd)
    if spend.unpriced:
        return f"at least {price}" if spend.usd >= 0.005 else "price unknown"
    return price if any(spend.tokens) else ""


def duration(ms: int) -> str:
    """Format milliseconds in at most two units, as in `2 h 5 min`. Return "" for no time."""
    if ms <= 0:
        return ""
    seconds = round(ms / 1000)
    if seconds < 60:
        return f"{seconds} s" if seconds else "<1 s"
    if seconds < 600:
        minutes, seconds = divmod(seconds, 60)
        return f"{minutes} min {seconds} s" if seconds else f"{minutes} min"
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return f"{minutes} min"
    return f"{hours:,} h {minutes} min" if minutes else f"{hours:,} h"


@lru_cache(64)
def long_date(day: str) -> str:
    """Format a date as in `Thursday 14 May 2026`."""
    parsed = date.fromisoformat(day)
    return f"{WEEKDAYS[parsed.weekday()]} {parsed.day} {MONTHS[parsed.month - 1]} {parsed.year}"


@lru_cache(256)
def short_date(day: str, *, year: bool = True, weekday: bool = False) -> str:
    """Format a date as in `14 May 2026`."""
    parsed = date.fromisoformat(day)
    text = f"{parsed.day} {MONTHS[parsed.month - 1][:3]}" + (f" {parsed.year}" if year else "")
    return f"{WEEKDAYS[parsed.weekday()][:3]} {text}" if weekday else text


def date_range(days: Sequence[str]) -> str:
    first, last = days[0], days[-1]
    if first == last:
        return short_date(first)
    return f"{short_date(first, year=first[:4] != last[:4])} – {short_date(last)}"


def period_title(name: str, *, year: bool = True) -> str:
    """Name a week or a month, as in `Week 20, 2026` or `May 2026`."""
    if is_week(name):
        return f"Week {int(name[-2:])}" + (f", {name[:4]}" if year else "")
    return MONTHS[int(name[-2:]) - 1] + (f" {name[:4]}" if year else "")


def period_label(name: str) -> str:
    """Name a week by its dates, as in `11 May – 17 May 2026`, or a month as in `May 2026`."""
    return date_range(bounds(name)) if is_week(name) else period_title(name)


def time_of_day(ms: int, clock: Clock, *, seconds: bool = False) -> str:
    return clock.local(ms).time().isoformat("seconds" if seconds else "minutes")


def moment(ms: int, clock: Clock) -> str:
    """Format a time with its date, as in `14 May 2026, 09:30`."""
    return f"{short_date(clock.day(ms))}, {time_of_day(ms, clock)}"


def time_span(start: int, end: int, clock: Clock) -> str:
    """Format a start and an end, with their dates only if they fall on different days."""
    if clock.day(start) != clock.day(end):
        return f"{moment(start, clock)} – {moment(end, clock)}"
    return "–".join(dict.fromkeys((time_of_day(start, clock), time_of_day(end, clock))))


def brief(text: str, limit: int) -> str:
    """Put text on one line, and cut it to `limit` characters with an ellipsis."""
    line = " ".join(text.split(maxsplit=limit)[:limit])
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def mode(name: str, agent: str = "") -> str:
    """Name a permission mode in the words of the agent that used it."""
    return _OWN_MODES.get((agent, name)) or _MODES.get(name, name)


def short_mode(name: str, agent: str = "") -> str:
    """Name a permission mode briefly, for a chip, without the approval policy that follows Codex's sandbox."""
    return mode(name, agent).partition(", ")[0]


def status(name: str) -> str:
    """Put a status into words. An unknown one is shortened, since a log may hold any text as a status."""
    return _STATUSES.get(name, brief(name, 40))


def decider(name: str) -> str:
    """Say who approved or denied a tool call, as in `by a hook`. Return "" if that is not known."""
    return _DECIDERS.get(name, "")
