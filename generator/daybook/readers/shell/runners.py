"""Lists the test runners that daybook knows: how each is started, and the lines with which it sums up a run."""

from typing import NamedTuple

_OPTIONS = r"(?: [-+]\S+(?: [^-+\s]\S*)?)*"
_ANY = r"(?: \S+)*"
_N = r"[1-9]\d*"
_TESTS = r"(?:[\w.-]+[:_-])?tests?(?:[:_-][\w:.-]+)?"  # test, test:unit, e2e-tests


class Runner(NamedTuple):
    """Holds the patterns that recognise one test runner's command and its summary.

    Each pattern of output matches from the start of a line, after any indent. A failure is looked for first.
    Every runner has its real output in `tests/readers/shell/runner_output`.
    """

    name: str
    command: str  # matches the first words, with the program as its bare name
    passed: str
    failed: str
    is_piecemeal: bool = False  # A line that tells of a pass may stand beside another that tells of a failure.
    fails_first: bool = False  # It lists failures above the passes, so the end of its output may not show them.


RUNNERS = (
    Runner(
        "pytest",
        r"pytest|py\.test",
        rf"(?:=+ )?{_N} passed(?:, \d+ [a-z ]+)* in \d",
        rf"(?:=+ )?(?:\d+ [a-z ]+, )*{_N} (?:failed|errors?)(?:, \d+ [a-z ]+)* in \d|FAILED \S+\.py::"
        rf"|Pytest: \d+ passed, {_N} failed",  # The wrapper `rtk` rewrites the summary in this way.
    ),
    Runner(
        "unittest",
        r"unittest|nose2|(?:manage\.py|django-admin|django) test",
        r"OK(?: \((?:skipped|expected).*\))?$",
        r"FAILED \((?:failures|errors|unexpected successes)=",
    ),
    Runner(
        "go",
        rf"go{_OPTIONS} test",
        r"ok +\t\S+\s+(?:\d|\(cached\))(?!.*no tests to run)",
        r"FAIL$|FAIL\t\S|--- FAIL: ",
        is_piecemeal=True,
    ),
    Runner(
        "cargo",
        rf"cargo{_OPTIONS} test",
        rf"test result: ok\. {_N} passed",
        r"test result: FAILED|error: (?:test|doctest) failed|error: \d+ targets? failed"
        r"|error: could not compile",
        is_piecemeal=True,
    ),
    Runner(
        "jest",
        r"jest|(?:react-scripts|craco) test",
        rf"Tests: +(?:\d+ \w+, )*{_N} passed",
        rf"(?:Tests|Test Suites): +{_N} failed",
        is_piecemeal=True,
    ),
    Runner("vitest", "vitest", rf"Tests +{_N} passed", rf"(?:Tests|Test Files) +{_N} failed", is_piecemeal=True),
    Runner("mocha", "mocha", rf"{_N} passing \(\d", rf"{_N} failing$", is_piecemeal=True),
    Runner(
        "playwright", "playwright test", rf"{_N} passed \(\d", rf"{_N} failed$", is_piecemeal=True, fails_first=True
    ),
    Runner(
        "node",
        rf"(?:node|tsx){_OPTIONS} --test",
        rf"[#\u2139] pass {_N}$",
        rf"[#\u2139] (?:fail|cancelled) {_N}$",
        is_piecemeal=True,
    ),
    Runner("bun", "bun test", rf"{_N} pass$", rf"{_N} fail$", is_piecemeal=True),
    Runner("deno", "deno test", rf"ok \| {_N} passed", r"FAILED \| \d+ passed"),
    Runner(
        "rspec",
        "rspec",
        rf"{_N} examples?, 0 failures",
        rf"\d+ examples?, (?:{_N} failures?|.* errors? occurred outside)",
    ),
    Runner(
        "minitest",
        rf"rails test|ruby{_ANY} (?:\S*_test|(?:\S*/)?test_\w+)\.rb",
        rf"{_N} runs, \d+ assertions, 0 failures, 0 errors",
        rf"\d+ runs, \d+ assertions, (?:{_N} failures|0 failures, {_N} errors)",
    ),
    Runner(
        "phpunit",
        "phpunit",
        rf"OK \({_N} tests?, |OK, but ",
        r"(?:FAILURES|ERRORS)!$",
    ),
    Runner("ctest", "ctest", r"100% tests passed, 0 tests failed", rf"\d+% tests passed, {_N} tests failed"),
)

SCRIPTS = (
    rf"(?:npm|pnpm|yarn|bun|composer){_OPTIONS}(?: workspace \S+)?(?: run| run-script)?{_OPTIONS} {_TESTS}",
    rf"(?:make|just|task|rake|poe){_ANY} (?<!-C ){_TESTS}",
    rf"(?:mise|hatch|pdm|pixi|turbo|nx|deno)(?: run| task)? {_TESTS}",
    r"p?npm t",
    r"(?:run[_-]?)?tests?\.sh",
)
"""These are a project's own names for its tests, behind which any runner may stand."""

MAYBE_SCRIPTS = (r"tox|nox", rf"(?:make|just|task|(?:npm|pnpm|yarn|bun|mise)(?: run)?){_OPTIONS} (?:check|ci|verify)")
"""These may only lint, so nothing but a runner's summary counts."""

LAUNCHERS = (
    r"(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|conda|pipx|coverage) run",
    r"(?:bundle|npm|pnpm|yarn|mise) (?:exec|dlx)",
    r"docker(?:[ -]compose)? (?:exec|run)(?: (?:-[euvwp]|--(?:env|user|volume|workdir)) \S+| -\S+)* [^-\s]\S*",
    r"(?:yarn|pnpm|bun)(?: run)?|uvx|npx|bunx|xvfb-run|cross-env|c8|nyc|php|bash|sh|py|python[\d.]*",
)
"""These programs run the rest of their words."""

LAUNCHER_VALUES = frozenset(
    {"--with", "--from", "--extra", "--group", "--python", "--project", "--directory", "--package", "--env-file"}
    | {"--filter", "--dir", "--cwd", "--source", "--name", "-p", "-n", "-e", "-C", "-F", "-W", "-X"}
)
"""These options of the launchers take a value."""

NO_RUN = (
    r"--(?:help|version|collect-only|co|collectonly|fixtures|markers|setup-plan|dry-run|showConfig|show-only)"
    r"|-h|--?list(?:Tests|-tests|-suites)?|list"
)
"""With one of these words, no test runs."""

NOTHING_RAN = (
    r"(?i:no tests? (?:ran|to run|files|found|were found|executed|collected))|Ran 0 tests|running 0 tests"
    r"|\b0 (?:passing|passed|examples|runs|tests)\b|[#\u2139] pass 0|^[= ]*\d+ (?:skipped|deselected)"
)
"""Where no summary says that tests passed, this keeps an exit status of 0 from saying so."""

ONLY_COMPILES = rf"go{_OPTIONS} test{_ANY} (?:-c|--?run[ =]\^\$|--?exec[ =](?:\S*/)?true)|cargo{_ANY} --no-run"
"""A command that starts with these words builds the tests and runs none."""

REFUSAL = (
    r"(?i:operation not permitted|read-only file system|network is unreachable|could(?: not|n't) resolve host"
    r"|temporary failure in name resolution|nodename nor servname|cache\S*:? permission denied)"
    r"|\b(?:EPERM|EROFS|EAI_AGAIN|ENETUNREACH)\b|dial tcp: lookup .*no such host|\.test(?:\.exe)?: exec format error"
)
"""With these words a sandbox refuses a write, a socket or the network, or a system refuses another's test program."""

REFUSAL_HINTS = (
    *("not permitted", "read-only", "unreachable", "resolve host", "name resolution", "servname", "permission denied"),
    *("eperm", "erofs", "eai_again", "enetunreach", "no such host", "exec format"),
)
"""Every refusal holds one of these, in lower case. Looking for them is much quicker than searching with the pattern."""

FAILURE_HEADING = (
    r"--- FAIL: |fork/exec |(?:ERROR|FAIL): \w+ \(|_+ \S.* _+$|---- \S+ stdout ----|\u25cf (?!Console)|FAIL  \S.* > "
    r"|\d+\) \S|not ok \d"
)
"""Such a line starts the account of one failed test."""

FAILURE_END = r"=+ (?:short test summary|warnings summary)|FAIL\t|ok +\t|--- (?:PASS|SKIP)|=== RUN|failures:$|ok \d"
"""Such a line ends the account of a failed test."""

FAULT = r"(?:E +)?AssertionError|E +assert |\S+\.go:\d+:\d+: |panic: |error\[E\d+\]"
"""Such a line tells of a fault in the code, unless the line itself names a refusal."""
