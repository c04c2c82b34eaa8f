"""Carries a plan out, so that a build stopped at any point is completed by the next."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from operator import call
from pathlib import Path
from typing import NamedTuple

import orjson

from daybook.ledger.derived import Extract
from daybook.model.keys import digest_of
from daybook.model.periods import month_of, week_of
from daybook.model.places import slug_of
from daybook.pipeline.catalog import Catalog
from daybook.render.theme_files import part_names
from daybook.runtime.workers import Workers, batches
from daybook.site.folder import PRIVATE, Folder
from daybook.site.manifest import FORMAT, MANIFEST_FILE, Manifest
from daybook.site.pages.days import draw_day
from daybook.site.pages.kinds import Subject, pages_of
from daybook.site.pages.sessions import draw_sessions
from daybook.site.pages.summaries import draw_index, draw_summaries
from daybook.site.pages.summary_jobs import coverage_by_period, summary_jobs
from daybook.site.plan import Plan
from daybook.site.settings import SiteSettings
from daybook.site.state import Site
from daybook.site.unfinished import mark_finished, mark_unfinished

_SPOOL = f"{PRIVATE}/spool"


class Drawn(NamedTuple):
    """Counts the pages that a build wrote and removed."""

    written: int
    removed: int


def draw_site(site: Site, plan: Plan, catalog: Catalog) -> Drawn:
    """Write the pages and cards that the plan calls for, then the manifest, and remove what is no longer used."""
    workers = catalog.workers
    settings, old, manifest = site.settings, site.old, plan.manifest
    folder = Folder(settings.out)
    days = sorted([*((job.date, job.digest) for job in plan.days), *((d, e.digest) for d, e in manifest.days.items())])
    sessions = len({*manifest.sessions.lines, *(job.name for job in plan.sessions)})
    # The first build after the end of a week or a month redraws it, even if it has no new day.
    coverage = coverage_by_period([date for date, _ in days], plan.extent)
    index_digest = digest_of(settings.digest, days, sessions, plan.loose_warnings, plan.former_names, coverage)
    manifest.header = manifest.header._replace(
        format=FORMAT, index_digest=index_digest, files=old.header.files, summaries=old.header.summaries
    )
    is_afresh = site.known is not old
    if manifest == old and folder.holds(old.header.all_files) and not (plan.days or site.unfinished or is_afresh):
        return Drawn(0, 0)
    folder.refuse_foreign(_planned_paths(settings, plan, folder), set(old.paths_not_kept_by(manifest)))
    mark_unfinished(settings.out, settings.grants)
    folder.remove_drafts()
    with _spool(settings.out) as spool:
        written = _make_cards(settings, plan, spool, catalog)
        plan.sessions.clear()  # These jobs are done, and a large site needs the room.
        written += _draw_days(settings, plan, spool, workers)
    jobs = summary_jobs(settings, manifest, plan.former_names, coverage)
    sound = () if site.unfinished else site.known.header.summaries
    summaries, summaries_written = draw_summaries(settings, jobs, sound, workers)
    files = draw_index(settings, folder, manifest, plan.loose_warnings)
    manifest.header = manifest.header._replace(files=files, summaries=summaries)
    removed = folder.remove(sorted(_unused(site, manifest, folder, is_afresh=is_afresh)))
    folder.write(MANIFEST_FILE, manifest.to_bytes(), is_durable=True)
    mark_finished(settings.out)
    return Drawn(written + summaries_written + folder.written, removed)


def _planned_paths(settings: SiteSettings, plan: Plan, folder: Folder) -> Iterator[str]:
    """Yield every path that the plan may write, so that a file of the user's can be found in the way first."""
    formats = settings.options.formats
    yield from (path for path, _ in pages_of("index", "", formats))
    yield from (path for day in plan.days for path, _ in pages_of("day", day.date, formats))
    weeks, months = ({period_of(day.date) for day in plan.days} for period_of in (week_of, month_of))
    projects = {slug_of(settings.tools.gate.text(name)) for name in (*plan.projects, *plan.former_names)}
    summaries: dict[Subject, Collection[str]] = {"week": weeks, "month": months, "project": projects}
    for subject, names in summaries.items():
        yield from (path for name in sorted(names) for path, _ in pages_of(subject, name, formats))
    for job in plan.sessions:
        yield from (path for path, _ in pages_of("session", job.name, formats))
        if settings.options.privacy.transcripts:
            yield from (p for p in folder.files_in(f"sessions/{job.name}") if p.endswith(("html", "md", "js")))


def _make_cards(settings: SiteSettings, plan: Plan, spool: Path, catalog: Catalog) -> int:
    """Make the changed sessions' cards and their own pages, and return the number of pages written."""
    written = 0
    jobs = [(settings, batch) for batch in batches(plan.sessions, 4 if settings.options.privacy.transcripts else 40)]
    is_heavy = len(jobs) > 8
    if len(jobs) > 1 and catalog.workers.uses_pool(is_heavy=is_heavy):
        _fill_cache(settings, plan, catalog.workers)
    for drawn in catalog.workers.run("Drawing sessions", draw_sessions, jobs, is_heavy=is_heavy):
        plan.manifest.sessions.lines.update(drawn.entries.lines)
        written += drawn.written
        for date, card in drawn.cards:
            with (spool / date).open("ab") as stream:
                stream.write(card)
        with (spool / "extracts").open("ab") as stream:
            stream.writelines(drawn.extracts)
    if jobs:  # The extracts are stored only now, since the workers were reading the ledger.
        with (spool / "extracts").open("rb") as stream:
            catalog.ledger.derived.keep_extracts(Extract(*orjson.loads(line)) for line in stream)
    return written


def _fill_cache(settings: SiteSettings, plan: Plan, workers: Workers) -> None:
    """Have the workers look up prices and compile templates once between them, since each would otherwise do it all."""
    templates = part_names(settings.options.formats)
    if not settings.options.privacy.transcripts:
        templates = [name for name in templates if not name.startswith("parts/turn.")]
    jobs = [(_cache_prices, settings, plan.models), *((_cache_template, settings, name) for name in templates)]
    list(workers.run("Preparing", call, jobs, is_heavy=True))


def _cache_prices(settings: SiteSettings, models: Collection[str]) -> None:
    settings.tools.prices.fill_cache(models)


def _cache_template(settings: SiteSettings, name: str) -> None:
    settings.tools.theme.fill_cache(name)


def _draw_days(settings: SiteSettings, plan: Plan, spool: Path, workers: Workers) -> int:
    """Draw the changed days, and return the number of pages written."""
    written, entries = 0, plan.manifest.sessions
    has_transcripts = settings.options.privacy.transcripts
    jobs = [
        (settings, job, spool / job.date, entries.only(job.sessions if has_transcripts else ())) for job in plan.days
    ]
    for entry, count in workers.run("Drawing days", draw_day, jobs, is_heavy=len(jobs) > 60):
        plan.manifest.days[entry.totals.date] = entry
        written += count
    return written


def _unused(site: Site, manifest: Manifest, folder: Folder, *, is_afresh: bool) -> set[str]:
    """Return the paths of files that daybook wrote and the new manifest no longer lists."""
    if is_afresh or site.unfinished:  # There may be files that no manifest lists.
        since_ns = site.unfinished.since_ns if site.unfinished and not is_afresh else 0
        unlisted = [path for path in folder.signed_files() if folder.mtime_ns(path) >= since_ns]
        return {*site.old.paths(), *unlisted, *folder.card_files()}.difference(manifest.paths())
    unused = set(site.old.paths_not_kept_by(manifest))
    if not site.old.header.format:  # A salvaged manifest does not list the cards.
        unused.update(folder.card_files())
    return unused and unused.difference(manifest.paths_not_kept_by(site.old))


@contextmanager
def _spool(out: Path) -> Iterator[Path]:
    """Make a folder in which new cards wait for their day, since a build of years would not fit them in memory."""
    folder = out / _SPOOL
    shutil.rmtree(folder, ignore_errors=True)  # A build that was killed may have left one.
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
