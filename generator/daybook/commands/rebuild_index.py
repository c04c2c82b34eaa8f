"""`rebuild-index ID`: accepts a session's logs as they now are, in every source that has it."""

from typing import NamedTuple

from daybook.ledger.erasure import drop_cuts
from daybook.ledger.queries import Ledger, all_homes
from daybook.model.files import StoredFile
from daybook.pipeline.archive import keys_in
from daybook.pipeline.catalog import Catalog, unique_match
from daybook.report.claims import settle


class Accepted(NamedTuple):
    session: str
    logs: int  # that had been cut
    records: int  # that were dropped


def accept_cuts(catalog: Catalog, prefix: str) -> Accepted:
    db, zone = catalog.ledger.db, catalog.options.zone
    homes = all_homes(db)
    session = unique_match(prefix, Ledger(db, homes, zone).sessions())
    cuts: list[StoredFile] = []
    records: set[int] = set()
    for home in homes:  # one at a time: a copy in another source does not put a record back on this one's site
        ledger = Ledger(db, [home], zone)
        files = ledger.files_of(session)
        cuts += (stored for stored in files if stored.is_cut)
        records |= _cut_records(ledger, session, files)
    # After the ledger was lost, what was cut may be in cards alone. Those of days whose logs are all gone stay.
    logged = catalog.history(session)
    for card in catalog.ledger.cards.of(session).values():
        if card.date in logged.tallies:
            records |= card.keys - keys_in(logged.files)
            catalog.ledger.cards.release(card)
    if cuts or records:
        drop_cuts(db, cuts, records)
    return Accepted(session, len({stored.file.name for stored in cuts}), len(records))


def _cut_records(ledger: Ledger, session: str, files: list[StoredFile]) -> set[int]:
    """The session's own records that none of its other logs holds. What it copied is an ancestor's, and stays."""
    claims = {
        file: claim
        for cluster in ledger.clusters_of([session])
        for file, claim in settle(ledger.cluster(cluster)).items()
    }
    cut, kept = set[int](), set[int]()
    for stored in files:
        keys = set(stored.facts.records.column("key"))
        if stored.is_cut:
            cut |= keys.difference(claims[stored.id].inherited if stored.id in claims else ())
        else:
            kept |= keys
    return cut - kept
