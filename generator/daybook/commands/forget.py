"""Forgets a session, in every source that has it."""

from daybook.ledger.erasure import erase
from daybook.ledger.queries import Ledger, all_homes
from daybook.model.files import LOGS
from daybook.pipeline.catalog import Catalog, unique_match
from daybook.report.claims import settle


def forget(catalog: Catalog, prefix: str) -> str:
    db = catalog.ledger.db
    ledger = Ledger(db, all_homes(db), catalog.options.zone)
    session = unique_match(prefix, ledger.sessions())
    files = ledger.files_of(session)
    clusters = [ledger.cluster(cluster) for cluster in ledger.clusters_of([session])]
    claims = {file: claim for cluster in clusters for file, claim in settle(cluster).items()}
    records: set[int] = set()
    for stored in files:  # what it copied from an ancestor is the ancestor's, and stays
        inherited = claims[stored.id].inherited if stored.id in claims else ()
        records |= set(stored.facts.records.column("key")).difference(inherited)
    sharing = [s for cluster in clusters for s in cluster if s.file.kind in LOGS and s.facts.session != session]
    erase(db, session, files, records, sharing)
    return session
