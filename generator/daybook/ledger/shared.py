"""Stores the cards from teammates' shared files, and remembers which files have been read."""

import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from daybook.ledger.cards import ONE_CARD, decode_card, delete_cards_where, insert_card
from daybook.ledger.database import column, placeholders
from daybook.ledger.derived import invalidate
from daybook.model.cards import Card
from daybook.model.sharing import SharedFile, ShareHeader, label_key

# A shared card is stored with no zone, since its day is the sharer's own. Its `sources` column holds its label's key.
_ANY_ZONE = ""


class ReadFile(NamedTuple):
    """Holds what the ledger remembers of a shared file that it has read."""

    path: str
    since: str
    until: str
    zone: str  # This is empty if an earlier daybook read the file.


class SharedCards:
    """Reads and writes the cards of the teammates with the given labels. The caller commits any change."""

    def __init__(self, db: sqlite3.Connection, labels: Iterable[str]) -> None:
        self._db = db
        self.labels = {label_key(label): label for label in sorted(labels)}
        self._ours = f"zone = '{_ANY_ZONE}' AND sources IN ({placeholders(self.labels)})"

    def sessions(self) -> set[str]:
        return set(column(self._db, f"SELECT DISTINCT session FROM cards WHERE {self._ours}", [*self.labels]))

    def of(self, session: str) -> list[Card]:
        """Return the cards that teammates shared of a session, those made from the most records first."""
        if not self.labels:
            return []
        query = f"SELECT payload FROM cards WHERE session = ? AND +{self._ours}"
        cards = map(decode_card, column(self._db, query, [session, *self.labels]))
        return sorted(cards, key=lambda card: (-len(card.records), self.labels[card.shared_by], card.date))

    def days_after_ends(self) -> list[str]:
        """List, for each person whose files are read, the first day that none of those files reaches."""
        rows = self._db.execute("SELECT label, date(max(until), '+1 day') FROM shared_files GROUP BY label")
        return sorted(day for label, day in rows if label in self.labels)

    def files_read(self, label: str) -> list[ReadFile]:
        """List the files that have been read under a label, in the order in which they were made."""
        query = "SELECT path, since, until, zone FROM shared_files WHERE label = ? ORDER BY made, rowid"
        return [ReadFile(os.fsdecode(path), *rest) for path, *rest in self._db.execute(query, [label_key(label)])]

    def has_other_labels(self) -> bool:
        """Return whether the ledger has cards from a teammate who is not among the sources."""
        stored = column(self._db, "SELECT DISTINCT sources FROM cards WHERE zone = ?", [_ANY_ZONE])
        return any(key not in self.labels for key in stored)

    def outdate_overlaps(self) -> None:
        """Invalidate each shared session whose records are also in a log, since they may now count for that log."""
        if self.labels:
            in_a_log = "EXISTS (SELECT 1 FROM card_records CROSS JOIN ids USING (key) WHERE card = id)"
            query = f"SELECT session FROM cards WHERE {self._ours} AND {in_a_log}"
            invalidate(self._db, sessions=column(self._db, query, [*self.labels]))

    def has_read(self, file: SharedFile, digest: str) -> bool:
        """Return whether a shared file with this label, path and content has been read already."""
        query = "SELECT 1 FROM shared_files WHERE label = ? AND digest = ? AND path = ? AND zone != ''"
        return bool(self._db.execute(query, [label_key(file.label), digest, os.fsencode(file.path)]).fetchone())

    def replace(self, file: SharedFile, digest: str, header: ShareHeader, cards: Iterable[Card]) -> None:
        """Replace a teammate's cards over a shared file's whole range, except on days that a newer file covers."""
        db, label = self._db, label_key(file.label)
        first_read = db.execute(
            "SELECT made FROM shared_files WHERE label = ? AND digest LIKE ?", [label, f"{digest}%"]
        )
        (made,) = first_read.fetchone() or (header.made,)
        query = "SELECT DISTINCT date FROM cards WHERE zone = ? AND sources = ? AND date BETWEEN ? AND ?"
        for date in column(db, query, [_ANY_ZONE, label, header.since, header.until]):
            if not self._is_covered(label, date, made):
                delete_cards_where(db, "zone = ? AND sources = ? AND date = ?", [_ANY_ZONE, label, date])
        for card in cards:
            if not self._is_covered(label, card.date, made):
                insert_card(db, card._replace(shared_by=label), _ANY_ZONE, label)
        db.execute(
            "INSERT OR REPLACE INTO shared_files VALUES (?, ?, ?, ?, ?, ?, ?)",
            [label, digest, os.fsencode(file.path), header.since, header.until, made, header.timezone],
        )

    def rename_digest(self, file: SharedFile, digest: str, new: str) -> None:
        """Record a file that has just been read under another digest, as for one that was read only in part."""
        query = "UPDATE OR REPLACE shared_files SET digest = ? WHERE label = ? AND digest = ? AND path = ?"
        self._db.execute(query, [new, label_key(file.label), digest, os.fsencode(file.path)])

    def take_back(self, card: Card) -> bool:
        """Recover a teammate's card from a site, and return whether it was stored.

        It is not stored if the ledger has it already, or has read a shared file that covers its day.
        """
        identity = card.session.id, card.date, _ANY_ZONE, card.shared_by
        query = f"SELECT 1 FROM cards WHERE {ONE_CARD}"
        if self._is_covered(card.shared_by, card.date, -1) or self._db.execute(query, identity).fetchone():
            return False
        insert_card(self._db, card, _ANY_ZONE, card.shared_by)
        return True

    def _is_covered(self, label: str, date: str, after: int) -> bool:
        """Return whether a teammate's shared file that was made later than `after` covers the date."""
        query = "SELECT 1 FROM shared_files WHERE label = ? AND ? BETWEEN since AND until AND made > ?"
        return bool(self._db.execute(query, [label, date, after]).fetchone())


def shared_paths(db: sqlite3.Connection) -> set[str]:
    """Return every path from which a shared file has been read."""
    return set(map(os.fsdecode, column(db, "SELECT path FROM shared_files")))
