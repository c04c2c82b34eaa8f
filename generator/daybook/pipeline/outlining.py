"""Outlines the sessions whose facts have changed, and keeps the outlines in the ledger."""

from collections.abc import Sequence
from itertools import chain

from daybook.ledger.queries import Ledger
from daybook.model.clock import Clock
from daybook.options.settings import Options
from daybook.pipeline.archive import ArchivedSession
from daybook.pipeline.record_keys import card_keys
from daybook.pipeline.worker_ledger import worker_ledger
from daybook.pipeline.workers import Workers, batches
from daybook.report.claims import settle
from daybook.report.outlines import outline


def outline_changed(ledger: Ledger, options: Options, workers: Workers) -> None:
    _release_cards(ledger)
    changed = ledger.sessions_without_outline()
    if changed and ledger.shared.labels:
        ledger.shared.outdate_overlaps()
        changed = ledger.sessions_without_outline()
    for cluster in ledger.clusters_of(changed):
        ledger.derived.keep_claims(settle(ledger.cluster(cluster)))
    ledger.db.commit()
    jobs = [(options, batch) for batch in batches(changed, 200)]
    # Nothing is written until the workers have finished reading.
    ledger.derived.keep_outlines(chain(*workers.run("Sorting days", _outlines, jobs, is_heavy=len(jobs) > 3)))
    ledger.db.commit()


def _release_cards(ledger: Ledger) -> None:
    """Facts are better than a card, and they are back once its logs have been restored."""
    with_cards = ledger.cards.sessions()
    for session in with_cards and with_cards.intersection(ledger.sessions_without_outline()):
        held = card_keys(ledger.files_of(session))
        for card in ledger.cards.of(session).values():
            if card.keys <= held:
                ledger.cards.release(card)


def _outlines(options: Options, sessions: Sequence[str]) -> list[tuple[str, bytes]]:
    clock = Clock(options.zone)
    with worker_ledger(options) as ledger:
        archived = (ArchivedSession(ledger, session, clock) for session in sessions)
        return [(one.rest.id, outline(one.rest, list(one.cards.values())).to_bytes()) for one in archived]
