"""Reads the refusals that name a plan's limit, and the changes to a fallback model."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

from daybook.model.clock import utc
from daybook.model.facts import Facts
from daybook.model.limits import FIVE_HOURS, WEEK, FallbackFact, LimitFact
from daybook.readers.fields import Json, epoch_ms, mapping, text
from daybook.readers.protocol import Entry

_WINDOWS = {"five_hour": FIVE_HOURS, "seven_day": WEEK}
_NAMED = re.compile(
    r"(?:You.ve )?hit your (?P<hit>[\w -]{0,20}?) ?limit"
    r"|(?P<reached>[\w -]{0,30}(?:usage|hour|weekly|session)) limit reached(?:\|(?P<epoch>\d{10})\b)?",
    re.IGNORECASE,
)
_MODEL = re.compile(r"opus|sonnet")
_RESETS = re.compile(
    r"resets? (?:at )?(?:(?P<month>[A-Z][a-z]{2}) (?P<day>\d\d?)(?:,| at) )?"
    r"(?P<hour>1[0-2]|[1-9])(?::(?P<minute>[0-5]\d))? ?(?P<half>[ap])m \((?P<zone>[\w/+-]{1,60})\)"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class LimitReader:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        # Each thread's latest retry has what it said of a limit, and the number of calls that had succeeded by then.
        self._retries: dict[str, tuple[Json, int]] = {}

    def retry(self, entry: Entry) -> None:
        self._retries[entry.thread] = mapping(mapping(entry.record, "error"), "rateLimits"), len(self._facts.usage)

    def fallback(self, record: Json, at: int) -> None:
        if model := text(record, "fallbackModel"):
            self._facts.fallbacks.append(
                FallbackFact(at, text(record, "originalModel"), model, text(record, "trigger"))
            )

    def refused(self, entry: Entry, said: str, at: int) -> None:
        """Record a refused call if anything names the limit. A bare 429 may be ordinary throttling."""
        retried, calls = self._retries.pop(entry.thread, ({}, 0))
        stated = mapping(entry.record, "quotaLimits") or (retried if calls == len(self._facts.usage) else {})
        if text(stated, "status").startswith("allowed"):
            return
        if kind := text(stated, "rateLimitType"):
            window = next((name for name in _WINDOWS if kind.startswith(name)), "")
            limit_id, minutes = kind.removeprefix(window).strip("_"), _WINDOWS.get(window, 0)
            resets_at = epoch_ms(stated, "resetsAt") or _reset_in(said, entry.time)
        elif named := _NAMED.match(said):
            words = (named["hit"] or named["reached"] or "").lower()
            limit_id = "".join(_MODEL.findall(words)[:1])
            minutes = WEEK if "week" in words else FIVE_HOURS if "session" in words or "5-hour" in words else 0
            resets_at = epoch_ms({"at": int(named["epoch"] or 0)}, "at") or _reset_in(said, entry.time)
        else:
            return
        self._facts.limits.append(LimitFact(at, entry.time, limit_id, minutes, resets_at, is_refusal=True))


def _reset_in(said: str, now: int) -> int:
    """Return the time in words such as `resets 3:45pm (Europe/Lisbon)`. With no zone it is unknown, which is 0."""
    if not (found := _RESETS.search(said[:300])):
        return 0
    try:
        local = utc(now).astimezone(ZoneInfo(found["zone"]))
    except (LookupError, ValueError, OSError):
        return 0
    hour = int(found["hour"]) % 12 + (12 if found["half"] == "p" else 0)
    today = local.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    for moment in (today + timedelta(days) for days in range(9)):
        is_the_day = not found["month"] or (found["month"], int(found["day"])) == (
            _MONTHS[moment.month - 1],
            moment.day,
        )
        if is_the_day and moment > local:
            return int(moment.timestamp()) * 1000
    return 0
