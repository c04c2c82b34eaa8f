"""Agents and workflows: the evidence in the logs, and the tree that a report shows."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from daybook.model.spend import Spend
from daybook.model.text import Id, OwnWords, PromptLine, Status, composed


class Opening(NamedTuple):
    """How an agent's transcript begins: the child's half of the evidence for its parent."""

    at: int
    agent: str
    prompt_key: int
    source_call: str
    source_record: int
    is_housekeeping: bool
    prompt_line: str


class Spawn(NamedTuple):
    at: int
    call: str
    description: str
    agent_type: str
    model: str
    prompt_line: str
    prompt_key: int
    phase: str
    workflow_call: str  # the Workflow call that was still unanswered


class WorkflowCall(NamedTuple):
    at: int
    call: str
    name: str
    phases: Sequence[str]


class Answer(NamedTuple):
    """News of a spawn or a workflow: its `result`, a `progress` record, or a background task's `notice`."""

    at: int
    time: int
    source: str
    call: str
    task: str  # an agent's id, or a workflow's task id
    status: str  # "running" until it ends
    duration_ms: int = 0
    run_id: str = ""
    name: str = ""


class AgentMeta(NamedTuple):
    call: str
    parent: str
    agent_type: str
    description: str
    name: str
    model: str
    phase: str
    is_fork: bool


class Run(NamedTuple):
    name: str
    status: str
    phases: Sequence[str]


class RunAgent(NamedTuple):
    agent: str
    step: str  # retries share it
    label: str
    phase: str
    status: str
    start: int = 0
    duration_ms: int = 0


FAILED = ("failed", "killed", "stopped")


Evidence = Annotated[
    str,
    OwnWords(
        frozenset(
            {"meta", "result", "progress", "notice", "source-call", "source-record", "prompt", "run-folder", "spawn"}
        )
    ),
]


class Agent(NamedTuple):
    id: Id
    parent: Id | None = None
    depth: int = 0
    call: Id = ""
    run_id: Id = ""
    linked_by: Evidence = ""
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

    @property
    def label(self) -> str:
        return self.description or self.name or self.prompt or composed("agent {:.10}", self.id)


class Workflow(NamedTuple):
    run_id: Id
    call: Id
    name: str
    phases: Sequence[str]
    status: Status
    start: int
    end: int
    agents: Sequence[Id]
