"""Opens the ledger, checks it, migrates it, and turns its failures into plain messages."""

import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from daybook.ledger.schema import APPLICATION_ID, MIGRATIONS, VERSION
from daybook.model.errors import DaybookError
from daybook.readers import READERS
from daybook.runtime.locks import exclusive

_CHECK_LIMIT = 4 * 1024 * 1024  # A larger ledger is checked only where it is read, to keep a daily build quick.
_DAMAGED = "restore it from a backup, or move it aside to start a new one (a site keeps the days that it has)"


@contextmanager
def open_ledger(path: Path, on_wait: Callable[[], None] | None) -> Iterator[tuple[sqlite3.Connection, Path]]:
    """Lock and open the ledger for writing, and yield the connection and the path of its file.

    Workers may read that file between the connection's transactions. Without `on_wait`, a ledger that another process
    has locked is not waited for, and a temporary copy is opened instead.
    """
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.is_file():
            path.touch(mode=0o600)
    except OSError as error:
        raise DaybookError(f"cannot create the ledger {path}: {error.strerror}") from None
    try:
        with ExitStack() as stack:
            is_ours = stack.enter_context(exclusive(path.with_name(f"{path.name}.lock"), on_wait))
            used = path if is_ours else stack.enter_context(_copy_of(path))
            db = stack.enter_context(closing(sqlite3.connect(used, timeout=60)))
            _prepare(db, used)
            yield db, used
    except sqlite3.OperationalError as error:
        raise DaybookError(f"cannot use the ledger {path}: {error}; nothing in it was lost") from None
    except (sqlite3.DatabaseError, zlib.error):
        raise DaybookError(f"the ledger {path} is damaged: {_DAMAGED}") from None


def read_only(path: Path) -> sqlite3.Connection:
    """Open a connection that cannot write. It avoids a `file:` URI, in which SQLite refuses a UNC path's server."""
    db = sqlite3.connect(path, timeout=60)
    db.execute("PRAGMA query_only = ON")
    return db


def backups(path: Path) -> list[Path]:
    """Return the copies of the ledger that were made before its migrations and still exist."""
    return [backup for version in range(1, VERSION) if (backup := _backup_path(path, version)).exists()]


@contextmanager
def _copy_of(path: Path) -> Iterator[Path]:
    """Yield the path of a temporary copy of the ledger, and delete the copy afterwards."""
    from tempfile import TemporaryDirectory  # It is imported late because it is seldom needed.

    with TemporaryDirectory(prefix="daybook-") as folder:
        with closing(read_only(path)) as db:
            _back_up(db, Path(folder, path.name))
        yield Path(folder, path.name)


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    """Refuse a database that is damaged, too new or no ledger, and back up and migrate one that is old."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (application,) = db.execute("PRAGMA application_id").fetchone()
    if application != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise DaybookError(f"{path} is not a daybook ledger: name another file with --ledger")
    if version > VERSION:
        raise _too_new(path)
    if path.stat().st_size <= _CHECK_LIMIT and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError
    db.execute("PRAGMA secure_delete = ON")
    db.execute("PRAGMA cache_size = -16000")
    if version < VERSION:
        path.chmod(0o600)
        if version:
            _back_up(db, _backup_path(path, version))
        steps = ";".join(MIGRATIONS[version:])
        db.executescript(
            f"BEGIN; {steps}; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT"
        )
    versions = {reader.name: reader.version for reader in READERS}
    # Reading a log again with an older reader would replace its facts with fewer.
    stored = db.execute("SELECT reader, reader_version FROM sources WHERE reader_version")
    if any(reader_version > versions.get(reader, 0) for reader, reader_version in stored):
        raise _too_new(path)


def _too_new(path: Path) -> DaybookError:
    return DaybookError(f"the ledger {path} is from a newer daybook: upgrade daybook, or name another with --ledger")


def _backup_path(path: Path, version: int) -> Path:
    return path.with_name(f"{path.name}.v{version}.bak")


def _back_up(db: sqlite3.Connection, path: Path) -> None:
    path.unlink(missing_ok=True)  # A migration that did not finish may have left one.
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as copy:
        db.backup(copy)


def column(db: sqlite3.Connection, query: str, values: Sequence[object] = ()) -> list[Any]:
    """Run a query that selects one column, and return its values."""
    return [value for (value,) in db.execute(query, values)]


def intact(payload: object) -> bytes:
    """Decompress a stored value. Return no bytes if it is missing or damaged."""
    try:
        return zlib.decompress(payload) if isinstance(payload, bytes) else b""
    except zlib.error:
        return b""


def json_array(values: Iterable[int | str]) -> str:
    """Format values as a JSON array for SQLite's `json_each`, which, unlike parameters, takes any number of them."""
    return orjson.dumps(list(values)).decode()


def placeholders(values: Collection[object]) -> str:
    """Return one SQL `?` for each value, separated by commas."""
    return ", ".join("?" * len(values))
