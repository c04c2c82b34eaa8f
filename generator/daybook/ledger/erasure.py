"""Erases a session for good. All that stays is hashes of its ids, so that it is never read again."""

import sqlite3
from collections.abc import Sequence, Set

from daybook.ledger.codec import encode
from daybook.ledger.packing import scrubbed
from daybook.ledger.store import delete_file
from daybook.model.files import SESSION_LOG, StoredFile
from daybook.model.keys import file_key, session_key


def erase(
    db: sqlite3.Connection, session: str, files: Sequence[StoredFile], records: Set[int], sharing: Sequence[StoredFile]
) -> None:
    """`records` are the keys of the session's own records, and `sharing` the other logs that may repeat them."""
    # A log's stem names the folders of the agents that it has yet to spawn, and may not be the session's id.
    names = {session, *(stored.file.owner for stored in files if stored.file.kind == SESSION_LOG)}
    keys = [*map(session_key, names), *(file_key(stored.file.name) for stored in files), *records]
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(keys))
    for stored in sharing:
        payload, digest = encode(scrubbed(stored.facts, records))
        db.execute("UPDATE facts SET payload = ? WHERE file = ?", [payload, stored.id])
        db.execute("UPDATE files SET digest = ? WHERE id = ?", [digest, stored.id])
    for stored in files:
        delete_file(db, stored.id)
    db.execute("DELETE FROM sessions WHERE id = ?", [session])
    db.execute("DELETE FROM outlines")
    db.execute("DELETE FROM claims")
    db.commit()
    db.execute("VACUUM")
