"""Parses dates, weeks, months and time zones as people type them."""

import os
import re
import time
import warnings
import zoneinfo
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from daybook.model.clock import Clock
from daybook.model.errors import UsageError
from daybook.model.periods import bounds, month_of, previous, week_of

_DATE = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})|([0-9]{4})([0-9]{2})([0-9]{2})")
_AGO = re.compile(r"([0-9]{1,5})d")
_WEEK = re.compile(r"([0-9]{4})[-/. ]?w([0-9]{1,2})")
_MONTH = re.compile(r"([0-9]{4})(?:[-/.]|(?=[0-9]{2}$))([0-9]{1,2})")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_POSIX_RULE = re.compile(r"(?:[A-Za-z]{3,}|<[^>]+>)[-+]?[0-9].*")  # such as JST-9


class Range(NamedTuple):
    """A range of days that includes both ends. An empty end is open."""

    since: str = ""
    until: str = ""

    def holds(self, day: str) -> bool:
        return self.since <= day and (not self.until or day <= self.until)

    def start_ms(self, clock: Clock) -> int | None:
        """Return when the range starts, in milliseconds since the epoch, or None if it has no start after 1970."""
        return clock.start_of(self.since) if self.since > "1971" else None


def parse_day(spelled: str | date, option: str, today: date) -> str:
    """Return as YYYY-MM-DD a day typed as a date, today, yesterday, 7d or a weekday."""
    word = _word(spelled)
    for number, weekday in enumerate(_WEEKDAYS):
        if len(word) >= 3 and weekday.startswith(word):
            return (today - timedelta((today.weekday() - number) % 7)).isoformat()
    if ago := _AGO.fullmatch({"today": "0d", "yesterday": "1d"}.get(word, word)):
        return (today - timedelta(int(ago[1]))).isoformat()
    if match := _DATE.fullmatch(word):
        year, month, day = (int(part) for part in match.groups() if part)
        with suppress(ValueError):
            return date(year, month, day).isoformat()
    raise UsageError(f"{option}: '{spelled}' is not a date; use YYYY-MM-DD, today, yesterday, 7d or a weekday")


def parse_week(spelled: str | date, today: date) -> Range:
    """Return the range of a whole ISO week. A day stands for the week that it is in."""
    if match := _WEEK.fullmatch(_word(spelled)):
        try:
            return Range(*bounds(f"{match[1]}-W{match[2]}"))
        except ValueError:
            raise UsageError(f"--week: {match[1]} has no week {int(match[2])}") from None
    return _period(spelled, "week", week_of, today)


def parse_month(spelled: str | date, today: date) -> Range:
    """Return the range of a whole month. A day stands for the month that it is in."""
    if match := _MONTH.fullmatch(_word(spelled)):
        try:
            return Range(*bounds(f"{match[1]}-{match[2]}"))
        except ValueError:
            raise UsageError(f"--month: {match[1]} has no month {int(match[2])}") from None
    return _period(spelled, "month", month_of, today)


def _period(spelled: str | date, unit: str, period_of: Callable[[str], str], today: date) -> Range:
    word, current = _word(spelled).removesuffix(f" {unit}"), period_of(today.isoformat())
    try:
        period = {"this": current, "last": previous(current)}.get(word) or period_of(parse_day(word, unit, today))
        return Range(*bounds(period))
    except (UsageError, ValueError):
        raise UsageError(f"--{unit}: '{spelled}' is not a {unit}; use this, last or one such as {current}") from None


def _word(spelled: str | date) -> str:
    return spelled.isoformat()[:10] if isinstance(spelled, date) else str(spelled).strip().lower()


def zone_name(spelled: str, option: str = "--tz") -> str:
    """Return a time zone's proper spelling, so that `utc` and `UTC` are one zone on any file system."""
    wanted = spelled.strip().replace(" ", "_").lower()
    known = Path(import_module("tzdata").__path__[0], "zones").read_text("utf-8").split()
    found = next((name for name in known if name.lower() == wanted), None)
    if found is None:
        raise UsageError(f"{option}: '{spelled}' is not a time zone; use an IANA name such as Europe/Berlin or UTC")
    return "UTC" if found in ("Etc/UTC", "Etc/Universal", "Universal") else found


def machine_zone() -> str:
    """Return the IANA name of this machine's time zone, or raise UsageError if it has none."""
    import tzlocal

    with suppress(zoneinfo.ZoneInfoNotFoundError, UsageError, ValueError, OSError):
        with warnings.catch_warnings(action="ignore"):
            named = tzlocal.get_localzone_name()
        # tzlocal passes over a TZ that it does not know, and gives the system's zone or none.
        variable = os.environ.get("TZ", "").removeprefix(":")
        if variable and not os.path.isabs(variable) and not _POSIX_RULE.fullmatch(variable):
            return zone_name(variable)
        zone = zone_name(named or "UTC")
        if (named and not variable) or _keeps_local_time(zone):
            return zone
        return zone_name(variable)  # a few names, such as EST5EDT, look like rules
    raise UsageError("this machine's time zone has no IANA name; name one with --tz, or as 'tz' in the config")


def _keeps_local_time(zone: str) -> bool:
    """Return whether a zone agrees with this machine's clock, now and in each other season."""
    moments = (time.time() - days * 86400 for days in (0, 91, 182, 273))
    return all(
        datetime.fromtimestamp(at, zoneinfo.ZoneInfo(zone)).utcoffset() == timedelta(0, time.localtime(at).tm_gmtoff)
        for at in moments
    )
