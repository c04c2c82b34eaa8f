"""Keeps what `totals`, `search` and `why` need of each session's cards, so that they need not make them all."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import orjson

from daybook.ledger.derived import Extract
from daybook.model.cards import Card
from daybook.model.keys import digest_of
from daybook.model.limits import Limits
from daybook.model.money import Money
from daybook.model.outcomes import Friction
from daybook.model.reports import Session, pulls_named
from daybook.model.text import require_gated
from daybook.model.work import Work
from daybook.options.settings import Options
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.selection import SelectedSession, Selection
from daybook.pipeline.toolkit import Toolkit, worker_ledger
from daybook.privacy.gate import Gate
from daybook.render.search.entries import card_texts
from daybook.report.cost.price_list import price_list_digest
from daybook.runtime.fingerprint import code_digest
from daybook.runtime.workers import batches
from daybook.summary.slices import Slice, slices_of


class CardTexts(NamedTuple):
    """Holds the text of one card that `search` looks through, and the work that `why` looks for."""

    id: str
    date: str
    project: str
    headline: str
    texts: Sequence[Sequence[str]]  # Each starts with the kind of text that it is.
    hashes: Sequence[str]
    pulls: Sequence[int]


def slices_in(catalog: Catalog, selection: Selection, gate: Gate) -> tuple[list[Slice], int]:
    """Return a report's gated slices, with only their figures and commits, and the number of values redacted."""
    return gate.stored(Slice, (row for rows in _extracts(catalog, selection, "slices") for row in orjson.loads(rows)))


def texts_in(catalog: Catalog, selection: Selection) -> Iterator[CardTexts]:
    """Yield the searchable text of every card in a report.

    It has passed the privacy gate, but comes back from the ledger as plain text.
    """
    return (CardTexts(*card) for extract in _extracts(catalog, selection, "texts") for card in orjson.loads(extract))


def settings_digest(options: Options) -> str:
    """Hash all that decides what an extract holds, apart from its session."""
    privacy = options.privacy
    gate = int(privacy.level), privacy.redact, privacy.rules_digest, privacy.homes
    return digest_of(code_digest(""), price_list_digest(), options.prices, options.filter_digest, gate)


def extract_of(session: str, digest: str, cards: Sequence[Card]) -> Extract:
    """Reduce a session's cards to the figures and text that `totals` and `search` need."""
    sessions = [card.session for card in cards]
    require_gated(sessions)
    slices = orjson.dumps([_figures_only(one) for card in sessions for one in slices_of(card)], default=list)
    texts = [(one.id, one.days[0], one.project, one.headline, card_texts(one), *_work_of(one)) for one in sessions]
    return Extract(session, digest, slices.decode(), orjson.dumps(texts).decode())


def _work_of(card: Session) -> tuple[list[str], list[int]]:
    """Return the hashes of a card's commits, and the numbers of the pull requests that it had any part in."""
    work = card.work
    numbers = {*(pull.number for pull in pulls_named(card)), *(commit.pull for commit in work.commits)}
    return [commit.sha for commit in work.commits], sorted(numbers - {0})


def _figures_only(one: Slice) -> Slice:
    commits = [commit._replace(url="") for commit in one.work.commits]
    return one._replace(
        folder="",
        work=Work(commits),
        open=(),
        agent_types=(),
        friction=Friction(),
        money=Money(),
        limits=Limits(),
    )


def _extracts(catalog: Catalog, selection: Selection, part: Literal["slices", "texts"]) -> Iterator[bytes]:
    """Yield one part of each session's extract, making and storing those that the ledger lacks."""
    settings = settings_digest(catalog.options)
    missing = {session: digest_of(settings, selection.digest(session)) for session in selection.shown}
    for session, extract in catalog.ledger.derived.extracts(part, missing):
        del missing[session]
        yield extract
    jobs = [(catalog.options, batch) for batch in batches([(selection.selected(s), missing[s]) for s in missing], 100)]
    made = [one for batch in catalog.workers.run("Reporting", _made, jobs, is_heavy=len(jobs) > 3) for one in batch]
    catalog.ledger.derived.keep_extracts(made)
    yield from (getattr(one, part).encode() for one in made)


def _made(options: Options, sessions: Sequence[tuple[SelectedSession, str]]) -> list[Extract]:
    tools = Toolkit(options)
    with worker_ledger(options) as ledger:
        return [
            extract_of(selected.session, digest, SessionCards(tools, ledger, selected).cards)
            for selected, digest in sessions
        ]
