"""Each day's slices, in `.daybook/slices/<date>.jsonl`. They spare a build the reading of every card of a project."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import orjson

from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.model.slices import Slice
from daybook.report.slices import slices_of, slices_of_totals
from daybook.site.card_files import read_cards
from daybook.site.folder import SLICES
from daybook.site.manifest import DayEntry
from daybook.site.settings import SiteSettings

_DAYS_KEPT = 100  # a day serves its week and month, the next of each, and its projects


def slices_path(date: str) -> str:
    return f"{SLICES}/{date}.jsonl"


def slices_file(slices: Iterable[Slice]) -> bytes:
    return b"".join(map(to_json, slices))


def gated_slices(
    settings: SiteSettings, days: Iterable[DayEntry], project: str | None = None
) -> tuple[Sequence[Slice], int]:
    """Of one project or all, with the number of values redacted in them."""
    slices, has_markers = list[Slice](), False
    for day in days:
        own, redactions = (
            _of_day(settings, day.totals.date, day.drawn_from) if _has_file(day) else _of_totals(settings, day)
        )
        slices += (one for one in own if project in (None, one.project))
        has_markers |= bool(redactions)
    return settings.tools.gate.report(slices) if has_markers else (slices, 0)


def _has_file(day: DayEntry) -> bool:
    return any(path == slices_path(day.totals.date) for path, _ in day.files)


def _of_totals(settings: SiteSettings, day: DayEntry) -> tuple[Sequence[Slice], int]:
    return settings.tools.gate.report(slices_of_totals(day.totals))


@lru_cache(_DAYS_KEPT)
def _of_day(settings: SiteSettings, date: str, _drawn_from: str) -> tuple[Sequence[Slice], int]:
    """The cards stand in for a damaged file."""
    try:
        lines = (settings.out / slices_path(date)).read_bytes().splitlines()
        slices = [from_json(Slice, orjson.loads(line)) for line in lines]
    except (OSError, ValueError, NewerDataError):
        slices = [one for card in read_cards(settings.out, date) for one in slices_of(card.session)]
    return settings.tools.gate.report(slices)
