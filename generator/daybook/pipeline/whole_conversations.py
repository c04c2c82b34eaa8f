"""Draws a session's whole conversation, for a document that stands alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from daybook.model.agents import Agent
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.conversations import holders_of, log_groups, turns_of
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import InnerLinks, anchor
from daybook.render.turns import Heading, headings_of


class Thread(NamedTuple):
    name: str
    agent: Agent | None
    days: Sequence[tuple[str, Markup]]
    outline: Sequence[Heading]

    @property
    def body(self) -> Markup:
        return Markup("".join(body for _, body in self.days))


class Conversation(NamedTuple):
    session: Session
    threads: Sequence[Thread]
    redactions: int


def conversation_of(tools: Toolkit, made: SessionCards, anchors: set[str], extension: str = "html") -> Conversation:
    """Adds the anchors that it draws to `anchors`."""
    from daybook.render.prose import Prose  # brings in markdown-it and Pygments

    report, (session, _), ident = made.report, made.whole(), tools.gate.ident
    agents = {agent.id: agent for agent in session.agents}
    groups = [] if session.is_withheld else log_groups(holders_of(report))
    bodies: dict[str, dict[str, list[str]]] = {thread: {} for group in groups for thread in group.days}
    outlines: dict[str, list[Heading]] = defaultdict(list)
    if extension == "html":
        anchors.update(anchor("thread", session.id, ident(thread)) for thread in bodies)
    context = {"session": session, "agents": agents, "links": InnerLinks(extension=extension, anchors=anchors)}
    macros = tools.theme.macros(
        f"parts/turn.{extension}", _data_url, **context, depth=4, below=[ident(thread) for thread in bodies]
    )
    prose: dict[tuple[str, str], Prose] = defaultdict(Prose)
    redactions = 0
    for thread, turn in (pair for group in groups for pair in turns_of(tools, report, group)):
        for step in (step for step in turn.steps if step.anchor):
            if step.anchor in anchors:  # some gateways number each thread's calls afresh
                step.anchor = ""
            else:
                anchors.add(step.anchor)
        with tools.theme.explaining():
            bodies[thread].setdefault(turn.day, []).append(macros.turn(turn, prose[thread, turn.day]))
        outlines[thread] += headings_of(turn)
        redactions += turn.redactions
    threads = []
    for thread in sorted(bodies, key=lambda thread: thread != MAIN):
        days = [(day, Markup("".join(turns))) for day, turns in sorted(bodies[thread].items())]
        threads.append(Thread(ident(thread), agents.get(ident(thread)), days, outlines[thread]))
    return Conversation(session, threads, redactions)


def _data_url(image: Mapping[str, str]) -> str:
    return f"data:{image['media_type']};base64,{image['data']}"
