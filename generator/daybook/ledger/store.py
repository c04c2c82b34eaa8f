"""Writes files and their facts into the ledger, and invalidates the derived rows that depend on them."""

import os
import sqlite3
from typing import NamedTuple

from daybook.ledger.clusters import index_ids, sessions_clustered_with
from daybook.ledger.codec import decode
from daybook.ledger.database import column
from daybook.ledger.derived import invalidate
from daybook.ledger.packing import Packed
from daybook.ledger.queries import SHARED_FOLDER
from daybook.ledger.versions import compare, keys_in_payload, redundant
from daybook.model.facts import Fork
from daybook.model.files import LOGS, SESSION_LOG, SourceFile
from daybook.model.keys import file_key
from daybook.model.tasks import SHORT_FOLDER
from daybook.readers import reader_named


class Known(NamedTuple):
    """Describes a file as it was when it was last read."""

    id: int
    size: int
    mtime_ns: int
    ctime_ns: int
    reader_version: int
    revision: str


_KNOWN = "id, size, mtime_ns, ctime_ns, reader, revision"


class Store:
    """Writes the files of one source to the ledger. Nothing is saved until `commit` is called."""

    def __init__(self, db: sqlite3.Connection, source: int) -> None:
        self.db, self.source = db, source
        self.cut_names: set[str] = set()
        self._has_dropped = bool(db.execute("SELECT 1 FROM dropped").fetchone())
        self._files: set[int] = set()
        self._sessions: set[str] = set()
        self._names: set[int] = set()

    def present(self) -> dict[str, Known]:
        """Return, by path, the stored files that still existed when the source was last listed."""
        rows = self.db.execute(f"SELECT path, {_KNOWN} FROM files WHERE source = ? AND NOT gone", [self.source])
        return {os.fsdecode(path): Known._make(known) for path, *known in rows}

    def mark_gone(self, file_id: int) -> None:
        """Record that a file no longer exists. Its facts are kept."""
        self.db.execute("UPDATE files SET gone = 1 WHERE id = ?", [file_id])
        self._changed(file_id)

    def mark_cut(self, file_id: int, name: str, *, is_ordinary: bool = False) -> None:
        """Keep a row as the copy of a log from before it lost records. A build warns of it, unless it is ordinary."""
        self.mark_gone(file_id)
        self.db.execute("UPDATE files SET cut = 1 WHERE id = ?", [file_id])
        if is_ordinary:
            return
        # Flag the earlier cuts too, since this row is deleted if it turns out to add nothing to them.
        self.db.execute(
            "UPDATE files SET unreported = 1 WHERE name_key = ? AND source = ? AND cut", [file_key(name), self.source]
        )
        self.cut_names.add(name)

    def delete(self, file_id: int) -> None:
        self._changed(file_id)
        delete_file(self.db, file_id)

    def read_again(self, file: SourceFile) -> None:
        """Make the next refresh read a file again, as it would after an upgrade of the reader."""
        self.db.execute(
            "UPDATE files SET reader = 0 WHERE name_key = ? AND source = ? AND NOT gone",
            [file_key(file.name), self.source],
        )

    def adopt(self, file: SourceFile) -> Known | None:
        """Give a file that has moved or come back its old row, so that it need not be read. Return that row, if any."""
        row = self.db.execute(
            f"SELECT {_KNOWN} FROM files"
            " WHERE name_key = ? AND source = ? AND gone AND NOT cut AND size = ? AND mtime_ns = ?",
            [file_key(file.name), self.source, file.size, file.mtime_ns],
        ).fetchone()
        if not row:
            return None
        found = Known._make(row)
        self.db.execute("UPDATE files SET gone = 0, path = ? WHERE id = ?", [os.fsencode(file.path), found.id])
        self._changed(found.id)
        return found

    def put(self, file: SourceFile, packed: Packed, replaces: int | None) -> None:
        """Store a file's facts in place of the row `replaces`.

        If the log has lost any of that row's records, the old row is kept beside the new one, marked as cut.
        """
        db, session, name_key = self.db, packed.session, file_key(file.name)
        if replaces:
            self._changed(replaces)
        change = compare(db, self.source, name_key, packed, replaces) if file.kind in LOGS else None
        if change:
            for cut in change.cut:
                self.mark_cut(cut, file.name, is_ordinary=reader_named(file.reader).deletes_records)
            replaces = None if replaces in change.cut else replaces
            session = change.session or session  # An emptied log no longer says whose it is.
        if self._has_dropped:  # Dropped records may be in a log again, say from a backup.
            gained = change.gained if change else keys_in_payload(packed.payload)
            db.executemany("DELETE FROM dropped WHERE key = ?", zip(gained))
        if file.kind != SESSION_LOG:
            session = self._session_named(file.owner) or session
        version = reader_named(file.reader).version
        file_id = db.execute(
            "INSERT OR REPLACE INTO files (id, source, path, kind, name, owner, agent, run, size, mtime_ns, ctime_ns,"
            " revision, name_key, session, digest, reader, warning) VALUES (:id, :source, :path, :kind, :name, :owner,"
            " :agent, :run, :size, :mtime_ns, :ctime_ns, :revision, :name_key, :session, :digest, :version, :warning)",
            {
                **file._asdict(),
                "id": replaces,
                "source": self.source,
                "path": os.fsencode(file.path),
                "name_key": name_key,
                "session": session,
                "digest": packed.digest,
                "version": version,
                "warning": packed.warning,
            },
        ).lastrowid
        assert file_id
        db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [file_id, packed.payload])
        db.execute(
            "UPDATE sources SET reader = ?, reader_version = ? WHERE id = ?", [file.reader, version, self.source]
        )
        self._changed(file_id)
        if file.kind in LOGS:
            for keys in packed.keys:
                index_ids(db, file_id, keys)
            db.execute("INSERT OR IGNORE INTO sessions (id, source) VALUES (?, ?)", [session, self.source])
        if file.kind == SESSION_LOG:
            self._reassign_files(file.owner, session)
            if replaces or packed.fork:
                self._note_fork(session, packed.fork or self._fork_in_other_logs(session, file_id))

    def commit(self) -> None:
        self.tidy()
        self.db.commit()

    def tidy(self) -> None:
        """Delete the rows that the changes so far have made redundant, and invalidate what was derived from them."""
        db = self.db
        for name_key in list(self._names):
            for file_id in redundant(db, self.source, name_key):
                self.delete(file_id)
        self._sessions |= sessions_clustered_with(db, self._files)
        invalidate(db, sessions={*self._sessions, *self._task_folder_users()})
        db.executemany(
            "DELETE FROM sessions WHERE id = ? AND NOT EXISTS (SELECT 1 FROM files"
            " WHERE session = sessions.id AND source = sessions.source AND kind IN (?, ?))",
            [(session, *LOGS) for session in self._sessions],
        )
        self._files, self._sessions, self._names = set(), set(), set()

    def _task_folder_users(self) -> list[str]:
        """Return the sessions that may show a changed task folder whose name is no session's whole id.

        Such a folder is shown with whichever sessions used it.
        """
        db, users = self.db, []
        for name in self._sessions:
            if name.startswith(SHORT_FOLDER):
                prefix = name.removeprefix(SHORT_FOLDER)
                users += column(
                    db, "SELECT session FROM outlines WHERE session BETWEEN ? AND ?", [prefix, prefix + "~"]
                )
        shared = f"SELECT 1 FROM files WHERE session = ? AND {SHARED_FOLDER}"
        if any(db.execute(shared, [name]).fetchone() for name in self._sessions):
            users += column(db, "SELECT id FROM sessions WHERE source = ?", [self.source])
        return users

    def _changed(self, file_id: int) -> None:
        """Remember a file, its session and its name, for `tidy` to check."""
        session, name_key = self.db.execute("SELECT session, name_key FROM files WHERE id = ?", [file_id]).fetchone()
        self._files.add(file_id)
        self._sessions.add(session)
        self._names.add(name_key)

    def _note_fork(self, session: str, fork: Fork | None) -> None:
        parent, message = (fork.parent, fork.message) if fork else (None, None)
        self.db.execute(
            "UPDATE sessions SET parent_session_id = ?, parent_message_uuid = ?, is_fork = ?"
            " WHERE id = ? AND source = ?",
            [parent, message, bool(fork), session, self.source],
        )

    def _fork_in_other_logs(self, session: str, file_id: int) -> Fork | None:
        query = "SELECT payload FROM files JOIN facts ON file = id WHERE session = ? AND +source = ? AND kind = ?"
        payloads = column(self.db, f"{query} AND id != ?", [session, self.source, SESSION_LOG, file_id])
        return next((fork for payload in payloads for fork in decode(payload).forks), None)

    def _session_named(self, owner: str) -> str:
        """Return the id of the session whose log has this file stem, or an empty string.

        Folders are named after a log's stem, but its records may give another id.
        """
        found = self.db.execute(
            "SELECT session FROM files WHERE owner = ? AND kind = ? AND source = ?", [owner, SESSION_LOG, self.source]
        ).fetchone()
        return str(found[0]) if found else ""

    def _reassign_files(self, owner: str, session: str) -> None:
        """Move to a session the files that were stored before its log, under the log's stem or an earlier id."""
        misfiled = "owner = ? AND kind != ? AND source = ? AND session != ?"
        values = [owner, SESSION_LOG, self.source, session]
        if elsewhere := column(self.db, f"SELECT session FROM files WHERE {misfiled}", values):
            self._sessions.update(elsewhere)
            self.db.execute(f"UPDATE files SET session = ? WHERE {misfiled}", [session, *values])


def delete_file(db: sqlite3.Connection, file_id: int) -> None:
    db.execute("DELETE FROM files WHERE id = ?", [file_id])
    db.execute("DELETE FROM facts WHERE file = ?", [file_id])
    invalidate(db, files=[file_id])
