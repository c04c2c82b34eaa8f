"""Who delegated what to whom, over a session's whole life."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from daybook.model.agents import FAILED, Agent, AgentMeta, Answer, RunAgent, Spawn, Workflow
from daybook.model.facts import ASSISTANT, MAIN, MESSAGE
from daybook.report.history import Dated, History
from daybook.report.links import Evidence, Link, in_cycles, link_spawns
from daybook.report.prices import model_name
from daybook.report.runs import RunFacts, runs_of

_NO_META = AgentMeta("", "", "", "", "", "", "", False)
_NO_MEMBER = RunAgent("", "", "", "", "")


class Delegation(NamedTuple):
    agents: dict[str, Agent]  # in order of start, without figures or depth
    workflows: list[Workflow]


class _Thread(NamedTuple):
    start: int
    end: int
    messages: int
    replies: int


def delegation_of(history: History) -> Delegation:
    return _Delegator(history).result()


class _Delegator:
    def __init__(self, history: History) -> None:
        self.threads = _threads(history)
        self.spawns: dict[str, Dated[Spawn]] = {}
        for found in history.dated(lambda facts: facts.spawns):  # a fork agent's log may repeat its parent's calls
            self.spawns.setdefault(found.fact.call, found)
        self.metas = {stored.file.agent: meta for stored in history.files for meta in stored.facts.metas}
        self.openings = {found.fact.agent: found.fact for found in history.dated(lambda facts: facts.openings)}
        answers = _answers(history, self.spawns)
        self.runs = runs_of(history, answers)
        self.run_of = {agent: run for run in self.runs.values() for agent in run.members}
        self.attempts = {agent: n for run in self.runs.values() for agent, n in run.attempts().items()}
        self.run_by_call = {run.call.fact.call: run for run in self.runs.values() if run.call}
        called = [(run.call.record, run) for run in self.runs.values() if run.call]
        calls_in = Counter([*(record for record, _ in called), *(spawn.record for spawn in self.spawns.values())])
        self.run_by_record = {record: run for record, run in called if calls_in[record] == 1}
        self.run_statuses = {run.id: _status(run) for run in self.runs.values()}
        self.news: dict[str, list[Answer]] = defaultdict(list)
        for answer in answers:
            for name in {answer.call, answer.task} - {""}:
                self.news[name].append(answer)
        self.chores = {agent for agent, opening in self.openings.items() if opening.is_housekeeping}
        evidence = Evidence(self.spawns, self.metas, answers, self.openings, {record for record, _ in called})
        started_by_runs = {
            a for run in self.runs.values() for a in run.started if not self.metas.get(a, _NO_META).parent
        }
        self.links = link_spawns(evidence, no_guessing=self.chores | started_by_runs)

    def result(self) -> Delegation:
        taken = {link.call for link in self.links.values()}
        resumable = {*self.links, *self.threads}
        for call in self.spawns.keys() - taken:  # spawns whose transcript is gone, or cannot be told from another's
            if not any(answer.status == "denied" or answer.task in resumable for answer in self.news[call]):
                self.links[call] = Link(call, "spawn")
        known = {*self.links, *self.run_of, *self.metas}
        chores = {
            agent
            for agent, thread in self.threads.items()
            if agent.startswith("acompact-") or (agent not in known and thread.messages == thread.replies == 1)
        } | (self.chores - self.links.keys())
        agents = {agent: self._agent(agent) for agent in {*self.threads, *self.links, *self.run_of} - chores - {MAIN}}
        cyclic = in_cycles({agent.id: agent.parent for agent in agents.values()})
        for agent in list(agents.values()):
            if agent.id in cyclic or (agent.parent != MAIN and agent.parent not in agents):
                agents[agent.id] = agent._replace(parent=None, linked_by="", call="")
        order = {call: place for place, call in enumerate(self.spawns)}
        ranked = sorted(agents.values(), key=lambda agent: (agent.start, order.get(agent.call, 0), agent.id))
        members = defaultdict(list)
        for agent in ranked:
            members[agent.run_id].append(agent)
        workflows = [_workflow(run, members[run.id]) for run in self.runs.values()]
        workflows.sort(key=lambda workflow: (workflow.start, workflow.run_id))
        return Delegation({agent.id: agent for agent in ranked}, workflows)

    def _agent(self, agent_id: str) -> Agent:
        meta, thread = self.metas.get(agent_id, _NO_META), self.threads.get(agent_id)
        agent, run = self._placed(agent_id, meta)
        member = run.members.get(agent_id, _NO_MEMBER) if run else _NO_MEMBER
        ending = _ending([*self.news.get(agent.call, ()), *self.news.get(agent_id, ())])
        start = agent.start or member.start or (thread.start if thread else 0)
        end = max(start + member.duration_ms, thread.end if thread else 0)
        if ending and not thread and ending.duration_ms:
            end = start + ending.duration_ms
        if ending and (ending.source == "notice" or not ending.duration_ms):
            end = max(end, ending.time)
        elif ending:  # the results of parallel calls may be written together, once the slowest has ended
            end = max(end, start + min(ending.duration_ms, ending.time - start))
        status = ending.status if ending else member.status or ("running" if agent.call else "unknown")
        if run and status == member.status == "running" and self.run_statuses[run.id] in FAILED:
            status = "stopped"
        opening = None if meta.is_fork else self.openings.get(agent_id)  # a fork may open with its parent's prompt
        return agent._replace(
            prompt=agent.prompt or (opening.prompt_line if opening else ""),
            run_id=run.id if run else "",
            description=agent.description or member.label or meta.description,
            name=meta.name,
            agent_type=agent.agent_type or meta.agent_type or ("workflow-subagent" if agent_id in self.run_of else ""),
            model=model_name(meta.model or agent.model),
            status=status,
            phase=member.phase or meta.phase or agent.phase,
            attempt=self.attempts.get(agent_id, 1),
            start=start,
            end=end if start else 0,
            has_log=thread is not None,
        )

    def _placed(self, agent_id: str, meta: AgentMeta) -> tuple[Agent, RunFacts | None]:
        """The agent under its parent, with what its spawn says, and the run that it is part of."""
        if link := self.links.get(agent_id):
            found = self.spawns[link.call]
            spawn = found.fact
            inline = self.run_by_call.get(spawn.workflow_call)
            run = self.run_of.get(agent_id) if found.thread not in self.run_of else None
            agent = Agent(
                agent_id,
                found.thread,
                call=link.call,
                linked_by=link.evidence,
                description=spawn.description,
                prompt=spawn.prompt_line,
                agent_type=spawn.agent_type,
                model=spawn.model,
                phase=spawn.phase,
                start=found.time,
            )
            return agent, run or (inline if inline and not inline.is_background else None)
        if meta.parent:
            return Agent(agent_id, meta.parent, linked_by="meta"), None
        if run := self.run_of.get(agent_id):
            return Agent(agent_id, run.thread, linked_by="run-folder"), run
        if run := self.run_by_call.get(meta.call):
            return Agent(agent_id, run.thread, linked_by="meta"), run
        if not meta.call and (opening := self.openings.get(agent_id)):
            if run := self.run_by_call.get(opening.source_call):
                return Agent(agent_id, run.thread, linked_by="source-call"), run
            if not opening.source_call and (run := self.run_by_record.get(opening.source_record)):
                return Agent(agent_id, run.thread, linked_by="source-record"), run
        return Agent(agent_id), None


def _threads(history: History) -> dict[str, _Thread]:
    threads: dict[str, _Thread] = {}
    for tallies in history.tallies.values():
        for name, tally in tallies.items():
            if name != MAIN:
                known = threads.get(name) or _Thread(min(tally.times), 0, 0, 0)
                counts = known.messages + tally.having(MESSAGE), known.replies + tally.having(ASSISTANT)
                threads[name] = _Thread(known.start, max(tally.times), *counts)
    return threads


def _answers(history: History, spawns: Mapping[str, Dated[Spawn]]) -> list[Answer]:
    """A fork agent's log closes the calls that it inherited with results of its own, which say nothing about them."""
    return [
        answer
        for log in history.logs
        for answer in log.facts.answers
        if answer.source != "result"
        or answer.call not in spawns
        or log.stored.file.agent in ("", spawns[answer.call].thread)
    ]


def _status(run: RunFacts) -> str:
    ending = _ending(run.answers)
    return run.stated_status or (ending.status if ending else "running")


def _ending(answers: Sequence[Answer]) -> Answer | None:
    ended = (answer for answer in answers if answer.status != "running")
    return max(ended, key=lambda answer: answer.time, default=None)


def _workflow(run: RunFacts, agents: Sequence[Agent]) -> Workflow:
    ending = _ending(run.answers)
    times = [time for agent in agents for time in (agent.start, agent.end) if time]
    times += [found.time for found in (run.call, ending) if found and found.time]
    phases = dict.fromkeys([*run.phases, *(agent.phase for agent in agents if agent.phase)])
    return Workflow(
        run.id,
        run.call.fact.call if run.call else "",
        run.name,
        list(phases),
        _status(run),
        min(times, default=0),
        max(times, default=0),
        [agent.id for agent in agents],
    )
