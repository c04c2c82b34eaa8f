"""Draws the pages of sessions, days and the index. The first two run in the workers."""

import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from daybook.model.errors import BuildWarning
from daybook.model.facts import MAIN
from daybook.model.keys import file_key
from daybook.model.reports import Session
from daybook.pipeline.catalog import reading
from daybook.render import data, scripts
from daybook.render.paths import Links
from daybook.report.days import day_of, overview_of, totals_of
from daybook.report.sessions import SessionReport
from daybook.site.folder import Folder, Sizes
from daybook.site.manifest import DayEntry, Entries, Manifest, SessionEntry, TranscriptPage
from daybook.site.places import places_of
from daybook.site.plan import DayJob, SessionJob
from daybook.site.settings import SiteSettings

_SIGNATURE = "/* generator: daybook */\n"


class _Card(NamedTuple):
    session: Session
    redactions: int
    pages: Sequence[TranscriptPage]


class DrawnSessions(NamedTuple):
    entries: Entries
    cards: list[tuple[str, bytes]]  # each date, and a pickled card that only the day's worker opens
    written: int


def session_paths(name: str, formats: Sequence[str]) -> list[str]:
    paths = {"html": f"sessions/{name}.html", "json": f"data/sessions/{name}.json"}
    return [paths[kind] for kind in formats if kind in paths]


def day_paths(date: str, formats: Sequence[str]) -> list[str]:
    paths = {"html": [f"days/{date}.html", f"search/{date}.js"], "md": [f"days/{date}.md"]}
    return [path for kind in formats for path in paths.get(kind, [f"data/days/{date}.json"])]


def index_paths(formats: Sequence[str]) -> list[str]:
    paths = {"html": ["index.html", "search/index.js", "assets/style.css", "assets/daybook.js"], "md": ["index.md"]}
    return [path for kind in formats for path in paths.get(kind, [])]


def draw_sessions(look: SiteSettings, jobs: Sequence[SessionJob]) -> DrawnSessions:
    folder, tools = Folder(look.out), look.tools
    entries, cards = Entries(), []
    with reading(look.options) as ledger:
        for job in jobs:
            report = tools.report(ledger, job.scope)
            is_one_day = len(report.days) == 1
            dates = report.days if is_one_day else job.card_days
            gated = {date: tools.gate.report(report.over([date])) for date in dates}
            pages = job.old_pages
            if job.is_stale:
                whole = gated[report.days[0]] if is_one_day else tools.gate.report(report.whole())
                entry = entries[job.name] = _draw_session(look, folder, job, report, *whole)
                pages = entry.pages
            for date in job.card_days:
                cards.append((date, pickle.dumps(_Card(*gated[date], [page for page in pages if page.day == date]))))
    return DrawnSessions(entries, cards, folder.written)


def _draw_session(
    look: SiteSettings, folder: Folder, job: SessionJob, report: SessionReport, session: Session, redactions: int
) -> SessionEntry:
    tools, formats = look.tools, look.options.formats
    pages: Sequence[TranscriptPage] = []
    if look.options.privacy.transcripts and formats != ("json",):
        from daybook.site.transcripts import Transcripts  # brings in markdown-it and Pygments

        pages = Transcripts(look, folder, report, session).draw(job.old_pages)
    files: Sizes = {}
    for path in session_paths(job.name, formats):
        if path.endswith(".json"):
            files |= folder.write(path, data.dumps(data.session_data(session, tools.clock)))
        else:
            links = Links("../", "html", places_of(session.id, pages, "html"))
            own = [page for page in pages if page.thread == MAIN and f"{page.path}.html" in page.files]
            page = tools.theme.render("session.html", session=session, pages=own, links=links, redactions=redactions)
            files |= folder.write(path, page)
    logs = sorted({file_key(log.stored.file.name) for log in report.history.logs})
    return SessionEntry(job.digest, report.days, logs, look.grants, look.filter, files, pages)


def draw_day(look: SiteSettings, job: DayJob, spool: Path) -> tuple[DayEntry, int]:
    folder, tools = Folder(look.out), look.tools
    cards = sorted(_cards_in(spool), key=lambda card: card.session.id)
    day = day_of(job.date, (card.session for card in cards), tools.gate.report(job.warnings)[0])
    redactions = sum(card.redactions for card in cards)
    files: Sizes = {}
    for path in day_paths(job.date, look.options.formats):
        extension = path.rpartition(".")[2]
        if extension == "json":
            files |= folder.write(path, data.dumps(data.day_data(day, tools.clock)))
        elif extension == "js":
            further = [
                name for card in cards for page in card.pages for name in page.files if name.endswith(".search.js")
            ]
            files |= folder.write(path, scripts.search_file(scripts.day_groups(day), further))
        else:
            places = {k: v for card in cards for k, v in places_of(card.session.id, card.pages, extension).items()}
            context = {"day": day, "before": job.before, "after": job.after, "redactions": redactions}
            files |= folder.write(
                path, tools.theme.render(f"day.{extension}", links=Links("../", extension, places), **context)
            )
    in_transcripts = sum(page.redactions for card in cards for page in card.pages)
    return DayEntry(job.digest, totals_of(day), redactions, in_transcripts, files), folder.written


def _cards_in(spool: Path) -> Iterator[_Card]:
    with spool.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)


def draw_index(look: SiteSettings, folder: Folder, memory: Manifest, warnings: Sequence[BuildWarning]) -> Sizes:
    tools, dates = look.tools, sorted(memory.days)
    overview = overview_of([memory.days[date].totals for date in dates], len(memory.sessions))
    context = {"overview": overview, "warnings": tools.gate.report(warnings)[0], "redactions": redactions_in(memory)}
    files: Sizes = {}
    for path in index_paths(look.options.formats):
        if path.startswith("assets/"):
            files |= folder.write(path, _SIGNATURE + tools.theme.asset(path.removeprefix("assets/")))
        elif path.startswith("search/"):
            files |= folder.write(path, scripts.search_file([], [f"search/{date}.js" for date in reversed(dates)]))
        else:
            files |= folder.write(path, tools.theme.render(path, links=Links("", path.rpartition(".")[2]), **context))
    return files


def redactions_in(memory: Manifest) -> int:
    return sum(day.redactions + day.transcript_redactions for day in memory.days.values())
