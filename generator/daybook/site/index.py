"""Draws the index, from the manifest's totals of each day and the slices of the latest week."""

from collections.abc import Sequence

from daybook.model import periods
from daybook.model.errors import BuildWarning
from daybook.model.reviews import Review
from daybook.report.days import overview_of
from daybook.report.reviews import range_review
from daybook.report.site_index import site_index
from daybook.site.folder import Files, Folder
from daybook.site.kinds import View
from daybook.site.manifest import Manifest
from daybook.site.settings import SiteSettings
from daybook.site.slice_files import gated_slices
from daybook.site.writing import draw_pages


def draw_index(settings: SiteSettings, folder: Folder, manifest: Manifest, warnings: Sequence[BuildWarning]) -> Files:
    gate, dates = settings.tools.gate, sorted(manifest.days)
    days = gate.report([manifest.days[date].totals for date in dates])[0]
    values = {
        "overview": overview_of(days, len(manifest.sessions)),
        "index": site_index(days),
        "review": _latest_week(settings, manifest, dates) if dates else None,
        "warnings": gate.report(warnings)[0],
        "redactions": manifest.redactions,
    }
    months = sorted({f"search/{periods.month_of(date)}.js" for date in dates})
    view = View(values, searches=[f"search/{date}.js" for date in reversed(dates)], search_filters=months)
    return draw_pages(settings, folder, "index", "", view)


def _latest_week(settings: SiteSettings, manifest: Manifest, dates: Sequence[str]) -> Review:
    week = periods.week_of(dates[-1])
    since, until = periods.bounds(week)
    slices, _ = gated_slices(settings, [manifest.days[date] for date in dates if date >= since])
    return range_review(since, until, slices)._replace(name=week)
