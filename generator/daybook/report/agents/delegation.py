"""Works out who delegated what to whom, over a session's whole life."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from daybook.model.agents import FAILED, Agent, AgentMeta, Answer, RunAgent, RunSpan, Spawn, Workflow
from daybook.model.facts import ASSISTANT, MAIN, MESSAGE
from daybook.report.agents.links import Evidence, Link, in_cycles, link_spawns
from daybook.report.agents.runs import Message, Stretch, stretches
from daybook.report.agents.workflows import RunFacts, run_stretches, runs_of, status_at, workflow_of
from daybook.report.cost.prices import model_name
from daybook.report.history import Dated, History

_MODEL_CALLS = "model-calls"  # the thread of the calls that the program makes for itself
_NO_META = AgentMeta("", "", "", "", "", "", "", False)
_NO_MEMBER = RunAgent("", "", "", "", "")


class Delegation(NamedTuple):
    """All the agents and workflows of a session, over all its days."""

    agents: dict[str, Agent]  # in order of start, without figures or depth
    workflows: list[Workflow]


class _Thread(NamedTuple):
    start: int
    end: int
    messages: int
    replies: int


def delegation_of(history: History) -> Delegation:
    """Find a session's agents and workflows, each with its parent, its times and its status."""
    has_threads = any(thread != MAIN for tallies in history.tallies.values() for thread in tallies)
    has_calls = any(one.file.run or one.facts.spawns or one.facts.workflow_calls for one in history.files)
    return _Delegator(history).result() if has_threads or has_calls else Delegation({}, [])


class _Delegator:
    def __init__(self, history: History) -> None:
        self.threads = _threads(history)
        self.spawns: dict[str, Dated[Spawn]] = {}
        for found in history.dated(lambda facts: facts.spawns):  # A fork agent's log may repeat its parent's calls.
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
        self.parts_of = {run.id: run_stretches(run) for run in self.runs.values()}
        self.messages = _messages(history)
        self.news: dict[str, list[Answer]] = defaultdict(list)
        for answer in answers:
            for name in {answer.call, answer.task} - {""}:
                self.news[name].append(answer)
        self.housekeepers = {agent for agent, opening in self.openings.items() if opening.is_housekeeping}
        evidence = Evidence(self.spawns, self.metas, answers, self.openings, {record for record, _ in called})
        started_by_runs = {
            a for run in self.runs.values() for a in run.started if not self.metas.get(a, _NO_META).parent
        }
        self.links = link_spawns(evidence, no_guessing=self.housekeepers | started_by_runs)

    def result(self) -> Delegation:
        taken = {link.call for link in self.links.values()}
        resumable = {*self.links, *self.threads}
        for call in self.spawns.keys() - taken:  # Their logs are gone, or cannot be told from another's.
            if not any(answer.status == "denied" or answer.task in resumable for answer in self.news[call]):
                self.links[call] = Link(call, "spawn")
        known = {*self.links, *self.run_of, *self.metas}
        housekeepers = {
            agent
            for agent, thread in self.threads.items()
            if agent == _MODEL_CALLS
            or agent.startswith("acompact-")
            or (agent not in known and thread.messages == thread.replies == 1)
        } | (self.housekeepers - self.links.keys())
        agents = {
            agent: self._agent(agent) for agent in {*self.threads, *self.links, *self.run_of} - housekeepers - {MAIN}
        }
        cyclic = in_cycles({agent.id: agent.parent for agent in agents.values()})
        for agent in list(agents.values()):
            if agent.id in cyclic or (agent.parent != MAIN and agent.parent not in agents):
                agents[agent.id] = agent._replace(parent=None, linked_by="", call="")
        order = {call: place for place, call in enumerate(self.spawns)}
        ranked = sorted(agents.values(), key=lambda agent: (agent.start, order.get(agent.call, 0), agent.id))
        members = defaultdict(list)
        for agent in ranked:
            members[agent.run_id].append(agent)
        workflows = [workflow_of(run, self.parts_of[run.id], members[run.id]) for run in self.runs.values()]
        workflows.sort(key=lambda workflow: (workflow.start, workflow.run_id))
        return Delegation({agent.id: agent for agent in ranked}, workflows)

    def _agent(self, agent_id: str) -> Agent:
        meta, thread = self.metas.get(agent_id, _NO_META), self.threads.get(agent_id)
        agent, run = self._placed(agent_id, meta)
        member = run.members.get(agent_id, _NO_MEMBER) if run else _NO_MEMBER
        start = agent.start or member.start or (thread.start if thread else 0)
        spans = self._spans(agent, start, member, run)
        attempt, retry_of = self.attempts.get(agent_id, (1, ""))
        opening = None if meta.is_fork else self.openings.get(agent_id)  # A fork may open with its parent's prompt.
        if thread is None:  # Its parent was told a little of it when it ended.
            for answer in (*self.news.get(agent.call, ()), *self.news.get(agent_id, ())):
                agent = agent._replace(
                    tool_calls=answer.tool_calls or agent.tool_calls,
                    context_tokens=answer.tokens or agent.context_tokens,
                )
        return agent._replace(
            prompt=agent.prompt or (opening.prompt_line if opening else ""),
            run_id=run.id if run else "",
            description=agent.description or member.label or meta.description,
            name=meta.name or next((answer.name for answer in self.news.get(agent_id, ()) if answer.name), ""),
            agent_type=agent.agent_type or meta.agent_type or ("workflow-subagent" if agent_id in self.run_of else ""),
            model=model_name(meta.model or agent.model),
            status=spans[-1].status,
            phase=member.phase or meta.phase or agent.phase,
            attempt=attempt,
            retry_of=retry_of,
            start=start,
            end=spans[-1].end if start else 0,
            runs=spans if len(spans) > 1 else (),
            has_log=thread is not None,
        )

    def _spans(self, agent: Agent, start: int, member: RunAgent, run: RunFacts | None) -> list[RunSpan]:
        """List an agent's runs, each with its start, its end and how it ended."""
        news = self.news.get(agent.id, [])
        resumes = {a.call: a.time for a in news if a.source == "resume"}
        resumes |= {a.call: self.spawns[a.call].time for a in news if a.call != agent.call and a.call in self.spawns}
        news = [answer for name in (agent.call, agent.id, *resumes) for answer in self.news.get(name, ())]
        thread, messages = self.threads.get(agent.id), self.messages.get(agent.id, [])
        parts = stretches(start, news, list(resumes.values()), messages)
        first_status = member.status or ("running" if agent.call else "unknown")
        spans = []
        for number, part in enumerate(parts, 1):
            if number < len(parts):
                written = max((m.time for m in messages if m.time < parts[number].start), default=0)
            else:
                written = thread.end if thread else 0
            status = first_status if number == 1 else "running"
            if run and status == member.status == "running" and status_at(run, self.parts_of[run.id], start) in FAILED:
                status = "stopped"
            end = max(_end_of(part, written), start + member.duration_ms)
            spans.append(RunSpan(number, part.start, end, part.ending.status if part.ending else status))
        return spans

    def _placed(self, agent_id: str, meta: AgentMeta) -> tuple[Agent, RunFacts | None]:
        """Return an agent with its parent and what its spawn says of it, and the workflow run that it is part of."""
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
    """Return the first and last time and the message counts of each thread but the main one."""
    threads: dict[str, _Thread] = {}
    for tallies in history.tallies.values():
        for name, tally in tallies.items():
            if name != MAIN:
                known = threads.get(name) or _Thread(min(tally.times), 0, 0, 0)
                counts = known.messages + tally.having(MESSAGE), known.replies + tally.having(ASSISTANT)
                threads[name] = _Thread(known.start, max(tally.times), *counts)
    return threads


def _answers(history: History, spawns: Mapping[str, Dated[Spawn]]) -> list[Answer]:
    """List what the logs report of spawns and workflows, without the results that a fork agent made up.

    A fork agent's log closes the calls that it inherited with results of its own, which say nothing about them.
    """
    return [
        answer
        for log in history.logs
        for answer in log.facts.answers
        if answer.source != "result"
        or answer.call not in spawns
        or log.stored.file.agent in ("", spawns[answer.call].thread)
    ]


def _messages(history: History) -> dict[str, list[Message]]:
    """List each agent's messages in order of time."""
    messages = defaultdict(list)
    for log in history.logs:
        names = log.facts.names
        for day, time, flags, thread in zip(log.days, log.times, log.flags, log.threads, strict=True):
            if day and flags & MESSAGE and names[thread] != MAIN:
                messages[names[thread]].append(Message(time, bool(flags & ASSISTANT)))
    return {thread: sorted(found) for thread, found in messages.items()}


def _end_of(part: Stretch, written: int) -> int:
    """Return when an agent's run ended. `written` is the time of its last record in the run, or 0 if it has no log."""
    start, ending = part
    end = max(start, written)
    if not ending:
        return end
    if not written:
        end = start + ending.duration_ms
    if ending.source == "notice" or not ending.duration_ms:
        return max(end, ending.time)
    # The results of parallel calls may be written together, once the slowest has ended.
    return max(end, start + min(ending.duration_ms, ending.time - start))
