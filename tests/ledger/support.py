"""Looks inside a ledger."""

import sqlite3
import zlib
from contextlib import closing, contextmanager

from daybook.ledger.database import open_ledger
from daybook.ledger.queries import Ledger
from daybook.ledger.refresh import refresh
from daybook.model.files import Source
from daybook.runtime.workers import Progress, Workers


def sql(path, *statements):
    """The rows of the last statement."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def unpacked(path):
    """The file's bytes, and every payload in it."""
    tables = ("facts", "claims", "outlines")
    payloads = [payload for table in tables for (payload,) in sql(path, f"SELECT payload FROM {table}")]
    return path.read_bytes() + b"".join(map(zlib.decompress, payloads))


@contextmanager
def refreshed(daybook, root, *, since_ms=None, **how):
    """The ledger, brought up to date with a home as it is on disk."""
    source = Source(str(root.resolve()), "claude-code")
    with open_ledger(daybook.ledger, lambda: None) as (db, _), Workers(1, Progress()) as workers:
        refresh(db, [source], workers, since_ms=since_ms, **how)
        yield Ledger(db, [source.home], "UTC")


def counts(site, date="2026-05-17"):
    totals = site.day(date)["totals"]
    return totals["user_messages"], totals["assistant_messages"], totals["tokens"]["output"]
