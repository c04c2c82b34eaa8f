"""Work done: as a log states it, and as a report shows it."""

from collections.abc import Sequence
from typing import NamedTuple


class Commit(NamedTuple):
    at: int
    sha: str
    branch: str
    subject: str


class PullRequest(NamedTuple):
    at: int
    number: int
    url: str
    repository: str


class Push(NamedTuple):
    at: int
    folder: str  # as for a commit
    remote: str  # host/owner/name


class FileChange(NamedTuple):
    at: int
    path: str
    added: int
    removed: int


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
