"""Lets one process at a time work on a ledger or a site, and lets others look without disturbing it."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from daybook.model.errors import DaybookError

PATIENCE_S = 3600


@contextmanager
def exclusive(path: Path, on_wait: Callable[[], None] | None) -> Iterator[bool]:
    """Hold a lock on a file, and yield whether it was obtained. Without `on_wait`, do not wait for it.

    This is SQLite's lock on an empty file, which works on every platform and ends with the process however that ends.
    """
    if not path.exists():
        path.touch()
    try:
        lock = sqlite3.connect(path, timeout=0.2 if on_wait else 0.05, isolation_level=None)
    except sqlite3.DatabaseError as error:
        raise _unusable(path, error) from None
    with closing(lock):
        for attempt in range(PATIENCE_S * 5):  # Each wait is short, so that Ctrl-C is heard.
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
    """Return whether a process holds the lock on this file now."""
    try:
        with closing(peek(path)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def peek(path: Path) -> sqlite3.Connection:
    """Open an SQLite connection that cannot create or change the file, and hardly waits for a lock."""
    return sqlite3.connect(f"{uri_of(path.absolute())}?mode=ro", uri=True, timeout=0.05, isolation_level=None)


def uri_of(path: PurePath) -> str:
    """Return the address by which SQLite opens a file. SQLite refuses a host, so a server is left in the path."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")


def _unusable(path: Path, error: sqlite3.DatabaseError) -> DaybookError:
    return DaybookError(f"cannot lock {path}: {error}; the file holds nothing, and may be deleted")
