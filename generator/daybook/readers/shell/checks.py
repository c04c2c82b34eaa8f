"""Decides whether a command line ran tests, and whether they passed, whichever agent ran it.

A failure needs a runner's own summary, since a line also fails on a typing mistake or a missing program. A pass needs a
summary, or an exit status that nothing hides.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from daybook.model.outcomes import CheckRun
from daybook.readers.shell import runners
from daybook.readers.shell.commands import Command, Execution, parse, program_name
from daybook.readers.shell.runners import RUNNERS, Runner

_MOST_WORDS = 40
_MOST_RUNS = 50
_LONGEST_LINE = 300  # a line of output is cut here, since a summary is short
_HINTS = ("test", "Test", "rspec", "jest", "pest", "mocha", "phpunit", "nose2", "tox", "nox", "check", "verify")
_SHORT_HINTS = re.compile(r"\bci\b|npm t\b")
_NO_RUN = re.compile(runners.NO_RUN)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_PREFIX = re.compile(r"(?:\S+:test\S*:|\S+ test\S*:|\[\S*test\S*\]) ")  # names a workspace's package or a task
_LINES = re.compile(r"(?:-n|--lines=|-)?(\d{1,9})")
_KEEP_THE_END = frozenset({"tail", "tee", "cat", "echo"})


class _Run(NamedTuple):
    position: int
    runners: Sequence[Runner]
    is_certain: bool  # whether it surely runs tests


class _Summary(NamedTuple):
    passed: bool
    runner: Runner


def cares_about(line: str) -> bool:
    """Return whether a command line may run tests. This is cheap, and rules out most lines before parsing."""
    if any(hint in line for hint in _HINTS):
        return True
    return ("ci" in line or "npm t" in line) and bool(_SHORT_HINTS.search(line))


def test_run(ran: Execution, at: int) -> CheckRun | None:
    """Return the test run in a command line, or None if it has none."""
    passed = verdict(ran._replace(failed=ran.failed or ran.may_run_on))
    return None if passed is None else CheckRun(at, passed)


def verdict(ran: Execution) -> bool | None:
    """Return whether a command line's tests passed, or None if it ran none or their result is not proved."""
    if not cares_about(ran.command):
        return None
    commands = parse(ran.command, ran.cwd, powershell=ran.powershell)
    runs = [run for at, command in enumerate(commands) if (run := _run(at, command))][-_MOST_RUNS:]
    if not runs:
        return None
    output = _COLOUR.sub("", ran.output)
    lines, last = output.splitlines(), runs[-1]
    summaries = _summaries(lines, tuple(dict.fromkeys(runner for run in runs for runner in run.runners)))
    if not all(summary.passed for summary in summaries):
        if len(runs) == 1 or not summaries[-1].passed:
            return False
        if any(commands[run.position].words != commands[last.position].words for run in runs):
            return None  # whether what failed was run again cannot be told
    if last.is_certain and _exited_well(commands, last.position, ran):
        return True if summaries or not re.search(runners.NOTHING_RAN, output, re.MULTILINE) else None
    if not summaries or (ran.failed and last.position == len(commands) - 1):
        return None
    if summaries[-1].runner.is_piecemeal and (ran.failed or _may_hide_failure(commands, last.position, len(lines))):
        return None
    return True


@cache
def _first_words(*patterns: str) -> re.Pattern[str]:
    """Compile a pattern for a command's first words. This waits for first use, as most builds read no test run."""
    return re.compile(f"(?:{'|'.join(patterns)})(?= |$)")


def _run(position: int, command: Command) -> _Run | None:
    """Return the test run that a command starts, looking behind launchers such as `uv run`, or None."""
    words = [word.replace(" ", "_") for word in command.words[:_MOST_WORDS] if word]
    if not cares_about(" ".join(words)) or any(_NO_RUN.fullmatch(w.partition("=")[0]) for w in words):
        return None
    while words:
        program = re.sub(r"\.(?:cmd|bat)$", "", program_name(words[0]))
        line = " ".join([program, *words[1:]])
        if known := [runner for runner in RUNNERS if _first_words(runner.command).match(line)]:
            return _Run(position, known, is_certain=True)
        if _first_words(*runners.SCRIPTS).match(line):
            return _Run(position, RUNNERS, is_certain=True)
        if _first_words(*runners.MAYBE_SCRIPTS).match(line):
            return _Run(position, RUNNERS, is_certain=False)
        if not (launcher := _first_words(*runners.LAUNCHERS).match(line)):
            break
        words = words[launcher[0].count(" ") + 1 :]
        while words and (words[0].startswith("-") or "=" in words[0]):
            words = words[2 if words[0] in runners.LAUNCHER_VALUES else 1 :]
    return None


def _summaries(lines: list[str], known: tuple[Runner, ...]) -> list[_Summary]:
    summary = _summary_pattern(known)
    found = []
    for whole in lines:
        line = whole.strip()[:_LONGEST_LINE]
        prefix = _PREFIX.match(line)
        if match := summary.match(line) or (prefix and summary.match(line[prefix.end() :].lstrip())):
            kind, _, number = str(match.lastgroup).partition("_")
            found.append(_Summary(kind == "passed", known[int(number)]))
    return found


@cache
def _summary_pattern(known: tuple[Runner, ...]) -> re.Pattern[str]:
    failed = [f"(?P<failed_{number}>{runner.failed})" for number, runner in enumerate(known)]
    passed = [f"(?P<passed_{number}>{runner.passed})" for number, runner in enumerate(known)]
    return re.compile("|".join(failed + passed))


def _exited_well(commands: list[Command], position: int, ran: Execution) -> bool:
    """Return whether the line succeeded, and could not have if the command at `position` had failed."""
    if ran.failed or ran.was_changed or commands[position].is_conditional or commands[position].after == "|":
        return False
    return all(command.after in ("&&", "|") for command in commands[position:-1]) and not commands[-1].after


def _may_hide_failure(commands: list[Command], position: int, shown: int) -> bool:
    """Return whether the output went through a filter that could keep one package's pass and drop another's failure."""
    later = commands[position + 1 :]
    if not commands[position].is_redirected:  # else any later command may be what prints the file
        later = list(takewhile(lambda other: other.before == "|", later))
    for one in later:
        options = one.words[1:]
        if one.program == "head":
            limit = next((int(match[1]) for word in options if (match := _LINES.fullmatch(word))), 10)
            if shown >= limit or any(word.startswith("-c") for word in options):
                return True
        elif one.program in ("grep", "egrep", "rg"):
            drops = any(re.fullmatch(r"-[a-zA-Z]*v[a-zA-Z]*|--invert-match", word) for word in options)
            if drops == any(re.search(r"(?i)fail|test result(?!: ok)", word) for word in options):
                return True
        elif one.program not in _KEEP_THE_END:
            return True
    return False
