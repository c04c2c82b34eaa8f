"""Draws the pages of a week or a month."""

from daybook.model.periods import month_of, week_of
from daybook.report.reviews import period_review
from daybook.site.folder import Files, Folder
from daybook.site.kinds import View
from daybook.site.search_files import filters_by_day
from daybook.site.settings import SiteSettings
from daybook.site.slice_files import gated_slices
from daybook.site.summary_jobs import SummaryJob
from daybook.site.writing import draw_pages


def draw_period(settings: SiteSettings, folder: Folder, job: SummaryJob) -> Files:
    slices, redactions = gated_slices(settings, job.days)
    review = period_review(job.name, slices, gated_slices(settings, job.earlier)[0], job.coverage)
    period_of = month_of if review.is_week else week_of
    related = sorted({period_of(day.date) for day in review.days})  # a week's months, or a month's weeks
    neighbours = {"before": job.before, "after": job.after, "related": related}
    view = View({"review": review, **neighbours, "warnings": (), "redactions": redactions})
    if not review.is_week:
        view = view._replace(search_filters=filters_by_day(folder, (day.totals.date for day in job.days)))
    return draw_pages(settings, folder, job.subject, job.name, view)
