"""Defines how a session went and how it was left, as a log states it and as a report shows it."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from daybook.model.combining import ANY, BY_NAME, DOLLARS, SUM, combinable
from daybook.model.text import OwnWords

# These are the values of `Incident.kind`.
TOOL_ERROR, API_ERROR, RATE_LIMIT = "tool_error", "api_error", "rate_limit"
INTERRUPTION, COMPACTION = "interruption", "compaction"
GAVE_UP = "gave_up"  # a turn ended on an API error; its name is API_ERROR or RATE_LIMIT
ASKED, ANSWERED = "asked", "answered"  # the name of what was asked is "question" or "plan"
SKILL, COMMAND = "skill", "command"

LANDING_KINDS = ("uncommitted", "unmerged")
"""Such an item names files with edits in no commit, or unmerged branches. It is later knowledge, so no day shows it."""
OPEN_KINDS = ("error", "checks", "agents", "question", "tasks", *LANDING_KINDS)
"""The kinds of thing that a session may leave open, worst first."""


class Incident(NamedTuple):
    """Something that happened in a session, such as an error, a compaction, a question or the use of a skill."""

    at: int
    kind: str
    name: str = ""  # of a tool, a skill or a slash command


class CheckRun(NamedTuple):
    """A run of tests."""

    at: int
    passed: bool
    is_unjudged: bool = False  # It says nothing of the work: its result is hidden, or the sandbox made it fail.
    folder: str = ""  # It is absolute where a `cd` names one, and otherwise the record's own.


class Recap(NamedTuple):
    """Text in which the agent sums up a session or heads a plan."""

    at: int
    kind: str  # recap, plan (its heading), or handoff (the heading of a plan that came as a prompt)
    text: str


class Check(NamedTuple):
    """The time and the result of a test run, as a report shows them."""

    time: int
    passed: bool


class OpenItem(NamedTuple):
    """Something that a session left unfinished at the end of a day."""

    kind: Annotated[str, OwnWords(frozenset(OPEN_KINDS))]
    time: int = 0
    reason: Annotated[str, OwnWords(frozenset({API_ERROR, RATE_LIMIT, "question", "plan", "in_progress"}))] = ""
    names: Sequence[str] = ()  # of the agents, or of the tasks: those in progress if there are any, as `reason` says
    size: int = 0  # how many agents, tasks, files or unmerged commits
    is_under_way: bool = False  # midnight came in the middle of the work, so nobody left it


@combinable
class Friction(NamedTuple):
    """Counts what got in a session's way."""

    tool_errors: Annotated[int, SUM] = 0
    api_errors: Annotated[int, SUM] = 0  # the rate limits among them
    rate_limits: Annotated[int, SUM] = 0
    interruptions: Annotated[int, SUM] = 0
    compactions: Annotated[int, SUM] = 0
    cache_rebuilds: Annotated[int, SUM] = 0
    rebuild_usd: Annotated[float, DOLLARS] = 0.0  # what they cost beyond reading the same tokens from the cache
    failing_tools: Annotated[Sequence[tuple[str, int]], BY_NAME] = ()
    is_partial: Annotated[bool, ANY] = False  # some of its logs were gone before daybook read such things

    @property
    def counts(self) -> dict[str, int]:
        return {name: value for name, value in self._asdict().items() if type(value) is int}

    @property
    def is_empty(self) -> bool:
        return not any(self.counts.values())


@combinable
class Extensions(NamedTuple):
    """Counts the uses of each skill, slash command and MCP server."""

    skills: Annotated[Sequence[tuple[str, int]], BY_NAME] = ()
    commands: Annotated[Sequence[tuple[str, int]], BY_NAME] = ()
    mcp_servers: Annotated[Sequence[tuple[str, int]], BY_NAME] = ()


class Moment(NamedTuple):
    """A mark on the picture of a session's context."""

    time: int
    kind: Annotated[str, OwnWords(frozenset({"prompt", "commit", "compaction", "rebuild"}))]
