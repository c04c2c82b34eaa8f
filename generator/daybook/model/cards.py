"""A card: one session on one day, after the privacy gate. `docs/cards.md` describes the format."""

import sys
from array import array
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.model.reports import Session

CARD_VERSION = 1
"""Raise it only when a field changes its meaning. An older daybook refuses a new field by its name."""


class Card(NamedTuple):
    version: int
    session: Session
    folder: str
    records: str  # packed keys of what it was made from, by which it is counted once and compared with the ledger
    level: int = 0  # the `Level` that it was made at
    filter: str = ""  # a digest of the project filter that it passed

    @property
    def date(self) -> str:
        return self.session.days[0]

    @property
    def keys(self) -> set[int]:
        return set(_little_endian(array("q", b64decode(self.records, validate=True))))

    def to_bytes(self) -> bytes:
        return to_json(self)

    @classmethod
    def from_bytes(cls, line: bytes) -> "Card":
        """Raises ValueError if it is damaged, and NewerDataError. Its text must pass the gate again."""
        value = orjson.loads(line)
        if type(value) is dict and type(value.get("version")) is int and value["version"] > CARD_VERSION:
            raise NewerDataError
        card = from_json(cls, value)
        if len(card.session.days) != 1 or not card.date:
            raise ValueError("a card has one day")
        if not card.session.portions:
            raise ValueError("a card says where its work was done")
        return card


def packed_keys(keys: Iterable[int]) -> str:
    return b64encode(_little_endian(array("q", sorted(keys)))).decode()


def _little_endian(cells: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        cells.byteswap()
    return cells
