"""Reads facts back, and keeps the views derived from them, for one choice of sources and time zone."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence

import orjson

from daybook.ledger.codec import decode
from daybook.model import VERSION
from daybook.model.errors import BuildWarning
from daybook.model.files import LOGS, META, TASK, TODOS, Claim, SourceFile, StoredFile
from daybook.model.keys import digest_of

_AS_STORED = ("kind", "name", "owner", "agent", "run", "size", "mtime_ns", "ctime_ns")
_VIEWS_VERSION = 1
"""Raise it when claims or outlines would come out differently: they are then derived again."""


def all_homes(db: sqlite3.Connection) -> list[str]:
    return [os.fsdecode(home) for (home,) in db.execute("SELECT home FROM sources")]


class Ledger:
    def __init__(self, db: sqlite3.Connection, homes: Sequence[str], zone: str) -> None:
        self.db = db
        rows = db.execute("SELECT id, home FROM sources ORDER BY id")
        self.homes = {source: os.fsdecode(home) for source, home in rows if os.fsdecode(home) in homes}
        self._readers: dict[int, str] = dict(db.execute("SELECT id, reader FROM sources"))
        # The plus keeps SQLite from choosing an index on the source, which nearly every row shares.
        self._ours = f"+source IN ({', '.join(map(str, self.homes))})"
        # Which copy of a record counts depends on the sources, and a record's day on the zone.
        self._scope = digest_of(VERSION, _VIEWS_VERSION, list(self.homes), zone)

    def files_of(self, session: str) -> list[StoredFile]:
        return self._files("session = ?", session)

    def cluster(self, cluster: int) -> list[StoredFile]:
        """Logs that share ids, with the meta files of the agents among them."""
        logs = self._files("files.id IN (SELECT file FROM clusters WHERE cluster = ?)", cluster)
        sessions = sorted({log.facts.session for log in logs if log.file.agent})
        return logs + [
            meta for session in sessions for meta in self._files(f"session = ? AND kind = '{META}'", session)
        ]

    def clusters_of(self, sessions: Iterable[str]) -> set[int]:
        query = f"SELECT cluster FROM files JOIN clusters ON file = id WHERE session = ? AND {self._ours}"
        return {cluster for session in sessions for (cluster,) in self.db.execute(query, [session])}

    def sessions_without_outline(self) -> list[str]:
        rows = self.db.execute(
            f"SELECT DISTINCT id FROM sessions WHERE {self._ours}"
            " AND NOT EXISTS (SELECT 1 FROM outlines WHERE session = sessions.id AND scope = ?)",
            [self._scope],
        )
        return [session for (session,) in rows]

    def sessions(self) -> list[str]:
        return [session for (session,) in self.db.execute(f"SELECT DISTINCT id FROM sessions WHERE {self._ours}")]

    def sessions_written(self, since_ns: int, until_ns: int) -> set[str]:
        rows = self.db.execute(
            "SELECT session FROM files INDEXED BY files_present"
            f" WHERE NOT gone AND kind IN (?, ?) AND mtime_ns BETWEEN ? AND ? AND {self._ours}",
            [*LOGS, since_ns, until_ns],
        )
        return {session for (session,) in rows}

    def task_owners(self) -> list[str]:
        rows = self.db.execute(
            f"SELECT DISTINCT session FROM files WHERE kind IN (?, ?) AND {self._ours}", [TASK, TODOS]
        )
        return [session for (session,) in rows]

    def outlines(self) -> Iterator[bytes]:
        rows = self.db.execute("SELECT payload FROM outlines WHERE scope = ?", [self._scope])
        return (zlib.decompress(payload) for (payload,) in rows)

    def keep_claims(self, claims: dict[int, Claim]) -> None:
        rows = [(file, self._scope, _checked(orjson.dumps(claim, default=list))) for file, claim in claims.items()]
        self.db.executemany("INSERT OR REPLACE INTO claims VALUES (?, ?, ?)", rows)

    def keep_outlines(self, outlines: Iterable[tuple[str, bytes]]) -> None:
        rows = ((session, self._scope, _checked(payload)) for session, payload in outlines)
        self.db.executemany("INSERT OR REPLACE INTO outlines VALUES (?, ?, ?)", rows)

    def flawed_files(self, since_ms: int | None) -> list[tuple[str, BuildWarning]]:
        """Damaged logs that still exist, with their sessions."""
        rows = self.db.execute(
            "SELECT session, warning, name FROM files INDEXED BY files_flawed"
            f" WHERE NOT gone AND warning != '' AND {self._ours} AND mtime_ns / 1000000 >= coalesce(?, 0)",
            [since_ms],
        )
        return [(session, BuildWarning(code, name.rpartition("/")[2])) for session, code, name in rows]

    def knows(self, file_key: int) -> bool:
        """Whether any source has the file's facts."""
        return bool(self.db.execute("SELECT 1 FROM files WHERE name_key = ?", [file_key]).fetchone())

    def is_present(self, file_key: int) -> bool:
        """Whether a log can still be read in full. One that is gone may have held more than a namesake does."""
        rows = self.db.execute(
            "SELECT source, gone, home, path FROM files JOIN sources ON sources.id = source WHERE name_key = ?",
            [file_key],
        ).fetchall()
        if ours := [gone for source, gone, _, _ in rows if source in self.homes]:
            return not any(ours)
        # What the ledger says of another source is only as new as that source's last build.
        return any(not gone and os.path.isfile(os.path.join(home, path)) for _, gone, home, path in rows)

    def has_other_sources(self) -> bool:
        return len(all_homes(self.db)) > len(self.homes)

    def has_forgotten(self, key: int) -> bool:
        return bool(self.db.execute("SELECT 1 FROM forgotten WHERE key = ?", [key]).fetchone())

    def _files(self, condition: str, value: object) -> list[StoredFile]:
        rows = self.db.execute(
            "SELECT files.id, source, gone, cut, digest, session, facts.payload AS facts, claims.payload AS claim,"
            " path, kind, name, owner, agent, run, size, mtime_ns, ctime_ns"
            " FROM files JOIN facts ON facts.file = id LEFT JOIN claims ON claims.file = id AND scope = ?"
            f" WHERE {condition} AND {self._ours} ORDER BY name, digest, gone, id",
            [self._scope, value],
        )
        rows.row_factory = sqlite3.Row
        return [self._stored(row) for row in rows]

    def _stored(self, row: sqlite3.Row) -> StoredFile:
        source, facts = row["source"], decode(row["facts"])
        facts.session = row["session"]
        file = SourceFile(
            path=os.fsdecode(row["path"]), reader=self._readers[source], **{name: row[name] for name in _AS_STORED}
        )
        claim = Claim(*orjson.loads(zlib.decompress(row["claim"]))) if row["claim"] else Claim()
        is_gone, is_cut = bool(row["gone"]), bool(row["cut"])
        return StoredFile(row["id"], source, self.homes[source], file, is_gone, row["digest"], facts, claim, is_cut)


def _checked(data: bytes) -> bytes:
    """Uncompressed zlib, for its checksum: SQLite does not notice damage inside a value."""
    return zlib.compress(data, 0)
