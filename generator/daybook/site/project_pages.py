"""Draws the pages of a project, of its archived months and of its former names."""

import orjson

from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.model.periods import month_of
from daybook.model.project_pages import Rollup
from daybook.model.slices import Slice, Total
from daybook.render.paths import page_name
from daybook.report.project_history import project_history
from daybook.report.rollups import rollup_of, with_archive
from daybook.site.folder import ROLLUPS, Files, Folder
from daybook.site.kinds import View
from daybook.site.settings import SiteSettings
from daybook.site.slice_files import gated_slices
from daybook.site.summary_jobs import SummaryJob
from daybook.site.writing import draw_pages


def draw_project(settings: SiteSettings, folder: Folder, job: SummaryJob) -> Files:
    name = settings.tools.gate.report(Total(job.project or ""))[0].name
    if job.subject == "former project":
        return draw_pages(
            settings, folder, job.subject, job.name, View({"name": name, "redactions": 0, "warnings": ()})
        )

    def is_last_card(one: Slice) -> bool:
        return page_name(one.session) not in job.continued.get(one.date, ())

    slices, redactions = gated_slices(settings, job.days, job.project)
    history, files = project_history(name, slices, is_last_card), list[tuple[str, int]]()
    if job.subject == "project month":
        history = history._replace(month=month_of(job.days[0].totals.date))
        files += folder.write(_rollup_path(job), to_json(rollup_of(slices)))
    elif job.archive:
        archived, more = settings.tools.gate.report([_rollup(settings, month) for month in job.archive])
        history, redactions = with_archive(history, rollup_of(slices), archived), redactions + more
    view = View({"project": history, "redactions": redactions, "warnings": ()})
    return [*files, *draw_pages(settings, folder, job.subject, job.name, view)]


def _rollup_path(month: SummaryJob) -> str:
    return f"{ROLLUPS}/{month.name}.jsonl"


def _rollup(settings: SiteSettings, month: SummaryJob) -> Rollup:
    """The month's slices stand in for a damaged file."""
    try:
        return from_json(Rollup, orjson.loads((settings.out / _rollup_path(month)).read_bytes()))
    except (OSError, ValueError, NewerDataError):
        return rollup_of(gated_slices(settings, month.days, month.project)[0])
