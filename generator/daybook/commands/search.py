"""Implements `search`, which finds the sessions that hold some words, by the rules of a site's search box."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.errors import BuildWarning, UsageError
from daybook.options.settings import Options
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.conversations import holders_of, log_groups, turns_of
from daybook.pipeline.extracts import texts_in
from daybook.pipeline.notices import notes_of, warnings_of
from daybook.pipeline.selection import SelectedSession, Selection
from daybook.pipeline.toolkit import Toolkit, worker_ledger
from daybook.privacy.gate import Gate
from daybook.render.search.entries import turn_texts
from daybook.render.search.rules import Match, Query, ranked
from daybook.runtime.workers import Progress, batches


class Heading(NamedTuple):
    date: str
    project: str
    headline: str


class Hit(NamedTuple):
    id: str
    heading: Heading  # taken from the session's latest day
    matches: Sequence[Match]
    match_count: int  # This includes those left out of `matches`.


class Found(NamedTuple):
    hits: Sequence[Hit]
    warnings: Sequence[BuildWarning]
    notes: Sequence[str]


def search(options: Options, typed: str, progress: Progress, *, all_matches: bool = False) -> Found:
    query = Query(typed)
    if not query.terms:
        raise UsageError("give at least one word to search for")
    headings: dict[str, Heading] = {}
    texts: dict[str, list[Match]] = defaultdict(list)
    with open_catalog(options, progress) as catalog:
        gate, selection = Gate(catalog.options.privacy), Selection(catalog)
        for card in texts_in(catalog, selection):
            heading = Heading(card.date, card.project, card.headline)
            headings[card.id] = max(heading, headings.get(card.id, heading))
            if query.is_in_any(text for _, text in card.texts):
                texts[card.id] += (
                    Match(kind, text, card.date) for kind, text in card.texts if query.test(kind, text)[1]
                )
        if catalog.options.privacy.transcripts:
            sessions = [selection.selected(session) for session in selection.shown]
            jobs = [(catalog.options, query, batch) for batch in batches(sessions, 4)]
            for batch in catalog.workers.run("Searching", _in_logs, jobs, is_heavy=len(jobs) > 8):
                for name, match in batch:
                    texts[name].append(match)
        warnings, _ = gate.report(warnings_of(selection))
    hits = []
    for name, _, matches, shown in ranked(query, texts.items()):
        cut = [match._replace(text=query.snippet(match.text)) for match in matches[: None if all_matches else shown]]
        hits.append(Hit(name, headings[name], cut, len(matches)))
    return Found(hits, warnings, notes_of(selection))


def _in_logs(options: Options, query: Query, sessions: Sequence[SelectedSession]) -> list[tuple[str, Match]]:
    """Return the conversations' texts that hold any of the terms, each with its session's id."""
    tools = Toolkit(options)
    found: list[tuple[str, Match]] = []
    with worker_ledger(options) as ledger:
        for selected in sessions:
            cards = SessionCards(tools, ledger, selected)
            session, _ = cards.whole()
            if session.is_withheld:
                continue
            for logs in log_groups(holders_of(cards.report)):
                for _, turn in turns_of(tools, cards.report, logs):
                    found += ((session.id, Match(*text, turn.day)) for text in turn_texts(turn) if query.test(*text)[1])
    return found
