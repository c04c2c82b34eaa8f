"""Makes the cards of sessions and draws their pages, in a worker process."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from daybook.model.facts import MAIN
from daybook.model.keys import file_key
from daybook.model.reports import Session
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.extracts import extract_of
from daybook.pipeline.toolkit import worker_ledger
from daybook.render.paths import transcript_link
from daybook.site.folder import Folder
from daybook.site.manifest import Entries, SessionEntry
from daybook.site.pages.anchors import has_format, places_by_format
from daybook.site.pages.kinds import View
from daybook.site.plan import SessionJob
from daybook.site.settings import SiteSettings


class DrawnSessions(NamedTuple):
    """This is what a worker hands back after drawing a batch of sessions."""

    entries: Entries
    cards: list[tuple[str, bytes]]  # Each encoded card comes with its date.
    extracts: list[bytes]  # Each is a line of JSON.
    written: int


class _PageLink(NamedTuple):
    """This is a link to a transcript page, as a session's page lists it."""

    day: str
    part: int
    path: str
    start: int
    prompts: int


def draw_sessions(settings: SiteSettings, jobs: Sequence[SessionJob]) -> DrawnSessions:
    """Make each session's cards and extract, and write its pages unless they are frozen."""
    folder, entries, cards, extracts = Folder(settings.out), Entries(), [], []
    with worker_ledger(settings.options) as ledger:
        for job in jobs:
            made = SessionCards(settings.tools, ledger, job.selected)
            cards += [(card.date, card.to_bytes()) for card in made.cards]
            extract = extract_of(job.selected.session, job.extract_digest, made.cards)
            extracts.append(orjson.dumps(tuple(extract), option=orjson.OPT_APPEND_NEWLINE))
            if not job.is_frozen:
                entries.add(_draw_session(settings, folder, job, made))
    return DrawnSessions(entries, cards, extracts, folder.written)


def _draw_session(settings: SiteSettings, folder: Folder, job: SessionJob, made: SessionCards) -> SessionEntry:
    options, (session, redactions) = settings.options, made.whole()
    can_draw = job.is_readable and not session.is_withheld
    pages = [] if can_draw else job.kept_pages
    if options.privacy.transcripts and options.formats != ("json",) and can_draw:
        from daybook.site.pages.transcripts import Transcripts  # This loads markdown-it and Pygments.

        pages = Transcripts(settings, folder, made.report, session).draw(job.kept_pages)
    own = [
        _PageLink(page.day, page.part, transcript_link(session.id, MAIN, page.day, page.part), page.start, page.prompts)
        for page in pages
        if page.thread == MAIN and has_format(page, "html")
    ]
    view = View(
        {
            "session": session,
            "pages": own,
            "has_caller_page": job.selected.is_caller_shown,
            "day_headlines": _other_headlines(made, session),
            "redactions": redactions,
        },
        places_by_format(settings.options.formats, {session.id: pages}),
    )
    files = folder.draw(settings.tools, "session", job.name, view)
    logs = sorted({file_key(log.stored.file.name) for log in made.report.history.logs})
    return SessionEntry(
        job.name, job.digest, job.facts, session.days, logs, settings.grants, options.filter_digest, files, pages
    )


def _other_headlines(made: SessionCards, whole: Session) -> list[tuple[str, str]]:
    """List the days whose cards name the session differently than its own page does, each with that headline."""
    named = ((card.date, card.session.headline) for card in made.cards if card.session.headline != card.session.title)
    return [(date, headline) for date, headline in named if headline != whole.headline]
