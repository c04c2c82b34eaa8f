"""Ties agents to the calls that spawned them, on evidence alone. Time is never evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from daybook.model.facts import AgentMeta, Answer, Opening, Spawn
from daybook.report.history import Dated

Key = TypeVar("Key")


class Link(NamedTuple):
    call: str
    evidence: str


class Evidence(NamedTuple):
    spawns: Mapping[str, Dated[Spawn]]  # by call
    metas: Mapping[str, AgentMeta]  # by agent
    answers: Sequence[Answer]
    openings: Mapping[str, Opening]  # by agent


def link_spawns(evidence: Evidence, no_guessing: Collection[str]) -> dict[str, Link]:
    """By agent, strongest evidence first. Agents in `no_guessing` are never linked by their prompt."""
    spawns, metas = evidence.spawns, evidence.metas
    links: dict[str, Link] = {}
    claimed: set[str] = set()
    # A meta file that names a call or a parent rules out every other.
    pinned = {agent for agent, meta in metas.items() if meta.call}

    def is_possible(agent: str, call: str) -> bool:
        parent = metas[agent].parent if agent in metas else ""
        return call in spawns and spawns[call].thread != agent and parent in ("", spawns[call].thread)

    def link(pairs: Iterable[tuple[str, str]], kind: str) -> None:
        for agent, call in pairs:
            if agent and agent not in links and call in spawns and spawns[call].thread != agent:
                links[agent] = Link(call, kind)
                claimed.add(call)

    def unclaimed() -> list[Dated[Spawn]]:
        return [spawn for call, spawn in spawns.items() if call not in claimed]

    def waiting() -> list[Opening]:
        return [opening for agent, opening in evidence.openings.items() if agent not in links and agent not in pinned]

    link(((agent, meta.call) for agent, meta in metas.items()), "meta")
    for source in ("result", "progress", "notice"):
        named = [(answer.task, answer.call) for answer in evidence.answers if answer.source == source]
        link(((agent, call) for agent, call in named if call not in claimed), source)
    # A second call that names an agent resumes it, and so spawned no other.
    claimed.update(answer.call for answer in evidence.answers if answer.task in links)
    link(((o.agent, o.source_call) for o in waiting() if o.source_call not in claimed), "source-call")

    by_record = _grouped((spawn.record, spawn.fact.call) for spawn in spawns.values())
    sole = [(o.agent, calls[0]) for o in waiting() if len(calls := by_record.get(o.source_record, [])) == 1]
    link(((agent, call) for agent, call in sole if call not in claimed), "source-record")

    denied = {answer.call for answer in evidence.answers if answer.status == "denied"}
    by_prompt = _grouped((s.fact.prompt_key, s.fact.call) for s in unclaimed() if s.fact.call not in denied)
    candidates = []
    for opening in waiting():
        if opening.prompt_key and not opening.source_call and opening.agent not in no_guessing:
            calls = [
                call
                for call in by_prompt.get(opening.prompt_key, ())
                if is_possible(opening.agent, call) and opening.source_record in (0, spawns[call].record)
            ]
            candidates += [(call, opening.agent if len(calls) == 1 else "") for call in calls]
    link(((agents[0], call) for call, agents in _grouped(candidates).items() if len(agents) == 1), "prompt")
    return links


def _grouped(pairs: Iterable[tuple[Key, str]]) -> dict[Key, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def in_cycles(parents: Mapping[str, str | None]) -> set[str]:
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
