"""Reads the cards that a site keeps, and the slices that are cut from them.

`.daybook/cards/<date>.jsonl` has a line for each session, in order of id. `.daybook/slices/<date>.jsonl` has the same
day's slices, which spare a build the reading of every card of a project. Its first line is a checksum, and its second
has each slice as a list of its fields, which is quick to read.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import orjson

from daybook.model.cards import Card
from daybook.model.named_json import NewerDataError
from daybook.model.text import DATE
from daybook.runtime.fingerprint import code_digest
from daybook.site.folder import CARDS, SLICES
from daybook.site.manifest import DayEntry
from daybook.site.manifest_formats import newer_site
from daybook.site.settings import SiteSettings
from daybook.summary.days import slices_of_totals
from daybook.summary.slices import Slice, slices_of

_DAYS_CACHED = 100  # A day is read for its week and month, for the next of each, and for each of its projects.


def cards_path(date: str) -> str:
    return f"{CARDS}/{date}.jsonl"


def _dates_with_cards(root: Path) -> list[str]:
    return sorted(path.stem for path in (root / CARDS).glob("*.jsonl") if DATE.fullmatch(path.stem))


def cards_checksum(root: Path, date: str) -> int | None:
    try:
        return zlib.crc32((root / cards_path(date)).read_bytes())
    except FileNotFoundError:
        return None


def read_cards(root: Path, date: str) -> list[Card]:
    return [card for card, _ in read_card_lines(root, date)]


def read_card_lines(root: Path, date: str) -> list[tuple[Card, bytes]]:
    """Read a day's cards, each with its line of the file.

    A damaged card is left out: it is made again if it can be, and if not its pages stay as they are.
    """
    cards = []
    try:
        with suppress(FileNotFoundError), (root / cards_path(date)).open("rb") as stream:
            for line in stream:
                with suppress(ValueError):
                    if (card := Card.from_bytes(line)).date == date and card.keys:
                        cards.append((card, line))
    except NewerDataError:
        raise newer_site(root) from None
    return cards


def every_card(root: Path) -> Iterator[Card]:
    return (card for date in _dates_with_cards(root) for card in read_cards(root, date))


def cards_starting(root: Path, prefix: str) -> list[Card]:
    """Return the cards of the sessions whose ids start with the prefix. This needs no manifest."""
    wanted = prefix.strip().lower()
    dates = (
        d
        for d in _dates_with_cards(root)
        if wanted.encode(errors="replace") in (root / cards_path(d)).read_bytes().lower()
    )
    return [card for date in dates for card in read_cards(root, date) if card.session.id.lower().startswith(wanted)]


def slices_path(date: str) -> str:
    return f"{SLICES}/{date}.jsonl"


def slices_file(slices: Iterable[Slice]) -> bytes:
    rows = orjson.dumps(list(slices), default=list, option=orjson.OPT_APPEND_NEWLINE)
    return _seal(rows) + b"\n" + rows


def _seal(rows: bytes) -> bytes:
    """Return a checksum that also covers daybook's code, since another version may order the fields differently."""
    return orjson.dumps([code_digest(""), zlib.crc32(rows)])


def gated_slices(
    settings: SiteSettings, days: Iterable[DayEntry], project: str | None = None
) -> tuple[Sequence[Slice], int]:
    """Return the days' slices, of one project or of all, with the number of values redacted in them."""
    slices, has_markers = list[Slice](), False
    for day in days:
        if any(path == slices_path(day.totals.date) for path, _ in day.files):
            own, redactions = _of_day(settings, day.totals.date, day.drawn_from)
        else:
            own, redactions = settings.tools.gate.report(slices_of_totals(day.totals))
        slices += (one for one in own if project in (None, one.project))
        has_markers |= bool(redactions)
    # The slices are gated already. This pass only counts the markers of those that were picked, each text once.
    return settings.tools.gate.report(slices) if has_markers else (slices, 0)


@lru_cache(_DAYS_CACHED)
def _of_day(settings: SiteSettings, date: str, _drawn_from: str) -> tuple[Sequence[Slice], int]:
    """Read a day's slices and gate them. If their file is damaged or outdated, cut them from the cards again.

    `_drawn_from` changes with the day's cards, and is there only to keep the cache from giving old slices.
    """
    gate = settings.tools.gate
    with suppress(OSError):
        seal, _, rows = (settings.out / slices_path(date)).read_bytes().partition(b"\n")
        if seal == _seal(rows):
            return gate.stored(Slice, orjson.loads(rows))
    return gate.report([one for card in read_cards(settings.out, date) for one in slices_of(card.session)])
