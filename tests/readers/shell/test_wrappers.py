"""Commands behind a wrapper that shortens their output."""

import pytest

from daybook.readers.shell.commands import parse


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("rtk git status", ["git", "status"]),
        ("CI=1 /opt/bin/rtk -u pytest -q", ["pytest", "-q"]),
        ("rtk test cargo test", ["cargo", "test"]),
        ("rtk proxy git push", ["git", "push"]),
        ("git add rtk", ["git", "add", "rtk"]),
    ],
)
def test_rtk_is_not_the_program(line: str, words: list[str]) -> None:
    (command,) = parse(line)
    assert command.words == words
