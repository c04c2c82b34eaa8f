"""Keeps what git has said of each session. Findings are facts: they outlast the branch, the repository and the log."""

import sqlite3
import zlib

import orjson

from daybook.ledger.derived import invalidate
from daybook.model.findings import Findings
from daybook.model.named_json import from_json, to_json


class StoredFindings:
    """Reads and writes findings. Unless the run has asked for git, it gives none."""

    def __init__(self, db: sqlite3.Connection, *, is_on: bool) -> None:
        self._db, self.is_on = db, is_on

    def of(self, session: str) -> Findings | None:
        """Return what git has said of a session, or None if git is off or has said nothing of it."""
        query = "SELECT payload FROM findings WHERE session = ?"
        row = self._db.execute(query, [session]).fetchone() if self.is_on else None
        return from_json(Findings, orjson.loads(zlib.decompress(row[0]))) if row else None

    def put(self, session: str, findings: Findings) -> bool:
        """Store a session's findings, and return whether they have changed. Nothing lasts until the caller commits."""
        known = self.of(session)
        if known and to_json(known) == to_json(findings):
            return False
        self._db.execute("INSERT OR REPLACE INTO findings VALUES (?, ?)", [session, zlib.compress(to_json(findings))])
        invalidate(self._db, sessions=[session])
        return True
