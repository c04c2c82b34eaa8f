"""`export`: a range, or one session, as one self-contained HTML file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from daybook.model.agents import Agent
from daybook.model.errors import DaybookError
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.model.running import Progress
from daybook.options.settings import Options
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import Catalog, open_catalog
from daybook.pipeline.conversations import holders_of, readings, turns_of
from daybook.pipeline.ranges import Document, open_range, range_report
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import InnerLinks, anchor


class Thread(NamedTuple):
    name: str
    agent: Agent | None
    body: Markup


class Conversation(NamedTuple):
    session: Session
    threads: Sequence[Thread]
    redactions: int


def export(options: Options, prefix: str | None, progress: Progress, *, is_summary: bool = False) -> Document:
    with open_range(options, progress) if prefix is None else open_catalog(options, progress, any_age=True) as catalog:
        tools = Toolkit(catalog.options)
        selection = Selection(catalog)
        if prefix is None:
            return (_summary if is_summary else _of_range)(catalog, selection, tools)
        if (session := catalog.find(prefix)) not in selection.shown:
            raise DaybookError(f"session {session} has no activity in this range and these projects")
        return _of_session(SessionCards(tools, catalog.ledger, selection.scope(session)), selection, tools)


def _summary(catalog: Catalog, selection: Selection, tools: Toolkit) -> Document:
    report = range_report(catalog, selection, tools.gate)
    text = tools.theme.render("summary.html", links=InnerLinks(), embedded=tools.theme.embedded(), **report._asdict())
    return Document(text, len(selection.shown), report.redactions, report.warnings, selection.notes())


def _of_range(catalog: Catalog, selection: Selection, tools: Toolkit) -> Document:
    report = range_report(catalog, selection, tools.gate)
    anchors = {f"day-{day.date}" for day in report.days}
    conversations = [
        _conversation(tools, SessionCards(tools, catalog.ledger, selection.scope(session)), anchors)
        for session in (selection.shown if catalog.options.privacy.transcripts else ())
    ]
    anchors.update(anchor("session", conversation.session.id) for conversation in conversations)
    report = report._replace(redactions=report.redactions + sum(one.redactions for one in conversations))
    text = _export(tools, anchors, session=None, conversations=conversations, **report._asdict())
    return Document(text, len(selection.shown), report.redactions, report.warnings, selection.notes())


def _of_session(made: SessionCards, selection: Selection, tools: Toolkit) -> Document:
    anchors, (whole, redactions) = set[str](), made.whole()
    conversations = [_conversation(tools, made, anchors)] if tools.options.privacy.transcripts else []
    redactions += sum(conversation.redactions for conversation in conversations)
    text = _export(
        tools, anchors, session=whole, conversations=conversations, warnings=whole.warnings, redactions=redactions
    )
    return Document(text, 1, redactions, whole.warnings, selection.notes())


def _export(tools: Toolkit, anchors: set[str], **context: Any) -> str:
    return tools.theme.render(
        "export.html", links=InnerLinks(anchors=anchors), embedded=tools.theme.embedded(), **context
    )


def _conversation(tools: Toolkit, made: SessionCards, anchors: set[str]) -> Conversation:
    """Adds the anchors that it draws to `anchors`."""
    from daybook.render.prose import Prose  # brings in markdown-it and Pygments

    report, (session, _) = made.report, made.whole()
    agents = {agent.id: agent for agent in session.agents}
    to_read = [] if session.is_withheld else readings(holders_of(report))
    bodies: dict[str, list[str]] = {thread: [] for found in to_read for thread in found.days}
    anchors.update(anchor("thread", session.id, tools.gate.ident(thread)) for thread in bodies)
    context = {"session": session, "agents": agents, "links": InnerLinks(anchors=anchors)}
    macros = tools.theme.macros("parts/turn.html", _data_url, **context)
    prose: dict[tuple[str, str], Prose] = defaultdict(Prose)
    redactions = 0
    for thread, turn in (pair for found in to_read for pair in turns_of(tools, report, found)):
        for step in (step for step in turn.steps if step.anchor):
            if step.anchor in anchors:  # some gateways number each thread's calls afresh
                step.anchor = ""
            else:
                anchors.add(step.anchor)
        with tools.theme.explaining():
            bodies[thread].append(macros.turn(turn, prose[thread, turn.day]))
        redactions += turn.redactions
    names = {tools.gate.ident(thread): thread for thread in sorted(bodies, key=lambda thread: thread != MAIN)}
    threads = [Thread(name, agents.get(name), Markup("".join(bodies[thread]))) for name, thread in names.items()]
    return Conversation(session, threads, redactions)


def _data_url(image: Mapping[str, str]) -> str:
    return f"data:{image['media_type']};base64,{image['data']}"
