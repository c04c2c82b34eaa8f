"""Finds the days on which a teammate's figures may be wrong, so that those weeks and months can say so."""

import os
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from daybook.ledger.shared import ReadFile
from daybook.model.clock import Clock
from daybook.model.errors import SHARE_ZONE_CHANGED, BuildWarning, Lapse
from daybook.model.files import readable
from daybook.model.sharing import SharedFile
from daybook.pipeline.shared_files import header_of


def days_at_stake(file: SharedFile, warning: BuildWarning, read: Sequence[ReadFile]) -> list[Lapse]:
    """Return the days that a flawed file would cover. `read` has the files read under its label, oldest first."""
    if header := header_of(file):
        return [Lapse(warning, header.since, header.until)]
    if last := next((one for one in reversed(read) if one.path == file.path), None):
        # A person's latest file may have been overwritten with later days.
        return [Lapse(warning, last.since, last.until if any(one.until > last.until for one in read) else "")]
    lapses, since = [], ""
    for one in sorted(read, key=lambda one: one.since):
        if one.since > since:
            lapses.append(Lapse(warning, since, _shifted(one.since, -1)))
        since = max(since, _shifted(one.until, 1))
    return [*lapses, Lapse(warning, since)]


def zone_changes(read: Sequence[ReadFile]) -> Iterator[Lapse]:
    """Yield each pair of a person's days of which the first does not end when the second begins."""
    if len({one.zone for one in read} - {""}) < 2:
        return

    def source_of(day: str) -> ReadFile | None:
        return next((one for one in reversed(read) if one.since <= day <= one.until), None)

    for day in sorted({edge for one in read for edge in (one.since, _shifted(one.until, 1)) if edge}):
        eve = _shifted(day, -1)
        before, after = source_of(eve), source_of(day)
        if not (before and before.zone and after and after.zone):
            continue
        if Clock(before.zone).start_of(day) != Clock(after.zone).start_of(day):
            yield Lapse(BuildWarning(SHARE_ZONE_CHANGED, readable(os.path.basename(after.path))), eve, day)


def _shifted(day: str, days: int) -> str:
    return (date.fromisoformat(day) + timedelta(days)).isoformat()
