"""Brings the ledger up to date with the files of the sources."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from daybook.ledger.database import column
from daybook.ledger.packing import scan_batch
from daybook.ledger.queries import unreported_cuts
from daybook.ledger.sources import SourceRow, register
from daybook.ledger.store import Known, Store
from daybook.model.errors import DIR_MISSING, FILE_SKIPPED, BuildWarning
from daybook.model.files import LOGS, SESSION_LOG, TITLE, Source, SourceFile
from daybook.model.keys import file_key, session_key
from daybook.readers import reader_named
from daybook.runtime.workers import Workers

GRACE_MS = 48 * 3600 * 1000  # A log that was last written up to this long before a range is still read for it.
UNNAMED_FOLDER = "a project folder"  # A warning says this in place of a name that it must not give.
_BATCH_BYTES, _BATCH_FILES = 8_000_000, 250
_COMMIT_EVERY_S = 5.0


@dataclass(eq=False, repr=False)
class Refreshed:
    """Tells how many files a refresh read, how many it left for later, and what it warned of."""

    read: int = 0
    unread: int = 0  # This counts the new or changed logs that were skipped as too old for the range.
    newest_unread: int = 0
    warnings: list[BuildWarning] = field(default_factory=list)
    # These warnings cost no day anything, because the ledger still has the facts.
    archived: list[BuildWarning] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)  # These sessions are in a database that cannot be read now.


def refresh(
    db: sqlite3.Connection,
    homes: Sequence[Source],
    workers: Workers,
    *,
    since_ms: int | None,
    reread: bool = False,
    by_ctime: bool = False,
    hide_projects: bool = False,
) -> Refreshed:
    """Read the files that changed and may hold something from `since_ms` on, and the ancestors of their forks.

    With `by_ctime`, a file that was written to counts as changed even if its size and mtime are as they were. With
    `hide_projects`, no warning names a project's folder, since an unread folder cannot be tested against a filter.
    """
    result = Refreshed()
    forgotten = frozenset(column(db, "SELECT key FROM forgotten"))
    cutoff_ns = None if since_ms is None else (since_ms - GRACE_MS) * 1_000_000
    sources = [
        _Source(db, row, forgotten, result, is_archive=home.is_archive, hide_projects=hide_projects)
        for home, row in zip(homes, register(db, homes), strict=True)
    ]
    recent = {owner for source in sources for owner in source.survey(cutoff_ns, reread=reread, by_ctime=by_ctime)}
    for source in sources:
        source.read(source.files_to_read(cutoff_ns, recent), workers)
    relatives, asked = recent, set(recent)
    while any(source.stale for source in sources) and (relatives := _parents(db, relatives) - asked):
        asked |= relatives
        for source in sources:
            source.read(source.stale_logs_of(relatives), workers)
    unread = [file.mtime_ns for source in sources for file in source.stale if file.kind in LOGS and file.size]
    result.unread, result.newest_unread = len(unread), max(unread, default=0) // 1_000_000
    cuts = [warning for source in sources for warning in source.cuts()]
    result.warnings += cuts
    result.archived += cuts
    return result


def _parents(db: sqlite3.Connection, sessions: Iterable[str]) -> set[str]:
    query = "SELECT parent_session_id FROM sessions WHERE id = ? AND is_fork"
    return {parent for session in sessions for parent in column(db, query, [session])}


def _was_set_aside(known: Known, aside: SourceFile) -> bool:
    """Return whether a file that the agent renamed is the log last read, and not an earlier log of the same name."""
    return aside.mtime_ns >= known.mtime_ns and aside.size >= known.size


class _Source:
    """Tracks which of one source's files are out of date during a refresh, and reads them."""

    def __init__(
        self,
        db: sqlite3.Connection,
        row: SourceRow,
        forgotten: frozenset[int],
        result: Refreshed,
        *,
        is_archive: bool,
        hide_projects: bool,
    ) -> None:
        self.is_archive, self.hide_projects = is_archive, hide_projects
        self.home, self.forgotten, self.result = row.home, forgotten, result
        self.reader = reader_named(row.reader)
        self.store = Store(db, row.id)
        self.stale: dict[SourceFile, int | None] = {}  # Each file to read maps to the row that it would replace.
        self.urgent: set[SourceFile] = set()  # These stale files are read whatever their age.

    def survey(self, cutoff_ns: int | None, *, reread: bool, by_ctime: bool) -> set[str]:
        """Note which files are new, changed, moved or gone, and return the sessions that have a recent log."""
        store, listing = self.store, self.reader.discover(self.home)
        missing = store.present()
        recent, new = set(), []
        for file in listing.files:
            if self.forgotten and not self.forgotten.isdisjoint((file_key(file.name), session_key(file.owner))):
                continue
            if file.kind in LOGS and cutoff_ns is not None and file.mtime_ns >= cutoff_ns:
                recent.add(file.owner)
            if known := missing.pop(file.path, None):
                self._compare(file, known, reread=reread, by_ctime=by_ctime)
            else:
                new.append(file)
        for path, known in missing.items():
            if path.startswith(listing.unreadable):
                self.result.unreadable.update(column(store.db, "SELECT session FROM files WHERE id = ?", [known.id]))
            else:
                store.mark_gone(known.id)
        for aside in listing.set_aside:
            if (known := missing.get(aside.path)) and _was_set_aside(known, aside):
                store.mark_cut(known.id, aside.name)
        for file in new:
            self._compare(file, store.adopt(file), reread=reread, by_ctime=by_ctime)
        store.commit()
        for warning in listing.warnings:
            if self.hide_projects and warning.file in listing.project_folders:
                self.result.warnings.append(warning._replace(file=UNNAMED_FOLDER))
            elif not (self.is_archive and warning.code == DIR_MISSING):
                self.result.warnings.append(warning)
        if store.db.execute("SELECT 1 FROM sessions WHERE source = ?", [store.source]).fetchone():
            self.result.archived += (warning for warning in listing.warnings if warning.code == DIR_MISSING)
        return recent

    def _compare(self, file: SourceFile, known: Known | None, *, reread: bool, by_ctime: bool) -> None:
        """Mark a file to be read if it is new, has changed or was read by an older reader.

        A known file is read whatever its age, unless it has only grown.
        """
        if not known:
            self.stale[file] = None
            return
        is_outdated = reread or known.reader_version != self.reader.version
        is_outdated |= by_ctime and known.ctime_ns != file.ctime_ns
        if is_outdated or (known.size, known.mtime_ns, known.revision) != (file.size, file.mtime_ns, file.revision):
            self.stale[file] = known.id
            # A file that has only grown can wait for a range that needs it. Any other change may be a cut or an edit.
            if is_outdated or file.size <= known.size or file.mtime_ns <= known.mtime_ns:
                self.urgent.add(file)

    def files_to_read(self, cutoff_ns: int | None, recent: set[str]) -> list[SourceFile]:
        """Return the stale files that are recent, are urgent, hold titles, or go with a recent session's log."""
        return [
            file
            for file in self.stale
            if cutoff_ns is None
            or file.mtime_ns >= cutoff_ns
            or file in self.urgent
            or file.kind == TITLE  # A title has no time of its own.
            # A session resumed today may have tasks that were last written long ago.
            or (file.kind not in LOGS and file.owner in recent)
        ]

    def cuts(self) -> list[BuildWarning]:
        """Return a warning for each log that this run found to have lost records."""
        unreported = unreported_cuts(self.store.db, self.store.source)
        return [warning for name, warning in unreported.items() if name in self.store.cut_names]

    def stale_logs_of(self, sessions: set[str]) -> list[SourceFile]:
        """Return the main logs of these sessions that are new or changed, whatever their age."""
        return [file for file in self.stale if file.kind == SESSION_LOG and file.owner in sessions]

    def read(self, files: list[SourceFile], workers: Workers) -> None:
        """Read the files in the workers and store their facts, committing every few seconds."""
        jobs = [(self.home, batch, self.forgotten) for batch in _batches(files)]
        due = time.monotonic() + _COMMIT_EVERY_S
        for results in workers.run("Reading logs", scan_batch, jobs, is_heavy=len(jobs) > 2):
            for listed, file, packed, cause in results:
                replaces = self.stale.pop(listed)
                if packed is None:
                    self.result.warnings.append(cause or BuildWarning(FILE_SKIPPED, file.basename))
                elif session_key(packed.session) not in self.forgotten:
                    self.store.put(file, packed, replaces)
                    self.result.read += 1
            if time.monotonic() > due:  # An interrupted first run then keeps most of its work.
                self.store.commit()
                due = time.monotonic() + _COMMIT_EVERY_S
        self.store.commit()


def _batches(files: list[SourceFile]) -> Iterator[list[SourceFile]]:
    """Split files into batches of limited size, largest first, so that the workers finish together."""
    batch: list[SourceFile] = []
    size = 0
    for file in sorted(files, key=lambda file: -file.size):
        batch.append(file)
        size += file.size if file.kind != TITLE else 0
        if size >= _BATCH_BYTES or len(batch) >= _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
