"""Finds or adds the ledger's row for each source.

An agent's usual home, such as `~/.claude`, is known by that name wherever it moves. Any other source is known by its
path.
"""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from daybook.ledger.database import column
from daybook.ledger.derived import invalidate_all
from daybook.ledger.store import Store
from daybook.model.errors import FILE_SKIPPED
from daybook.model.files import SESSION_LOG, Source
from daybook.readers import reader_named, usual_name


class SourceRow(NamedTuple):
    """Holds one row of the `sources` table."""

    id: int
    home: str  # This is the folder where the source was last seen.
    reader: str
    reader_version: int  # This is the latest version of the reader that stored facts, or 0.
    usual_name: str | None  # It is empty for a source known by its path, and None in a row left by 0.1.0.
    user_home: str  # This is what `~` stood for, if the source has a usual name.


def register(db: sqlite3.Connection, sources: Sequence[Source]) -> list[SourceRow]:
    """Find or add each source's row, set its `home` to where the source is now, and return the rows in that order."""
    named = {source.home for source in sources}
    names = {home: usual_name(home) for home in named}
    # A usual home goes first, in case the folder that it has moved from is named too.
    rows = {
        source.home: _register(db, source, names[source.home], named)
        for source in sorted(sources, key=lambda source: not names[source.home])
    }
    db.commit()
    return [rows[source.home] for source in sources]


def archives(db: sqlite3.Connection, named: Sequence[Source], found: Sequence[Source]) -> list[Source]:
    """Return the homes that the named folders once led to and whose facts are kept, such as a deleted Cowork task's."""
    rows = [row for row in _rows(db) if row.reader_version]
    homes = {source.home for source in found}
    gone: dict[str, Source] = {}
    for folder in named:
        name = usual_name(folder.home)
        for row in rows:
            if row.home == folder.home or (name and row.usual_name == name):
                home = folder.home
            elif row.home not in homes and reader_named(row.reader).stands_for(Path(folder.home), Path(row.home)):
                home = os.path.realpath(row.home)
            else:
                continue
            if home not in homes and not (home in gone and gone[home].label):
                gone[home] = Source(home, row.reader, folder.label, is_archive=True)
    return list(gone.values())


def _register(db: sqlite3.Connection, source: Source, name: str, named: set[str]) -> SourceRow:
    """Find or add one source's row, following it if its folder has moved. `name` is its usual name, or empty."""
    rows = _rows(db)
    row = next((row for row in rows if row.home == source.home), None)
    # A home that was moved, with a link left in its old place, is still the same source.
    row = row or next((row for row in rows if os.path.realpath(row.home) == source.home), None)
    holder = next((row for row in rows if name and row.usual_name == name), None)
    if holder and holder != row:
        if not _follows(db, holder, source, is_known=row is not None):
            db.execute("UPDATE sources SET usual_name = '' WHERE id = ?", [holder.id])
        elif row:
            _merge(db, holder.id, into=row.id)
            row = row._replace(reader_version=max(row.reader_version, holder.reader_version))
        else:
            row = holder
    elif name and not row:
        row = _left_by_first_release(db, rows, source, name, named)
    row = row or SourceRow(max((row.id for row in rows), default=0) + 1, source.home, source.reader, 0, "", "")
    if name:
        row = row._replace(usual_name=name, user_home=_user_home())
    elif row.usual_name is None and os.path.isdir(source.home):  # It is in use, but not as the usual home.
        row = row._replace(usual_name="")
    # Once a folder is gone, nothing in it says whose logs it held.
    row = row._replace(home=source.home, reader=row.reader if row.reader_version else source.reader)
    if row not in rows:
        db.execute(
            "INSERT OR REPLACE INTO sources (id, home, reader, reader_version, usual_name, user_home)"
            " VALUES (:id, :home, :reader, :reader_version, :usual_name, :user_home)",
            {**row._asdict(), "home": os.fsencode(row.home), "user_home": os.fsencode(row.user_home)},
        )
    return row


def _follows(db: sqlite3.Connection, holder: SourceRow, source: Source, *, is_known: bool) -> bool:
    """Return whether the row named, say, `~/.claude` should move to the folder that this name now leads to.

    `is_known` says that the folder already has a row of its own.
    """
    if holder.user_home != _user_home():
        return not is_known or _has_moved(db, holder, source)
    # The user has not moved, so a link leads somewhere else now: often to another account.
    return not is_known and _has_moved(db, holder, source)


def _left_by_first_release(
    db: sqlite3.Connection, rows: Sequence[SourceRow], source: Source, name: str, named: set[str]
) -> SourceRow | None:
    """Find the row that 0.1.0 stored for this usual home before the user's home moved.

    Return None unless only one row fits and its logs have moved, since a similar path may be a teammate's.
    """
    endings = {PurePath(name).relative_to("~").parts}
    # The usual home may be a link to another folder within the user's home.
    if (home := PurePath(source.home)).is_relative_to(_user_home()):
        endings.add(home.relative_to(_user_home()).parts)
    alike = [
        row
        for row in rows
        if row.usual_name is None and any(PurePath(row.home).parts[-len(ending) :] == ending for ending in endings)
    ]
    if len(alike) == 1 and alike[0].home not in named and _has_moved(db, alike[0], source):
        return alike[0]
    return None


def _has_moved(db: sqlite3.Connection, row: SourceRow, source: Source) -> bool:
    """Return whether a source has moved: its old folder has no logs, or the new one has much the same sessions."""
    reader = reader_named(row.reader if row.reader_version else source.reader)
    there = reader.discover(row.home)
    before = {file.name for file in there.files if file.kind == SESSION_LOG}
    if not before:
        if not any(warning.code == FILE_SKIPPED for warning in there.warnings):
            return True
        # Another user's home is often closed to this one.
        last_seen = "SELECT name FROM files WHERE source = ? AND kind = ? AND NOT gone"
        before = set(column(db, last_seen, [row.id, SESSION_LOG]))
    here = {file.name for file in reader.discover(source.home).files if file.kind == SESSION_LOG}
    return len(before & here) * 2 > min(len(before), len(here))


def _merge(db: sqlite3.Connection, source: int, *, into: int) -> None:
    """Merge one source's rows into another's. Its files are marked as gone, so those that both have are deleted."""
    files = column(db, "SELECT id FROM files WHERE source = ?", [source])
    db.execute("UPDATE files SET source = ? WHERE source = ?", [into, source])
    db.execute("UPDATE OR REPLACE sessions SET source = ? WHERE source = ?", [into, source])
    db.execute("DELETE FROM sources WHERE id = ?", [source])
    invalidate_all(db)
    store = Store(db, into)
    for file_id in files:
        store.mark_gone(file_id)
    store.tidy()


def _rows(db: sqlite3.Connection) -> list[SourceRow]:
    rows = map(SourceRow._make, db.execute(f"SELECT {', '.join(SourceRow._fields)} FROM sources"))
    return [row._replace(home=os.fsdecode(row.home), user_home=os.fsdecode(row.user_home)) for row in rows]


def _user_home() -> str:
    return os.path.realpath(os.path.expanduser("~"))
