"""Reads a session's conversation back from its logs, through the gate, as turns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from daybook.claude.replay import Links, Replay
from daybook.claude.tools import describe
from daybook.claude.walk import Walk
from daybook.model.errors import DaybookError
from daybook.model.facts import MAIN, MESSAGE
from daybook.pipeline.kit import Kit
from daybook.render.turns import Turn, Turns
from daybook.report.delegation import Delegation
from daybook.report.history import Log
from daybook.report.sessions import SessionReport


class Reading(NamedTuple):
    """Threads that are read in one pass, because they share logs."""

    logs: list[Log]
    days: Mapping[str, Collection[str]]  # by thread


def links_of(delegation: Delegation) -> Links:
    by_call = {agent.call: agent for agent in delegation.agents.values() if agent.call}
    return Links(by_call, delegation.agents, {run.call: run for run in delegation.workflows if run.call})


def holders_of(report: SessionReport) -> dict[tuple[str, str], list[Log]]:
    """For each thread and shown day, the logs that hold its messages. Housekeeping has no transcript."""
    holders = defaultdict(list)
    for log in report.history.logs:
        records = log.facts.records
        kinds = set(zip(records.column("thread"), log.days, records.column("flags"), strict=True))
        for thread, day in sorted({(log.facts.names[thread], day) for thread, day, flags in kinds if flags & MESSAGE}):
            if day in report.setting.projects and (thread == MAIN or thread in report.delegation.agents):
                holders[thread, day].append(log)
    return dict(holders)


def readings(wanted: Mapping[tuple[str, str], list[Log]]) -> list[Reading]:
    """The session's own log first, then its agents' in order of start, so that a parent comes before its child."""
    logs: dict[str, dict[int, Log]] = defaultdict(dict)
    days: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for (thread, day), holders in wanted.items():
        for log in holders:
            if not log.stored.is_gone:
                logs[log.stored.file.agent][log.stored.id] = log
                days[log.stored.file.agent][thread].add(day)
    return [Reading(list(logs[agent].values()), dict(days[agent])) for agent in logs]


def turns_of(kit: Kit, report: SessionReport, reading: Reading) -> Iterator[tuple[str, Turn]]:
    """Each turn, with its thread."""
    links, session = links_of(report.delegation), report.history.id
    replays = {thread: Replay(session, thread, lambda: links) for thread in reading.days}
    turns = {thread: Turns(kit.gate.ident(session), kit.gate.ident(thread), describe) for thread in reading.days}
    # A run's agents all stand at its start, though some may have begun on a day that is not shown.
    started = (agent for agent in links.by_id.values() if agent.start and not agent.call)
    unseen = {agent.id for agent in started if kit.clock.day(agent.start) not in report.setting.projects}
    for log in reading.logs:
        first_time = log.facts.records[log.first_own].time
        try:
            for step in Walk(log.stored.home, log.stored.file):
                if step.thread not in replays or step.key in log.inherited:
                    continue
                time = step.time or first_time
                day = kit.clock.day(time)
                for event in replays[step.thread].of_step(step):
                    if day not in reading.days[step.thread] and event.kind != "mode.changed":
                        turns[step.thread].skip()
                    elif event.kind != "approval.requested" and not (
                        event.kind == "agent.spawn" and event.span_id in unseen
                    ):
                        gated, redactions = kit.gate.event(event)
                        for turn in turns[step.thread].feed(gated, day, time, redactions):
                            yield step.thread, turn
        except OSError as error:
            name = log.stored.file.basename
            raise DaybookError(f"cannot read {name} for its transcript: {error.strerror}; try again") from None
    for thread, open_turns in turns.items():
        for turn in open_turns.close():
            yield thread, turn
