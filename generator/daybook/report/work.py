"""What a session got done on each day: commits, pull requests and changed files."""

from collections.abc import Iterable, Sequence

from daybook.model.work import CommitRow, FileRow, PullRow, Work
from daybook.report.file_names import relative_path
from daybook.report.history import History


class WorkHistory:
    def __init__(self, history: History) -> None:
        self._history = history
        self._commits = history.by_day(lambda facts: facts.commits)
        self._pulls = history.by_day(lambda facts: facts.pull_requests)
        self._changes = history.by_day(lambda facts: facts.file_changes)

    def on(self, day: str) -> Work:
        project = self._history.project([day])
        commits = (found.fact for found in self._commits[day])
        pulls = (found.fact for found in self._pulls[day])
        changes = (found.fact for found in self._changes[day])
        work = Work(
            [CommitRow(commit.sha, commit.branch, commit.subject) for commit in commits],
            [PullRow(pull.number, pull.url, pull.repository) for pull in pulls],
            files=[FileRow(relative_path(change.path, project), change.added, change.removed) for change in changes],
        )
        return total_work([work])


def total_files(changes: Iterable[FileRow]) -> list[FileRow]:
    lines: dict[str, tuple[int, int]] = {}
    for path, added, removed in changes:
        before = lines.get(path, (0, 0))
        lines[path] = before[0] + added, before[1] + removed
    rows = [FileRow(path, *counts) for path, counts in lines.items()]
    return sorted(rows, key=lambda row: (-row.added - row.removed, row.path))


def total_work(parts: Sequence[Work]) -> Work:
    commits = {commit.sha[:7]: commit for part in parts for commit in part.commits}
    pulls = {pull.url or pull: pull for part in parts for pull in part.pull_requests}
    tasks = [task for part in parts for task in part.tasks]
    files = total_files(file for part in parts for file in part.files)
    return Work(list(commits.values()), list(pulls.values()), tasks, files)
