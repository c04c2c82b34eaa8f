"""Adds work up, with each commit, pull request and file once."""

from collections.abc import Iterable, Sequence

from daybook.model.work import CommitRow, FileRow, Work


def total_work(parts: Sequence[Work]) -> Work:
    pulls = {pull.identity: pull for part in parts for pull in part.pull_requests}
    links = {pull.identity: pull for part in parts for pull in part.linked_pull_requests}
    return Work(
        total_commits(commit for part in parts for commit in part.commits),
        list(pulls.values()),
        [task for part in parts for task in part.tasks],
        total_files(file for part in parts for file in part.files),
        [pull for identity, pull in links.items() if identity not in pulls],
    )


def total_commits(commits: Iterable[CommitRow]) -> list[CommitRow]:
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


def total_files(changes: Iterable[FileRow]) -> list[FileRow]:
    lines: dict[tuple[str, int], tuple[int, int]] = {}
    for change in changes:
        file = change.identity
        added, removed = lines.get(file, (0, 0))
        lines[file] = added + change.added, removed + change.removed
    rows = [FileRow(path, added, removed, outside) for (path, outside), (added, removed) in lines.items()]
    return sorted(rows, key=lambda row: (-row.added - row.removed, row.path, row.outside))
