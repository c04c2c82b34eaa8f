"""Finds the logs that are not yet archived, by name and `stat` alone, without writing, migrating or waiting."""

import os
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from daybook.ledger.schema import APPLICATION_ID, VERSION
from daybook.model.files import LOGS, Source, SourceFile
from daybook.model.keys import file_key, session_key
from daybook.readers import READERS, identify, reader_named, usual_name
from daybook.runtime.locks import peek

READY, ABSENT, BUSY, NEWER, DAMAGED = "ready", "absent", "busy", "newer", "damaged"


class Survey(NamedTuple):
    """Holds the ledger's state, each source's logs, and those of the logs that the ledger lacks."""

    state: str
    logs: dict[str, list[SourceFile]]  # Each source's home maps to its logs.
    unarchived: dict[str, list[SourceFile]] | None  # It is None if the ledger cannot be read now.
    shared: dict[str, tuple[str, str]]  # Each shared file's path maps to its first and last day.


def survey(ledger: Path, sources: Sequence[Source]) -> Survey:
    """Compare the sources' logs with the ledger. A ledger that cannot be read gives a state, not an error."""
    logs = {source.home: logs_in(source) for source in sources}
    if not ledger.is_file() or not ledger.stat().st_size:
        return Survey(ABSENT, logs, logs, {})
    try:
        with closing(peek(ledger)) as db:
            db.execute("BEGIN")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                return Survey(DAMAGED, logs, None, {})
            if version > VERSION:
                return Survey(NEWER, logs, None, {})
            return Survey(READY, logs, {home: _unarchived(db, home, logs[home]) for home in logs}, _shared(db))
    except sqlite3.DatabaseError as error:
        # A write that was cut short is undone by the next command that may write.
        is_busy = error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY_ROLLBACK)
        return Survey(BUSY if is_busy else DAMAGED, logs, None, {})


def logs_in(source: Source) -> list[SourceFile]:
    """Return a source's session logs and agent logs that are not empty."""
    return [file for file in reader_named(source.reader).discover(source.home).files if file.kind in LOGS and file.size]


def unread_homes(read: Collection[str]) -> list[Source]:
    """Return the homes that have logs but are not being read, because their agent is read only when named."""
    folders = (folder for reader in READERS if not reader.is_read_by_default for folder in reader.default_homes())
    return [home for folder in folders for home in identify(folder) if home.home not in read and logs_in(home)]


def _unarchived(db: sqlite3.Connection, home: str, logs: list[SourceFile]) -> list[SourceFile]:
    """Return the logs that the ledger lacks at their present size and time, except those that were forgotten."""
    rows = db.execute("SELECT * FROM sources")  # An earlier release's table has fewer columns.
    columns, name = [column[0] for column in rows.description], usual_name(home)
    held: set[tuple[int, int, int]] = set()
    for row in [dict(zip(columns, row, strict=True)) for row in rows]:
        if os.path.realpath(os.fsdecode(row["home"])) == home or (name and row.get("usual_name") == name):
            held.update(db.execute("SELECT name_key, size, mtime_ns FROM files WHERE source = ?", [row["id"]]))
    forgotten = {key for (key,) in db.execute("SELECT key FROM forgotten")}
    return [
        log
        for log in logs
        if (key := file_key(log.name), log.size, log.mtime_ns) not in held
        and forgotten.isdisjoint((key, session_key(log.owner)))
    ]


def _shared(db: sqlite3.Connection) -> dict[str, tuple[str, str]]:
    """Return the first and last day that were read from each shared file, by its path."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'shared_files'").fetchone():
        return {}
    rows = db.execute("SELECT path, min(since), max(until) FROM shared_files GROUP BY path")
    return {os.fsdecode(path): (since, until) for path, since, until in rows}
