"""Finds what a session got done on each day, and where: its commits, pull requests and changed files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from daybook.model.facts import MAIN
from daybook.model.findings import FoundCommit
from daybook.model.places import UNPLACED, Location
from daybook.model.work import (
    BY_LINES,
    BY_LOG,
    MERGED,
    REVERTED,
    UNKNOWN,
    CommitRow,
    FileRow,
    PullRow,
    Work,
    total_work,
)
from daybook.report.history import Dated, History
from daybook.report.projects.folders import outside_mark, relative_path, same_checkout
from daybook.report.projects.locations import Locations
from daybook.report.projects.origins import remote_counts
from daybook.report.work.pulls import USUAL_BRANCHES, KnownPull, pull_by_branch, with_mention

Row = TypeVar("Row")


class Done(NamedTuple, Generic[Row]):
    """A commit, a pull request or a file change, with when and where it was made."""

    row: Row
    day: str
    time: int
    location: Location
    branch: str  # the session's, if that was in the same checkout
    record: int
    thread: str = MAIN
    # The rest is for commits alone.
    made_at: tuple[int, ...] = ()  # At these times the log shows it being made or amended.
    found: FoundCommit | None = None
    folders: Sequence[Location] = ()  # One that was found by its lines also lies in these.
    pull: KnownPull | None = None


class WorkHistory:
    """Lists a session's commits, pull requests and changed files by day. Files have their full paths."""

    def __init__(self, history: History, locations: Locations, others: Iterable[tuple[str, KnownPull]] = ()) -> None:
        """Gather the work. `others` has the pull requests of other sessions that this one may refer to, by name."""
        self._locations, self._others = locations, dict(others)
        self.overtaken = frozenset(history.findings.overtaken if history.findings else ())
        logged = _amended(_commits(history, locations))
        opened, linked = _pull_requests(history, locations, logged)
        self.logged_commits, self.logged_pulls = _by_day(logged), _by_day(opened)  # These have nothing of git's.
        self.pulls = [
            pull._replace(row=locations.findings.pull(pull.row, pull.location)) for pull in _known(opened, linked)
        ]
        self.opened, self.linked = (_by_day(map(self._with_state, pulls)) for pulls in (opened, linked))
        if locations.findings.is_asked:
            logged = [*_as_in_git(logged, locations), *_unlogged(history, locations)]
        # This also has the commits that are listed under another session.
        self.every_commit = [self._with_pull(done) for done in sorted(logged, key=lambda done: done.time)]
        self.commits = _by_day(done for done in self.every_commit if not done.found or done.found.counts_here)

    def _with_state(self, done: Done[PullRow]) -> Done[PullRow]:
        return done._replace(row=self._locations.findings.pull(done.row, done.location))

    def _with_pull(self, done: Done[CommitRow]) -> Done[CommitRow]:
        """Find a commit's pull request, by the number that git gives or else by its branch."""
        if done.found and (number := done.found.pull):
            near = (one for one in self.pulls if one.location.checkout == done.location.checkout)
            pull = next((one for one in near if one.row.number == number), self._others.get(f"#{number}"))
            if pull is None:
                state = done.row.state if done.row.state in (MERGED, REVERTED) else ""
                row = PullRow(number, "", "", "", state and MERGED, state and done.row.as_of, "all")
                pull = KnownPull(self._locations.findings.pull(row, done.location), done.location)
        else:
            branch = done.row.branch or done.branch
            pull = pull_by_branch(self.pulls, done.location, branch, done.time)
            pull = pull or (self._others.get(branch) if self._is_at_home(done) else None)
        return done._replace(row=done.row._replace(pull=pull.row.number), pull=pull) if pull else done

    def _is_at_home(self, done: Done[CommitRow]) -> bool:
        return done.location.checkout == self._locations.start and not done.location.outside

    def missing_pulls(self) -> set[str]:
        """Return the names of pull requests that only another session can know, for commits where this one started."""
        return {
            f"#{done.row.pull}" if done.pull else done.row.branch or done.branch
            for done in self.every_commit
            if self._is_at_home(done) and not (done.pull and done.pull.row.from_git != "all")
        }.difference(USUAL_BRANCHES)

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
    return Done(row, found.day, found.time, location, found.place.branch if is_here else "", found.record, found.thread)


def _commits(history: History, locations: Locations) -> list[Done[CommitRow]]:
    made = []
    for log in history.logs:
        # A commit that only a later `git log` proved was recorded late.
        for found in log.dated(sorted(log.facts.commits, key=lambda commit: commit.at)):
            row = CommitRow(found.fact.sha, found.fact.branch, found.fact.subject, found.fact.amends)
            done = _done(row, found, locations.of_command(found), locations)
            made.append(done._replace(made_at=(found.time,), found=locations.findings.commit_of(found)))
    return sorted(made, key=lambda commit: commit.time)


def _as_in_git(commits: Iterable[Done[CommitRow]], locations: Locations) -> list[Done[CommitRow]]:
    """Give logged commits today's hashes and their states. Those that have since become one are listed once."""
    kept: dict[object, Done[CommitRow]] = {}
    for number, done in enumerate(commits):
        if not (found := done.found):
            row = done.row._replace(evidence=BY_LOG, state=UNKNOWN, as_of=locations.findings.as_of(done.location))
            kept[number] = done._replace(row=row)
        elif first := kept.get(found.sha):
            kept[found.sha] = first._replace(made_at=(*first.made_at, *done.made_at))
        else:
            row = _row_of(found, done.row.branch, locations)._replace(subject=found.subject or done.row.subject)
            kept[found.sha] = done._replace(row=row._replace(evidence=BY_LOG))
    return list(kept.values())


def _unlogged(history: History, locations: Locations) -> Iterator[Done[CommitRow]]:
    """Yield the commits that git found by their lines, each on the branch and at the time of its last edit."""
    if not locations.unlogged_commits:
        return
    edits = {found.record: found for found, _, _ in locations.changed_files}
    logged = {one.sha for one in map(locations.findings.commit_of, history.dated(lambda facts: facts.commits)) if one}
    for found, day, folders in locations.unlogged_commits:
        own = [edits[key] for key in found.edits if key in edits]
        if own and found.sha not in logged:
            last, row = max(own, key=lambda edit: edit.time), _row_of(found, found.branch, locations)
            done = _done(row._replace(evidence=BY_LINES), last, locations.of_folder(found.checkout), locations)
            yield done._replace(day=day, found=found, folders=folders)


def _row_of(found: FoundCommit, branch: str, locations: Locations) -> CommitRow:
    as_of = locations.findings.as_of(locations.of_folder(found.checkout))
    return CommitRow(found.sha, branch, found.subject, state=found.state, as_of=as_of)


def _known(opened: Sequence[Done[PullRow]], linked: Sequence[Done[PullRow]]) -> list[KnownPull]:
    """List each pull request once, oldest first, with all that its mentions say."""
    pulls = {one.row.identity: KnownPull(one.row, one.location, one.branch, one.time, True) for one in opened}
    for one in linked:
        first = pulls.get(one.row.identity) or KnownPull(one.row, one.location, one.branch, one.time)
        pulls[one.row.identity] = with_mention(first, one.row, one.time)
    return sorted(pulls.values(), key=lambda pull: pull.time)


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
        before = None if at is None else kept[at].found
        if at is None or (before and new.found and before.sha != new.found.sha):
            kept.append(new)
        else:
            old = kept[at].row
            row = CommitRow(new.row.sha, new.row.branch or old.branch, new.row.subject or old.subject, old.amends)
            kept[at] = kept[at]._replace(row=row, made_at=(*kept[at].made_at, new.time), found=new.found or before)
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
