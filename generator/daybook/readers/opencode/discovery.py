"""Lists each session in OpenCode's databases as a log, without reading a message. No other file in a home is opened."""

import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daybook.model.errors import DATABASE_DAMAGED, DIR_MISSING, OLD_SESSIONS, BuildWarning
from daybook.model.files import AGENT_LOG, SESSION_LOG, SourceFile, readable
from daybook.model.headlines import OPENCODE
from daybook.model.keys import digest_of
from daybook.readers.database import UnreadableDatabaseError, read_only, tables_in
from daybook.readers.fields import milliseconds, text
from daybook.readers.protocol import Listing

OLD, NEW = "session", "session_v2"  # These tables hold the sessions of 1.x and of 2.x.
TABLES = (OLD, "message", "part", NEW, "session_message")

_DATABASE = re.compile(r"opencode(?:-[\w.-]+)?\.db")
_ID = re.compile(r"[\w-]{1,200}", re.ASCII)
_CONTENT = {OLD: ("message", "part"), NEW: ("session_message",)}
_NEWEST_FIRST = {"message": "time_created DESC, id DESC", "part": "rowid DESC", "session_message": "seq DESC"}
_LIVE_ROWS = 32  # Rows change in place only while their turn runs, so only this many of the newest are looked at.
_ROW_BYTES = 2000  # A row is taken to be this large, since its real size is known only by reading it.


class Session(NamedTuple):
    id: str
    parent: str
    forked_from: str
    directory: str
    title: str
    version: str
    agent: str
    created: int
    updated: int


def homes_of(source: Path) -> list[Path]:
    return [source] if _databases(str(source)) or (source.name == OPENCODE and _json_sessions(str(source))) else []


def list_sessions(home: str) -> Listing:
    listing, databases = Listing(), _databases(home)
    for database in databases:
        try:
            with read_only(f"{home}/{database}", TABLES) as db:
                if not tables_in(db):  # An empty file passes for a database, but no upgrade would help to read it.
                    raise UnreadableDatabaseError(DATABASE_DAMAGED, database)
                logs = list(_logs(db, database))
            listing.files += logs
        except UnreadableDatabaseError as error:
            listing.warnings.append(error.warning)
            listing.unreadable += (f"{database}/",)
    if not listing.unreadable and _json_sessions(home).difference(log.name for log in listing.files):
        listing.warnings.append(BuildWarning(OLD_SESSIONS, "storage"))
    elif not databases:
        listing.warnings.append(BuildWarning(DIR_MISSING, readable(os.path.basename(home))))
    return listing


def generations(db: sqlite3.Connection) -> list[str]:
    """Return the tables of sessions, oldest first. With neither, one is named all the same, so that reading fails."""
    tables = tables_in(db)
    return [table for table in (OLD, NEW) if table in tables] or [OLD]


def sessions_in(db: sqlite3.Connection, only: str = "") -> dict[str, Session]:
    """Return every session by its id, or only one. A session in both generations is as it was last written."""
    sessions: dict[str, Session] = {}
    for table in generations(db):
        rows = (
            db.execute(f"SELECT * FROM {table} WHERE id = ?", [only]) if only else db.execute(f"SELECT * FROM {table}")
        )
        columns = [column[0] for column in rows.description]
        for values in rows:
            row = dict(zip(columns, values, strict=True))
            names = "id", "parent_id", "fork_session_id", "directory", "title", "version", "agent"
            times = milliseconds(row, "time_created"), milliseconds(row, "time_updated")
            session = Session._make([*(text(row, name) for name in names), *times])
            if _ID.fullmatch(session.id) and session.updated >= sessions.get(session.id, session).updated:
                sessions[session.id] = session
    return sessions


def _logs(db: sqlite3.Connection, database: str) -> Iterator[SourceFile]:
    sessions = sessions_in(db)
    tables = [table for generation in generations(db) for table in _CONTENT[generation]]
    for session in sessions.values():
        states = [_state(db, table, session.id) for table in tables]
        size = sum(rows for rows, _ in states) * _ROW_BYTES
        changed = max([session.updated, *(time for _, times in states for time in times)])
        owner = _root(session, sessions)
        kind, agent = (SESSION_LOG, "") if owner == session.id else (AGENT_LOG, session.id)
        path, revision = f"{database}/{session.id}", digest_of(session, states, owner)
        yield SourceFile(path, kind, session.id, owner, agent, "", size, changed * 1_000_000, OPENCODE, 0, revision)


def _state(db: sqlite3.Connection, table: str, session: str) -> tuple[int, list[int]]:
    """Return how many rows a session has in a table, which an index tells, and when the newest of them changed."""
    (rows,) = db.execute(f"SELECT count(*) FROM {table} WHERE session_id = ?", [session]).fetchone()
    query = f"SELECT time_updated FROM {table} WHERE session_id = ? ORDER BY {_NEWEST_FIRST[table]} LIMIT {_LIVE_ROWS}"
    return rows, [milliseconds({"time": time}, "time") for (time,) in db.execute(query, [session])]


def _root(session: Session, sessions: Mapping[str, Session]) -> str:
    """Return the session at the top of a sub-agent's parents. One whose parents go round in a circle is its own."""
    current, visited = session.id, set()
    while current in sessions and _ID.fullmatch(sessions[current].parent):
        if current in visited:
            return session.id
        visited.add(current)
        current = sessions[current].parent
    return current


def _databases(home: str) -> list[str]:
    with suppress(OSError):
        return sorted(filter(_DATABASE.fullmatch, os.listdir(home)))
    return []


def _json_sessions(home: str) -> set[str]:
    """Return the ids of the sessions that OpenCode kept as files before 1.2, which are their names."""
    with suppress(OSError):
        return {path.stem for path in Path(home, "storage", "session").glob("*/*.json")}
    return set()
