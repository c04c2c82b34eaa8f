"""Reads a session's conversation back from its logs, through the gate, as turns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from daybook.model.agents import Agent
from daybook.model.errors import DaybookError
from daybook.model.events import ReplayEvent
from daybook.model.facts import MAIN, MESSAGE
from daybook.model.reports import Session
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.toolkit import Toolkit
from daybook.readers import reader_named
from daybook.readers.protocol import Delegations
from daybook.render.paths import InnerLinks, anchor
from daybook.render.transcripts.builder import Turns
from daybook.render.transcripts.turns import Heading, Turn, headings_of, with_rewinds
from daybook.report.agents.delegation import Delegation
from daybook.report.history import Log
from daybook.report.sessions import SessionReport


class LogGroup(NamedTuple):
    """Groups the logs that hold the same threads, and so are read in one pass."""

    logs: list[Log]
    days: Mapping[str, Collection[str]]  # This lists the days to show for each thread.
    spawn_prompts: dict[str, str]  # This holds ungated prompts by agent id. A session's groups share it.


def delegations_of(delegation: Delegation) -> Delegations:
    """Index a session's agents and workflows by call and by id, as a reader needs them to replay it."""
    by_call = {agent.call: agent for agent in delegation.agents.values() if agent.call}
    return Delegations(by_call, delegation.agents, {run.call: run for run in delegation.workflows if run.call})


def holders_of(report: SessionReport) -> dict[tuple[str, str], list[Log]]:
    """Return the logs that hold the messages of each thread on each shown day. Housekeeping is left out."""
    holders = defaultdict(list)
    for log in report.history.logs_to_read():
        records = log.facts.records
        kinds = set(zip(records.column("thread"), log.days, records.column("flags"), strict=True))
        for thread, day in sorted({(log.facts.names[thread], day) for thread, day, flags in kinds if flags & MESSAGE}):
            if day in report.days and (thread == MAIN or thread in report.delegation.agents):
                holders[thread, day].append(log)
    return dict(holders)


def log_groups(wanted: Mapping[tuple[str, str], list[Log]]) -> list[LogGroup]:
    """Group the logs to read: the session's own, then its agents' in order of start, so parents come first."""
    logs: dict[str, dict[int, Log]] = defaultdict(dict)
    days: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (thread, day), holders in wanted.items():
        for log in holders:
            if not log.stored.is_gone:
                logs[log.stored.file.agent][log.stored.id] = log
                days[log.stored.file.agent][thread].add(day)
    spawn_prompts: dict[str, str] = {}
    return [LogGroup(list(logs[agent].values()), dict(days[agent]), spawn_prompts) for agent in logs]


def turns_of(tools: Toolkit, report: SessionReport, group: LogGroup) -> Iterator[tuple[str, Turn]]:
    """Read a group of logs, and yield each gated turn with the id of its thread."""
    return with_rewinds(_turns(tools, report, group))


def _turns(tools: Toolkit, report: SessionReport, group: LogGroup) -> Iterator[tuple[str, Turn]]:
    delegations, session = delegations_of(report.delegation), report.history.id
    reader = reader_named(report.history.reader)
    calls = {agent.id: agent.call for agent in delegations.by_call.values()}
    replays = {
        thread: reader.replayer(session, thread, lambda: delegations, calls.get(thread)) for thread in group.days
    }
    turns = {
        thread: Turns(tools.gate.ident(session), tools.gate.ident(thread), reader.describe, reader.name)
        for thread in group.days
    }
    # A run's agents all stand at its start, though some may have begun on a day that is not shown.
    started = (agent for agent in delegations.by_id.values() if agent.start and not agent.call)
    unseen = {agent.id for agent in started if tools.clock.day(agent.start) not in report.days}
    for log in group.logs:
        first_time = log.facts.records[log.first_own].time
        try:
            for entry in reader.entries(log.stored.home, log.stored.file):
                if entry.thread not in replays or entry.key in log.inherited:
                    continue
                time = entry.time or first_time
                day = tools.clock.day(time)
                for event in replays[entry.thread].events(entry):
                    if day not in group.days[entry.thread] and event.kind != "mode.changed":
                        turns[entry.thread].skip()
                        group.spawn_prompts.pop(entry.thread, None)
                    elif event.kind != "approval.requested" and not (
                        event.kind == "agent.spawn" and event.span_id in unseen
                    ):
                        events = _with_spawn_prompt(event, entry.thread, group.spawn_prompts)
                        for gated, redactions in map(tools.gate.event, events):
                            for turn in turns[entry.thread].feed(gated, day, time, redactions):
                                yield entry.thread, turn
        except OSError as error:
            name = log.stored.file.basename
            raise DaybookError(f"cannot read {name} for its transcript: {error.strerror}; try again") from None
    for thread, open_turns in turns.items():
        for turn in open_turns.close():
            yield thread, turn


def _with_spawn_prompt(event: ReplayEvent, thread: str, spawn_prompts: dict[str, str]) -> Iterator[ReplayEvent]:
    """Yield the event, preceded by the prompt that spawned its agent if the agent's log lacks that.

    Some versions leave an agent's prompt out of its own log, so each spawn's prompt is saved in `spawn_prompts`.
    """
    if event.kind != "mode.changed" and (prompt := spawn_prompts.pop(thread, "")) and event.kind != "llm.call":
        yield replace(event, kind="llm.call", payload={"text": prompt})
    if event.kind == "agent.spawn":
        payload = dict(event.payload)
        if (prompt := payload.pop("prompt")) and payload["child_session_id"]:  # It has passed the gate with its call.
            spawn_prompts[payload["child_session_id"]] = prompt
        event = replace(event, payload=payload)
    yield event


class Thread(NamedTuple):
    """Holds the rendered turns of the main thread or of one agent, by day."""

    name: str
    agent: Agent | None
    days: Sequence[tuple[str, Markup]]
    outline: Sequence[Heading]

    @property
    def body(self) -> Markup:
        return Markup("".join(body for _, body in self.days))


class Conversation(NamedTuple):
    """Holds a session's rendered threads, the main one first, and the number of values redacted in them."""

    session: Session
    threads: Sequence[Thread]
    redactions: int


def conversation_of(tools: Toolkit, made: SessionCards, anchors: set[str], extension: str = "html") -> Conversation:
    """Render a session's whole conversation for a single file, adding the anchors that it draws to `anchors`."""
    from daybook.render.transcripts.prose import Prose  # This loads markdown-it and Pygments.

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
            if step.anchor in anchors:  # Some gateways number each thread's calls afresh.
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
