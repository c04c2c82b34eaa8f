"""What pages and listings show. These are all that templates see, and only after the privacy gate.

Times are UTC milliseconds. Cards store these by name, and copied templates use them: add fields, never rename one.
"""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from daybook.model.agents import Agent, Workflow
from daybook.model.errors import BuildWarning
from daybook.model.headlines import CLAUDE_CODE, AgentName, Clues, headline_of, product, short_id, title_of
from daybook.model.outcomes import Check, Extensions, Friction, Moment, OpenItem
from daybook.model.spend import Spend
from daybook.model.tasks import TaskList
from daybook.model.text import Date, Id, OwnWords, PromptLine, RecapText
from daybook.model.work import Work

YOLO = "bypassPermissions"
DECIDERS = frozenset({"person", "rule", "hook", "mode", "classifier", "reviewer", "nobody"})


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


class Portion(NamedTuple):
    """What a session did in one checkout, on one branch. A card's portions add up to it."""

    project: str
    folder: str
    branch: str = ""
    figures: Figures = Figures()
    active: Sequence[tuple[int, int]] = ()
    models: Sequence[Spend] = ()
    work: Work = Work()  # without tasks, which have no folder
    visited: Sequence[str] = ()  # the folders below `folder` that it worked in, for a later filter to test
    repository: str = ""  # what `folder` is a worktree of
    remote: str = ""  # the project's: host/owner/name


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
    clues: Clues = Clues()
    agent: AgentName = CLAUDE_CODE

    @property
    def title(self) -> str:
        return (
            title_of(self.id, self.stored_title, self.prompt, self.agent)
            if self.state == "shown"
            else short_id(self.id)
        )

    @property
    def headline(self) -> str:
        return headline_of(self.title, self.stored_title, self.prompt, self.clues)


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
    clues: Clues = Clues()
    recap: RecapText = ""
    open: Sequence[OpenItem] = ()  # worst first
    last_check: Check | None = None
    friction: Friction = Friction(is_partial=True)
    extensions: Extensions = Extensions()
    context: Sequence[tuple[int, int]] = ()  # the main thread's size in tokens over time, thinned out
    moments: Sequence[Moment] = ()
    portions: Sequence[Portion] = ()
    is_withheld: bool = False  # it also worked outside the project filter, so it has only figures, commits and files
    agent: AgentName = CLAUDE_CODE
    names_agent: bool = False  # its report has sessions of another agent too

    @property
    def title(self) -> str:
        return title_of(self.id, self.stored_title, self.prompt, self.agent)

    @property
    def product(self) -> str:
        return product(self.agent)

    @property
    def person(self) -> str:
        """The label of its source, if that has one."""
        return self.sources[0] if self.sources else ""

    @property
    def headline(self) -> str:
        """What people see wherever the session is named."""
        return headline_of(self.title, self.stored_title, self.prompt, self.clues)


class Concern(NamedTuple):
    """A line under "Needs a look"."""

    kind: str  # worst first: error, checks, agent, question, denied, tasks, yolo
    about: Session
    details: Sequence[tuple[str, int]] = ()  # each text, and how often
    item: OpenItem | None = None

    @property
    def session(self) -> str:
        return self.about.id

    @property
    def title(self) -> str:
        return self.about.headline

    @property
    def project(self) -> str:
        return self.about.project


class Project(NamedTuple):
    name: str
    figures: Figures
    work: Work
    sessions: Sequence[Session]  # those whose main project it is
    models: Sequence[Spend] = ()
    friction: Friction = Friction()
    contributions: Sequence[Session] = ()  # every session that worked in it, with only its figures and work there


class Day(NamedTuple):
    date: Date
    figures: Figures
    projects: Sequence[Project]
    sessions: Sequence[Session]
    models: Sequence[Spend]
    attention: Sequence[Concern]
    warnings: Sequence[BuildWarning]
    friction: Friction = Friction()
    extensions: Extensions = Extensions()

    @property
    def concerns(self) -> list[Concern]:
        """Those kinds for which a template copied from 0.1.0 has words."""
        return [concern for concern in self.attention if concern.kind in ("agent", "denied", "yolo")]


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


class Listed(NamedTuple):
    """A line of `daybook list`."""

    node: ChainNode
    project: str
    start: int
    end: int
    prompts: int
    parent_message: Id
    ancestor: ChainNode | None
    descendants: Sequence[ChainNode]
