"""What pages show. These are all that templates see, and only after the privacy gate.

Times are UTC milliseconds; dates are `YYYY-MM-DD` in the report's time zone.
"""

from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.errors import BuildWarning
from daybook.model.facts import Task

YOLO = "bypassPermissions"
FAILED = ("failed", "killed", "stopped")


class PromptLine(str):
    """The first line of a prompt. The gate knows it by its type, and lets it out only on request."""

    __slots__ = ()


NO_PROMPT = PromptLine()


def title_of(session: str, stored: str, prompt: str) -> str:
    return stored or prompt or f"claude-code session {session[:8]}"


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def total(self) -> int:
        return sum(self)


class Spend(NamedTuple):
    """Tokens and their price, for one model, project or agent type, or for everything."""

    name: str = ""
    tokens: Tokens = Tokens()
    usd: float = 0.0
    unpriced: int = 0  # tokens that `usd` leaves out


class Figures(NamedTuple):
    user_messages: int = 0
    assistant_messages: int = 0
    sidechain_messages: int = 0
    prompts: int = 0
    tool_calls: int = 0
    denials: int = 0
    active_ms: int = 0
    spend: Spend = Spend()

    @property
    def messages(self) -> int:
        return self.user_messages + self.assistant_messages + self.sidechain_messages


class CommitRow(NamedTuple):
    sha: str
    branch: str
    subject: str


class PullRow(NamedTuple):
    number: int
    url: str
    repository: str


class FileRow(NamedTuple):
    path: str
    added: int
    removed: int


class Work(NamedTuple):
    commits: Sequence[CommitRow] = ()
    pull_requests: Sequence[PullRow] = ()
    tasks: Sequence[str] = ()
    files: Sequence[FileRow] = ()

    @property
    def is_empty(self) -> bool:
        return not any(self)


class Agent(NamedTuple):
    id: str
    parent: str | None = None
    depth: int = 0
    call: str = ""
    run_id: str = ""
    linked_by: str = ""
    description: str = ""
    prompt: PromptLine = NO_PROMPT
    name: str = ""
    agent_type: str = ""
    model: str = ""
    status: str = "unknown"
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
        return self.description or self.name or self.prompt or f"agent {self.id[:10]}"


class Workflow(NamedTuple):
    run_id: str
    call: str
    name: str
    phases: Sequence[str]
    status: str
    start: int
    end: int
    agents: Sequence[str]


class Approval(NamedTuple):
    kind: str  # denied, approved, edited, refused
    time: int
    call: str
    tool: str
    reason: str
    thread: str


class ModeChange(NamedTuple):
    time: int
    mode: str


class TaskList(NamedTuple):
    thread: str  # whose checklist this is; empty for the session's task list
    tasks: Sequence[Task]
    watermark: int = 0

    @property
    def blocked(self) -> list[Task]:
        unfinished = {task.id for task in self.tasks if task.status != "completed"}
        return [task for task in self.tasks if task.id in unfinished and unfinished.intersection(task.blocked_by)]


class ChainNode(NamedTuple):
    id: str
    depth: int
    state: str  # shown, outside (the report's range or projects) or missing
    forked_at: int = 0
    stored_title: str = ""
    prompt: PromptLine = NO_PROMPT
    first_day: str = ""
    last_day: str = ""
    messages: int = 0

    @property
    def title(self) -> str:
        return title_of(self.id, self.stored_title, self.prompt) if self.state == "shown" else self.id[:8]


class Kin(NamedTuple):
    """A session's place in its fork chain."""

    parent: str = ""
    parent_message: str = ""
    forks: Sequence[str] = ()
    chain: Sequence[ChainNode] = ()
    more: int = 0  # relatives left out of a long chain


class Session(NamedTuple):
    """A session over some of its days: one for a day's card, all that the report has for its own page."""

    id: str
    days: Sequence[str]
    start: int
    end: int
    stored_title: str = ""
    prompt: PromptLine = NO_PROMPT
    project: str = ""
    sources: Sequence[str] = ()
    branch: str = ""
    version: str = ""
    figures: Figures = Figures()
    active: Sequence[tuple[int, int]] = ()
    models: Sequence[Spend] = ()
    agent_types: Sequence[Spend] = ()
    tools: Sequence[tuple[str, int]] = ()
    work: Work = Work()
    agents: Sequence[Agent] = ()  # depth first; unlinked ones last
    workflows: Sequence[Workflow] = ()
    modes: Sequence[ModeChange] = ()
    is_yolo: bool = False
    pending_agents: int = 0
    pending_workflows: int = 0
    approvals: Sequence[Approval] = ()
    other_approvals: int = 0
    task_lists: Sequence[TaskList] = ()
    kin: Kin = Kin()
    is_housekeeping: bool = False
    skipped_lines: int = 0
    warnings: Sequence[BuildWarning] = ()

    @property
    def title(self) -> str:
        return title_of(self.id, self.stored_title, self.prompt)


class Concern(NamedTuple):
    """A line under "Needs a look"."""

    kind: str  # yolo, denied, refused, agent, workflow, blocked
    session: str
    title: str
    project: str
    details: Sequence[tuple[str, int]] = ()


class Project(NamedTuple):
    name: str
    figures: Figures
    work: Work
    sessions: Sequence[Session]


class Day(NamedTuple):
    date: str
    figures: Figures
    projects: Sequence[Project]
    sessions: Sequence[Session]
    models: Sequence[Spend]
    concerns: Sequence[Concern]
    warnings: Sequence[BuildWarning]


class DayTotals(NamedTuple):
    """All that an index needs of a day. A site stores it, by position: a new field goes last."""

    date: str
    sessions: int
    figures: Figures
    commits: int
    concerns: int
    projects: Sequence[Spend]
    models: Sequence[Spend]
    agent_types: Sequence[Spend]


class Overview(NamedTuple):
    days: Sequence[DayTotals]
    sessions: int
    figures: Figures
    projects: Sequence[Spend]
    models: Sequence[Spend]
    agent_types: Sequence[Spend]
