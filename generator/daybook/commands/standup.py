"""Implements `standup`, which writes a note short enough to paste into a chat."""

from daybook.options.dates import Range
from daybook.options.settings import Options
from daybook.pipeline.catalog import Catalog, open_catalog
from daybook.pipeline.notices import notes_of
from daybook.pipeline.ranges import Document, RangeReport, range_report
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.privacy.gate import Gate
from daybook.runtime.workers import Progress
from daybook.summary.standup import standup_of


def standup(options: Options, progress: Progress, *, has_range: bool) -> Document:
    with open_catalog(options, progress) as catalog:
        tools = Toolkit(catalog.options)
        selection, report = _report(catalog, tools.gate) if has_range else _since_last_work(catalog, tools.gate)
    text = tools.theme.render("standup.md", note=standup_of(report.projects, report.days), **report._asdict())
    return Document(text, len(selection.shown), report.redactions, report.warnings, notes_of(selection))


def _since_last_work(catalog: Catalog, gate: Gate) -> tuple[Selection, RangeReport]:
    """Report on today and on the last day before it that had more than housekeeping."""
    today = catalog.clock.today().isoformat()
    for since in sorted((day for day in Selection(catalog).active_days() if day < today), reverse=True):
        selection, report = _report(catalog.within(Range(since, today)), gate)
        if not all(session.is_housekeeping for day in report.days[:1] for session in day.sessions):
            return selection, report
    return _report(catalog.within(Range(today, today)), gate)


def _report(catalog: Catalog, gate: Gate) -> tuple[Selection, RangeReport]:
    selection = Selection(catalog)
    return selection, range_report(catalog, selection, gate)
