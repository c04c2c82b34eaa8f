"""Reports that stand alone: the digest, and the one-file export."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from daybook.model.errors import BuildWarning
from daybook.model.facts import MAIN
from daybook.model.reports import Agent, Session
from daybook.options.settings import Options
from daybook.pipeline.catalog import Catalog, reading
from daybook.pipeline.conversations import holders_of, readings, turns_of
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.pipeline.workers import batches
from daybook.render.paths import InnerLinks, anchor
from daybook.report.days import day_of, overview_of, projects_of, totals_of
from daybook.report.sessions import SessionReport, SessionScope


class Document(NamedTuple):
    text: str
    sessions: int
    redactions: int
    warnings: Sequence[BuildWarning]


class Thread(NamedTuple):
    name: str
    agent: Agent | None
    body: Markup


class Conversation(NamedTuple):
    session: Session
    threads: Sequence[Thread]
    redactions: int


def digest(catalog: Catalog, selection: Selection) -> Document:
    tools = Toolkit(catalog.options)
    context = _range_context(catalog, selection, tools)
    text = tools.theme.render("digest.md", links=InnerLinks(extension="md"), **context)
    return Document(text, len(selection.shown), context["redactions"], context["warnings"])


def export_range(catalog: Catalog, selection: Selection) -> Document:
    tools = Toolkit(catalog.options)
    context = _range_context(catalog, selection, tools)
    anchors = {f"day-{day.date}" for day in context["days"]}
    conversations = []
    for session in selection.shown if catalog.options.privacy.transcripts else ():
        conversations.append(_conversation(tools, tools.report(catalog.ledger, selection.scope(session)), anchors))
    anchors.update(anchor("session", conversation.session.id) for conversation in conversations)
    context["redactions"] += sum(conversation.redactions for conversation in conversations)
    text = _export(tools, anchors, session=None, conversations=conversations, **context)
    return Document(text, len(selection.shown), context["redactions"], context["warnings"])


def export_session(catalog: Catalog, selection: Selection, session: str) -> Document:
    tools, anchors = Toolkit(catalog.options), set[str]()
    report = tools.report(catalog.ledger, selection.scope(session))
    whole, redactions = tools.gate.report(report.whole())
    conversations = [_conversation(tools, report, anchors)] if catalog.options.privacy.transcripts else []
    redactions += sum(conversation.redactions for conversation in conversations)
    context = {"session": whole, "conversations": conversations, "warnings": whole.warnings, "redactions": redactions}
    return Document(_export(tools, anchors, **context), 1, redactions, whole.warnings)


def _export(tools: Toolkit, anchors: set[str], **context: Any) -> str:
    embedded = {"style": tools.theme.embedded("style.css"), "script": tools.theme.embedded("daybook.js")}
    return tools.theme.render("export.html", links=InnerLinks(anchors=anchors), embedded=embedded, **context)


def _range_context(catalog: Catalog, selection: Selection, tools: Toolkit) -> dict[str, Any]:
    settings = [selection.scope(session) for session in selection.shown]
    jobs = [(catalog.options, batch) for batch in batches(settings, 100)]
    cards = [card for batch in catalog.workers.run("Reporting", _cards, jobs, is_heavy=len(jobs) > 3) for card in batch]
    by_date = defaultdict(list)
    for card, _ in cards:
        by_date[card.days[0]].append(card)
    days = [day_of(date, by_date[date]) for date in sorted(by_date)]
    since, until = catalog.options.range
    return {
        "days": days,
        "dates": [date for date in (since or (days and days[0].date), until or (days and days[-1].date)) if date],
        "is_one_day": bool(since) and since == until,
        "overview": overview_of([totals_of(day) for day in days], len(settings)),
        "projects": projects_of(session for day in days for session in day.sessions),
        "warnings": tools.gate.report(selection.warnings())[0],
        "redactions": sum(count for _, count in cards),
    }


def _cards(options: Options, settings: Sequence[SessionScope]) -> list[tuple[Session, int]]:
    tools = Toolkit(options)
    with reading(options) as ledger:
        return [tools.gate.report(card) for scope in settings for card in tools.report(ledger, scope).cards()]


def _conversation(tools: Toolkit, report: SessionReport, anchors: set[str]) -> Conversation:
    """Adds the anchors that it draws to `anchors`."""
    from daybook.render.prose import Prose  # brings in markdown-it and Pygments

    session, _ = tools.gate.report(report.whole())
    agents = {agent.id: agent for agent in session.agents}
    to_read = readings(holders_of(report))
    bodies: dict[str, list[str]] = {thread: [] for found in to_read for thread in found.days}
    anchors.update(anchor("thread", session.id, tools.gate.ident(thread)) for thread in bodies)
    context = {"session": session, "agents": agents, "links": InnerLinks(anchors=anchors), "image_source": _data_url}
    macros = tools.theme.macros("parts/turn.html", **context)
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
