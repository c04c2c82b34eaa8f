"""Makes the cards of sessions and draws their pages, in a worker."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from daybook.model.facts import MAIN
from daybook.model.keys import file_key
from daybook.pipeline.briefs import brief_of
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.worker_ledger import worker_ledger
from daybook.render.paths import transcript_link
from daybook.site.folder import Folder
from daybook.site.kinds import View
from daybook.site.manifest import Entries, SessionEntry, TranscriptPage
from daybook.site.places import has_format, places_by_format
from daybook.site.plan import SessionJob
from daybook.site.settings import SiteSettings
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
    view = View(
        {"session": session, "pages": own, "redactions": redactions},
        places_by_format(settings.options.formats, {session.id: pages}),
    )
    files = draw_pages(settings, folder, "session", job.name, view)
    logs = sorted({file_key(log.stored.file.name) for log in made.report.history.logs})
    return SessionEntry(
        job.name, job.digest, job.facts, session.days, logs, settings.grants, options.filter_digest, files, pages
    )
