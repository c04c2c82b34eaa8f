"""A card: one session on one day, after the privacy gate. `docs/cards.md` describes the format."""

from array import array
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import orjson

from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.model.reports import Kin, Session
from daybook.model.rows import little_endian
from daybook.model.text import Date, Id

CARD_VERSION = 1
"""Raise it only when a field changes its meaning. A site refuses a new field, and a shared file's reader skips it."""


class Relative(NamedTuple):
    """A session of a shared card's fork chain, for which its reader may have no card."""

    id: Id
    parent: Id = ""
    forked_at: int = 0
    first_day: Date = ""
    was_latest: bool = False  # the chain's most recently active fork at the end of the card's day
    is_latest: bool = False  # the same, when it was shared


class Card(NamedTuple):
    version: int
    session: Session
    folder: str
    records: str  # packed keys of what it was made from, by which it is counted once and compared with the ledger
    level: int = 0  # the `Level` that it was made at
    filter: str = ""  # a digest of the project filter that it passed
    shared_by: str = ""  # the `label_key` of the file that it came from; empty for one's own
    relatives: Sequence[Relative] = ()
    clones: Sequence[tuple[str, str]] = ()  # pairs of folders that its shared file has as one project; set on reading

    @property
    def date(self) -> str:
        return self.session.days[0]

    @property
    def keys(self) -> set[int]:
        """Return the keys of the records that the card was made from."""
        return set(little_endian(array("q", b64decode(self.records, validate=True))))

    def without_chain(self) -> "Card":
        """Return the card with only its parent, since its chain has titles of sessions that may be forgotten."""
        kin = self.session.kin
        own = Kin(kin.parent, kin.parent_message, forked_at=kin.forked_at)
        return self._replace(session=self.session._replace(kin=own))

    def to_bytes(self) -> bytes:
        return to_json(self)

    @classmethod
    def from_bytes(cls, line: bytes) -> "Card":
        """Read a stored card, whose text must then pass the gate again.

        Raise ValueError if it is damaged, and NewerDataError if a newer daybook wrote it.
        """
        return cls.from_parsed(orjson.loads(line))

    @classmethod
    def from_parsed(cls, value: object) -> "Card":
        """Do as `from_bytes` does, with JSON that has been parsed already."""
        if type(value) is dict and type(value.get("version")) is int and value["version"] > CARD_VERSION:
            raise NewerDataError
        card = from_json(cls, value)
        if len(card.session.days) != 1 or not card.date:
            raise ValueError("a card has one day")
        if not card.session.portions:
            raise ValueError("a card says where its work was done")
        return card


def packed_keys(keys: Iterable[int]) -> str:
    """Pack record keys into the text that a card stores, in order and each once."""
    distinct = (key for key, _ in groupby(sorted(keys)))  # A set would double the memory that a giant log needs here.
    return b64encode(little_endian(array("q", distinct))).decode()
