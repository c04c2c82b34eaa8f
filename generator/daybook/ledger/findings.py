"""Keeps what git has said of each session. Findings are facts: they outlast the branch, the repository and the log."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import orjson

from daybook.ledger.database import column, intact, json_array
from daybook.ledger.derived import invalidate
from daybook.model.findings import Findings
from daybook.model.named_json import from_json, to_json


class KnownCheckout(NamedTuple):
    """Records a checkout's project and remote as git gave them, for when the folder is gone."""

    project: str  # This is the one checkout that stands for all those of its project.
    remote: str  # It is spelled `host/owner/name`, and so has no token.


class LastLook(NamedTuple):
    """Records what the last run saw of the repositories, so that the next need not read the unchanged ones."""

    stamp: str = ""  # This hashes every repository's branches and every session's trace.
    projects: Mapping[str, Sequence[str]] = {}  # This maps each project's own stamp to the codes of its warnings.
    problems: Sequence[tuple[str, str]] = ()  # Each is a folder and the code of a warning.
    mentioned: Sequence[str] = ()  # These hash the absent folders that have been warned of.


class StoredFindings:
    """Reads and writes findings. Unless the run has asked for git, it gives none."""

    def __init__(self, db: sqlite3.Connection, *, is_on: bool) -> None:
        self._db, self.is_on = db, is_on

    def of(self, session: str) -> Findings | None:
        """Return what git has said of a session, or None if git is off or has said nothing of it."""
        query = "SELECT payload FROM findings WHERE session = ?"
        row = self._db.execute(query, [session]).fetchone() if self.is_on else None
        return from_json(Findings, orjson.loads(data)) if row and (data := intact(row[0])) else None

    def put(self, session: str, findings: Findings) -> bool:
        """Store a session's findings, and return whether they have changed. Nothing lasts until the caller commits."""
        known = self.of(session)
        if known and to_json(known) == to_json(findings):
            return False
        self._db.execute("INSERT OR REPLACE INTO findings VALUES (?, ?)", [session, zlib.compress(to_json(findings))])
        invalidate(self._db, sessions=[session])
        return True

    def checkouts(self) -> dict[str, KnownCheckout]:
        rows = self._db.execute("SELECT folder, project, remote FROM checkouts ORDER BY folder") if self.is_on else ()
        return {folder: KnownCheckout(project, remote) for folder, project, remote in rows}

    def keep_checkouts(self, checkouts: Mapping[str, KnownCheckout]) -> None:
        rows = [(folder, *known) for folder, known in checkouts.items()]
        self._db.executemany("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?)", rows)

    def patches(self, shas: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the cached patch of each of these commits that has one. A patch has paths and hashes, but no text."""
        query = "SELECT sha, payload FROM json_each(?) CROSS JOIN patches ON sha = value"
        rows = self._db.execute(query, [json_array(shas)])
        return ((sha, data) for sha, payload in rows if (data := intact(payload)))

    def keep_patches(self, patches: Iterable[tuple[str, bytes]]) -> None:
        rows = ((sha, zlib.compress(data, 1)) for sha, data in patches)
        self._db.executemany("INSERT OR REPLACE INTO patches VALUES (?, ?)", rows)

    def last_look(self) -> LastLook:
        data = b"".join(map(intact, column(self._db, "SELECT payload FROM last_look")))
        return LastLook(*json.loads(data)) if data else LastLook()

    def keep_look(self, look: LastLook) -> None:
        """Store a look. One that saw nothing new writes nothing."""
        payload = zlib.compress(json.dumps(look).encode(), 1)  # orjson refuses a path that is not UTF-8.
        if column(self._db, "SELECT payload FROM last_look") != [payload]:
            self._db.execute("INSERT OR REPLACE INTO last_look VALUES (1, ?)", [payload])


def erase_findings(db: sqlite3.Connection, session: str) -> None:
    """Delete a session's findings, and whatever else came from git that no other session's findings need."""
    db.execute("DELETE FROM findings WHERE session = ?", [session])
    store = StoredFindings(db, is_on=True)
    others = [found for one in column(db, "SELECT session FROM findings") if (found := store.of(one))]
    shas = json_array(commit.sha for found in others for commit in found.commits)
    folders = json_array(folder for found in others for folder, _ in found.repositories)
    db.execute("DELETE FROM patches WHERE sha NOT IN (SELECT value FROM json_each(?))", [shas])
    db.execute("DELETE FROM checkouts WHERE folder NOT IN (SELECT value FROM json_each(?))", [folders])
    # Where the checkout that stood for a project has just been deleted, another takes its place.
    query = "SELECT min(folder), project FROM checkouts WHERE project NOT IN (SELECT folder FROM checkouts) GROUP BY 2"
    db.executemany("UPDATE checkouts SET project = ? WHERE project = ?", db.execute(query).fetchall())
    db.execute("DELETE FROM last_look")
