"""Copies a site's cards back into the ledger wherever they hold more than the ledger does.

After that a build needs nothing but the ledger, and no change of privacy level or filter can lose the card.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from daybook.model.cards import Card
from daybook.model.keys import session_key
from daybook.pipeline.archive import card_keys
from daybook.pipeline.catalog import Catalog
from daybook.render.paths import page_name
from daybook.site.cards import every_card, read_cards
from daybook.site.manifest import Manifest


class Recovery(NamedTuple):
    """This is what checking a site's cards against the ledger found. Each pair is a session's page name and a day."""

    days: set[str]  # A card was copied back for each of these days.
    covered: set[tuple[str, str]]  # These can be drawn again, from facts or from the card.
    purged: set[tuple[str, str]]  # These had records that `rebuild-index ID` has dropped.


def recover_cards(catalog: Catalog, root: Path, old: Manifest, ids: Mapping[str, str], *, is_trusted: bool) -> Recovery:
    """Store in the ledger each of the site's cards that holds records which the ledger lacks.

    `ids` maps page names to the ledger's sessions. Every card is checked unless `is_trusted`, since an untrusted
    manifest may not list them all.
    """
    ledger, found = catalog.ledger, Recovery(set(), set(), set())
    everywhere = catalog.everywhere()
    held: tuple[str, set[int]] = "", set()
    for card in _doubtful_cards(catalog, root, old, ids, is_trusted=is_trusted):
        name = page_name(card.session.id)
        session, keys = ids.get(name, card.session.id), card.keys
        found.covered.add((name, card.date))
        if ledger.has_forgotten(session_key(session)):
            continue
        bare = card._replace(session=card.session._replace(id=session)).without_chain()
        if card.shared_by:
            if ledger.shared.take_back(bare):
                found.days.add(card.date)
            continue
        if held[0] != session:
            held = session, card_keys(everywhere.files_of(session))
        if ledger.has_dropped(keys - held[1]):
            found.purged.add((name, card.date))
        elif not keys <= held[1] and not _is_stored(card, ledger.cards.of(session).get(card.date), held[1]):
            ledger.cards.put(bare)
            found.days.add(card.date)
    if found.days:
        ledger.db.commit()
        catalog.update()
    return found


def _is_stored(card: Card, stored: Card | None, held: set[int]) -> bool:
    """Return whether the ledger's own card has all that this card adds to the facts, in at least as much detail."""
    return stored is not None and card.keys - held <= stored.keys and not card.level & ~stored.level


def _doubtful_cards(
    catalog: Catalog, root: Path, old: Manifest, ids: Mapping[str, str], *, is_trusted: bool
) -> Iterator[Card]:
    """Yield the cards whose session's facts have changed since they were made, or all if the manifest is untrusted."""
    if not is_trusted:
        yield from every_card(root)
        return
    changed = defaultdict(set)
    for entry in old.sessions.stamps():
        if entry.facts and not (entry.name in ids and catalog.outlines[ids[entry.name]].digest == entry.facts):
            for date in entry.days:
                changed[date].add(entry.name)
    for date, names in sorted(changed.items()):
        yield from (card for card in read_cards(root, date) if page_name(card.session.id) in names)
