"""Draws the pages of sessions and days from cards, in the workers."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from daybook.model.cards import Card
from daybook.model.errors import DaybookError
from daybook.model.facts import MAIN
from daybook.model.keys import digest_of, file_key
from daybook.pipeline.briefs import brief_of
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.worker_ledger import worker_ledger
from daybook.render.paths import page_name, transcript_link
from daybook.render.scripts import day_groups
from daybook.render.search_filters import filters_of
from daybook.report.days import day_of, totals_of
from daybook.report.slices import slices_of
from daybook.site.card_files import cards_file, cards_path, read_cards
from daybook.site.folder import Folder
from daybook.site.kinds import View
from daybook.site.manifest import DayEntry, Entries, SessionEntry, TranscriptPage
from daybook.site.places import has_format, places_of
from daybook.site.plan import DayJob, SessionJob
from daybook.site.search_files import groups_in
from daybook.site.settings import SiteSettings
from daybook.site.slice_files import slices_file, slices_path
from daybook.site.writing import draw_pages


class DrawnSessions(NamedTuple):
    entries: Entries
    cards: list[tuple[str, bytes]]  # by date
    briefs: list[bytes]  # lines of JSON
    written: int


class _PageLink(NamedTuple):
    """A transcript page, as a session's page lists it."""

    day: str
    part: int
    path: str
    start: int
    prompts: int


def draw_sessions(settings: SiteSettings, jobs: Sequence[SessionJob]) -> DrawnSessions:
    folder, entries, cards, briefs = Folder(settings.out), Entries(), [], []
    with worker_ledger(settings.options) as ledger:
        for job in jobs:
            made = SessionCards(settings.tools, ledger, job.scope)
            cards += [(card.date, card.to_bytes()) for card in made.cards]
            brief = brief_of(job.scope.session, job.brief_digest, made.cards)
            briefs.append(orjson.dumps(tuple(brief), option=orjson.OPT_APPEND_NEWLINE))
            if not job.is_frozen:
                entries.add(_draw_session(settings, folder, job, made))
    return DrawnSessions(entries, cards, briefs, folder.written)


def _draw_session(settings: SiteSettings, folder: Folder, job: SessionJob, made: SessionCards) -> SessionEntry:
    options, (session, redactions) = settings.options, made.whole()
    pages: Sequence[TranscriptPage] = []
    if options.privacy.transcripts and options.formats != ("json",) and not session.is_withheld:
        from daybook.site.transcripts import Transcripts  # brings in markdown-it and Pygments

        pages = Transcripts(settings, folder, made.report, session).draw(job.kept_pages)
    own = [
        _PageLink(page.day, page.part, transcript_link(session.id, MAIN, page.day, page.part), page.start, page.prompts)
        for page in pages
        if page.thread == MAIN and has_format(page, "html")
    ]
    view = View({"session": session, "pages": own, "redactions": redactions}, _places(settings, {session.id: pages}))
    files = draw_pages(settings, folder, "session", job.name, view)
    logs = sorted({file_key(log.stored.file.name) for log in made.report.history.logs})
    return SessionEntry(
        job.name, job.digest, job.facts, session.days, logs, settings.grants, options.filter_digest, files, pages
    )


def draw_day(settings: SiteSettings, job: DayJob, spool: Path, entries: Entries) -> tuple[DayEntry, int]:
    """`spool` has the day's new cards, and `entries` its sessions if they have transcripts."""
    folder, gate = Folder(settings.out), settings.tools.gate
    cards = _cards_of(settings.out, job, spool)
    stored, pages = cards_file(cards.values()), {e.name: [p for p in e.pages if p.day == job.date] for e in entries}
    searches = [path for own in pages.values() for page in own for path, _ in page.files if path.endswith(".search.js")]
    said = groups_in(folder, searches)
    drawn_from = digest_of(settings.digest, digest_of(stored), pages, said, job.before, job.after, job.warnings)
    if job.old and job.old.drawn_from == drawn_from:
        return job.old._replace(digest=job.digest), 0
    files = folder.write(cards_path(job.date), stored)
    gated = {name: gate.report(card.session) for name, card in cards.items()}
    day = day_of(job.date, (session for session, _ in gated.values()), gate.report(job.warnings)[0])
    slices = slices_file(one for session in day.sessions for one in slices_of(session))
    files = [*files, *folder.write(slices_path(job.date), slices)]
    redactions = sum(count for _, count in gated.values())
    view = View(
        {"day": day, "before": job.before, "after": job.after, "redactions": redactions},
        _places(settings, {gated[name][0].id: own for name, own in pages.items()}),
        searches,
        filters_of([*day_groups(day), *said]) if said is not None and "html" in settings.options.formats else None,
    )
    files = [*files, *draw_pages(settings, folder, "day", job.date, view)]
    in_transcripts = sum(page.redactions for own in pages.values() for page in own)
    entry = DayEntry(totals_of(day), job.digest, drawn_from, redactions, in_transcripts, files, zlib.crc32(stored))
    return entry, folder.written


def _cards_of(out: Path, job: DayJob, spool: Path) -> dict[str, Card]:
    """By page name: the new ones, and those that the site already has of the other sessions."""
    cards = {page_name(card.session.id): card for card in map(Card.from_bytes, _lines(spool))}
    if len(cards) < len(job.sessions):
        cards = {page_name(card.session.id): card for card in read_cards(out, job.date)} | cards
    if not cards.keys() >= set(job.sessions):
        raise DaybookError(f"{cards_path(job.date)} changed during the build; build again")
    return {name: cards[name] for name in job.sessions}


def _lines(spool: Path) -> list[bytes]:
    return spool.read_bytes().splitlines() if spool.exists() else []


def _places(settings: SiteSettings, pages: Mapping[str, Sequence[TranscriptPage]]) -> dict[str, dict[str, str]]:
    return {
        name: {anchor: path for session, own in pages.items() for anchor, path in places_of(session, own, name).items()}
        for name in settings.options.formats
    }
