"""Claims, outlines and briefs: rows that are derived from facts, and so are never more than a cache."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import orjson

from daybook.ledger.database import json_array
from daybook.model.files import Claim
from daybook.model.keys import digest_of
from daybook.runtime.fingerprint import code_digest

SCOPES_KEPT = 4
_TABLES = ("claims", "outlines", "briefs")
_DERIVED_BY = ("model", "ledger", "report", "pipeline")


class Extract(NamedTuple):
    """What `totals` and `search` need of a session's cards, as JSON."""

    session: str
    digest: str  # of all that the cards were made from
    slices: str
    texts: str


class Derived:
    """The rows of one scope. Which copy of a record counts depends on the sources, and its day on the zone."""

    def __init__(self, db: sqlite3.Connection, sources: Sequence[int], zone: str, labels: Sequence[str]) -> None:
        self._db, self._sources = db, sources
        self._code = code_digest(*_DERIVED_BY)
        self.scope = digest_of(self._code, sources, zone, labels)

    def mark_used(self) -> None:
        """Prunes the scopes of other code, and those longest unused. Using the same one again writes nothing."""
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
        """Those whose outline and claims are all there and undamaged. Damaged rows are deleted."""
        db, valid, invalid = self._db, set[str](), set[str]()
        outlines = db.execute("SELECT session, CAST(payload AS BLOB) FROM outlines WHERE scope = ?", [self.scope])
        for session, payload in outlines:
            (valid if _is_valid(payload) else invalid).add(session)
        # Every log in a cluster has a claim. Without it, what the log copied would count twice.
        claims = db.execute(
            "SELECT id, session, CAST(payload AS BLOB) FROM clusters CROSS JOIN files ON id = clusters.file"
            " LEFT JOIN claims ON claims.file = id AND scope = ? WHERE +source IN (SELECT value FROM json_each(?))",
            [self.scope, json_array(self._sources)],
        )
        damaged = {file_id: session for file_id, session, payload in claims if not _is_valid(payload)}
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

    def extracts(self, part: Literal["slices", "texts"], digests: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
        """One part of each session's, if it is sound and has the digest given for that session."""
        rows = self._db.execute(
            f"SELECT session, digest, CAST({part} AS BLOB) FROM briefs WHERE scope = ?", [self.scope]
        )
        for session, digest, payload in rows:
            if digests.get(session) == digest:
                with suppress(zlib.error):
                    yield session, zlib.decompress(payload)

    def keep_extracts(self, extracts: Iterable[Extract]) -> None:
        rows = ((one.session, self.scope, one.digest, _compress(one.slices), _compress(one.texts)) for one in extracts)
        self._db.executemany(
            "INSERT INTO briefs VALUES (?, ?, ?, ?, ?) ON CONFLICT (session, scope) DO UPDATE "
            "SET (digest, slices, texts) = (excluded.digest, excluded.slices, excluded.texts) "
            "WHERE (digest, slices, texts) != (excluded.digest, excluded.slices, excluded.texts)",
            rows,
        )
        self._db.commit()


def claim_from(payload: bytes | None) -> Claim:
    return Claim(*orjson.loads(zlib.decompress(payload))) if payload else Claim()


def invalidate(
    db: sqlite3.Connection, *, sessions: Iterable[str] = (), files: Iterable[int] = (), scope: str | None = None
) -> None:
    in_scope = "scope = coalesce(?, scope)"
    db.executemany(f"DELETE FROM outlines WHERE session = ? AND {in_scope}", [(one, scope) for one in sessions])
    db.executemany(f"DELETE FROM claims WHERE file = ? AND {in_scope}", [(one, scope) for one in files])


def invalidate_all(db: sqlite3.Connection) -> None:
    for table in _TABLES:
        db.execute(f"DELETE FROM {table}")


def _compress(text: str) -> bytes:
    return zlib.compress(text.encode(), 1)


def _with_checksum(data: bytes) -> bytes:
    """Uncompressed zlib, for its checksum: SQLite does not notice damage inside a value."""
    return zlib.compress(data, 0)


def _is_valid(payload: bytes | None) -> bool:
    try:
        return bool(zlib.decompress(payload or b""))
    except zlib.error:
        return False
