"""Collects what a log says about agents and workflows."""

from collections import Counter, defaultdict

from daybook.model.agents import Answer
from daybook.model.facts import MAIN, Facts
from daybook.readers.claude import agents, workflows
from daybook.readers.claude.calls import Outcome, ToolCall
from daybook.readers.protocol import Entry


class AgentReader:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._workflows_in: dict[str, set[str]] = {}  # each thread's unanswered Workflow calls
        # Each answer is counted by the type of record that it came in.
        self._times_seen: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)

    def new_turn(self) -> None:
        """Forget the workflow runs still unanswered when a person types again, since those have died."""
        self._workflows_in.pop(MAIN, None)

    def opening(self, entry: Entry, at: int) -> None:
        self._facts.openings.append(agents.opening(entry, at))

    def call(self, call: ToolCall, at: int) -> None:
        if call.name in agents.SPAWNERS and call.id:
            runs = self._workflows_in.get(call.thread, set())
            self._facts.spawns.append(agents.spawn(call, at, next(iter(runs)) if len(runs) == 1 else ""))
        elif call.name == workflows.WORKFLOW and call.id:
            self._facts.workflow_calls.append(workflows.workflow_call(call, at))
            self._workflows_in.setdefault(call.thread, set()).add(call.id)

    def outcome(self, outcome: Outcome, at: int, time: int) -> None:
        if outcome.call.name in agents.SPAWNERS:
            self._answer(agents.result(outcome, at, time))
        elif outcome.call.name == workflows.WORKFLOW:
            self._workflows_in.get(outcome.call.thread, set()).discard(outcome.call.id)
            self._answer(workflows.result(outcome, at, time))
        elif outcome.call.name == agents.MESSENGER and (resume := agents.resume(outcome, at, time)):
            self._answer(resume)

    def progress_or_notices(self, entry: Entry, at: int) -> None:
        """Record an agent's progress or end from any record that is not a reply or a lone tool result."""
        if entry.type == "progress":
            if answer := agents.progress(entry, at):
                self._answer(answer)
            return
        for notice in agents.notices(entry):
            answer = Answer(at, entry.time, "notice", notice.call, notice.task, notice.status, notice.duration_ms)
            self._answer(answer._replace(tokens=notice.tokens, tool_calls=notice.tool_calls), entry.type)

    def _answer(self, answer: Answer, record_type: str = "") -> None:
        """Record an answer, unless it repeats one.

        One notice comes in several types of record. If it comes twice in one type, it may end a second run.
        """
        seen = self._times_seen[answer.source, answer.call, answer.task, answer.status, answer.duration_ms]
        most = max(seen.values(), default=0)
        seen[record_type] = seen[record_type] + 1 if record_type else 1
        if seen[record_type] > most:
            self._facts.answers.append(answer)
