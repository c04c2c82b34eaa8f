"""Each day's slices, in `.daybook/slices/<date>.jsonl`. They spare a build the reading of every card of a project."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.model.slices import Slice
from daybook.report.slices import slices_of, slices_of_totals
from daybook.site.card_files import read_cards
from daybook.site.folder import SLICES
from daybook.site.manifest import DayEntry
from daybook.site.settings import SiteSettings


def slices_path(date: str) -> str:
    return f"{SLICES}/{date}.jsonl"


def slices_file(slices: Iterable[Slice]) -> bytes:
    return b"".join(map(to_json, slices))


def read_slices(root: Path, date: str, project: str | None = None) -> list[Slice]:
    """Of one project, or all. Their text must pass the gate again. The cards stand in for a damaged file."""
    try:
        rows = map(orjson.loads, (root / slices_path(date)).read_bytes().splitlines())
        return [from_json(Slice, row) for row in rows if project in (None, row["project"])]
    except (OSError, ValueError, LookupError, TypeError, NewerDataError):
        slices = (one for card in read_cards(root, date) for one in slices_of(card.session))
        return [one for one in slices if project in (None, one.project)]


def gated_slices(
    settings: SiteSettings, days: Iterable[DayEntry], project: str | None = None
) -> tuple[Sequence[Slice], int]:
    """Gated, with the number of values redacted in them."""
    slices = []
    for day in days:
        if any(path == slices_path(day.totals.date) for path, _ in day.files):
            slices += read_slices(settings.out, day.totals.date, project)
        else:
            slices += (one for one in slices_of_totals(day.totals) if project in (None, one.project))
    return settings.tools.gate.report(slices)
