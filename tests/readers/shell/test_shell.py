"""Splitting command lines."""

import random
import time

import pytest

from daybook.readers.shell.commands import parse


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("""echo 'a; b' "c && \\"d\\"" e\\ f # g""", [["echo", "a; b", 'c && "d"', "e f"]]),
        ("A=1 env -u B timeout 5 make \\\n  test 2>&1 >log", [["make", "test"]]),
        ("if true; then make; fi", [["true"], ["make"]]),
        ("bash -lc 'make && ls'", [["make"], ["ls"]]),
        ("echo $(date; id) $'a\\nb'", [["echo", "$(date; id)", "a\nb"]]),
        ("cat <<'END' >notes\ngit commit\nEND\nls", [["cat"], ["ls"]]),
    ],
)
def test_words_are_unquoted_and_start_at_the_program(line, words):
    assert [command.words for command in parse(line)] == words


def test_each_command_knows_the_operators_beside_it():
    found = [(c.before, c.program, c.after) for c in parse("a &&\n (b\nc) | d || /bin/E.exe;\n")]
    assert found == [("", "a", "&&"), ("&&", "b", ";"), (";", "c", "|"), ("|", "d", "||"), ("||", "e", "")]


def test_a_heredoc_in_a_substitution_may_hold_anything():
    first, second = parse('say "$(cat <<\'END\'\nIt\'s "odd" :)\nEND\n)" && ls')
    assert (first.inner[0].heredocs, second.words) == (['It\'s "odd" :)'], ["ls"])


def test_the_folder_follows_cd_but_not_out_of_a_subshell():
    commands = parse("a; (cd ../mill && b); c; cd ~/barn; d; cd $X; e; cd /srv; f", "/home/dev/shop")
    folders = [c.folder for c in commands if c.program != "cd"]
    assert folders == ["/home/dev/shop", "/home/dev/mill", "/home/dev/shop", "/home/dev/barn", "", "/srv"]


def test_what_may_not_have_run_is_conditional():
    commands = parse("a || { b && c; }; if d; then e; fi; f; g() { h; }; ! i; j")
    assert [c.program for c in commands if not c.is_conditional] == ["a", "f", "j"]


def test_powershell_keeps_backslashes_and_reads_here_strings():
    _, command = parse("cd C:\\work\\shop; & git.exe commit -m @'\nIt's done\n'@", powershell=True)
    assert (command.folder, command.words) == ("C:/work/shop", ["git.exe", "commit", "-m", "It's done"])


def test_any_text_can_be_parsed():
    pieces = [*"'\"\\`$(){}<>&|;#@\n\r ", "<<", "$(", "a", "cd ", "if ", "sh -c ", "env ", "2>"]
    chance = random.Random(1)
    for n in range(3000):
        line = "".join(chance.choices(pieces, k=20))
        assert len(parse(line, "/a", powershell=n % 2 == 0)) <= len(line)


@pytest.mark.parametrize("piece", ["(", "$(", '"$(', "{ ", "<<a ", "cd a;", "$'", "env ", "sh -c "])
def test_a_long_line_takes_linear_time(piece):
    start = time.process_time()
    parse(piece * 30_000, "/a")
    assert time.process_time() - start < 3
