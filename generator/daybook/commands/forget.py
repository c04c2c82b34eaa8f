"""Implements `forget`, which erases a session from the ledger for every source, so that the next build drops it."""

import re
from collections.abc import Iterable
from pathlib import Path

from daybook.ledger.cards import delete_cards, sessions_with_cards
from daybook.ledger.clusters import sessions_holding
from daybook.ledger.erasure import erase
from daybook.ledger.queries import Ledger
from daybook.model.files import LOGS
from daybook.model.headlines import short_id
from daybook.options.settings import Options
from daybook.pipeline.archive import all_keys, own_keys
from daybook.pipeline.catalog import open_catalog, unique_match
from daybook.render.paths import page_name
from daybook.runtime.workers import Progress
from daybook.site.cards import cards_starting
from daybook.site.salvage import sessions_in_site

_WHOLE_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def forget(options: Options, site: Path, prefix: str, progress: Progress) -> tuple[str, bool]:
    """Erase a session, and return its id and whether the ledger or the site had it.

    A whole id is forgotten even if neither had it.
    """
    with open_catalog(options, progress, any_age=True, writes=True, mentions_absent=False) as catalog:
        ledger, cards = catalog.everywhere(), cards_starting(site, prefix)
        known = [*ledger.sessions(), *sessions_with_cards(ledger.db)]
        known += _only_in({card.session.id for card in cards}, known)
        known += _only_in(sessions_in_site(site).lines, known)
        session = prefix if _WHOLE_ID.fullmatch(prefix) else unique_match(prefix, known)
        in_site = (card.keys for card in cards if card.session.id == session)
        _erase(ledger, session, delete_cards(ledger.db, session).union(*in_site))
    return session, session in known


def _only_in(site_names: Iterable[str], known: list[str]) -> list[str]:
    """Return the site's names for sessions that are not already known. A Markdown page has only the start of an id."""
    names = {name for session in known for name in (page_name(session), short_id(session))}
    return [name for name in site_names if name not in names]


def _erase(ledger: Ledger, session: str, in_cards: set[int]) -> None:
    files = ledger.files_of(session)
    clusters = [ledger.cluster(cluster) for cluster in ledger.clusters_of([session])]
    own = own_keys(files, clusters) | (in_cards - all_keys(files))
    copiers = {stored.facts.session for cluster in clusters for stored in cluster}
    copiers |= sessions_holding(ledger.db, in_cards)
    sharing = [log for other in sorted(copiers - {session}) for log in ledger.files_of(other) if log.file.kind in LOGS]
    erase(ledger.db, session, files, own, sharing)
