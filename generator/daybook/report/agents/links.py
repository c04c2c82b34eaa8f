"""Ties agents to the calls that spawned them, on evidence alone. Time is never evidence."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from daybook.model.agents import AgentMeta, Answer, Opening, Spawn
from daybook.model.facts import MAIN
from daybook.report.history import Dated

Key = TypeVar("Key")


class Link(NamedTuple):
    """The call that spawned an agent, and the kind of evidence that says so."""

    call: str
    evidence: str


class Evidence(NamedTuple):
    """Everything in a session's files that may tie an agent to its spawn."""

    spawns: Mapping[str, Dated[Spawn]]  # by call
    metas: Mapping[str, AgentMeta]  # by agent
    answers: Sequence[Answer]
    openings: Mapping[str, Opening]  # by agent
    workflow_records: Collection[int]


def link_spawns(evidence: Evidence, no_guessing: Collection[str]) -> dict[str, Link]:
    """Map each agent to the call that spawned it, trying the strongest evidence first.

    Agents in `no_guessing` are never linked by their prompt.
    """
    spawns, metas = evidence.spawns, evidence.metas
    links: dict[str, Link] = {}
    claimed: set[str] = set()
    parents = {agent: meta.parent for agent, meta in metas.items() if meta.parent}

    def link(pairs: Iterable[tuple[str, str]], kind: str) -> None:
        for agent, call in pairs:
            if call not in spawns or agent in links or agent in (MAIN, spawns[call].thread):
                continue
            if kind == "meta" or parents.get(agent) in (None, spawns[call].thread):
                links[agent] = Link(call, kind)
                claimed.add(call)

    def waiting() -> list[Opening]:
        """List the openings of the agents still to be linked. A meta file that names a call rules out every other."""
        unlinked = (opening for agent, opening in evidence.openings.items() if agent not in links)
        return [opening for opening in unlinked if not (opening.agent in metas and metas[opening.agent].call)]

    link(((agent, meta.call) for agent, meta in metas.items()), "meta")
    # Of the calls that name one agent, the first spawned it. The others resume it, and so spawned no other.
    named = [answer for answer in evidence.answers if answer.task and answer.call in spawns]
    named.sort(key=lambda answer: spawns[answer.call].time)
    first_calls = {answer.task: answer.call for answer in reversed(named)}
    for source in ("result", "progress", "notice"):
        firsts = (a for a in named if a.source == source and a.call == first_calls[a.task])
        link(((answer.task, answer.call) for answer in firsts if answer.call not in claimed), source)
    claimed.update(answer.call for answer in named)
    link(_teammates(evidence, claimed), "teammate")
    link([(o.agent, o.source_call) for o in waiting() if o.source_call not in claimed], "source-call")

    calls_in = _grouped((spawn.record, call) for call, spawn in spawns.items())
    for record, agents in _grouped((o.source_record, o.agent) for o in waiting() if not o.source_call).items():
        calls = calls_in.get(record, [])
        if len(agents) == len(calls) == 1 and calls[0] not in claimed and record not in evidence.workflow_records:
            link([(agents[0], calls[0])], "source-record")

    claimed.update(answer.call for answer in evidence.answers if answer.status == "denied")
    sought = {
        opening.agent: _Sought(opening.prompt_key, parents.get(opening.agent, ""), opening.source_record)
        for opening in waiting()
        if opening.prompt_key and not opening.source_call and opening.agent not in no_guessing
    }
    link(_sole_matches(sought, {call: spawn for call, spawn in spawns.items() if call not in claimed}), "prompt")
    return links


def _teammates(evidence: Evidence, claimed: Collection[str]) -> list[tuple[str, str]]:
    """Pair each teammate with its spawn, where just one spawn has its name and team."""
    results = {answer.call: answer for answer in evidence.answers if answer.source == "result"}
    calls_for = defaultdict(list)
    for call, spawn in evidence.spawns.items():
        result = results.get(call)
        if call not in claimed and (not result or result.status == "running"):
            # A name that is taken is changed, and the result has the new one. A spawn need not name its team.
            calls_for[(result and result.name) or spawn.fact.name, spawn.fact.team].append(call)
    fitting = {
        agent: calls_for[meta.name, meta.team] + calls_for[meta.name, ""]
        for agent, meta in evidence.metas.items()
        if meta.name and meta.team and not meta.call
    }
    return [(agent, calls[0]) for agent, calls in fitting.items() if len(calls) == 1]


class _Sought(NamedTuple):
    """What an agent's log knows of the call that spawned it. An empty field fits any call."""

    prompt: int
    thread: str
    record: int


def _fits(spawn: Dated[Spawn]) -> list[_Sought]:
    prompt = spawn.fact.prompt_key
    return [_Sought(prompt, thread, record) for thread in ("", spawn.thread) for record in (0, spawn.record)]


def _sole_matches(sought: Mapping[str, _Sought], spawns: Mapping[str, Dated[Spawn]]) -> Iterator[tuple[str, str]]:
    """Pair each agent with the only call that fits it, if that call fits no other agent. No agent spawns itself."""
    calls_for = _grouped((fit, call) for call, spawn in spawns.items() for fit in _fits(spawn))
    seekers = Counter(sought.values())
    for agent, wanted in sought.items():
        calls = (call for call in calls_for.get(wanted, ()) if spawns[call].thread != agent)
        if (call := next(calls, "")) and not next(calls, ""):
            fits = _fits(spawns[call])
            if sum(seekers[fit] for fit in fits) - (sought.get(spawns[call].thread) in fits) == 1:
                yield agent, call


def _grouped(pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def in_cycles(parents: Mapping[str, str | None]) -> set[str]:
    """Return the ids that are their own ancestors."""
    done: set[str] = set()
    cyclic: set[str] = set()
    for start in parents:
        path: dict[str, int] = {}
        node: str | None = start
        while node is not None and node not in done and node not in path:
            path[node] = len(path)
            node = parents.get(node)
        if node in path:
            cyclic.update(list(path)[path[node] :])
        done.update(path)
    return cyclic
