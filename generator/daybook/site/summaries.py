"""Weeks, months and projects: pages that add up the slices of several days, redrawn when one of those changes."""

from collections.abc import Iterable, Sequence

from daybook.pipeline.workers import Workers
from daybook.site.folder import Folder
from daybook.site.manifest import SummaryEntry
from daybook.site.period_pages import draw_period
from daybook.site.project_pages import draw_project
from daybook.site.settings import SiteSettings
from daybook.site.summary_jobs import SummaryJob


def draw_summaries(
    settings: SiteSettings, jobs: Sequence[SummaryJob], old: Iterable[SummaryEntry], workers: Workers
) -> tuple[list[SummaryEntry], int]:
    """`old` are those that may be kept. Returns them all, and the number of pages written."""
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
    # A project's page reads what its months' have written.
    for batch in ([one for one in stale if not one[1].archive], [one for one in stale if one[1].archive]):
        is_heavy = sum(len(job.days) + len(job.archive) for _, job in batch) > 2000  # files to read
        for entry, count in workers.run("Adding up", _draw, batch, is_heavy=is_heavy):
            entries.append(entry)
            written += count
    return sorted(entries), written


def _draw(settings: SiteSettings, job: SummaryJob) -> tuple[SummaryEntry, int]:
    folder = Folder(settings.out)
    draw = draw_period if job.project is None else draw_project
    return SummaryEntry(job.subject, job.name, job.digest(settings), draw(settings, folder, job)), folder.written
