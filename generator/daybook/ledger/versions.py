"""Compares the stored versions of a file, which has several if it has moved, come back or lost records."""

import sqlite3
import zlib
from typing import NamedTuple

from daybook.ledger.codec import decode
from daybook.ledger.packing import Packed


class Change(NamedTuple):
    """Tells how a log that has just been read differs from the versions that the ledger had under its name."""

    cut: list[int]  # These rows hold records that the log has lost.
    gained: set[int]  # These are the keys of the records that no earlier version had.
    session: str  # This is the session of the cut rows if the log adds no record to them, and otherwise empty.


class _Row(NamedTuple):
    id: int
    is_gone: bool
    is_cut: bool
    session: str
    digest: str


def compare(db: sqlite3.Connection, source: int, name_key: int, packed: Packed, replaces: int | None) -> Change | None:
    """Find the records that a log has lost and gained. Return None if it has no earlier version, as most have not."""
    rows = [row for row in _rows(db, source, name_key) if row.is_gone or row.id == replaces]
    if not rows:
        return None
    if all(row.digest == packed.digest and not row.is_cut for row in rows):
        return Change([], set(), "")
    now = keys_in_payload(packed.payload)
    cut, gained, session = [], set(now), ""
    for row in rows:
        try:
            before = _keys_of(db, row.id)
        except zlib.error:
            if row.is_gone:
                raise
            continue  # Damaged facts whose log still exists are simply replaced.
        gained -= before
        # A log that was deleted and starts again from nothing has lost nothing. One that comes back shorter has.
        is_successor = row.id == replaces or (not replaces and not row.is_cut and not before.isdisjoint(now))
        if is_successor and not before <= now:
            cut.append(row.id)
        if row.is_cut or row.id in cut:
            session = row.session
    return Change(cut, gained, "" if gained else session)


def redundant(db: sqlite3.Connection, source: int, name_key: int) -> list[int]:
    """Return the rows of a file's former versions whose records are all kept elsewhere.

    That is either in one file that still exists or, for a cut version, in the other cut versions.
    """
    rows = _rows(db, source, name_key)
    if len(rows) < 2 or not any(row.is_gone for row in rows) or all(row.is_gone and not row.is_cut for row in rows):
        return []
    keys = {row.id: _keys_of(db, row.id) for row in rows}
    living = [keys[row.id] for row in rows if not row.is_gone]
    spare = [row.id for row in rows if row.is_gone and any(keys[row.id] <= held for held in living)]
    cuts = {row.id for row in rows if row.is_cut}.difference(spare)
    # The smallest go first: a fact that spans two records, such as a call and its result, is whole in the largest.
    for cut in sorted(cuts, key=lambda cut: (len(keys[cut]), cut)):
        if not keys[cut].difference(*(keys[other] for other in cuts - {cut})):
            cuts.remove(cut)
            spare.append(cut)
    return spare


def keys_in_payload(payload: bytes) -> set[int]:
    """Return the keys of the records in a file's encoded facts."""
    return set(decode(payload).records.column("key"))


def _keys_of(db: sqlite3.Connection, file_id: int) -> set[int]:
    (payload,) = db.execute("SELECT payload FROM facts WHERE file = ?", [file_id]).fetchone()
    return keys_in_payload(payload)


def _rows(db: sqlite3.Connection, source: int, name_key: int) -> list[_Row]:
    query = "SELECT id, gone, cut, session, digest FROM files WHERE name_key = ? AND source = ? ORDER BY id"
    return list(map(_Row._make, db.execute(query, [name_key, source])))
