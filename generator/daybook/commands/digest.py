"""`digest`: a range as Markdown."""

from daybook.model.running import Progress
from daybook.options.settings import Options
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.ranges import Document, range_report
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import InnerLinks


def digest(options: Options, progress: Progress) -> Document:
    with open_catalog(options, progress) as catalog:
        tools = Toolkit(catalog.options)
        selection = Selection(catalog)
        report = range_report(catalog, selection, tools.gate)
    text = tools.theme.render("digest.md", links=InnerLinks(extension="md"), **report._asdict())
    return Document(text, len(selection.shown), report.redactions, report.warnings, selection.notes())
