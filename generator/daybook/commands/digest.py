"""Implements `digest`, which renders a range of days as Markdown."""

from daybook.commands.statement import statement
from daybook.options.settings import Options
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.conversations import conversation_of
from daybook.pipeline.notices import notes_of
from daybook.pipeline.ranges import Document, open_range, range_report
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import InnerLinks
from daybook.runtime.workers import Progress


def digest(options: Options, progress: Progress, *, is_summary: bool = False) -> Document:
    if options.client:
        return statement(options, options.client, "md", progress)
    with open_range(options, progress) as catalog:
        tools = Toolkit(catalog.options)
        selection = Selection(catalog)
        report = range_report(catalog, selection, tools.gate)
        conversations = []
        if catalog.options.privacy.transcripts and not is_summary:
            for session in selection.shown:
                cards = SessionCards(tools, catalog.ledger, selection.selected(session))
                conversations.append(conversation_of(tools, cards, set(), "md"))
    report = report._replace(redactions=report.redactions + sum(one.redactions for one in conversations))
    text = tools.theme.render(
        "summary.md" if is_summary else "digest.md",
        links=InnerLinks(extension="md"),
        conversations=conversations,
        **report._asdict(),
    )
    return Document(text, len(selection.shown), report.redactions, report.warnings, notes_of(selection))
