"""A site's cards: `.daybook/cards/<date>.jsonl`, a line for each session in order of id."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from daybook.model.cards import Card
from daybook.model.named_json import NewerDataError
from daybook.model.text import DATE
from daybook.site.folder import CARDS
from daybook.site.loading import newer_site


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
    """A damaged card is left out: it is made again if it can be, and if not its pages stay as they are."""
    cards = []
    try:
        with suppress(FileNotFoundError), (root / cards_path(date)).open("rb") as stream:
            for line in stream:
                with suppress(ValueError):
                    if (card := Card.from_bytes(line)).date == date and card.keys:
                        cards.append(card)
    except NewerDataError:
        raise newer_site(root) from None
    return cards


def every_card(root: Path) -> Iterator[Card]:
    return (card for date in _dates_with_cards(root) for card in read_cards(root, date))


def cards_starting(root: Path, prefix: str) -> list[Card]:
    """Those of the sessions whose id starts so. No manifest is needed."""
    wanted = prefix.strip().lower()
    dates = (
        d
        for d in _dates_with_cards(root)
        if wanted.encode(errors="replace") in (root / cards_path(d)).read_bytes().lower()
    )
    return [card for date in dates for card in read_cards(root, date) if card.session.id.lower().startswith(wanted)]


def cards_file(cards: Iterable[Card]) -> bytes:
    return b"".join(card.to_bytes() for card in sorted(cards, key=lambda card: card.session.id))
