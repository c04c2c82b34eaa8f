"""What pages show. These are all that templates see, and only after the privacy gate.

Times are UTC milliseconds. Cards store these by name, and copied templates use them: add fields, never rename one.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from daybook.model.agents import Agent, Workflow
from daybook.model.errors import BuildWarning
from daybook.model.spend import Spend
from daybook.model.tasks import TaskList
from daybook.model.text import Date, Id, OwnWords, PromptLine
from daybook.model.work import Work

YOLO = "bypassPermissions"
DECIDERS = frozenset({"person", "rule", "hook", "mode", "classifier", "nobody"})


def title_of(session: str, stored: str, prompt: str) -> str:
    return stored or prompt or f"claude-code session {session[:8]}"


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


class Approval(NamedTuple):
    kind: Annotated[str, OwnWords(frozenset({"denied", "approved", "edited", "refused"}))]
    time: int
    call: Id
    tool: str
    reason: str
    thread: Id
    by: Annotated[str, OwnWords(DECIDERS)] = ""  # empty when the log does not say


class ModeChange(NamedTuple):
    time: int
    mode: str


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
    is_latest: bool = False  # the chain's most recently active fork
    skipped: int = 0  # sessions between it and the one that it is drawn under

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
    main_spend: Spend | None = None  # with housekeeping, what no agent in the tree spent
    housekeeping_spend: Spend | None = None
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
