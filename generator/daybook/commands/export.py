"""Implements `export`, which renders a range, or one session, as one self-contained HTML file."""

from typing import Any

from daybook.commands.digest import with_conversations
from daybook.commands.statement import statement
from daybook.model.errors import DaybookError, UsageError
from daybook.options.settings import Options
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import Catalog, open_catalog
from daybook.pipeline.conversations import conversation_of
from daybook.pipeline.notices import notes_of
from daybook.pipeline.ranges import Document, open_range, range_report
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import InnerLinks, anchor
from daybook.runtime.workers import Progress


def export(options: Options, prefix: str | None, progress: Progress, *, is_summary: bool = False) -> Document:
    if options.client:
        if prefix is not None:
            raise UsageError("--client writes a statement for a range of days, so it cannot go with --session")
        return statement(options, options.client, "html", progress)
    if prefix is None:
        opening = open_range(options, progress)
    else:
        opening = open_catalog(options, progress, any_age=True, mentions_absent=False)
    with opening as catalog:
        tools = Toolkit(catalog.options)
        selection = Selection(catalog)
        if prefix is None:
            return _of_range(catalog, selection, tools, is_summary=is_summary)
        if (session := catalog.find(prefix)) not in selection.shown:
            raise DaybookError(f"session {session} has no activity in this range and these projects")
        return _of_session(SessionCards(tools, catalog.ledger, selection.selected(session)), selection, tools)


def _of_range(catalog: Catalog, selection: Selection, tools: Toolkit, *, is_summary: bool) -> Document:
    report = range_report(catalog, selection, tools.gate)
    if is_summary:
        text = tools.theme.render(
            "summary.html", links=InnerLinks(), embedded=tools.theme.embedded(), **report._asdict()
        )
    else:
        anchors = {f"day-{day.date}" for day in report.days}
        report, conversations = with_conversations(report, selection, tools, anchors, "html")
        anchors.update(anchor("session", conversation.session.id) for conversation in conversations)
        text = _export(tools, anchors, session=None, conversations=conversations, **report._asdict())
    return Document(text, len(selection.shown), report.redactions, report.warnings, notes_of(selection))


def _of_session(cards: SessionCards, selection: Selection, tools: Toolkit) -> Document:
    anchors: set[str] = set()
    whole, redactions = cards.whole()
    conversations = [conversation_of(tools, cards, anchors)] if tools.options.privacy.transcripts else []
    redactions += sum(conversation.redactions for conversation in conversations)
    text = _export(
        tools, anchors, session=whole, conversations=conversations, warnings=whole.warnings, redactions=redactions
    )
    return Document(text, 1, redactions, whole.warnings, notes_of(selection))


def _export(tools: Toolkit, anchors: set[str], **context: Any) -> str:
    return tools.theme.render(
        "export.html", links=InnerLinks(anchors=anchors), embedded=tools.theme.embedded(), **context
    )
