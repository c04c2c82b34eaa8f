"""Finds what a session got done on each day, and where: its commits, pull requests and changed files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from daybook.model.places import UNPLACED, Location
from daybook.model.work import MERGED, CommitRow, FileRow, PullRow, Work, total_work
from daybook.report.history import Dated, History
from daybook.report.projects.folders import outside_mark, relative_path, same_checkout
from daybook.report.projects.locations import Locations
from daybook.report.projects.origins import remote_counts

Row = TypeVar("Row")


class Done(NamedTuple, Generic[Row]):
    """A commit, a pull request or a file change, with when and where it was made."""

    row: Row
    day: str
    time: int
    location: Location
    branch: str  # the session's, if that was in the same checkout
    record: int


class WorkHistory:
    """Lists a session's commits, pull requests and changed files by day. Files have their full paths."""

    def __init__(self, history: History, locations: Locations) -> None:
        self._locations = locations
        commits = _amended(_commits(history, locations))
        self.commits = _by_day(commits)
        self.opened, self.linked = map(_by_day, _pull_requests(history, locations, commits))

    @cached_property
    def files(self) -> dict[str, list[Done[FileRow]]]:
        return _by_day(
            _done(FileRow(path, found.fact.added, found.fact.removed), found, location, self._locations)
            for found, path, location in self._locations.changed_files
        )

    def on(self, day: str) -> Work:
        """Return a day's work, with the files' paths relative to that day's main checkout."""
        commits, opened, linked = self.commits[day], self.opened[day], self.linked[day]
        return total_work([Work(_rows(commits), _rows(opened), (), self.files_on(day), _rows(linked))])

    def files_on(self, day: str) -> list[FileRow]:
        """List a day's changes to files, with paths relative to that day's main checkout."""
        project = self._locations.main(day).checkout if self.files[day] else ""
        return [relative_file(done.row, project) for done in self.files[day]]


def relative_file(file: FileRow, project: str) -> FileRow:
    """Return a file's row with its path relative to the project."""
    name = relative_path(file.path, project)
    return FileRow(name, file.added, file.removed, outside_mark(file.path, name))


def _rows(found: Iterable[Done[Row]]) -> list[Row]:
    return [done.row for done in found]


def _by_day(found: Iterable[Done[Row]]) -> dict[str, list[Done[Row]]]:
    days = defaultdict(list)
    for done in found:
        days[done.day].append(done)
    return days


def _done(row: Row, found: Dated[Any], location: Location, locations: Locations) -> Done[Row]:
    is_here = location.checkout == locations.of_folder(found.place.cwd).checkout
    return Done(row, found.day, found.time, location, found.place.branch if is_here else "", found.record)


def _commits(history: History, locations: Locations) -> list[Done[CommitRow]]:
    made = []
    for log in history.logs:
        # A commit that only a later `git log` proved was recorded late.
        for found in log.dated(sorted(log.facts.commits, key=lambda commit: commit.at)):
            row = CommitRow(found.fact.sha, found.fact.branch, found.fact.subject, found.fact.amends)
            made.append(_done(row, found, locations.of_command(found), locations))
    return sorted(made, key=lambda commit: commit.time)


def _pull_requests(
    history: History, locations: Locations, commits: Sequence[Done[CommitRow]]
) -> tuple[list[Done[PullRow]], list[Done[PullRow]]]:
    """Return the pull requests that the session opened, and those that it only worked on."""
    opened: dict[object, Done[PullRow]] = {}
    linked: list[Done[PullRow]] = []
    for found in sorted(history.dated(lambda facts: facts.pull_requests), key=lambda found: found.time):
        fact, location = found.fact, locations.of_command(found)
        row = PullRow(fact.number, fact.url, fact.repository, fact.title, MERGED if fact.is_merged else "")
        pull = _done(row, found, location, locations)
        if not fact.url:
            pull = pull._replace(row=_completed(pull, [*opened.values(), *linked], history, locations))
        if first := opened.get(pull.row.identity):
            pull = pull._replace(row=pull.row._replace(title=first.row.title))
        # A record's branch may lag behind a switch, but the branch that git gave for the last commit does not.
        before = (
            one
            for one in reversed(commits)
            if one.time <= pull.time and same_checkout(one.location.folder, pull.location.folder)
        )
        if (last := next(before, None)) and last.branch == pull.branch:
            pull = pull._replace(branch=last.row.branch or pull.branch)
        if found.fact.is_link or pull.row.identity in opened:
            linked.append(pull)
        else:
            opened[pull.row.identity] = pull
    return list(opened.values()), linked


def _completed(
    pull: Done[PullRow], earlier: Sequence[Done[PullRow]], history: History, locations: Locations
) -> PullRow:
    """Return a pull request that was named by its number, with its address or repository if the session shows one."""
    row, checkout = pull.row, pull.location.checkout
    for other in reversed(earlier):
        is_near = other.row.repository == row.repository if row.repository else other.location.checkout == checkout
        if other.row.url and other.row.number == row.number and is_near:
            return row._replace(url=other.row.url, repository=other.row.repository)
    remotes = {
        remote.partition("/")[2]
        for pushed_from, remote, _ in remote_counts(history, locations)
        if pushed_from == checkout
    }
    return row._replace(repository=remotes.pop()) if len(remotes) == 1 and not row.repository else row


def _amended(commits: Iterable[Done[CommitRow]]) -> list[Done[CommitRow]]:
    """Fold each amend into the commit that it replaces, which takes the new hash and subject but keeps its day."""
    kept: list[Done[CommitRow]] = []
    for new in commits:
        earlier = reversed(range(len(kept))) if new.row.amends else ()
        at = next((at for at in earlier if _on_one_branch(kept[at], new)), None)
        if at is None:
            kept.append(new)
        else:
            old = kept[at].row
            row = CommitRow(new.row.sha, new.row.branch or old.branch, new.row.subject or old.subject, old.amends)
            kept[at] = kept[at]._replace(row=row)
    return kept


def _on_one_branch(old: Done[CommitRow], new: Done[CommitRow]) -> bool:
    """Return whether two commits may be on the same branch of one checkout.

    For a commit that git made quietly, only the session's branch is known.
    """
    if not same_checkout(old.location.folder, new.location.folder):
        return False
    if new.location.outside == UNPLACED and old.location.outside != UNPLACED:  # Its subject may be another project's.
        return bool(new.row.subject) and new.row.subject == old.row.subject
    if old.row.branch and new.row.branch:
        return old.row.branch == new.row.branch
    return not (old.branch and new.branch) or old.branch in (new.branch, new.row.branch) or old.row.branch == new.branch
