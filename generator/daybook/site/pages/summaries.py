"""Draws the pages that add several days up: the index, weeks, months and projects."""

from collections.abc import Iterable, Sequence

import orjson

from daybook.model import periods
from daybook.model.errors import BuildWarning
from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.model.periods import month_of, week_of
from daybook.render.paths import page_name
from daybook.runtime.workers import Workers
from daybook.site.cards import gated_slices
from daybook.site.folder import ROLLUPS, Files, Folder
from daybook.site.manifest import Manifest, SummaryEntry
from daybook.site.pages.days import filters_by_day
from daybook.site.pages.kinds import View
from daybook.site.pages.summary_jobs import SummaryJob
from daybook.site.settings import SiteSettings
from daybook.summary.index import overview_of, site_index
from daybook.summary.open_work import open_sessions
from daybook.summary.projects import Rollup, project_history, rollup_of
from daybook.summary.reviews import Review, period_review, range_review
from daybook.summary.slices import Slice, Total

_OPEN_DAYS = 30
"""The index lists what is open from this many of the site's latest days, so that a long history is not read daily."""


def draw_summaries(
    settings: SiteSettings, jobs: Sequence[SummaryJob], old: Iterable[SummaryEntry], workers: Workers
) -> tuple[list[SummaryEntry], int]:
    """Draw the weeks, months and projects that differ from their entries in `old`.

    Return the entries of them all, and the number of pages written.
    """
    folder, known = Folder(settings.out), {(entry.subject, entry.name): entry for entry in old}
    entries, stale, written = [], [], 0
    for job in jobs:
        entry = known.get((job.subject, job.name))
        if entry and entry.digest == job.digest(settings) and folder.holds(entry.files):
            entries.append(entry)
        else:
            stale.append((settings, job))
    # In order of time, the pages that share days follow each other.
    stale.sort(key=lambda one: one[1].days[-1].totals.date if one[1].days else "")
    # A project's page reads the rollups of its archived months, so those are drawn first.
    for batch in ([one for one in stale if not one[1].archive], [one for one in stale if one[1].archive]):
        files_to_read = sum(len(job.days) + len(job.archive) for _, job in batch)
        for entry, count in workers.run("Adding up", _draw, batch, is_heavy=files_to_read > 2000):
            entries.append(entry)
            written += count
    return sorted(entries), written


def _draw(settings: SiteSettings, job: SummaryJob) -> tuple[SummaryEntry, int]:
    folder = Folder(settings.out)
    draw = draw_period if job.project is None else draw_project
    return SummaryEntry(job.subject, job.name, job.digest(settings), draw(settings, folder, job)), folder.written


def draw_index(settings: SiteSettings, folder: Folder, manifest: Manifest, warnings: Sequence[BuildWarning]) -> Files:
    """Draw the index, from the manifest's totals of each day and the slices of the latest days."""
    gate, dates = settings.tools.gate, sorted(manifest.days)
    days = gate.report([manifest.days[date].totals for date in dates])[0]
    recent = dates[-_OPEN_DAYS:]
    values = {
        "still_open": open_sessions(gated_slices(settings, [manifest.days[date] for date in recent])[0]),
        "open_from": days[-_OPEN_DAYS].date if len(days) > _OPEN_DAYS else "",
        "overview": overview_of(days, len(manifest.sessions)),
        "index": site_index(days),
        "review": _latest_week(settings, manifest, dates) if dates else None,
        "warnings": gate.report(warnings)[0],
        "redactions": manifest.redactions,
    }
    months = sorted({f"search/{periods.month_of(date)}.js" for date in dates})
    view = View(values, searches=[f"search/{date}.js" for date in reversed(dates)], search_filters=months)
    return folder.draw(settings.tools, "index", "", view)


def _latest_week(settings: SiteSettings, manifest: Manifest, dates: Sequence[str]) -> Review:
    week = periods.week_of(dates[-1])
    since, until = periods.bounds(week)
    slices, _ = gated_slices(settings, [manifest.days[date] for date in dates if date >= since])
    return range_review(since, until, slices)._replace(name=week)


def draw_period(settings: SiteSettings, folder: Folder, job: SummaryJob) -> Files:
    slices, redactions = gated_slices(settings, job.days)
    coverage = settings.tools.gate.report(job.coverage)[0]
    review = period_review(job.name, slices, gated_slices(settings, job.earlier)[0], coverage, settings.options.plans)
    period_of = month_of if review.is_week else week_of
    related = sorted({period_of(day.date) for day in review.days})  # These are a week's months, or a month's weeks.
    neighbours = {"before": job.before, "after": job.after, "related": related}
    view = View({"review": review, **neighbours, "warnings": (), "redactions": redactions})
    if not review.is_week:
        view = view._replace(search_filters=filters_by_day(folder, (day.totals.date for day in job.days)))
    return folder.draw(settings.tools, job.subject, job.name, view)


def draw_project(settings: SiteSettings, folder: Folder, job: SummaryJob) -> Files:
    """Draw the pages of a project, of one of its archived months, or of a name that it used to have."""
    name = settings.tools.gate.report(Total(job.project or ""))[0].name
    if job.subject == "former project":
        return folder.draw(settings.tools, job.subject, job.name, View({"name": name, "redactions": 0, "warnings": ()}))

    def is_last_card(one: Slice) -> bool:
        return page_name(one.session) not in job.continued.get(one.date, ())

    slices, redactions = gated_slices(settings, job.days, job.project)
    archived, more = settings.tools.gate.report([_rollup(settings, month) for month in job.archive])
    history, redactions = project_history(name, slices, archived, is_last_card), redactions + more
    files: Files = []
    if job.subject == "project month":
        history = history._replace(month=month_of(job.days[0].totals.date))
        files = folder.write(_rollup_path(job), to_json(rollup_of(slices)))
    view = View({"project": history, "redactions": redactions, "warnings": ()})
    return [*files, *folder.draw(settings.tools, job.subject, job.name, view)]


def _rollup_path(month: SummaryJob) -> str:
    return f"{ROLLUPS}/{month.name}.jsonl"


def _rollup(settings: SiteSettings, month: SummaryJob) -> Rollup:
    """Read an archived month's rollup. If its file is damaged, add the month's slices up again."""
    try:
        return from_json(Rollup, orjson.loads((settings.out / _rollup_path(month)).read_bytes()))
    except (OSError, ValueError, NewerDataError):
        return rollup_of(gated_slices(settings, month.days, month.project)[0])
