"""Implements `digest`, which renders a range of days as Markdown."""

from daybook.commands.statement import statement
from daybook.options.settings import Options
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.conversations import Conversation, conversation_of
from daybook.pipeline.notices import notes_of
from daybook.pipeline.ranges import Document, RangeReport, open_range, range_report
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import InnerLinks
from daybook.runtime.workers import Progress


def digest(options: Options, progress: Progress, *, is_summary: bool = False) -> Document:
    if options.client:
        return statement(options, options.client, "md", progress)
    with open_range(options, progress) as catalog:
        tools, selection = Toolkit(catalog.options), Selection(catalog)
        report = range_report(catalog, selection, tools.gate)
        report, conversations = (
            (report, []) if is_summary else with_conversations(report, selection, tools, set(), "md")
        )
    text = tools.theme.render(
        "summary.md" if is_summary else "digest.md",
        links=InnerLinks(extension="md"),
        conversations=conversations,
        **report._asdict(),
    )
    return Document(text, len(selection.shown), report.redactions, report.warnings, notes_of(selection))


def with_conversations(
    report: RangeReport, selection: Selection, tools: Toolkit, anchors: set[str], extension: str
) -> tuple[RangeReport, list[Conversation]]:
    """Render the sessions' conversations, if transcripts are on, and add their redactions to the report's count."""
    conversations = [
        conversation_of(tools, SessionCards(tools, selection.catalog.ledger, selected), anchors, extension)
        for selected in map(selection.selected, selection.shown if tools.options.privacy.transcripts else ())
    ]
    return report._replace(redactions=report.redactions + sum(one.redactions for one in conversations)), conversations
