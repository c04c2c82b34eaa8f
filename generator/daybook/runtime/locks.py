"""Lets one process at a time work on a ledger or a site."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from daybook.model.errors import DaybookError

PATIENCE_S = 3600


@contextmanager
def exclusive(path: Path, on_wait: Callable[[], None] | None) -> Iterator[bool]:
    """SQLite's lock on an empty file works on every platform, and ends with the process however that ends.

    Without `on_wait` it does not wait, and gives whether it has the lock.
    """
    if not path.exists():
        path.touch()
    try:
        lock = sqlite3.connect(path, timeout=0.2 if on_wait else 0.05, isolation_level=None)
    except sqlite3.DatabaseError as error:
        raise _unusable(path, error) from None
    with closing(lock):
        for attempt in range(PATIENCE_S * 5):  # short waits, so that Ctrl-C is heard
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise _unusable(path, error) from None
                if not on_wait:
                    break
                if attempt == 5:
                    on_wait()
        else:
            raise DaybookError("another daybook has been running for an hour; try again when it has finished")
        yield lock.in_transaction


def is_held(path: Path) -> bool:
    try:
        with closing(peek(path)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def peek(path: Path) -> sqlite3.Connection:
    """A connection that cannot create or change the file, and hardly waits. A UNC path keeps its server in the path."""
    spelled = quote(os.fsencode(path.absolute().as_posix().removeprefix("/")), safe="/:")
    return sqlite3.connect(f"file:///{spelled}?mode=ro", uri=True, timeout=0.05, isolation_level=None)


def _unusable(path: Path, error: sqlite3.DatabaseError) -> DaybookError:
    return DaybookError(f"cannot lock {path}: {error}; the file holds nothing, and may be deleted")
