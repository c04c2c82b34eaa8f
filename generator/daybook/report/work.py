"""What a session got done on each day: commits, pull requests and changed files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from daybook.model.work import CommitRow, FileRow, PullRow, Work
from daybook.report.file_names import outside_mark, relative_path, same_checkout
from daybook.report.history import History


class _Made(NamedTuple):
    time: int
    day: str
    row: CommitRow
    folder: str
    session_branch: str  # all that is known of a quiet commit's branch


class WorkHistory:
    def __init__(self, history: History) -> None:
        self._history = history
        self._commits: dict[str, list[CommitRow]] = defaultdict(list)
        for made in _amended(_commits(history)):
            self._commits[made.day].append(made.row)
        self._opened: dict[str, list[PullRow]] = defaultdict(list)
        self._linked: dict[str, list[PullRow]] = defaultdict(list)
        opened = set()
        for found in sorted(history.dated(lambda facts: facts.pull_requests), key=lambda found: found.time):
            pull = PullRow(found.fact.number, found.fact.url, found.fact.repository)
            if found.fact.is_link or _identity(pull) in opened:
                self._linked[found.day].append(pull)
            else:
                opened.add(_identity(pull))
                self._opened[found.day].append(pull)
        self._changes = history.by_day(lambda facts: facts.file_changes)

    def on(self, day: str) -> Work:
        project = self._history.project([day])
        files = []
        for change in (found.fact for found in self._changes[day]):
            name = relative_path(change.path, project)
            files.append(FileRow(name, change.added, change.removed, outside_mark(change.path, name)))
        return total_work([Work(self._commits[day], self._opened[day], (), files, self._linked[day])])


def total_files(changes: Iterable[FileRow]) -> list[FileRow]:
    lines: dict[tuple[str, int], tuple[int, int]] = {}
    for change in changes:
        added, removed = lines.get((change.path, change.outside), (0, 0))
        lines[change.path, change.outside] = added + change.added, removed + change.removed
    rows = [FileRow(path, added, removed, outside) for (path, outside), (added, removed) in lines.items()]
    return sorted(rows, key=lambda row: (-row.added - row.removed, row.path, row.outside))


def total_work(parts: Sequence[Work]) -> Work:
    pulls = {_identity(pull): pull for part in parts for pull in part.pull_requests}
    links = {_identity(pull): pull for part in parts for pull in part.linked_pull_requests}
    return Work(
        _total_commits(commit for part in parts for commit in part.commits),
        list(pulls.values()),
        [task for part in parts for task in part.tasks],
        total_files(file for part in parts for file in part.files),
        [pull for identity, pull in links.items() if identity not in pulls],
    )


def _identity(pull: PullRow) -> object:
    return pull.url or pull


def _total_commits(commits: Iterable[CommitRow]) -> list[CommitRow]:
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


def _commits(history: History) -> list[_Made]:
    made = []
    for log in history.logs:
        # One that a later `git log` proved was recorded late.
        for commit, day, time, *_ in log.dated(sorted(log.facts.commits, key=lambda commit: commit.at)):
            place = log.facts.places[log.facts.records[commit.at].place]
            row = CommitRow(commit.sha, commit.branch, commit.subject, commit.amends)
            made.append(_Made(time, day, row, commit.folder or place.cwd, place.branch))
    return sorted(made, key=lambda commit: commit.time)


def _amended(commits: Iterable[_Made]) -> list[_Made]:
    """An amend gives its hash and subject to the commit that it replaces, which keeps its day."""
    kept: list[_Made] = []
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


def _on_one_branch(old: _Made, new: _Made) -> bool:
    if not same_checkout(old.folder, new.folder):
        return False
    if old.row.branch and new.row.branch:
        return old.row.branch == new.row.branch
    return old.session_branch in (new.session_branch, new.row.branch) or old.row.branch == new.session_branch
