"""Groups logs that share a record id or a message id into clusters, so that a copied record can be counted once.

Clusters only grow. One that is too large costs time, but never changes a figure.
"""

import sqlite3
from collections.abc import Iterable

from daybook.ledger.database import column, json_array


def index_ids(db: sqlite3.Connection, file_id: int, keys: str) -> None:
    """Record a file's ids, given as a JSON array, and merge its cluster with those of the files that share any."""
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
    """Return every session that has a log in the same cluster as one of the files."""
    query = (
        "SELECT session FROM clusters CROSS JOIN files ON files.id = file WHERE cluster IN"
        " (SELECT cluster FROM json_each(?) AS listed CROSS JOIN clusters ON file = listed.value)"
    )
    return set(column(db, query, [json_array(files)]))


def sessions_holding(db: sqlite3.Connection, keys: Iterable[int]) -> set[str]:
    """Return every session that has a log which may contain one of the records with these keys."""
    query = (
        "WITH holders AS (SELECT file FROM json_each(?) AS listed CROSS JOIN ids ON ids.key = listed.value)"
        " SELECT session FROM files WHERE id IN (SELECT file FROM holders UNION SELECT file FROM clusters"
        " WHERE cluster IN (SELECT cluster FROM holders JOIN clusters USING (file)))"
    )
    return set(column(db, query, [json_array(keys)]))
