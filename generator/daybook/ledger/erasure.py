"""Removes records from the ledger for `forget` and `rebuild-index ID`, leaving only hashes of their ids."""

import sqlite3
from collections.abc import Sequence, Set

from daybook.ledger.codec import encode
from daybook.ledger.derived import invalidate_all
from daybook.ledger.findings import erase_findings
from daybook.ledger.packing import scrubbed
from daybook.ledger.store import Store, delete_file
from daybook.model.files import SESSION_LOG, StoredFile
from daybook.model.headlines import short_id
from daybook.model.keys import file_key, session_key


def erase(
    db: sqlite3.Connection, session: str, files: Sequence[StoredFile], records: Set[int], sharing: Sequence[StoredFile]
) -> None:
    """Erase a session for good, and remember hashes of its ids so that it is never read again.

    `records` are the keys of its own records, and `sharing` are the other logs that may repeat them.
    """
    # A log's stem names the folders of the agents that it has yet to spawn, and may not be the session's id.
    names = {session, *(stored.file.owner for stored in files if stored.file.kind == SESSION_LOG)}
    names.add(short_id(session))  # A Markdown page has only this id, which matters if a site loses its manifest.
    keys = [*map(session_key, names), *(file_key(stored.file.name) for stored in files), *records]
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", zip(keys))
    for stored in sharing:
        payload, digest = encode(scrubbed(stored.facts, records))
        db.execute("UPDATE facts SET payload = ? WHERE file = ?", [payload, stored.id])
        db.execute("UPDATE files SET digest = ? WHERE id = ?", [digest, stored.id])
    for stored in files:
        delete_file(db, stored.id)
    db.execute("DELETE FROM sessions WHERE id = ?", [session])
    _purge(db, session)


def drop_cuts(db: sqlite3.Connection, session: str, cuts: Sequence[StoredFile], records: Set[int]) -> None:
    """Delete the stored copies of a session's logs from before they lost records.

    `records` are the keys of the lost records, which are remembered so that sites drop them too.
    """
    # The session's own key is for pages with no card, which do not say what records they show.
    db.executemany("INSERT OR IGNORE INTO dropped VALUES (?)", zip([session_key(session), *records]))
    stores = {stored.source: Store(db, stored.source) for stored in cuts}
    for stored in cuts:
        store = stores[stored.source]
        store.delete(stored.id)
        # What is left of the log took its session from this row, and its session may be marked as a fork by it.
        store.read_again(stored.file)
    for store in stores.values():
        store.tidy()
    _purge(db, session)


def _purge(db: sqlite3.Connection, session: str) -> None:
    """Delete a session's findings and all derived rows, and vacuum the file: each may repeat what was erased."""
    erase_findings(db, session)
    invalidate_all(db)
    db.commit()
    db.execute("VACUUM")
