"""Gathers each workflow run from its call, its answers, its run file, its journal and its script."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from daybook.model import files
from daybook.model.agents import Agent, Answer, Run, RunAgent, RunSpan, Workflow, WorkflowCall
from daybook.model.combining import overlaid
from daybook.model.facts import MAIN
from daybook.report.agents.runs import Stretch
from daybook.report.history import Dated, History


@dataclass(eq=False, repr=False)
class RunFacts:
    """Everything that a session's files say about one workflow run."""

    id: str
    call: Dated[WorkflowCall] | None = None
    answers: list[Answer] = field(default_factory=list)
    resumes: list[int] = field(default_factory=list)  # the times of the later calls
    described: list[Run] = field(default_factory=list)  # most trusted first
    members: dict[str, RunAgent] = field(default_factory=dict)

    @property
    def thread(self) -> str:
        return self.call.thread if self.call else MAIN

    @property
    def name(self) -> str:
        return next((run.name for run in self.described if run.name), "")

    @property
    def phases(self) -> Sequence[str]:
        return next((run.phases for run in self.described if run.phases), ())

    @property
    def stated_status(self) -> str:
        return next((run.status for run in self.described if run.status), "")

    @property
    def is_background(self) -> bool:
        return any(answer.source == "result" and answer.status == "running" for answer in self.answers)

    @property
    def started(self) -> list[str]:
        """List the agents that the workflow started itself.

        The journal or the run file decides, since the run's folder may also hold agents that those spawned in turn.
        """
        return [member.agent for member in self.members.values() if member.status] or list(self.members)

    def attempts(self) -> dict[str, tuple[int, str]]:
        """Return, for each agent, which attempt at its step it is and, for a retry, the agent that made the first."""
        tries: dict[str, list[str]] = defaultdict(list)
        for member in self.members.values():
            if member.step:
                tries[member.step].append(member.agent)
        return {a: (n, agents[0] if n > 1 else "") for agents in tries.values() for n, a in enumerate(agents, 1)}

    def add(self, news: RunAgent) -> None:
        """Add an agent to the run, or update what is known of it."""
        known = self.members.get(news.agent, news)
        self.members[news.agent] = overlaid(news, known)


def runs_of(history: History, answers: Sequence[Answer]) -> dict[str, RunFacts]:
    """Gather the facts of each of a session's workflow runs, by run id."""
    runs: dict[str, RunFacts] = {}
    for kind in (files.JOURNAL, files.RUN, files.AGENT_LOG, files.META):
        for stored in history.files:
            if stored.file.kind == kind and stored.file.run:
                run = runs.setdefault(stored.file.run, RunFacts(stored.file.run))
                run.described += stored.facts.runs
                for member in stored.facts.run_agents:
                    run.add(member)
                if stored.file.agent:
                    run.add(RunAgent(stored.file.agent, "", "", "", ""))
    news = defaultdict(list)
    for answer in answers:
        for name in {answer.call, answer.task if answer.source == "notice" else ""} - {""}:
            news[name].append(answer)
    calls = []
    for call in history.dated(lambda facts: facts.workflow_calls):
        own = news[call.fact.call]
        own = list(dict.fromkeys([*own, *(notice for answer in own for notice in news.get(answer.task, ()))]))
        if not any(answer.status == "denied" for answer in own):
            calls.append((call, own, next((answer.run_id for answer in own if answer.run_id), "")))
    for _, _, run_id in calls:
        if run_id:
            runs.setdefault(run_id, RunFacts(run_id))
    _add_scripts(history, runs)
    named = {run_id for _, _, run_id in calls}
    unanswered = Counter(call.fact.name for call, _, run_id in calls if not run_id)
    folders = defaultdict(list)
    for run in runs.values():
        if run.id not in named:
            folders[run.name].append(run.id)
    for call, own, run_id in calls:
        if not run_id and call.fact.name and unanswered[call.fact.name] == 1:
            # A run that died left no result to name its folder; a name that only one call and one folder have will do.
            same_named = folders[call.fact.name]
            run_id = same_named[0] if len(same_named) == 1 else ""
        run = runs.setdefault(run_id or call.fact.call, RunFacts(run_id or call.fact.call))
        if run.call:
            run.resumes.append(call.time)
        run.call = run.call or call
        run.answers += own
        run.described += [Run(call.fact.name, "", call.fact.phases), *(Run(answer.name, "", ()) for answer in own)]
    return runs


def _add_scripts(history: History, runs: dict[str, RunFacts]) -> None:
    """Add to each run the name and the phases that its script file gives."""
    for stored in history.files:
        if stored.file.kind == files.SCRIPT:
            words = stored.file.run.split("-")  # It is "<name>-<run>", and either may hold hyphens.
            for cut in range(1, len(words)):
                if run := runs.get("-".join(words[cut:])):
                    run.described += [*stored.facts.runs, Run("-".join(words[:cut]), "", ())]
                    break


def run_stretches(run: RunFacts) -> list[Stretch]:
    """Split a workflow's life into runs. Each call starts one, even when the one before died and left no end."""
    starts = [Stretch(start, None) for start in (run.call.time if run.call else 0, *sorted(run.resumes))]
    for answer in sorted(run.answers, key=lambda answer: answer.time):
        place = _stretch_at(answer.time, starts)
        known = starts[place].ending
        if answer.status != "running" and not (known and known.status == answer.status):
            starts[place] = starts[place]._replace(ending=answer)
    return starts


def workflow_of(run: RunFacts, parts: Sequence[Stretch], agents: Sequence[Agent]) -> Workflow:
    """Build the workflow that a report shows from its facts, its runs and its agents."""
    times = [[part.start, part.ending.time if part.ending else 0] for part in parts]
    for agent in agents:
        times[_stretch_at(agent.start, parts)] += agent.start, agent.spans[0].end
    spans = [
        RunSpan(place + 1, min(filter(None, found), default=0), max(found), _run_status(run, parts, place))
        for place, found in enumerate(times)
    ]
    phases = dict.fromkeys([*run.phases, *(agent.phase for agent in agents if agent.phase)])
    return Workflow(
        run.id,
        run.call.fact.call if run.call else "",
        run.name,
        list(phases),
        spans[-1].status,
        spans[0].start,
        spans[-1].end,
        [agent.id for agent in agents],
        spans if len(spans) > 1 else (),
    )


def status_at(run: RunFacts, parts: Sequence[Stretch], time: int) -> str:
    """Return the final status of the workflow's run that was going at that time."""
    return _run_status(run, parts, _stretch_at(time, parts))


def _stretch_at(time: int, parts: Sequence[Stretch]) -> int:
    """Return the index of the run that was going at that time."""
    return sum(part.start <= time for part in parts[1:])


def _run_status(run: RunFacts, parts: Sequence[Stretch], place: int) -> str:
    """Return the status of one of a workflow's runs.

    Each run writes the run file anew as it ends, so the file's status is that of the last run that ended.
    """
    ending = parts[place].ending
    is_stated = len(parts) == 1 or (ending and not any(part.ending for part in parts[place + 1 :]))
    return (run.stated_status if is_stated else "") or (ending.status if ending else "running")
