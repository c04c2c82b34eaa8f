"""Commands behind a wrapper that shortens their output."""

import pytest

from daybook.readers.shell.commands import parse


@pytest.mark.parametrize(
    ("line", "words", "is_rewritten"),
    [
        ("rtk git status", ["git", "status"], True),
        ("CI=1 /opt/bin/rtk -u pytest -q", ["pytest", "-q"], True),
        ("rtk test cargo test", ["cargo", "test"], True),
        ("rtk proxy git push", ["git", "push"], False),
        ("git add rtk", ["git", "add", "rtk"], False),
    ],
)
def test_rtk_is_not_the_program(line: str, words: list[str], is_rewritten: bool) -> None:
    (command,) = parse(line)
    assert (command.words, command.is_rewritten) == (words, is_rewritten)
