"""Defines what pages and listings show. These types are all that templates see, and only after the privacy gate.

Times are UTC milliseconds. Cards store these by name, and copied templates use them: add fields, never rename one.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Annotated, Literal, NamedTuple

from daybook.model.active_time import joined_spans, union_ms
from daybook.model.agents import Agent, Workflow
from daybook.model.combining import (
    ALL,
    ANY,
    BY_NAME,
    GIVEN,
    JOINED,
    LATEST,
    LATEST_SET,
    MAX,
    MIN,
    SUM,
    UNION,
    Rule,
    combinable,
    combined,
    each_by,
    grouped,
    over_items,
)
from daybook.model.errors import BuildWarning
from daybook.model.headlines import (
    CLAUDE_CODE,
    AgentName,
    Clues,
    best_clues,
    best_prompt,
    headline_of,
    product,
    short_id,
    title_of,
)
from daybook.model.limits import UNKNOWN_LIMITS, Fallback, Limits
from daybook.model.money import Money
from daybook.model.outcomes import Check, Extensions, Friction, Moment, OpenItem
from daybook.model.places import HIDDEN_FOLDER
from daybook.model.spend import Spend, Spends, total_spend
from daybook.model.tasks import TaskList
from daybook.model.text import Date, Id, OwnWords, PromptLine, RecapText
from daybook.model.work import OUTCOMES, PullRow, Work, total_work

YOLO = "bypassPermissions"
DECIDERS = frozenset({"person", "rule", "hook", "mode", "classifier", "reviewer", "nobody"})


@combinable
class Figures(NamedTuple):
    user_messages: Annotated[int, SUM] = 0
    assistant_messages: Annotated[int, SUM] = 0
    sidechain_messages: Annotated[int, SUM] = 0
    prompts: Annotated[int, SUM] = 0
    tool_calls: Annotated[int, SUM] = 0
    denials: Annotated[int, SUM] = 0
    active_ms: Annotated[int, GIVEN] = 0
    spend: Annotated[Spend, Rule(total_spend)] = Spend()

    @property
    def messages(self) -> int:
        return self.user_messages + self.assistant_messages + self.sidechain_messages


def total_figures(parts: Sequence[Figures], active_ms: int) -> Figures:
    """Add figures up. Their active times may overlap, so the caller works that one out."""
    if len(parts) == 1 and parts[0].active_ms == active_ms:
        return parts[0]
    return combined(Figures, parts, active_ms=active_ms)


DaysFigures = Annotated[Figures, Rule(lambda days: total_figures(days, sum(day.active_ms for day in days)))]
"""Figures that are added only to those of other days, so that active time cannot overlap."""


@combinable
class Share(NamedTuple):
    """The part of a portion's cost and time that had one outcome, and that went into one pull request or none."""

    outcome: Annotated[str, OwnWords(frozenset(OUTCOMES)), LATEST]
    pull: Annotated[PullRow | None, LATEST_SET] = None
    spend: Annotated[Spend, Rule(total_spend)] = Spend()
    active_ms: Annotated[int, SUM] = 0

    @property
    def identity(self) -> object:
        return self.outcome, self.pull and self.pull.identity


Shares = Annotated[Sequence[Share], each_by("identity")]
"""Shares add up to their portion's spend. With none, as on a card from before them, all of it is `unknown`."""


def total_shares(shares: Iterable[Share]) -> list[Share]:
    """Add up the shares of each outcome and pull request."""
    return list(each_by("identity").combine([shares]))


@combinable
class Portion(NamedTuple):
    """What a session did in one checkout, on one branch. A card's portions add up to it."""

    project: Annotated[str, LATEST]
    folder: Annotated[str, LATEST]
    branch: Annotated[str, LATEST] = ""
    figures: Annotated[Figures, GIVEN] = Figures()
    active: Annotated[Sequence[tuple[int, int]], GIVEN] = ()
    models: Spends = ()
    work: Annotated[Work, Rule(total_work)] = Work()  # without tasks, which have no folder
    # These are the folders below `folder` that it worked in, kept for a later filter to test.
    visited: Annotated[Sequence[str], UNION] = ()
    repository: Annotated[str, LATEST] = ""  # what `folder` is a worktree of
    remote: Annotated[str, LATEST] = ""  # the project's: host/owner/name
    shares: Shares = ()
    money: Money = Money()


def total_portion(parts: Sequence[Portion]) -> Portion:
    """Add up portions of one session. The time between two of them is active too, if it is short."""
    active = joined_spans(span for part in parts for span in part.active)
    figures = total_figures([part.figures for part in parts], union_ms(active))
    return combined(Portion, parts, figures=figures, active=active) if parts else Portion("", "")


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
    """One session as it is drawn in a fork chain."""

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
    is_last_active: bool = False  # This is the latest fork, or the chain's root if that was worked on later.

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


class HelperRun(NamedTuple):
    """A headless session that another session's shell started. It is a session of its own, with its own card."""

    id: Id
    agent: AgentName
    date: Date
    start: int
    branch: str = ""
    is_review: bool = False
    spend: Spend = Spend()

    @property
    def label(self) -> str:
        """Say what the run was, without a word of its prompt."""
        if self.is_review:
            return f"{product(self.agent)} review" + (f" of {self.branch}" if self.branch else "")
        return f"{product(self.agent)} run" + (f" on {self.branch}" if self.branch else "")


def _mode_changes(changes: Iterable[ModeChange]) -> list[ModeChange]:
    """Drop each change to the mode that was already in force."""
    return [next(same) for _, same in groupby(changes, key=lambda change: change.mode)]


def _last_approvals(approvals: Iterable[Approval]) -> list[Approval]:
    """Keep the last decision on each call."""
    return list({one.call or one: one for one in approvals}.values())


def _total_portions(portions: Iterable[Portion]) -> list[Portion]:
    """Add up the portions of each checkout and branch, and list the busiest first."""
    alike = grouped(portions, lambda one: (one.project, one.folder, one.branch, HIDDEN_FOLDER in one.visited))
    return sorted(map(total_portion, alike.values()), key=lambda portion: -portion.figures.messages)


@combinable
class Session(NamedTuple):
    """A session over some of its days: one for a day's card, all that the report has for its own page."""

    id: Annotated[Id, LATEST]
    days: Annotated[Sequence[Date], UNION]
    start: Annotated[int, MIN]
    end: Annotated[int, MAX]
    stored_title: Annotated[str, LATEST_SET] = ""
    prompt: Annotated[PromptLine, Rule(best_prompt)] = ""
    project: Annotated[str, GIVEN] = ""
    sources: Annotated[Sequence[str], UNION] = ()
    branch: Annotated[str, GIVEN] = ""
    version: Annotated[str, GIVEN] = ""
    figures: Annotated[Figures, GIVEN] = Figures()
    active: Annotated[Sequence[tuple[int, int]], GIVEN] = ()
    models: Spends = ()
    agent_types: Spends = ()
    tools: Annotated[Sequence[tuple[str, int]], BY_NAME] = ()
    work: Annotated[Work, Rule(total_work)] = Work()
    agents: Annotated[Sequence[Agent], GIVEN] = ()  # depth first; unlinked ones last
    workflows: Annotated[Sequence[Workflow], GIVEN] = ()
    main_spend: Annotated[Spend | None, GIVEN] = None  # with housekeeping, what no agent in the tree spent
    housekeeping_spend: Annotated[Spend | None, GIVEN] = None
    modes: Annotated[Sequence[ModeChange], over_items(_mode_changes)] = ()
    is_yolo: Annotated[bool, ANY] = False
    pending_agents: Annotated[int, MAX] = 0
    pending_workflows: Annotated[int, MAX] = 0
    approvals: Annotated[Sequence[Approval], over_items(_last_approvals)] = ()
    other_approvals: Annotated[int, SUM] = 0
    task_lists: Annotated[Sequence[TaskList], LATEST] = ()
    kin: Annotated[Kin, LATEST] = Kin()
    is_housekeeping: Annotated[bool, ALL] = False
    skipped_lines: Annotated[int, MAX] = 0
    warnings: Annotated[Sequence[BuildWarning], UNION] = ()
    clues: Annotated[Clues, Rule(best_clues)] = Clues()
    recap: Annotated[RecapText, LATEST_SET] = ""
    open: Annotated[Sequence[OpenItem], LATEST] = ()  # worst first
    last_check: Annotated[Check | None, LATEST_SET] = None
    friction: Friction = Friction(is_partial=True)
    extensions: Extensions = Extensions()
    # This is the main thread's size in tokens over time, thinned out.
    context: Annotated[Sequence[tuple[int, int]], JOINED] = ()
    moments: Annotated[Sequence[Moment], JOINED] = ()
    portions: Annotated[Sequence[Portion], over_items(_total_portions)] = ()
    # A session that also worked outside the project filter is withheld: it has only figures, commits and files.
    is_withheld: Annotated[bool, ANY] = False
    agent: Annotated[AgentName, LATEST] = CLAUDE_CODE
    names_agent: Annotated[bool, LATEST] = False  # its report has sessions of another agent too
    shares: Shares = ()  # These are those of all its portions.
    money: Money = Money()
    # A session over several days has what each of them cost. A card has none.
    daily: Annotated[Sequence[tuple[Date, Spend]], GIVEN] = ()
    is_review: Annotated[bool, ALL] = False  # It did nothing but have the agent review the branch.
    started_by: Annotated[Id, LATEST_SET] = ""  # It is a helper run of that session.
    helpers: Annotated[Sequence[HelperRun], JOINED] = ()  # What they cost is in their own figures, not in this one's.
    limits: Limits = UNKNOWN_LIMITS
    fallbacks: Annotated[Sequence[Fallback], JOINED] = ()

    @property
    def helpers_spend(self) -> Spend:
        return total_spend(helper.spend for helper in self.helpers)

    @property
    def title(self) -> str:
        return title_of(self.id, self.stored_title, self.prompt, self.agent)

    @property
    def product(self) -> str:
        return product(self.agent)

    @property
    def person(self) -> str:
        """Return the label of the session's source, or an empty string if that has none."""
        return self.sources[0] if self.sources else ""

    @property
    def headline(self) -> str:
        """Return what people see wherever the session is named. Most have a stored title, which spares the rest."""
        return self.stored_title or headline_of(self.title, self.stored_title, self.prompt, self.clues)


class Listed(NamedTuple):
    """One line of `daybook list`."""

    node: ChainNode
    project: str
    start: int
    end: int
    prompts: int
    parent_message: Id
    ancestor: ChainNode | None
    descendants: Sequence[ChainNode]
    started_by: Id = ""


def pulls_named(session: Session) -> list[PullRow]:
    """List the pull requests that a session opened, linked to or spent on. One may come more than once."""
    work = session.work
    return [*work.pull_requests, *work.linked_pull_requests, *(share.pull for share in session.shares if share.pull)]
