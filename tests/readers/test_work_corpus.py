"""Commits, pull requests and denials in real logs, against what their publishers list."""

import pytest

from daybook.readers.claude.reader import ClaudeReader
from daybook.readers.codex.reader import CodexReader
from tests.support import CORPUS


def facts(folder, session):
    root, reader = CORPUS.parent / folder, CodexReader() if folder.endswith("codex") else ClaudeReader()
    if not root.is_dir():
        pytest.skip(f"{folder} is absent")
    files = reader.discover(str(root)).files
    return reader.scan(str(root), next(one for one in files if one.name.endswith(".jsonl") and session in one.name))


@pytest.mark.parametrize(
    ("folder", "session", "commits", "titles"),
    [
        ("corpus-work/claude", "f82fa48e", 15, 13),
        ("corpus-work/claude", "fddf9dc4", 4, 1),
        ("corpus-work/codex", "019ed554", 0, 0),
        ("corpus-work/codex", "019f80ed", 3, 0),
        ("corpus-scripted-work/codex", "01a2c019-5233", 1, 0),
        ("corpus-scripted-work/codex", "01a2c01a-9ba4", 2, 0),
        ("corpus-scripted-work/codex", "01a2c01c-4039", 1, 1),
    ],
)
def test_commits_and_titled_pull_requests(folder, session, commits, titles):
    found = facts(folder, session)
    assert sum(not commit.amends for commit in found.commits) == commits
    assert sum(bool(pull.title) for pull in found.pull_requests) == titles


def test_calls_that_nobody_could_approve():
    assert [one.by for one in facts("corpus-scripted-work/codex", "01a2c018-3275").decisions] == ["nobody", "nobody"]
