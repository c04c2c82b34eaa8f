"""Which command lines ran tests, and what their output and exit status prove."""

import pytest

from daybook.readers.shell.checks import verdict
from daybook.readers.shell.commands import Execution
from daybook.readers.shell.runners import RUNNERS

GREEN, RED = "===== 4 passed in 0.20s =====", "===== 1 failed, 3 passed in 0.20s ====="
GO_OK, GO_FAIL = "ok  \tshop/cart\t0.012s", "FAIL\tshop/tax\t0.020s"
RUNS = {
    "pytest": ("pytest -q", "4 passed, 1 xfailed, 2 warnings in 0.20s", "3 passed, 1 error in 61.20s (0:01:01)"),
    "unittest": ("python3 -m unittest discover", "Ran 2 tests in 0.1s\n\nOK (skipped=1)", "FAILED (errors=1)"),
    "go": ("go test ./...", f"{GO_OK}\n?   \tshop/cmd\t[no test files]", f"{GO_FAIL}\n{GO_OK}"),
    "cargo": (
        "cargo +nightly test",
        "test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
        "test result: ok. 2 passed; 0 failed\ntest result: FAILED. 1 passed; 1 failed",
    ),
    "jest": ("npx jest", "Tests:       1 skipped, 3 passed, 4 total", "Test Suites: 1 failed\nTests: 3 passed"),
    "vitest": ("pnpm exec vitest run", "      Tests  4 passed (4)", "      Tests  1 failed | 3 passed (4)"),
    "mocha": ("node_modules/.bin/mocha", "  4 passing (9ms)", "  3 passing (9ms)\n  1 failing"),
    "playwright": ("npx -y playwright test", "  4 passed (3.1s)", "  1 failed\n  3 passed (3.1s)"),
    "node": ("node --test", "# pass 4\n# fail 0", "\u2139 pass 3\n\u2139 fail 1"),
    "bun": ("bun test", " 4 pass\n 0 fail", " 3 pass\n 1 fail"),
    "deno": ("deno test -A", "ok | 4 passed | 0 failed (9ms)", "FAILED | 3 passed | 1 failed (9ms)"),
    "rspec": ("bundle exec rspec", "4 examples, 0 failures", "4 examples, 1 failure"),
    "minitest": (
        "bin/rails test",
        "4 runs, 9 assertions, 0 failures, 0 errors, 0 skips",
        "4 runs, 9 assertions, 0 failures, 1 errors, 0 skips",
    ),
    "phpunit": ("php vendor/bin/phpunit", "OK (4 tests, 9 assertions)", "FAILURES!"),
    "maven": (
        "./mvnw clean test",
        "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0",
        "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0",
    ),
    "gradle": ("./gradlew :app:test", "BUILD SUCCESSFUL in 4s", "4 tests completed, 1 failed"),
    "dotnet": ("dotnet test", "Passed!  - Failed: 0, Passed: 4", "Failed!  - Failed: 1, Passed: 3"),
    "xctest": ("swift test", "Test Suite 'All tests' passed at noon.", "Test Suite 'All tests' failed at noon."),
    "exunit": ("mix test", "1 doctest, 4 tests, 0 failures", "4 tests, 1 failure"),
    "ctest": ("ctest", "100% tests passed, 0 tests failed out of 4", "75% tests passed, 1 tests failed out of 4"),
    "dart": ("flutter test", "00:02 +4: All tests passed!", "00:02 +3 -1: Some tests failed."),
}


def of(command, output="", *, failed=False, **more):
    return verdict(Execution(command, output, failed, **more))


@pytest.mark.parametrize("name", [runner.name for runner in RUNNERS])
def test_a_summary_decides_when_a_pipe_hides_the_exit_status(name):
    command, green, red = RUNS[name]
    for line in (f"{command} 2>&1 | tail -20", "make test | tail"):
        assert [of(line, output) for output in (green, red, "Building")] == [True, False, None]


@pytest.mark.parametrize(
    "command",
    [
        "cd api && pytest",
        "(source .venv/bin/activate && pytest -x)",
        "CI=1 timeout 60 .venv/bin/python -X dev -m pytest",
        "uv run --with pytest-cov --frozen pytest",
        "poetry run coverage run -m pytest",
        "docker compose exec -T web pytest",
        "bash -lc 'pytest tests/'",
        "pytest && git status | head",
        "npm test",
        "npm --prefix web run test:unit -- --silent",
        "pnpm --filter web test",
        "yarn workspace web test",
        "make -C api lint test",
        "bash scripts/run_tests.sh",
    ],
)
def test_a_run_is_found_behind_what_starts_it(command):
    assert of(command, RED, failed=True) is False
    assert of(command, "....") is True


@pytest.mark.parametrize(
    "command",
    [
        "cat pytest.log",
        "echo pytest",
        "grep -r 'go test' .",
        "git commit -F - <<EOF\npytest\nEOF",
        "pip install pytest",
        "uv run --with pytest python report.py",
        "npm install test",
        "go build ./test",
        "make -C test clean",
        "./gradlew build -x test",
        "test -f cart.py",
        "pytest --collect-only",
        "cargo test --no-run",
        "mvn verify -DskipTests=true",
    ],
)
def test_a_line_that_runs_no_tests_says_nothing(command):
    assert [of(command, RED, failed=True), of(command, GREEN)] == [None, None]


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("pytest", "bash: pytest: command not found", True),
        ("cd nowhere && pytest", "cd: no such file or directory", True),
        ("pytest -k nothing", "=== 9 deselected in 0.1s ===", True),
        ("pytest", "=== 2 skipped in 0.1s ===", False),
        ("go test -run Nothing", f"{GO_OK} [no tests to run]", False),
        ("cargo test nothing", "running 0 tests\ntest result: ok. 0 passed; 0 failed", False),
        ("pytest || true", "", False),
        ("pytest; echo done", "done", False),
        ("pytest > out.txt &", "", False),
        ("if [ -d tests ]; then pytest; fi", "", False),
        ("tox -e lint", "congratulations", False),
        ("npm test", f"{GREEN}\nThe linter found 2 problems", True),
        ("go test ./... | tail", GO_OK, True),
    ],
)
def test_an_unknown_result_says_nothing(command, output, failed):
    assert of(command, output, failed=failed) is None


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("| tail -1", True),
        ("| head -5", True),
        ("| grep -v warning", True),
        ("| grep -E 'ok|FAIL'", True),
        ("> log; tail log", True),
        ("| head -n 1", None),
        ("| grep ok", None),
        ("| grep -v FAIL", None),
        ("| sed 1q", None),
        ("> log; grep ok log", None),
    ],
)
def test_one_packages_pass_counts_only_if_anothers_failure_would_show(rest, expected):
    assert of(f"go test ./... {rest}", GO_OK) is expected


def test_of_several_runs_in_a_line_the_last_decides_if_it_repeats_the_first():
    twice = "git stash; pytest; git stash pop; pytest"
    assert of(twice, f"{RED}\n{GREEN}") is True
    assert of(twice, f"{GREEN}\n{RED}", failed=True) is False
    assert of("pytest api; pytest web", f"{RED}\n{GREEN}") is None


def test_a_pass_stands_though_a_later_command_fails():
    assert of("pytest && git push", f"{GREEN}\nfatal: no remote", failed=True) is True


def test_colours_windows_and_a_workspaces_prefix_hide_no_summary():
    assert of("pytest | tail", "\x1b[31m1 failed\x1b[0m, 3 passed in 0.2s\r\n") is False
    assert of(r"& .venv\Scripts\pytest.exe", RED, failed=True, powershell=True) is False
    assert of("turbo run test | tail", "web:test:       Tests  1 failed (1)") is False


def test_the_exit_status_of_a_command_that_was_edited_proves_nothing():
    assert [of("pytest", output, was_changed=True) for output in ("", GREEN)] == [None, True]


@pytest.mark.parametrize(
    "command", ["npm t", "docker compose run --rm -e CI=1 web pytest", "docker exec -w /app -it web pytest"]
)
def test_a_short_name_or_a_containers_options_do_not_hide_a_run(command):
    assert verdict(Execution(command, "1 failed in 0.1s", True, "/srv/shop", False, False)) is False
