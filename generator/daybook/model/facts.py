"""Defines the facts: what one file says, without its conversation. They are what the ledger stores.

Times are UTC milliseconds. `at` is the position in `Facts.records` of the record that a fact came from, which
gives it a day, an agent, and an owner when the record has been copied. Facts are stored by name, so fields
and columns may be added, removed and reordered; one that changes its meaning or type needs a new name.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from daybook.model.agents import AgentMeta, Answer, Opening, Run, RunAgent, Spawn, WorkflowCall
from daybook.model.errors import LINE_REFUSED, MALFORMED_LINES, NO_TIME, UNKNOWN_FORMAT
from daybook.model.layout import layout_of, names_in
from daybook.model.limits import FallbackFact, LimitFact
from daybook.model.outcomes import CheckRun, Incident, Recap
from daybook.model.rows import Rows
from daybook.model.tasks import Checklist, Task, TaskChange, TaskListing, TaskName
from daybook.model.work import Clone, Commit, FileChange, PullRequest, Push, Worktree

# These are the bits of `Record.flags`.
USER, ASSISTANT, SIDECHAIN, PROMPT, FORGOTTEN, COPY = 1, 2, 4, 8, 16, 32
MESSAGE = USER | ASSISTANT
NOT_OWN = FORGOTTEN | COPY  # known to be another session's, whether or not that one's log was seen

MAIN = "main"
"""The thread of a session that a person talks to. Every other thread is named by its agent's id."""


class Record(NamedTuple):
    """One record of a log, reduced to numbers."""

    key: int
    time: int
    flags: int
    place: int  # into Facts.places
    thread: int  # into Facts.names


class Usage(NamedTuple):
    """The tokens of one API call, at the largest counts that any record gives for it."""

    key: int
    at: int
    model: int  # into Facts.names
    fast: int
    input: int
    output: int
    cache_write: int
    cache_write_1h: int  # the part of cache_write that is kept for an hour
    cache_read: int
    searches: int
    regional: int = 0  # served in a chosen region, at a premium
    tier: int = 0  # This is 1 more than the index in Facts.names of its service tier, or 0 if it names none.

    @property
    def context(self) -> int:
        """Return the size in tokens of everything that was sent to the model."""
        return self.input + self.cache_write + self.cache_read

    def at_largest(self, other: "Usage") -> "Usage":
        """Return this call with the larger of each count that it and another copy of it have."""
        largest = Usage._make(map(max, self, other))
        return largest._replace(key=self.key, at=self.at, model=self.model, tier=self.tier)


class Call(NamedTuple):
    """One call of a tool."""

    key: int
    at: int
    tool: int  # into Facts.names
    ran: int


class Place(NamedTuple):
    """The working folder, git branch and agent version under which a record was written."""

    cwd: str
    branch: str
    version: str


class Prompt(NamedTuple):
    at: int
    line: str
    is_command: bool


class Decision(NamedTuple):
    """An approval or a denial of a tool call."""

    at: int
    kind: str  # denied, approved (by a person), edited, refused (by the model)
    call: str
    tool: str
    reason: str
    by: str = ""  # person, rule, hook, mode, classifier, reviewer, or nobody when no one was there to ask


class Mode(NamedTuple):
    """A change of the permission mode or of plan mode."""

    at: int  # the first record under the new value
    track: str  # permission or mode
    value: str


class Mark(NamedTuple):
    """How many agents or workflows were pending when a record was written."""

    at: int
    kind: str  # pending_agents, pending_workflows
    size: int


class Title(NamedTuple):
    rank: int  # one of TITLE_RANKS
    text: str
    leaf: int = 0  # the key of a record in another file, whose session this titles


CUSTOM, GENERATED, SUMMARY, NAME = 3, 2, 1, 4
TITLE_RANKS = (SUMMARY, NAME, GENERATED, CUSTOM)  # weakest first


class StatedCost(NamedTuple):
    """The agent's own running total for one model, which may include the history that a fork copied."""

    model: str
    usd: float
    input: int
    output: int
    cache_write: int
    cache_write_1h: int
    cache_read: int
    searches: int


class Launch(NamedTuple):
    """A shell call that ran a coding agent. The call ended at the time of its record."""

    at: int
    agent: str
    folder: str  # It is empty if only the shell could tell.
    start: int
    is_detached: bool  # The call returned without waiting for the agent.


class Fork(NamedTuple):
    parent: str
    message: str
    time: int  # 0 when the log does not say


@dataclass(slots=True, repr=False)
class Facts:
    """Everything that daybook keeps of one file. It is filled while the file is read, and not changed after."""

    session: str = ""
    checksum: int = 0  # CRC-32 of the file's bytes: it shows an edit that changes no fact
    lines: int = 0
    malformed: int = 0
    refused: int = 0
    unknown_format: int = 0  # 1 for a log that holds something, but nothing that its reader knows
    watermark: int = 0
    is_headless: bool = False  # A program started the session, with no one at a terminal or an editor.
    relocated_to: str = ""
    origin: str = ""  # of the folder that it started in: host/owner/name, or a path on the same machine
    records: Rows[Record] = field(default_factory=lambda: Rows(Record))
    usage: Rows[Usage] = field(default_factory=lambda: Rows(Usage))
    calls: Rows[Call] = field(default_factory=lambda: Rows(Call))
    names: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    openings: list[Opening] = field(default_factory=list)
    spawns: list[Spawn] = field(default_factory=list)
    workflow_calls: list[WorkflowCall] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    pull_requests: list[PullRequest] = field(default_factory=list)
    pushes: list[Push] = field(default_factory=list)
    worktrees: list[Worktree] = field(default_factory=list)
    clones: list[Clone] = field(default_factory=list)
    file_changes: list[FileChange] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)
    limits: list[LimitFact] = field(default_factory=list)
    fallbacks: list[FallbackFact] = field(default_factory=list)
    checks: list[CheckRun] = field(default_factory=list)
    launches: list[Launch] = field(default_factory=list)
    recaps: list[Recap] = field(default_factory=list)
    modes: list[Mode] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    task_changes: list[TaskChange] = field(default_factory=list)
    task_names: list[TaskName] = field(default_factory=list)
    task_listings: list[TaskListing] = field(default_factory=list)
    checklists: list[Checklist] = field(default_factory=list)
    titles: list[Title] = field(default_factory=list)
    forks: list[Fork] = field(default_factory=list)
    continued_in: list[str] = field(default_factory=list)  # sessions that go on from this one
    stated_costs: list[StatedCost] = field(default_factory=list)
    metas: list[AgentMeta] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    run_agents: list[RunAgent] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    unknown: frozenset[str] = frozenset()  # the fields and columns that the file's reader did not collect

    def knows(self, name: str) -> bool:
        """Return whether a field (`commits`) or a column (`usage.searches`) was collected.

        If it was not, its zero means nothing.
        """
        if name not in _NAMES:
            raise ValueError(f"no fact is named '{name}'")
        return name not in self.unknown and name.partition(".")[0] not in self.unknown

    @property
    def warning(self) -> str:
        """Return the warning that the file deserves, or an empty string if it was read well."""
        if self.refused:
            return LINE_REFUSED
        if self.lines >= 10 and self.malformed * 5 > self.lines:
            return MALFORMED_LINES
        if self.unknown_format:
            return UNKNOWN_FORMAT
        is_undated = not any(self.records.column("time"))
        return NO_TIME if is_undated and any(flags & MESSAGE for flags in self.records.column("flags")) else ""


_NAMES = frozenset(names_in(layout_of(Facts)))
