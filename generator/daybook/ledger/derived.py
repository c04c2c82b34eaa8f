"""Stores and invalidates the rows that are derived from facts, and so are only a cache.

- A claim says which of a log's records count for another log that repeats them.
- An outline is a short summary of a session, from which a command chooses the sessions to report.
- An extract is what `totals` and `search` need of a session. Extracts are in the table `briefs`.
- A trace is what git needs of a session. In a run that asks for git, one is stored with each outline.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import orjson

from daybook.ledger.database import intact, json_array
from daybook.model.files import Claim
from daybook.model.keys import digest_of
from daybook.runtime.fingerprint import code_digest

SCOPES_KEPT = 4
_TABLES = ("claims", "outlines", "briefs", "traces")
_DERIVED_BY = ("model", "ledger", "report", "pipeline")


class Extract(NamedTuple):
    """Holds the figures and the text that `totals` and `search` need from one session's cards, as JSON."""

    session: str
    digest: str  # This hashes all that the cards were made from.
    slices: str
    texts: str


class Derived:
    """Reads and writes the derived rows of one scope, which is a choice of sources and time zone.

    Scopes are kept apart because the sources decide which copy of a record counts, and the zone decides its day.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        sources: Sequence[int],
        zone: str,
        labels: Sequence[str],
        *,
        with_git: bool = False,
    ) -> None:
        self._db, self._sources, self._with_git = db, sources, with_git
        self._code = code_digest(*_DERIVED_BY)
        self.scope = digest_of(self._code, sources, zone, labels, with_git)

    def mark_used(self) -> None:
        """Mark this scope as the latest used, and delete those longest unused or derived by other code.

        Using the same scope twice in a row writes nothing.
        """
        db = self._db
        if db.execute("SELECT id FROM scopes ORDER BY last_use DESC LIMIT 1").fetchone() == (self.scope,):
            return
        db.execute(
            "INSERT OR REPLACE INTO scopes SELECT ?, ?, coalesce(max(last_use), 0) + 1 FROM scopes",
            [self.scope, self._code],
        )
        db.execute(
            "DELETE FROM scopes WHERE id NOT IN (SELECT id FROM scopes WHERE code = ? ORDER BY last_use DESC LIMIT ?)",
            [self._code, SCOPES_KEPT],
        )
        for table in _TABLES:
            db.execute(f"DELETE FROM {table} WHERE scope NOT IN (SELECT id FROM scopes)")

    def valid_sessions(self) -> set[str]:
        """Return the sessions whose outline and claims are all stored and undamaged, and delete the damaged rows."""
        db, valid, invalid = self._db, set[str](), set[str]()
        outlines = db.execute("SELECT session, CAST(payload AS BLOB) FROM outlines WHERE scope = ?", [self.scope])
        for session, payload in outlines:
            (valid if intact(payload) else invalid).add(session)
        if self._with_git:
            invalid |= valid - {session for session, _ in self.traces()}
        # Every log in a cluster has a claim. Without it, what the log copied would count twice.
        claims = db.execute(
            "SELECT id, session, CAST(payload AS BLOB) FROM clusters CROSS JOIN files ON id = clusters.file"
            " LEFT JOIN claims ON claims.file = id AND scope = ? WHERE +source IN (SELECT value FROM json_each(?))",
            [self.scope, json_array(self._sources)],
        )
        damaged = {file_id: session for file_id, session, payload in claims if not intact(payload)}
        invalid.update(damaged.values())
        invalidate(db, sessions=invalid, files=damaged, scope=self.scope)
        return valid - invalid

    def outlines(self) -> Iterator[bytes]:
        rows = self._db.execute("SELECT CAST(payload AS BLOB) FROM outlines WHERE scope = ?", [self.scope])
        return (zlib.decompress(payload) for (payload,) in rows)

    def keep_claims(self, claims: Mapping[int, Claim]) -> None:
        rows = [(file, self.scope, _with_checksum(orjson.dumps(one, default=list))) for file, one in claims.items()]
        self._db.executemany("INSERT OR REPLACE INTO claims VALUES (?, ?, ?)", rows)

    def keep_outlines(self, outlines: Iterable[tuple[str, bytes]]) -> None:
        rows = ((session, self.scope, _with_checksum(payload)) for session, payload in outlines)
        self._db.executemany("INSERT OR REPLACE INTO outlines VALUES (?, ?, ?)", rows)

    def traces(self) -> Iterator[tuple[str, bytes]]:
        """Yield each session with its trace, if that is undamaged."""
        query = "SELECT session, CAST(payload AS BLOB) FROM traces WHERE scope = ?"
        for session, payload in self._db.execute(query, [self.scope]):
            if data := intact(payload):
                yield session, data

    def keep_traces(self, traces: Iterable[tuple[str, bytes]]) -> None:
        rows = ((session, self.scope, _with_checksum(payload)) for session, payload in traces)
        self._db.executemany("INSERT OR REPLACE INTO traces VALUES (?, ?, ?)", rows)

    def extracts(self, part: Literal["slices", "texts"], digests: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        """Yield each session with one part of its extract, if that is undamaged and has the digest given for it."""
        rows = self._db.execute(
            f"SELECT session, digest, CAST({part} AS BLOB) FROM briefs WHERE scope = ?", [self.scope]
        )
        for session, digest, payload in rows:
            if digests.get(session) == digest and (data := intact(payload)):
                yield session, data

    def keep_extracts(self, extracts: Iterable[Extract]) -> None:
        """Store the extracts that are new or have changed, and commit."""
        rows = ((one.session, self.scope, one.digest, _compress(one.slices), _compress(one.texts)) for one in extracts)
        self._db.executemany(
            "INSERT INTO briefs VALUES (?, ?, ?, ?, ?) ON CONFLICT (session, scope) DO UPDATE "
            "SET (digest, slices, texts) = (excluded.digest, excluded.slices, excluded.texts) "
            "WHERE (digest, slices, texts) != (excluded.digest, excluded.slices, excluded.texts)",
            rows,
        )
        self._db.commit()


def claim_from(payload: bytes | None) -> Claim:
    """Decode a stored claim. A log with none gets an empty claim, so that all its records count."""
    return Claim(*orjson.loads(zlib.decompress(payload))) if payload else Claim()


def invalidate(
    db: sqlite3.Connection, *, sessions: Iterable[str] = (), files: Iterable[int] = (), scope: str | None = None
) -> None:
    """Delete the sessions' outlines and the files' claims, in one scope or in all, so that they are derived again.

    Extracts need no deleting, since each is used only while the digest of its inputs still matches.
    """
    in_scope = "scope = coalesce(?, scope)"
    db.executemany(f"DELETE FROM outlines WHERE session = ? AND {in_scope}", [(one, scope) for one in sessions])
    db.executemany(f"DELETE FROM claims WHERE file = ? AND {in_scope}", [(one, scope) for one in files])


def invalidate_all(db: sqlite3.Connection) -> None:
    """Delete every claim, outline, extract and trace, in every scope."""
    for table in _TABLES:
        db.execute(f"DELETE FROM {table}")


def _compress(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


def _with_checksum(data: bytes) -> bytes:
    """Wrap data in uncompressed zlib for the sake of its checksum, since SQLite misses damage inside a value."""
    return zlib.compress(data, 0)
