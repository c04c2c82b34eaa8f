"""What pages show. These are all that templates see, and only after the privacy gate.

Times are UTC milliseconds. Cards store these by name, and copied templates use them: add fields, never rename one.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from daybook.model.errors import BuildWarning
from daybook.model.facts import Task
from daybook.model.text import Date, Id, OwnWords, PromptLine, Status, composed

YOLO = "bypassPermissions"
FAILED = ("failed", "killed", "stopped")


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


class Approval(NamedTuple):
    kind: Annotated[str, OwnWords(frozenset({"denied", "approved", "edited", "refused"}))]
    time: int
    call: Id
    tool: str
    reason: str
    thread: Id


class ModeChange(NamedTuple):
    time: int
    mode: str


class TaskList(NamedTuple):
    thread: Id  # whose checklist this is; empty for the session's task list
    tasks: Sequence[Task]
    watermark: int = 0

    @property
    def blocked(self) -> list[Task]:
        unfinished = {task.id for task in self.tasks if task.status != "completed"}
        return [task for task in self.tasks if task.id in unfinished and unfinished.intersection(task.blocked_by)]


class ChainNode(NamedTuple):
    id: Id
    depth: int
    state: Literal["shown", "outside", "missing"]  # outside the report's range or projects
    forked_at: int = 0
    stored_title: str = ""
    prompt: PromptLine = ""
    first_day: Date = ""
    last_day: Date = ""
    messages: int = 0

    @property
    def title(self) -> str:
        return title_of(self.id, self.stored_title, self.prompt) if self.state == "shown" else self.id[:8]


class Kin(NamedTuple):
    """A session's place in its fork chain."""

    parent: Id = ""
    parent_message: Id = ""
    forks: Sequence[Id] = ()
    chain: Sequence[ChainNode] = ()
    more: int = 0  # relatives left out of a long chain
    forked_at: int = 0


class Session(NamedTuple):
    """A session over some of its days: one for a day's card, all that the report has for its own page."""

    id: Id
    days: Sequence[Date]
    start: int
    end: int
    stored_title: str = ""
    prompt: PromptLine = ""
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
    about: Session
    details: Sequence[tuple[str, int]] = ()

    @property
    def session(self) -> str:
        return self.about.id

    @property
    def title(self) -> str:
        return self.about.title

    @property
    def project(self) -> str:
        return self.about.project


class Project(NamedTuple):
    name: str
    figures: Figures
    work: Work
    sessions: Sequence[Session]


class Day(NamedTuple):
    date: Date
    figures: Figures
    projects: Sequence[Project]
    sessions: Sequence[Session]
    models: Sequence[Spend]
    concerns: Sequence[Concern]
    warnings: Sequence[BuildWarning]


class DayTotals(NamedTuple):
    """All that an index needs of a day. A site's manifest stores it."""

    date: Date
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
