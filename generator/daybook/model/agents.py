"""Defines agents and workflows: the evidence of them in the logs, and the tree that a report shows."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from daybook.model.headlines import short_id
from daybook.model.spend import Spend
from daybook.model.text import Id, OwnWords, PromptLine, Status, composed


class Opening(NamedTuple):
    """How an agent's log begins, which is the agent's own half of the evidence for who spawned it."""

    at: int
    agent: str
    prompt_key: int
    source_call: str
    source_record: int
    is_housekeeping: bool
    prompt_line: str


class Spawn(NamedTuple):
    """A tool call that starts an agent."""

    at: int
    call: str
    description: str
    agent_type: str
    model: str
    prompt_line: str
    prompt_key: int
    phase: str
    workflow_call: str  # the Workflow call that was still unanswered
    name: str = ""
    team: str = ""


class WorkflowCall(NamedTuple):
    at: int
    call: str
    name: str
    phases: Sequence[str]


class Answer(NamedTuple):
    """A report on a spawn or a workflow: its `result`, a `progress` record, a task's `notice`, or a `resume`."""

    at: int
    time: int
    source: str
    call: str
    task: str  # an agent's id, or a workflow's task id
    status: str  # "running" until it ends
    duration_ms: int = 0
    run_id: str = ""
    name: str = ""
    tokens: int = 0  # the size of its context when it ended
    tool_calls: int = 0


class AgentMeta(NamedTuple):
    """What the meta file beside an agent's log says about the agent."""

    call: str
    parent: str
    agent_type: str
    description: str
    name: str
    model: str
    phase: str
    is_fork: bool
    team: str = ""


class Run(NamedTuple):
    """What one file or call says about a workflow run."""

    name: str
    status: str
    phases: Sequence[str]


class RunAgent(NamedTuple):
    """What a workflow's journal or run file says about one of its agents."""

    agent: str
    step: str  # retries share it
    label: str
    phase: str
    status: str
    start: int = 0
    duration_ms: int = 0


FAILED = ("failed", "killed", "stopped")
_EVIDENCE = frozenset(
    {
        "meta",
        "result",
        "progress",
        "notice",
        "source-call",
        "source-record",
        "prompt",
        "run-folder",
        "spawn",
        "teammate",
    }
)
LinkedBy = Annotated[str, OwnWords(_EVIDENCE)]
"""The kind of evidence that ties an agent to its parent."""


class RunSpan(NamedTuple):
    """One run of an agent or a workflow, from its start or a resume to its end."""

    number: int
    start: int
    end: int
    status: Status


class Agent(NamedTuple):
    """One agent in the delegation tree that a report shows."""

    id: Id
    parent: Id | None = None
    depth: int = 0
    call: Id = ""
    run_id: Id = ""
    linked_by: LinkedBy = ""
    description: str = ""
    prompt: PromptLine = ""
    name: str = ""
    agent_type: str = ""
    model: str = ""
    status: Status = "unknown"
    phase: str = ""
    attempt: int = 1
    start: int = 0
    end: int = 0
    tool_calls: int = 0
    spend: Spend = Spend()
    total: Spend = Spend()  # with its descendants
    has_log: bool = False
    runs: Sequence[RunSpan] = ()  # empty until it is resumed
    retry_of: Id = ""  # the first attempt at its workflow step
    is_made_good: bool = False  # it failed, but a retry or a resume has completed
    context_tokens: int = 0  # For one with no log, its parent was told that its context ended at this size.

    @property
    def spans(self) -> Sequence[RunSpan]:
        """Return all its runs, even if it has only one."""
        return self.runs or [RunSpan(1, self.start, self.end, self.status)]

    @property
    def duration_ms(self) -> int:
        """Return how long it ran, without the waits between its runs."""
        return sum(span.end - span.start for span in self.spans)

    @property
    def label(self) -> str:
        if named := self.description or self.name or self.prompt:
            return named
        length = max(10, len(short_id(self.id)))
        return composed("agent {:.{}}", self.id, length)  # A slice of the id would no longer be gated text.


class Workflow(NamedTuple):
    run_id: Id
    call: Id
    name: str
    phases: Sequence[str]
    status: Status
    start: int
    end: int
    agents: Sequence[Id]
    runs: Sequence[RunSpan] = ()  # empty until it is resumed
    is_made_good: bool = False  # it failed, but a resume has completed

    @property
    def spans(self) -> Sequence[RunSpan]:
        """Return all its runs, even if it has only one."""
        return self.runs or [RunSpan(1, self.start, self.end, self.status)]

    @property
    def duration_ms(self) -> int:
        """Return how long it ran, without the waits between its runs."""
        return sum(span.end - span.start for span in self.spans)
