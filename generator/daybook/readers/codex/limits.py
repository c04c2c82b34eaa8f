"""Reads how much of each window of a plan is used, and the refusals at a limit."""

import re

from daybook.model.facts import Facts
from daybook.model.limits import LimitFact
from daybook.readers.fields import count, epoch_ms, mapping, text
from daybook.readers.protocol import Entry

_REFUSAL = re.compile(r"usage_limit_(?:exceeded|reached)|hit your usage limit")
_USUAL_LIMIT = "codex"  # Older logs have only this limit, and do not name it.
_YEAR_MINUTES = 366 * 24 * 60


class LimitReader:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._latest: dict[tuple[str, int], tuple[float, int]] = {}

    def stated(self, entry: Entry, at: int) -> None:
        """Record each window whose use has changed. It is known by its length, since `primary` may be either."""
        limit_id = text(entry.record, "limit_id") or _USUAL_LIMIT
        for window in (mapping(entry.record, "primary"), mapping(entry.record, "secondary")):
            percent, minutes = window.get("used_percent", ""), count(window, "window_minutes")
            if type(percent) not in (int, float) or not (0 <= percent < 1000 and 0 < minutes <= _YEAR_MINUTES):
                continue
            minutes += minutes % 60 == 59  # Some versions state a minute less.
            wait = count(window, "resets_in_seconds")
            resets_at = epoch_ms(window, "resets_at") or (entry.time + wait * 1000 if 0 < wait <= minutes * 60 else 0)
            is_stale = 0 < resets_at <= entry.time  # A session may repeat what it last heard, after the reset.
            state = float(percent), resets_at // 600_000
            if entry.time and not is_stale and self._latest.get((limit_id, minutes)) != state:
                self._latest[limit_id, minutes] = state
                self._facts.limits.append(LimitFact(at, entry.time, limit_id, minutes, resets_at, float(percent)))

    def failed(self, entry: Entry, said: str, at: int) -> None:
        """Record an error if it is a refusal at a limit. It does not say which; the readings before it do."""
        if _REFUSAL.search(said):
            self._facts.limits.append(LimitFact(at, entry.time, is_refusal=True))
