"""Turns UTC milliseconds into local times and days."""

import time
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from daybook.model.text import Presentable

SLOT_MS = 15 * 60 * 1000
"""Every time zone's midnight falls on a UTC quarter of an hour, so a slot never spans two days."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def utc(ms: int) -> datetime:
    return _EPOCH + _MILLISECOND * ms


class Clock(Presentable):
    """Tells the local time and day in one time zone."""

    def __init__(self, zone: str) -> None:
        self.zone = zone
        self.tzinfo = ZoneInfo(zone)
        self._days: dict[int, str] = {}

    def local(self, ms: int) -> datetime:
        return utc(ms).astimezone(self.tzinfo)

    def iso(self, ms: int) -> str:
        return self.local(ms).isoformat(timespec="milliseconds" if ms % 1000 else "seconds")

    def day(self, ms: int) -> str:
        """Return the local day of a time, as `YYYY-MM-DD`."""
        slot = ms // SLOT_MS
        found = self._days.get(slot)
        if found is None:
            found = self._days[slot] = self.local(ms).date().isoformat()
        return found

    def start_of(self, day: str) -> int:
        return int(datetime.fromisoformat(day).replace(tzinfo=self.tzinfo).timestamp() * 1000)

    def end_of(self, day: str) -> int:
        """Return the first millisecond of the next day."""
        return self.start_of((date.fromisoformat(day) + timedelta(1)).isoformat())

    def today(self) -> date:
        return datetime.now(self.tzinfo).date()
