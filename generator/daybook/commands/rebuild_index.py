"""Implements `rebuild-index ID`, which accepts a session's logs as they now are, in every source that has it."""

from pathlib import Path
from typing import NamedTuple

from daybook.ledger.cards import sessions_with_cards
from daybook.ledger.erasure import drop_cuts
from daybook.ledger.queries import Ledger
from daybook.model.cards import Card
from daybook.model.files import SESSION_LOG, StoredFile
from daybook.model.headlines import short_id
from daybook.pipeline.archive import all_keys, card_keys, own_keys
from daybook.pipeline.catalog import Catalog, unique_match
from daybook.render.paths import page_name
from daybook.report.history import History
from daybook.site.cards import cards_starting
from daybook.site.salvage import sessions_in_site


class Accepted(NamedTuple):
    session: str
    logs: int  # how many logs had been cut
    records: int  # how many records were dropped
    has_cardless_pages: bool  # the site has pages of it with no card, which may show anything


def accept_cuts(catalog: Catalog, site: Path, prefix: str) -> Accepted:
    """Drop from the ledger the records that were cut from a session's logs, and report what was dropped."""
    everywhere, in_site = catalog.everywhere(), cards_starting(site, prefix)
    db, zone = everywhere.db, catalog.options.zone
    session = unique_match(prefix, [*everywhere.sessions(), *sessions_with_cards(db)])
    in_site = [card for card in in_site if card.session.id == session and not card.shared_by]
    cuts: list[StoredFile] = []
    records: set[int] = set()
    for home in everywhere.homes.values():  # one at a time: a copy elsewhere puts no record back on this one's site
        ledger = Ledger(db, [home], zone)
        files = ledger.files_of(session)
        cuts += (stored for stored in files if stored.is_cut)
        records |= _cut_records(ledger, session, files)
    # After the ledger was lost or restored, what was cut may be in cards alone. A day whose logs are gone stays.
    files = everywhere.files_of(session)
    present, held = [stored for stored in files if not stored.is_gone], card_keys(files)
    has_log = any(stored.file.kind == SESSION_LOG for stored in present)
    logged = History(session, present, catalog.clock).tallies
    for card in [*catalog.ledger.cards.of(session).values(), *in_site]:
        if has_log or card.date in logged:
            records |= card.keys - held
            catalog.ledger.cards.release(card)
    has_cardless_pages = has_log and _has_cardless_pages(site, session, in_site)
    if cuts or records or has_cardless_pages:
        drop_cuts(db, session, cuts, records)
    return Accepted(session, len({stored.file.name for stored in cuts}), len(records), has_cardless_pages)


def _has_cardless_pages(site: Path, session: str, cards: list[Card]) -> bool:
    """Return whether the site shows a session on a day with no card. A Markdown page has only the start of an id."""
    entries, with_cards = sessions_in_site(site), {card.date for card in cards}
    names = [name for name in (page_name(session), short_id(session)) if name in entries]
    return any(day not in with_cards for name in names for day in entries[name].days)


def _cut_records(ledger: Ledger, session: str, files: list[StoredFile]) -> set[int]:
    """Return the keys of the session's own records that are in its cut logs and in none of its others."""
    clusters = map(ledger.cluster, ledger.clusters_of([session]))
    cut = own_keys((stored for stored in files if stored.is_cut), clusters)
    return cut - all_keys(stored for stored in files if not stored.is_cut)
