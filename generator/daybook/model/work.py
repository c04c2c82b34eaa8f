"""Defines commits, pull requests and changed files, as a log states them and as a report shows them."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from daybook.model.combining import JOINED, LATEST, SUM, combinable, combined, each_by, over_items
from daybook.model.text import Date, OwnWords

MERGED, REVERTED, UNMERGED, UNKNOWN = STATES = "merged", "reverted", "unmerged", "unknown"
UNCOMMITTED, NO_EDITS = "uncommitted", "no-edits"
OUTCOMES = (MERGED, UNMERGED, REVERTED, UNCOMMITTED, NO_EDITS, UNKNOWN)
BY_LOG, BY_LINES = "log", "lines"

State = Annotated[str, OwnWords(frozenset(STATES))]
"""What came of a commit or a pull request. It is empty unless git was asked, or a log proves a merge."""
UNKNOWN_FOLDER = "?"  # A command ran in a folder that its log does not establish.


class Commit(NamedTuple):
    at: int
    sha: str  # empty if git was quiet and nothing printed it
    branch: str
    subject: str
    folder: str = ""  # absolute, where a `cd` or `-C` names one, or UNKNOWN_FOLDER; else it is the record's own
    amends: bool = False


class PullRequest(NamedTuple):
    at: int
    number: int
    url: str
    repository: str
    folder: str = ""  # as for a commit
    is_link: bool = False  # the session worked on it, but did not open it here. 0.1.0 did not tell the two apart
    title: str = ""
    is_merged: bool = False  # This record is of its merge, and so is also a link.
    is_directed: bool = False  # Its command named a repository, which need not be that of its folder.


class Push(NamedTuple):
    at: int
    folder: str  # as for a commit
    remote: str  # host/owner/name


class Clone(NamedTuple):
    """A repository in a temporary folder. With neither a remote nor a source, its log does not say what it is of."""

    folder: str
    remote: str = ""  # host/owner/name
    source: str = ""  # the folder that it is a clone or a worktree of


class Worktree(NamedTuple):
    path: str
    origin: str  # the folder from which it was entered


class FileChange(NamedTuple):
    at: int
    path: str
    added: int
    removed: int
    lines: str = ""  # These are the packed hashes of the lines that it added. They never leave the ledger.


class CommitRow(NamedTuple):
    sha: str
    branch: str
    subject: str
    amends: bool = False  # it replaces a commit that its session did not make
    url: str = ""  # where the logs name the project's host
    evidence: Annotated[str, OwnWords(frozenset({BY_LOG, BY_LINES}))] = ""  # It is empty unless git was asked.
    state: State = ""
    as_of: Date = ""  # The state is as of this day, that of the repository's newest commit.
    pull: int = 0  # This is the number of the pull request that it belongs to, if that is known.

    @property
    def label(self) -> str:
        return self.subject or f"Commit on {self.branch or 'a branch'}"


class PullRow(NamedTuple):
    number: int
    url: str
    repository: str
    title: str = ""
    state: State = ""
    as_of: Date = ""  # The state is as of this day, that of the repository's newest commit.
    from_git: Annotated[str, OwnWords(frozenset({"title", "all"}))] = ""  # This much of it is in no log.

    @property
    def identity(self) -> object:
        """Return a key that is the same wherever this pull request is named."""
        return self.url or (self.repository, self.number)

    @property
    def label(self) -> str:
        """Return `owner/name#12`, or as much of that as the log gave."""
        return f"{self.repository}#{self.number}" if self.number else self.repository


@combinable
class FileRow(NamedTuple):
    path: Annotated[str, LATEST]
    added: Annotated[int, SUM]
    removed: Annotated[int, SUM]
    # A file outside the project is shown by name alone, and this number tells it from others of that name.
    outside: Annotated[int, LATEST] = 0

    @property
    def identity(self) -> tuple[str, int]:
        return self.path, self.outside


def total_commits(commits: Iterable[CommitRow]) -> list[CommitRow]:
    """List each commit once. An amend takes the place of the commit that it replaces."""
    rows: dict[object, CommitRow] = {}
    latest: dict[str, object] = {}  # by subject
    for number, commit in enumerate(commits):
        key: object = commit.sha[:7] or number
        # One session's amend of another's commit is known by its subject alone.
        if commit.amends and commit.subject and (first := latest.get(commit.subject)) in rows:
            before = rows[first]
            if before.branch == commit.branch or not (before.branch and commit.branch):
                key, commit = first, commit._replace(amends=before.amends)
        rows[key] = commit
        latest[commit.subject] = key
    return list(rows.values())


def total_pulls(pulls: Iterable[PullRow]) -> list[PullRow]:
    """List each pull request once, with its title and its merge from whichever mention has them."""
    mentions = list(pulls)
    # A merge often names no address.
    urls = {(pull.repository, pull.number): pull.url for pull in mentions if pull.url and pull.repository}
    rows: dict[object, PullRow] = {}
    for mention in mentions:
        pull = mention._replace(url=mention.url or urls.get((mention.repository, mention.number), ""))
        before = rows.get(pull.identity, pull)
        titled, stated = before if before.title else pull, before if before.state else pull
        rows[pull.identity] = pull._replace(
            title=titled.title, from_git=titled.from_git, state=stated.state, as_of=stated.as_of
        )
    return list(rows.values())


def opened_and_linked(opened: Sequence[PullRow], linked: Sequence[PullRow]) -> tuple[list[PullRow], list[PullRow]]:
    """Fold each link to an opened pull request into that one, which so learns of its merge. Keep the other links."""
    rows, count = total_pulls([*opened, *linked]), len(total_pulls(opened))
    return rows[:count], rows[count:]


def total_files(changes: Iterable[FileRow]) -> list[FileRow]:
    """Add up the changes of each file, and list the most changed first."""
    rows = each_by("identity").combine([changes])
    return sorted(rows, key=lambda row: (-row.added - row.removed, row.path, row.outside))


@combinable
class Work(NamedTuple):
    commits: Annotated[Sequence[CommitRow], over_items(total_commits)] = ()
    pull_requests: Annotated[Sequence[PullRow], over_items(total_pulls)] = ()
    tasks: Annotated[Sequence[str], JOINED] = ()
    files: Annotated[Sequence[FileRow], over_items(total_files)] = ()
    # These were opened on another day or by someone else, so they do not count as work done.
    linked_pull_requests: Annotated[Sequence[PullRow], over_items(total_pulls)] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.commits or self.pull_requests or self.tasks or self.files)


def total_work(parts: Sequence[Work]) -> Work:
    """Add work up. A pull request that one part opened is no longer listed as merely linked by another."""
    work = combined(Work, [part for part in parts if any(part)])
    if not (work.pull_requests and work.linked_pull_requests):
        return work
    opened, linked = opened_and_linked(work.pull_requests, work.linked_pull_requests)
    return work._replace(pull_requests=opened, linked_pull_requests=linked)
