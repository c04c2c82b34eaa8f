"""Defines what `why` is asked about, and the sessions that it finds behind that."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.model.text import OwnWords, PromptLine
from daybook.model.work import BY_LINES, BY_LOG, CommitRow, FileRow, PullRow

WROTE_LINE, OPENED, COMMITTED, WROTE, GAVE_LINES, EDITED, REVIEWED, WORKED_ON = ROLES = (
    "wrote-line",
    "opened",
    "committed",
    "wrote",
    "gave-lines",
    "edited",
    "reviewed",
    "worked-on",
)
"""These are the parts that a session can have had in something, strongest first."""


class Target(NamedTuple):
    """A commit, a pull request, a file or a line. A line also has the commit that git blames, if it was asked."""

    sha: str = ""
    pull: int = 0  # A merge or a squash commit stands for its pull request.
    repositories: Sequence[str] = ()  # The pull request is in one of these, each spelled `owner/name`.
    paths: Sequence[str] = ()  # These are the file's names, now and in the blamed commit.
    line: str | None = None  # This is the text of the line.
    before: int = 0  # An edit after this time came too late for the commit.
    projects: Sequence[str] | None = None  # The file is in one of these projects, or in any if that is not known.


class Edit(NamedTuple):
    """The edit that wrote a line, and the turn in which it was made."""

    time: int
    prompt: PromptLine = ""
    page: str = ""


class Author(NamedTuple):
    """A session, and the part that it had in a target."""

    session: Session
    roles: Sequence[Annotated[str, OwnWords(frozenset(ROLES))]]
    evidence: Annotated[str, OwnWords(frozenset({BY_LOG, BY_LINES}))]
    commits: Sequence[CommitRow] = ()
    pull: PullRow | None = None
    file: FileRow | None = None
    spend: Spend | None = None  # This much of the session's cost went into the pull request, if that is known.
    active_ms: int = 0  # This much of its time did.
    edit: Edit | None = None
    can_resume: bool = False
