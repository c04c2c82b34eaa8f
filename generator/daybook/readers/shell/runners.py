"""Lists the test runners that daybook knows: how each is started, and the lines with which it sums up a run."""

from typing import NamedTuple

_OPTIONS = r"(?: [-+]\S+(?: [^-+\s]\S*)?)*"
_ANY = r"(?: \S+)*"
_N = r"[1-9]\d*"
_TESTS = r"(?:[\w.-]+[:_-])?tests?(?:[:_-][\w:.-]+)?"  # test, test:unit, e2e-tests


class Runner(NamedTuple):
    """Holds the patterns that recognise one test runner's command and its summary.

    Each pattern of output matches from the start of a line, after any indent. A failure is looked for first.
    """

    name: str
    command: str  # matches the first words, with the program as its bare name
    passed: str
    failed: str
    is_piecemeal: bool = False  # it sums up each package apart, so one pass proves nothing of the rest


RUNNERS = (
    Runner(
        "pytest",
        r"pytest|py\.test",
        rf"(?:=+ )?{_N} passed(?:, \d+ [a-z ]+)* in \d",
        rf"(?:=+ )?(?:\d+ [a-z ]+, )*{_N} (?:failed|errors?)(?:, \d+ [a-z ]+)* in \d|FAILED \S+\.py::",
    ),
    Runner(
        "unittest",
        r"unittest|nose2|(?:manage\.py|django-admin|django) test",
        r"OK(?: \((?:skipped|expected).*\))?$",
        r"FAILED \((?:failures|errors|unexpected successes)=",
    ),
    Runner(
        "go",
        rf"go{_OPTIONS} test|gotestsum",
        rf"ok +\t\S+\s+(?:\d|\(cached\))(?!.*no tests to run)|DONE {_N} tests(?:, \d+ skipped)? in ",
        r"FAIL$|FAIL\t\S|--- FAIL: |DONE \d+ tests.*, \d+ (?:failure|error)",
        is_piecemeal=True,
    ),
    Runner(
        "cargo",
        rf"cargo{_OPTIONS} (?:test|nextest run)",
        rf"test result: ok\. {_N} passed|Summary \[.{{1,20}}\] +{_N} tests? run: {_N} passed",
        r"test result: FAILED|error: (?:test|doctest|test run) failed|error: \d+ targets? failed"
        r"|error: could not compile|Summary \[.{1,20}\] .* [1-9]\d* failed",
        is_piecemeal=True,
    ),
    Runner(
        "jest",
        r"jest|(?:react-scripts|craco) test",
        rf"Tests: +(?:\d+ \w+, )*{_N} passed",
        rf"(?:Tests|Test Suites): +{_N} failed",
    ),
    Runner("vitest", "vitest", rf"Tests +{_N} passed", rf"(?:Tests|Test Files) +{_N} failed"),
    Runner("mocha", "mocha", rf"{_N} passing \(\d", rf"{_N} failing$"),
    Runner("playwright", "playwright test", rf"{_N} passed \(\d", rf"{_N} failed$"),
    Runner("node", rf"(?:node|tsx){_OPTIONS} --test", rf"[#\u2139] pass {_N}$", rf"[#\u2139] (?:fail|cancelled) {_N}$"),
    Runner("bun", "bun test", rf"{_N} pass$", rf"{_N} fail$"),
    Runner("deno", "deno test", rf"ok \| {_N} passed", r"FAILED \| \d+ passed"),
    Runner(
        "rspec",
        "rspec",
        rf"{_N} examples?, 0 failures",
        rf"\d+ examples?, (?:{_N} failures?|.* errors? occurred outside)",
    ),
    Runner(
        "minitest",
        "rails test",
        rf"{_N} runs, \d+ assertions, 0 failures, 0 errors",
        rf"\d+ runs, \d+ assertions, (?:{_N} failures|0 failures, {_N} errors)",
    ),
    Runner(
        "phpunit",
        "phpunit|pest|artisan test",
        rf"OK \({_N} tests?, |OK, but |Tests: +(?:\d+ \w+, )*{_N} passed",
        rf"(?:FAILURES|ERRORS)!$|Tests: +(?:\d+ \w+, )*{_N} failed",
    ),
    Runner(
        "maven",
        rf"mvnw?{_ANY} (?:test|verify)",
        rf"(?:\[\w+\] )?Tests run: {_N}, Failures: 0, Errors: 0, Skipped: \d+$",
        rf"(?:\[\w+\] )?Tests run: \d+, Failures: (?:{_N}|0, Errors: {_N})",
        is_piecemeal=True,
    ),
    Runner(
        "gradle",
        rf"gradlew?{_ANY} (?<!-x )(?:\S*:)?(?:test|\w+Test)",
        "BUILD SUCCESSFUL in ",
        rf"\d+ tests? completed, {_N} failed|> There were failing tests",
    ),
    Runner(
        "dotnet",
        "dotnet test",
        r"Passed! +- |Test summary: .*failed: 0",
        rf"Failed! +- |Test summary: .*failed: {_N}",
        is_piecemeal=True,
    ),
    Runner(
        "xctest",
        rf"swift test|xcodebuild{_ANY} test",
        r"Test Suite '(?:All|Selected) tests' passed|\*\* TEST SUCCEEDED|\S+ +Test run with [1-9].* passed after",
        r"Test Suite '.*' failed|\*\* TEST FAILED|\S+ +Test run with .* failed after",
        is_piecemeal=True,
    ),
    Runner(
        "exunit", "mix test", rf"(?:\d+ \w+, )*{_N} tests?, 0 failures", rf"(?:\d+ \w+, )*\d+ tests?, {_N} failures?"
    ),
    Runner("ctest", "ctest", r"100% tests passed, 0 tests failed", rf"\d+% tests passed, {_N} tests failed"),
    Runner("dart", "(?:dart|flutter) test", r"[\d:]+ \+.*: All tests passed!", r"[\d:]+ \+.*: Some tests failed\."),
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
    r"--(?:help|version|collect-only|co|collectonly|fixtures|markers|setup-plan|no-run|dry-run|showConfig|show-only)"
    r"|-h|--?list(?:Tests|-tests|-suites)?|list|-DskipTests|-Dmaven\.test\.skip"
)
"""With one of these words, no test runs."""

NOTHING_RAN = (
    r"(?i:no tests? (?:ran|to run|files|found|were found|executed))|Ran 0 tests|running 0 tests"
    r"|\b0 (?:passing|examples|runs|tests)\b|[#\u2139] pass 0|^[= ]*\d+ (?:skipped|deselected)"
)
"""Where no summary says that tests passed, this keeps an exit status of 0 from saying so."""
