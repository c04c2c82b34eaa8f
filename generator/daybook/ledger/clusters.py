"""Logs that share any id form a cluster. Clusters only grow: one too large costs time, never truth."""

import sqlite3
from collections.abc import Iterable

from daybook.ledger.database import column, json_array


def index_ids(db: sqlite3.Connection, file_id: int, keys: str) -> None:
    """`keys` is a JSON array."""
    others = db.execute(
        "SELECT DISTINCT coalesce(cluster, ids.file) FROM json_each(?) AS listed"
        " CROSS JOIN ids ON ids.key = listed.value LEFT JOIN clusters USING (file) WHERE ids.file != ?",
        [keys, file_id],
    ).fetchall()
    db.execute("INSERT OR IGNORE INTO ids SELECT value, ? FROM json_each(?)", [file_id, keys])
    if others:
        own = db.execute("SELECT cluster FROM clusters WHERE file = ?", [file_id]).fetchone() or (file_id,)
        first, *rest = sorted({cluster for (cluster,) in [*others, own]})
        db.executemany("INSERT OR IGNORE INTO clusters VALUES (?, ?)", [(file, first) for file in (first, *rest)])
        db.executemany("UPDATE clusters SET cluster = ? WHERE cluster = ?", [(first, old) for old in rest])


def sessions_clustered_with(db: sqlite3.Connection, files: Iterable[int]) -> set[str]:
    """Every session with a log in the cluster of one of the files."""
    query = (
        "SELECT session FROM clusters CROSS JOIN files ON files.id = file WHERE cluster IN"
        " (SELECT cluster FROM json_each(?) AS listed CROSS JOIN clusters ON file = listed.value)"
    )
    return set(column(db, query, [json_array(files)]))


def sessions_holding(db: sqlite3.Connection, keys: Iterable[int]) -> set[str]:
    """Every session with a log that may have one of the records."""
    query = (
        "WITH holders AS (SELECT file FROM json_each(?) AS listed CROSS JOIN ids ON ids.key = listed.value)"
        " SELECT session FROM files WHERE id IN (SELECT file FROM holders UNION SELECT file FROM clusters"
        " WHERE cluster IN (SELECT cluster FROM holders JOIN clusters USING (file)))"
    )
    return set(column(db, query, [json_array(keys)]))
