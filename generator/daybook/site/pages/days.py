"""Stores a day's cards and slices and draws its pages, in a worker."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from daybook.model.cards import Card
from daybook.model.combining import grouped
from daybook.model.errors import DaybookError
from daybook.model.keys import digest_of
from daybook.model.text import checked_once
from daybook.render.paths import page_name
from daybook.render.search.files import Group, arguments_of, day_groups, filters_of
from daybook.site.cards import cards_path, read_card_lines, slices_file, slices_path
from daybook.site.folder import Folder
from daybook.site.manifest import DayEntry, Entries
from daybook.site.pages.anchors import places_by_format
from daybook.site.pages.kinds import View
from daybook.site.plan import DayJob
from daybook.site.settings import SiteSettings
from daybook.summary.days import day_of, in_order, totals_of
from daybook.summary.slices import slices_of


def draw_day(settings: SiteSettings, job: DayJob, spool: Path, entries: Entries) -> tuple[DayEntry, int]:
    """Store a day's cards and slices, draw its pages, and return its entry and the number of pages written.

    `spool` has the day's new cards, and `entries` has its sessions if they have transcripts.
    """
    folder, gate = Folder(settings.out), settings.tools.gate
    cards = _cards_of(settings.out, job, spool)
    stored = b"".join(line for _, line in sorted(cards.values(), key=lambda pair: pair[0].session.id))
    pages = {e.name: [p for p in e.pages if p.day == job.date] for e in entries}
    searches = [path for own in pages.values() for page in own for path, _ in page.files if path.endswith(".search.js")]
    said = groups_in(folder, searches)
    drawn_from = digest_of(settings.digest, digest_of(stored), pages, said, job.before, job.after, job.warnings)
    if job.old and job.old.drawn_from == drawn_from:
        return job.old._replace(digest=job.digest), 0
    files = folder.write(cards_path(job.date), stored)
    gated = {name: gate.report(card.session) for name, (card, _) in cards.items()}
    sessions = in_order(session for session, _ in gated.values())
    day = day_of(job.date, sessions, gate.report(job.warnings)[0])
    slices = [one for session in sessions for one in slices_of(session)]
    files = [*files, *folder.write(slices_path(job.date), slices_file(slices))]
    redactions = sum(count for _, count in gated.values())
    checked, has_search = checked_once(day), "html" in settings.options.formats
    groups = list(day_groups(checked)) if has_search else []
    view = View(
        {"day": checked, "before": job.before, "after": job.after, "redactions": redactions},
        places_by_format(settings.options.formats, {gated[name][0].id: own for name, own in pages.items()}),
        groups,
        searches,
        filters_of([*groups, *said]) if has_search and said is not None else None,
    )
    files = [*files, *folder.draw(settings.tools, "day", job.date, view)]
    in_transcripts = sum(page.redactions for own in pages.values() for page in own)
    projects = [(name, digest_of(own)) for name, own in grouped(slices, lambda one: one.project).items()]
    checksum = zlib.crc32(stored)
    entry = DayEntry(totals_of(day), job.digest, drawn_from, redactions, in_transcripts, files, checksum, projects)
    return entry, folder.written


def _cards_of(out: Path, job: DayJob, spool: Path) -> dict[str, tuple[Card, bytes]]:
    """Return the day's cards by page name, each with its line: the new ones, and the site's other ones."""
    lines = spool.read_bytes().splitlines(keepends=True) if spool.exists() else []
    found = [(Card.from_bytes(line), line) for line in lines]
    if len(found) < len(job.sessions):
        found = [*read_card_lines(out, job.date), *found]
    cards = {page_name(card.session.id): (card, line) for card, line in found}
    if not cards.keys() >= set(job.sessions):
        raise DaybookError(f"{cards_path(job.date)} changed during the build; build again")
    return {name: cards[name] for name in job.sessions}


def groups_in(folder: Folder, paths: Iterable[str]) -> list[Group] | None:
    """Read the search entries of a day's transcripts back from their files. Return None if one is damaged."""
    try:
        return [
            (place, [(str(kind), str(text), str(link)) for kind, text, link in entries if "/" in link])
            for path in paths
            for place, entries in arguments_of(folder.text(path))[0]
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def filters_by_day(folder: Folder, dates: Iterable[str]) -> dict[str, object]:
    """Read each day's search filters back from its file. A day that has none is left out, and always searched."""
    filters = {}
    for date in dates:
        with suppress(OSError, ValueError, LookupError, TypeError):
            filters[date] = arguments_of(folder.text(f"search/{date}.js"))[2]
    return filters
