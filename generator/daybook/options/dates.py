"""Dates and time zones as people type them."""

import os
import re
import time
import warnings
import zoneinfo
from contextlib import suppress
from datetime import date, datetime, timedelta
from importlib import resources
from typing import NamedTuple

from daybook.model.clock import Clock
from daybook.model.errors import UsageError

_DATE = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})|([0-9]{4})([0-9]{2})([0-9]{2})")
_AGO = re.compile(r"([0-9]{1,5})d")
_POSIX_RULE = re.compile(r"(?:[A-Za-z]{3,}|<[^>]+>)[-+]?[0-9].*")  # such as JST-9


class Range(NamedTuple):
    """Inclusive; an empty end is open."""

    since: str = ""
    until: str = ""

    def holds(self, day: str) -> bool:
        return self.since <= day and (not self.until or day <= self.until)

    def start_ms(self, clock: Clock) -> int | None:
        return clock.start_of(self.since) if self.since > "1971" else None


def parse_day(spelled: str | date, option: str, today: date) -> str:
    word = (spelled.isoformat()[:10] if isinstance(spelled, date) else spelled).strip().lower()
    if ago := _AGO.fullmatch({"today": "0d", "yesterday": "1d"}.get(word, word)):
        return (today - timedelta(int(ago[1]))).isoformat()
    try:
        match = _DATE.fullmatch(word)
        year, month, day = map(int, filter(None, match.groups() if match else ()))
        return date(year, month, day).isoformat()
    except ValueError:
        raise UsageError(f"{option}: '{spelled}' is not a date; use YYYY-MM-DD, today, yesterday or 7d") from None


def zone_name(spelled: str, option: str = "--tz") -> str:
    """Its proper spelling, so that `utc` and `UTC` are one zone on any file system."""
    wanted = spelled.strip().replace(" ", "_").lower()
    known = resources.files("tzdata").joinpath("zones").read_text("utf-8").split()
    found = next((name for name in known if name.lower() == wanted), None)
    if found is None:
        raise UsageError(f"{option}: '{spelled}' is not a time zone; use an IANA name such as Europe/Berlin or UTC")
    return "UTC" if found in ("Etc/UTC", "Etc/Universal", "Universal") else found


def machine_zone() -> str:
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
    """Now, and in each other season."""
    moments = (time.time() - days * 86400 for days in (0, 91, 182, 273))
    return all(
        datetime.fromtimestamp(at, zoneinfo.ZoneInfo(zone)).utcoffset() == timedelta(0, time.localtime(at).tm_gmtoff)
        for at in moments
    )
