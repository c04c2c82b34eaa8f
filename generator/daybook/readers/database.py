"""Opens an agent's live SQLite database. It holds credentials too, so only the tables that a reader names are read."""

import errno
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from daybook.model.errors import DATABASE_DAMAGED, DATABASE_LOCKED, DATABASE_UNKNOWN, FILE_SKIPPED, BuildWarning
from daybook.model.files import readable
from daybook.runtime.locks import uri_of

_WAIT_S = 0.5
_SMALLEST_PAGE = 512
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_TRANSACTION)
_CAUSES = {
    sqlite3.SQLITE_BUSY: DATABASE_LOCKED,
    sqlite3.SQLITE_LOCKED: DATABASE_LOCKED,
    sqlite3.SQLITE_PROTOCOL: DATABASE_LOCKED,
    sqlite3.SQLITE_CORRUPT: DATABASE_DAMAGED,
    sqlite3.SQLITE_NOTADB: DATABASE_DAMAGED,
    sqlite3.SQLITE_ERROR: DATABASE_UNKNOWN,  # A table or a column is missing.
    sqlite3.SQLITE_AUTH: DATABASE_UNKNOWN,
}


class UnreadableDatabaseError(OSError):
    """A database that cannot be read now. Its `warning` names the cause."""

    def __init__(self, code: str, path: str) -> None:
        self.warning = BuildWarning(code, readable(os.path.basename(path)))
        super().__init__(errno.EIO, f"{self.warning.file} {self.warning.meaning}")


@contextmanager
def read_only(path: str, tables: Collection[str]) -> Iterator[sqlite3.Connection]:
    """Open one snapshot of a database, with the rows in its WAL, in which only the named tables can be read.

    Any failure, also of a query in the block, raises UnreadableDatabaseError. Trust what was read only after the block.
    """

    def authorize(action: int, table: str | None, *_: str | None) -> int:
        is_listed = action == sqlite3.SQLITE_READ and (table in tables or table == "sqlite_master")
        return sqlite3.SQLITE_OK if is_listed or action in _ALLOWED else sqlite3.SQLITE_DENY

    before = _stamp(path)
    if not os.path.isfile(path):  # Opening a pipe would wait for ever.
        raise UnreadableDatabaseError(FILE_SKIPPED, path)
    # SQLite would leave `-wal` and `-shm` files beside a database that no one has open, unless it is called immutable.
    is_at_rest = not any(os.path.exists(os.path.realpath(path) + suffix) for suffix in ("-wal", "-journal"))
    if is_at_rest and before and before[0] % _SMALLEST_PAGE:  # SQLite would fill a cut last page with zeros.
        raise UnreadableDatabaseError(DATABASE_DAMAGED, path)
    address = f"{uri_of(Path(os.path.abspath(path)))}?mode=ro{'&immutable=1' if is_at_rest else ''}"
    cause = ""
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_S, isolation_level=None)) as db:
            db.text_factory = lambda data: data.decode(errors="replace")
            db.set_authorizer(authorize)
            db.execute("BEGIN")
            yield db
    except sqlite3.Error as error:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, FILE_SKIPPED)
    if is_at_rest and _stamp(path) != before:  # The agent started and wrote, so the pages read may not fit together.
        cause = DATABASE_LOCKED
    if cause:
        raise UnreadableDatabaseError(cause, path)


def tables_in(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
