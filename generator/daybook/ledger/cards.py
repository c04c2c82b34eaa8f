"""Stores cards in the ledger.

A card is recovered from a site when the ledger lacks its facts, as after the ledger was lost or restored from a backup.
`shared.py` keeps teammates' cards in the same table.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import orjson

from daybook.ledger.clusters import sessions_holding
from daybook.ledger.database import column, json_array, placeholders
from daybook.ledger.derived import invalidate, invalidate_all
from daybook.model.cards import Card

ONE_CARD = "session = ? AND date = ? AND zone = ? AND sources = ?"


class StoredCards:
    """Reads and writes the cards that were recovered from a site, for one choice of sources and time zone.

    A card belongs to one time zone, and is reported only by a build that has all the sources of the build that
    recovered it.
    """

    def __init__(self, db: sqlite3.Connection, sources: Collection[int], zone: str) -> None:
        self._db, self._zone = db, zone
        self._sources = json_array(sorted(sources))
        stored = column(db, "SELECT DISTINCT sources FROM cards WHERE zone = ?", [zone])
        self._source_sets = [one for one in stored if set(orjson.loads(one)) <= set(sources)]

    def sessions(self) -> set[str]:
        return set(self._select("DISTINCT session", "cards", "1"))

    def of(self, session: str) -> dict[str, Card]:
        """Return a session's recovered cards by date.

        Of several for one day, keep the one made from the most records.
        """
        cards = map(decode_card, self._select("payload", "cards", "session = ?", session))
        return {card.date: card for card in sorted(cards, key=lambda card: (card.date, len(card.records), card.level))}

    def held_for_others(self, session: str, keys: Iterable[int]) -> set[int]:
        """Return those of the record keys that already count for a recovered card of another session."""
        if not self._source_sets:
            return set()
        held = "json_each(?) AS listed CROSS JOIN card_records AS held ON held.key = listed.value"
        tables = f"{held} JOIN cards ON cards.id = card"
        return set(self._select("held.key", tables, "session != ?", json_array(keys), session))

    def put(self, card: Card) -> None:
        """Store a card in place of any for its session and day, and invalidate the sessions that share its records."""
        self.release(card)
        insert_card(self._db, card, self._zone, self._sources)
        invalidate(self._db, sessions=sessions_holding(self._db, card.keys))
        self._source_sets = list({*self._source_sets, self._sources})

    def release(self, card: Card) -> None:
        """Delete the card stored for exactly this choice of sources, as when the ledger has all its facts again."""
        if delete_cards_where(self._db, ONE_CARD, [card.session.id, card.date, self._zone, self._sources]):
            invalidate(self._db, sessions=sessions_holding(self._db, card.keys))

    def _select(self, selected: str, tables: str, condition: str, *values: object) -> list[Any]:
        """Select one column from the rows of cards that this choice of sources and time zone may report."""
        if not self._source_sets:  # Nearly every ledger has no recovered cards.
            return []
        ours = f"zone = ? AND sources IN ({placeholders(self._source_sets)})"
        query = f"SELECT {selected} FROM {tables} WHERE {condition} AND {ours}"
        return column(self._db, query, [*values, self._zone, *self._source_sets])


def sessions_with_cards(db: sqlite3.Connection) -> list[str]:
    return column(db, "SELECT DISTINCT session FROM cards")


def delete_cards(db: sqlite3.Connection, session: str) -> set[int]:
    """Delete a session's cards in every time zone and source, and return the keys of their records."""
    keys = set(column(db, "SELECT key FROM cards JOIN card_records ON card = id WHERE session = ?", [session]))
    if delete_cards_where(db, "session = ?", [session]):
        invalidate_all(db)
    return keys


def decode_card(payload: bytes) -> Card:
    return Card.from_bytes(zlib.decompress(payload))


def insert_card(db: sqlite3.Connection, card: Card, zone: str, sources: str) -> None:
    """Store a card with the keys of its records, and invalidate its session's outline."""
    row = db.execute(
        "INSERT INTO cards (session, date, zone, sources, payload) VALUES (?, ?, ?, ?, ?)",
        [card.session.id, card.date, zone, sources, zlib.compress(card.to_bytes())],
    ).lastrowid
    db.execute("INSERT INTO card_records SELECT value, ? FROM json_each(?)", [row, json_array(card.keys)])
    invalidate(db, sessions=[card.session.id])


def delete_cards_where(db: sqlite3.Connection, condition: str, values: Sequence[object]) -> bool:
    """Delete the cards that meet an SQL condition, invalidate their sessions, and return whether there were any."""
    invalidate(db, sessions=column(db, f"SELECT session FROM cards WHERE {condition}", values))
    db.execute(f"DELETE FROM card_records WHERE card IN (SELECT id FROM cards WHERE {condition})", values)
    return db.execute(f"DELETE FROM cards WHERE {condition}", values).rowcount > 0
