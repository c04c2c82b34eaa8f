"""Decides whether a command line ran tests, and whether they passed, whichever agent ran it.

A failure needs a runner's own summary, since a line also fails on a typing mistake or a missing program. A pass needs a
summary, or an exit status that nothing hides. Any other run is unjudged, as is one that only a sandbox made fail.
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from daybook.model.outcomes import CheckRun
from daybook.model.places import TEMPORARY
from daybook.readers.shell import runners
from daybook.readers.shell.commands import Command, Execution, parse, program_name
from daybook.readers.shell.runners import RUNNERS, Runner

_MOST_WORDS = 40
_MOST_RUNS = 50
_LONGEST_LINE = 300  # a line of output is cut here, since a summary is short
_HINTS = ("test", "Test", "rspec", "jest", "mocha", "phpunit", "nose2", "tox", "nox", "check", "verify")
_SHORT_HINTS = re.compile(r"\bci\b|npm t\b")
_NO_RUN = re.compile(runners.NO_RUN)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[A-Za-z]")
_PREFIX = re.compile(r"(?:\S+:test\S*:|\S+ test\S*:|\[\S*test\S*\]) ")  # names a workspace's package or a task
_NEVER_STARTED = re.compile(r"command not found|: not found$|is not recognized as |: No module named pytest$")
_LINES = re.compile(r"(?:-n|--lines=|-)?(\d{1,9})")
_KEEP_THE_END = frozenset({"tail", "tee", "cat", "echo"})
_NAMES_TEMPORARY = re.compile(r"\bmktemp\b|\bcd \"?\$\{?TMPDIR")
_TEST_FILE = re.compile(r"(?:_test|\.test|[._]spec|(?:^|/)test_\w+)\.(?:go|py|rb|[cm]?[jt]sx?)$")
_RESTORES = re.compile(
    r"git (?:stash (?:pop|apply)|restore (?!--staged)|checkout -- )|(?:cp|mv) (?:/tmp/\S+|\S+\.(?:bak|orig)) (?!/tmp/)"
)
_FAILURE_COUNT = re.compile(
    r"\b(\d{1,9}) (?:failed|failing|failures?|errors?)\b|(?:failures=|errors=|# fail )(\d{1,9})"
)
_GO_TEST = re.compile(r"(?:--- FAIL:|=== (?:RUN|CONT|NAME)) +(\S+)")


class _Run(NamedTuple):
    position: int
    runners: Sequence[Runner]
    is_certain: bool  # whether it surely runs tests
    only_compiles: bool = False


class _Summary(NamedTuple):
    passed: bool
    runner: Runner
    line: str


def cares_about(line: str) -> bool:
    """Return whether a command line may run tests. This is cheap, and rules out most lines before parsing."""
    if any(hint in line for hint in _HINTS):
        return True
    return ("ci" in line or "npm t" in line) and bool(_SHORT_HINTS.search(line))


def test_run(ran: Execution, at: int) -> CheckRun | None:
    """Return the run of the project's tests in a command line, or None if it has none."""
    if not cares_about(ran.command):
        return None
    commands = parse(ran.command, ran.cwd, powershell=ran.powershell)
    found = [run for position, command in enumerate(commands) if (run := _run(position, command))][-_MOST_RUNS:]
    found = [run for run in found if not _is_throwaway(commands, run.position, ran)]
    if not found:
        return None
    runs = [run for run in found if not run.only_compiles]
    lines = [line.strip()[:_LONGEST_LINE] for line in _COLOUR.sub("", ran.output).splitlines()]
    lines = [line[prefix.end() :].lstrip() if (prefix := _PREFIX.match(line)) else line for line in lines]
    summaries = _summaries(lines, tuple(dict.fromkeys(runner for run in found for runner in run.runners)))
    if not summaries and (not any(run.is_certain for run in found) or any(map(_NEVER_STARTED.search, lines[:3]))):
        return None
    passed = _verdict(ran, commands, runs, lines, summaries) if runs else None
    last = commands[(runs or found)[-1].position]
    return CheckRun(at, bool(passed), is_unjudged=passed is None, folder=last.folder if last.has_moved else "")


def _verdict(
    ran: Execution, commands: list[Command], runs: list[_Run], lines: list[str], summaries: list[_Summary]
) -> bool | None:
    """Return whether the tests passed, or None if that is not proved or says nothing of the work."""
    last, may_have_failed = runs[-1], ran.failed or ran.may_run_on
    if any(_RESTORES.match(" ".join(later.words[:4])) for later in commands[last.position + 1 :]):
        return None  # The line puts other code back, so what it tested is gone.
    if not all(summary.passed for summary in summaries):
        if len(runs) == 1 or not summaries[-1].passed:
            return None if _was_only_refused(lines, summaries) else False
        if any(commands[run.position].words != commands[last.position].words for run in runs):
            return None  # Whether what failed was run again cannot be told.
    if last.is_certain and (
        _exited_well(commands, last.position, ran) or _echoed_success(commands, last.position, lines)
    ):
        return True if summaries or not re.search(runners.NOTHING_RAN, "\n".join(lines), re.MULTILINE) else None
    if not summaries or (may_have_failed and last.position == len(commands) - 1):
        return None
    runner = summaries[-1].runner
    if runner.is_piecemeal and (may_have_failed or _may_hide_failure(commands, last.position, len(lines), runner)):
        return None
    return True


def _is_throwaway(commands: list[Command], position: int, ran: Execution) -> bool:
    """Return whether a run is in a scratch folder, or is a probe whose test file the same line removes."""
    command = commands[position]
    if command.has_moved and not command.folder and _NAMES_TEMPORARY.search(ran.command):
        return True
    # A project may itself lie in a temporary folder, so only a move to another such folder counts.
    scratch, own = TEMPORARY.match(command.folder), TEMPORARY.match(ran.cwd.replace("\\", "/"))
    if scratch and not (own and scratch[0].removeprefix("/private") == own[0].removeprefix("/private")):
        return True
    removed = (word for later in commands[position + 1 :] if later.program == "rm" for word in later.words[1:])
    return any(_TEST_FILE.search(word) for word in removed)


def _was_only_refused(lines: list[str], summaries: list[_Summary]) -> bool:
    """Return whether a refusal by the sandbox explains every failure in the output."""
    output = "\n".join(lines).lower()
    if not any(hint in output for hint in runners.REFUSAL_HINTS):
        return False
    is_refusal, is_fault = re.compile(runners.REFUSAL).search, re.compile(runners.FAULT).match
    if not any(map(is_refusal, lines)) or any(is_fault(line) and not is_refusal(line) for line in lines):
        return False
    accounts = _failure_accounts(lines)
    failed = [summary.line for summary in summaries if not summary.passed]
    # The output may be cut, so it has to account for as many failures as its summaries count.
    counted = max(sum(int(before or after) for before, after in _FAILURE_COUNT.findall(line)) for line in failed)
    packages = sum(line.startswith("FAIL\t") and not line.endswith("failed]") for line in failed)
    return len(accounts) >= max(counted, packages) and all(any(map(is_refusal, account)) for account in accounts)


def _failure_accounts(lines: list[str]) -> list[list[str]]:
    """Return the lines that tell of each failed test."""
    starts, ends = re.compile(runners.FAILURE_HEADING).match, re.compile(runners.FAILURE_END).match
    accounts: list[list[str]] = []
    go_tests: dict[str, list[str]] = {}  # With `-v`, Go prints a test's messages before it says that the test failed.
    current: list[str] = []
    parent = ""
    for line in lines:
        name = match[1] if (match := _GO_TEST.match(line)) else ""
        if starts(line):
            if parent and name.startswith(f"{parent}/") and accounts:
                accounts.pop()  # A Go test fails because its subtest does.
            current, parent = go_tests.pop(name, []), name
            accounts.append(current)
        elif name:
            current = go_tests.setdefault(name, [])
        elif ends(line):
            current = []
        current.append(line)
    return accounts or [[line] for line in lines if line.startswith(("FAILED ", "ERROR ")) and ".py" in line]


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
            only_compiles = bool(_first_words(runners.ONLY_COMPILES).match(line))
            return _Run(position, known, is_certain=True, only_compiles=only_compiles)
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
    has_tests = True
    for line in lines:
        if line.startswith("Ran "):  # Before Python 3.12, unittest says "OK" after it ran no tests.
            has_tests = not line.startswith("Ran 0 tests")
        if (match := summary.match(line)) and (has_tests or line != "OK"):
            kind, _, number = str(match.lastgroup).partition("_")
            found.append(_Summary(kind == "passed", known[int(number)], line))
    return found


@cache
def _summary_pattern(known: tuple[Runner, ...]) -> re.Pattern[str]:
    failed = [f"(?P<failed_{number}>{runner.failed})" for number, runner in enumerate(known)]
    passed = [f"(?P<passed_{number}>{runner.passed})" for number, runner in enumerate(known)]
    return re.compile("|".join(failed + passed))


def _exited_well(commands: list[Command], position: int, ran: Execution) -> bool:
    """Return whether the line succeeded, and could not have if the command at `position` had failed."""
    if (
        ran.failed
        or ran.may_run_on
        or ran.was_changed
        or commands[position].is_conditional
        or commands[position].after == "|"
    ):
        return False
    return all(command.after in ("&&", "|") for command in commands[position:-1]) and not commands[-1].after


def _echoed_success(commands: list[Command], position: int, lines: list[str]) -> bool:
    """Return whether an `echo` shows that the command before it succeeded, as `; echo "exit=$?"` does."""
    command, echo = commands[position], commands[min(position + 1, len(commands) - 1)]
    if command.is_conditional or echo.program != "echo" or not (text := " ".join(echo.words[1:]).strip()):
        return False
    if sum(other.words == echo.words for other in commands) > 1:
        return False  # The same words may tell of another command.
    if command.after == ";" and text.count("$?") == 1:
        before, _, after = text.partition("$?")
        status = re.compile(rf"{re.escape(before)}(\d+){re.escape(after)}")
        return {match[1] for line in lines if (match := status.fullmatch(line))} == {"0"}
    return command.after == "&&" and text in lines


def _may_hide_failure(commands: list[Command], position: int, shown: int, runner: Runner) -> bool:
    """Return whether the output went through a filter that could keep a pass and drop a failure."""
    later = commands[position + 1 :]
    if not commands[position].is_redirected:  # else any later command may be what prints the file
        later = list(takewhile(lambda other: other.before == "|", later))
    for one in later:
        options = one.words[1:]
        if one.program == "head" or (one.program == "tail" and runner.fails_first):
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
