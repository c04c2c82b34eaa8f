"""Answers queries on the ledger, for one choice of sources and time zone."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from daybook.ledger.cards import StoredCards
from daybook.ledger.codec import decode
from daybook.ledger.database import column, json_array
from daybook.ledger.derived import Derived, claim_from
from daybook.ledger.findings import StoredFindings
from daybook.ledger.shared import SharedCards
from daybook.model.errors import LOG_CUT, BuildWarning, cut_warning
from daybook.model.files import META, TASK, TODOS, SourceFile, StoredFile
from daybook.readers import reader_named

SHARED_FOLDER = (
    "kind = 'task' AND session NOT LIKE '________-____-____-____-____________' AND session NOT LIKE 'session-________'"
    " AND NOT EXISTS (SELECT 1 FROM sessions WHERE sessions.id = files.session)"
)
"""This SQL condition matches a row of `files` that is a task in a folder named after no session."""

_AS_STORED = ("kind", "name", "owner", "agent", "run", "size", "mtime_ns", "ctime_ns", "revision")


def all_homes(db: sqlite3.Connection) -> list[str]:
    """Return the folder of every source that the ledger knows."""
    return [os.fsdecode(home) for home in column(db, "SELECT home FROM sources")]


def unreported_cuts(db: sqlite3.Connection, source: int) -> dict[str, BuildWarning]:
    """Return, by the log's name, a warning for each log of a source that lost records and is not yet reported."""
    rows = db.execute("SELECT name, session FROM files WHERE source = ? AND unreported", [source])
    return {name: cut_warning(session) for name, session in rows}


class Ledger:
    """Reads the files, sessions and cards of the chosen sources, and leaves out those of any other."""

    def __init__(
        self,
        db: sqlite3.Connection,
        homes: Sequence[str],
        zone: str,
        labels: Sequence[str] = (),
        *,
        with_git: bool = False,
    ) -> None:
        """Choose the sources: `homes` are folders of logs, and `labels` are the labels of teammates' shared files."""
        self.db = db
        rows = db.execute("SELECT id, home FROM sources ORDER BY id")
        self.homes = {source: os.fsdecode(home) for source, home in rows if os.fsdecode(home) in homes}
        self._readers: dict[int, str] = dict(db.execute("SELECT id, reader FROM sources"))
        self.cards = StoredCards(db, self.homes, zone)
        self.shared = SharedCards(db, labels)
        self.findings = StoredFindings(db, is_on=with_git)
        # The plus keeps SQLite from choosing an index on the source, which nearly every row shares.
        self._ours = f"+source IN ({', '.join(map(str, self.homes))})"
        self._shared_folders: dict[int, dict[str, list[StoredFile]]] = {}
        self.derived = Derived(db, list(self.homes), zone, list(self.shared.labels), with_git=with_git)

    def files_of(self, session: str) -> list[StoredFile]:
        return self._files("session = ?", session)

    def shared_task_folders(self, source: int) -> dict[str, list[StoredFile]]:
        """Return the task files of each folder that is named after no session, such as a team's, by folder."""
        if source not in self._shared_folders:
            folders = self._shared_folders[source] = {}
            for stored in self._files(f"source = ? AND {SHARED_FOLDER}", source):
                folders.setdefault(stored.file.owner, []).append(stored)
        return self._shared_folders[source]

    def logs_beside(self, log: StoredFile) -> Iterator[StoredFile]:
        """Yield the session logs that are in the same project folder as this log, decoding one at a time."""
        folder = os.fsencode("/".join(log.file.path.split("/")[:2]) + "/")
        query = "SELECT id FROM files WHERE source = ? AND kind = 'session' AND substr(path, 1, ?) = ?"
        for file in column(self.db, query, [log.source, len(folder), folder]):
            yield from self._files("files.id = ?", file)

    def cluster(self, cluster: int) -> list[StoredFile]:
        """Return a cluster's logs, which share ids, and the meta files of the agents among them."""
        logs = self._files("files.id IN (SELECT file FROM clusters WHERE cluster = ?)", cluster)
        sessions = sorted({log.facts.session for log in logs if log.file.agent})
        return logs + [
            meta for session in sessions for meta in self._files(f"session = ? AND kind = '{META}'", session)
        ]

    def clusters_of(self, sessions: Iterable[str]) -> set[int]:
        query = f"SELECT cluster FROM files JOIN clusters ON file = id WHERE session = ? AND {self._ours}"
        return {cluster for session in sessions for cluster in column(self.db, query, [session])}

    def sessions_without_outline(self) -> list[str]:
        """Return the sessions whose claims and outline must be derived.

        This also deletes stale and damaged derived rows, so call it before reading any.
        """
        self.derived.mark_used()
        valid = self.derived.valid_sessions()
        return sorted({*self.sessions(), *self.cards.sessions(), *self.shared.sessions()} - valid)

    def sessions(self) -> list[str]:
        return column(self.db, f"SELECT DISTINCT id FROM sessions WHERE {self._ours}")

    def task_owners(self) -> list[str]:
        """Return the ids under which task or checklist files are stored, whether or not a session has that id."""
        query = f"SELECT DISTINCT session FROM files WHERE kind IN (?, ?) AND {self._ours}"
        return column(self.db, query, [TASK, TODOS])

    def unreported_cuts(self) -> list[BuildWarning]:
        """Return a warning for each log that lost records and is not yet reported, whichever command noticed it."""
        return sorted({warning for source in self.homes for warning in unreported_cuts(self.db, source).values()})

    def mark_cuts_reported(self, warnings: Iterable[BuildWarning]) -> None:
        """Record that a finished build has warned of these logs' lost records. Other warnings are ignored."""
        self.db.executemany(
            f"UPDATE files SET unreported = 0 WHERE session || '.jsonl' = ? AND unreported AND {self._ours}",
            [(warning.file,) for warning in warnings if warning.code == LOG_CUT],
        )
        self.db.commit()

    def flawed_files(self, since_ms: int | None) -> list[tuple[str, BuildWarning]]:
        """Return the session and the warning of each damaged log that still exists and changed since `since_ms`."""
        if not self.homes:  # With no sources, SQLite would refuse to use the index.
            return []
        rows = self.db.execute(
            "SELECT session, warning, name FROM files INDEXED BY files_flawed"
            f" WHERE NOT gone AND warning != '' AND {self._ours} AND mtime_ns / 1000000 >= coalesce(?, 0)",
            [since_ms],
        )
        return [(session, BuildWarning(code, name.rpartition("/")[2])) for session, code, name in rows]

    def knows(self, file_key: int) -> bool:
        """Return whether the ledger has the file's facts, from any source."""
        return bool(self.db.execute("SELECT 1 FROM files WHERE name_key = ?", [file_key]).fetchone())

    def is_present(self, file_key: int) -> bool:
        """Return whether a log can still be read in full.

        It cannot if any of its copies in these sources is gone, since that may have held more than the ones left.
        """
        rows = self.db.execute(
            "SELECT source, gone, home, path FROM files JOIN sources ON sources.id = source WHERE name_key = ?",
            [file_key],
        ).fetchall()
        if ours := [gone for source, gone, _, _ in rows if source in self.homes]:
            return not any(ours)
        # What the ledger says of another source is only as new as that source's last build.
        return any(
            not gone and reader_named(self._readers[source]).exists(os.fsdecode(home), os.fsdecode(path))
            for source, gone, home, path in rows
        )

    def has_other_sources(self) -> bool:
        """Return whether the ledger holds a home or a teammate's cards that are not among the chosen sources."""
        return len(all_homes(self.db)) > len(self.homes) or self.shared.has_other_labels()

    def has_forgotten(self, key: int) -> bool:
        """Return whether `forget` has erased the session, file or record with this key."""
        return bool(self.db.execute("SELECT 1 FROM forgotten WHERE key = ?", [key]).fetchone())

    def has_dropped(self, keys: Iterable[int]) -> bool:
        """Return whether any of these records was lost from its log and then dropped by `rebuild-index ID`."""
        if not self.db.execute("SELECT 1 FROM dropped").fetchone():
            return False
        query = "SELECT 1 FROM json_each(?) AS listed CROSS JOIN dropped ON dropped.key = listed.value"
        return bool(self.db.execute(query, [json_array(keys)]).fetchone())

    def _files(self, condition: str, value: object) -> list[StoredFile]:
        """Load the chosen sources' files that meet an SQL condition, each with its facts and its claim."""
        rows = self.db.execute(
            "SELECT files.id, source, gone, cut, digest, session, facts.payload AS facts,"
            " CAST(claims.payload AS BLOB) AS claim, path, kind, name, owner, agent, run, size, mtime_ns, ctime_ns,"
            " revision FROM files JOIN facts ON facts.file = id LEFT JOIN claims ON claims.file = id AND scope = ?"
            f" WHERE {condition} AND {self._ours}",
            [self.derived.scope, value],
        )
        rows.row_factory = sqlite3.Row
        # SQLite's own sorting would make more copies of each payload, and a giant log's is large.
        return [self._stored(row) for row in sorted(rows, key=itemgetter("name", "digest", "gone", "id"))]

    def _stored(self, row: sqlite3.Row) -> StoredFile:
        source, facts = row["source"], decode(row["facts"])
        facts.session = row["session"]
        file = SourceFile(
            path=os.fsdecode(row["path"]), reader=self._readers[source], **{name: row[name] for name in _AS_STORED}
        )
        claim = claim_from(row["claim"])
        is_gone, is_cut = bool(row["gone"]), bool(row["cut"])
        return StoredFile(row["id"], source, self.homes[source], file, is_gone, row["digest"], facts, claim, is_cut)
