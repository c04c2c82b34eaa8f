"""Which command lines ran tests, and what their output and exit status prove."""

import pytest

from daybook.model.outcomes import CheckRun
from daybook.readers.shell import checks
from daybook.readers.shell.commands import Execution
from daybook.readers.shell.runners import RUNNERS

GREEN, RED = "===== 4 passed in 0.20s =====", "===== 1 failed, 3 passed in 0.20s ====="
GO_OK, GO_FAIL = "ok  \tshop/cart\t0.012s", "FAIL\tshop/tax\t0.020s"
UNJUDGED = CheckRun(7, passed=False, is_unjudged=True)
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
    "ctest": ("ctest", "100% tests passed, 0 tests failed out of 4", "75% tests passed, 1 tests failed out of 4"),
}


def run_of(command, output="", *, failed=False, **more):
    return checks.test_run(Execution(command, output, failed, **more), 7)


def of(command, output="", *, failed=False, **more):
    run = run_of(command, output, failed=failed, **more)
    return None if run is None or run.is_unjudged else run.passed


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
        "test -f cart.py",
        "pytest --collect-only",
    ],
)
def test_a_line_that_runs_no_tests_says_nothing(command):
    assert [run_of(command, RED, failed=True), run_of(command, GREEN)] == [None, None]


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("cd nowhere && pytest", "cd: no such file or directory", True),
        ("pytest -k nothing", "=== 9 deselected in 0.1s ===", True),
        ("pytest", "=== 2 skipped in 0.1s ===", False),
        ("go test -run Nothing", f"{GO_OK} [no tests to run]", False),
        ("cargo test nothing", "running 0 tests\ntest result: ok. 0 passed; 0 failed", False),
        ("pytest || true", "", False),
        ("pytest; echo done", "done", False),
        ("pytest > out.txt &", "", False),
        ("if [ -d tests ]; then pytest; fi", "", False),
        ("npm test", f"{GREEN}\nThe linter found 2 problems", True),
        ("go test ./... | tail", GO_OK, True),
    ],
)
def test_an_unknown_result_is_unjudged(command, output, failed):
    assert run_of(command, output, failed=failed) == UNJUDGED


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
    assert of(command, "1 failed in 0.1s", failed=True) is False


def test_a_script_that_may_only_lint_is_a_run_only_with_a_summary():
    assert run_of("tox -e lint", "congratulations") is None
    assert of("tox", GREEN) is True


@pytest.mark.parametrize(
    "command",
    [
        "go test -c ./cart",
        "go test -run '^$' ./...",
        "go test -exec=true ./...",
        "go test -exec true",
        "cargo test --no-run",
    ],
)
def test_a_run_that_only_compiles_is_unjudged(command):
    assert [run_of(command, GO_OK), run_of(command, "FAIL\tshop [build failed]", failed=True)] == [UNJUDGED] * 2


def test_a_run_that_goes_on_is_unjudged_until_a_test_fails():
    assert run_of("go test ./...", GO_OK, may_run_on=True) == UNJUDGED
    assert of("go test ./...", GO_FAIL, may_run_on=True) is False


@pytest.mark.parametrize(
    ("rest", "output", "expected"),
    [
        ('> log 2>&1; echo "exit=$?"; grep -c PASS log', "exit=0\n3", True),
        ('> log; echo "exit=$?"', "exit=1", None),
        ('> log; echo "exit=$?"; tail log', f"exit=1\n{GO_FAIL}", False),
        ('| grep cart; echo "exit=$?"', "exit=0", None),
        ('> log; ls; echo "exit=$?"', "exit=0", None),
        ("> log; echo $?; grep -c PASS log", "1\n0", None),
        ("> log && echo green || echo red", "green", True),
        ("> log && echo green || echo red", "red", None),
    ],
)
def test_an_echo_can_show_the_exit_status(rest, output, expected):
    assert of(f"go test ./... {rest}", output) is expected


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("mocha | grep passing", "3 passing (9ms)"),
        ("bun test | grep pass", "3 pass"),
        ("playwright test | tail -1", "3 passed (1s)"),
    ],
)
def test_a_filter_that_drops_the_line_of_failures_gives_no_pass(command, output):
    assert run_of(command, output) == UNJUDGED


def test_a_cd_names_the_folder():
    folders = [run_of(line, GREEN, cwd="/srv/shop").folder for line in ("pytest", "cd api && pytest", "cd $X; pytest")]
    assert folders == ["", "/srv/shop/api", ""]


@pytest.mark.parametrize(
    "command",
    ["cd /tmp/try && pytest", 'd=$(mktemp -d); cd "$d"; pytest', "echo x > test_try.py; pytest; rm test_try.py"],
)
def test_a_scratch_folder_or_a_probe_is_not_the_projects_tests(command):
    assert run_of(command, RED, failed=True, cwd="/srv/shop") is None


@pytest.mark.parametrize("folder", ["/dev/shm", "C:/Temp", "c:/windows/temp", "/private/var/folders/ab/cd/T"])
def test_each_systems_temporary_folder_is_scratch(folder):
    assert run_of(f"cd {folder}/try && pytest", RED, failed=True, cwd="/srv/shop") is None
    assert run_of(f"cd {folder}/try && pytest", RED, failed=True, cwd=f"{folder}/shop") is None
    assert of("cd api && pytest", RED, failed=True, cwd=f"{folder}/shop") is False


def test_a_project_in_a_temporary_folder_has_tests():
    assert of("cd api && pytest", RED, failed=True, cwd="/tmp/shop") is False


@pytest.mark.parametrize("command", ["git stash; pytest; git stash pop", "pytest; mv tax.py.bak tax.py"])
def test_a_run_on_code_that_the_line_then_replaces_is_unjudged(command):
    assert run_of(command, RED) == UNJUDGED


def test_a_failure_is_read_in_the_summary_of_rtk():
    assert of("pytest -q", "Pytest: 7 passed, 2 failed", failed=True) is False


NO_SOCKET = "listen tcp :0: bind: operation not permitted"
NO_WRITE = "OSError: [Errno 30] Read-only file system: 'till.txt'"


@pytest.mark.parametrize(
    ("command", "refused", "real"),
    [
        ("go test", f"--- FAIL: TestTill (0s)\npanic: {NO_SOCKET}\n{GO_FAIL}", "--- FAIL: TestTax (0s)\n  got 2"),
        ("go test", f"--- FAIL: TestTill (0s)\n  --- FAIL: TestTill/a (0s)\n  {NO_SOCKET}\n{GO_FAIL}", GO_FAIL),
        ("go test -v", f"=== RUN   TestTill\n  {NO_SOCKET}\n--- FAIL: TestTill (0s)", "--- FAIL: TestTax (0s)"),
        (
            "go test",
            "open /srv/cache/a: operation not permitted\nFAIL\tshop [setup failed]",
            "tax.go:3:1: undefined: rate",
        ),
        (
            "GOOS=windows go test",
            f"fork/exec /b/tax.test.exe: exec format error\n{GO_FAIL}",
            "tax.go:3:1: undefined: rate",
        ),
        (
            "python -m unittest",
            f"ERROR: test_till (t.T)\n{NO_WRITE}\nFAILED (errors=1)",
            "ERROR: test_tax (t.T)\nKeyError: 1",
        ),
        ("pytest", f"___ test_till ___\nE   {NO_WRITE}\n{RED}", "___ test_tax ___\nE   KeyError: 1"),
        ("pytest | tail", f"FAILED t.py::till - {NO_WRITE}\n{RED}", "FAILED t.py::tax - KeyError: 1"),
        ("mocha", "1 failing\n1) till:\nError: listen EPERM", "2) tax:\nError: wrong total"),
    ],
)
def test_a_sandboxs_refusal_is_unjudged_but_hides_no_real_failure(command, refused, real):
    assert run_of(command, refused, failed=True) == UNJUDGED
    assert [of(command, output, failed=True) for output in (f"{real}\n{refused}", f"{refused}\n{real}")] == [False] * 2


@pytest.mark.parametrize(
    "words",
    [
        *("Operation not permitted", "Read-only file system", "Network is unreachable", "Couldn't resolve host"),
        *("Temporary failure in name resolution", "nodename nor servname provided", "/srv/cache: Permission denied"),
        *("EPERM", "EROFS", "EAI_AGAIN", "ENETUNREACH", "dial tcp: lookup a: no such host"),
        "tax.test: exec format error",
    ],
)
def test_each_wording_of_a_refusal_is_known(words):
    assert run_of("pytest", f"FAILED t.py::till - OSError: {words}\n1 failed in 0.1s", failed=True) == UNJUDGED


def test_a_refusal_does_not_explain_failures_that_were_cut_off():
    assert of("pytest | tail -2", f"FAILED t.py::till - {NO_WRITE}\n3 failed in 0.1s") is False


def test_a_runner_that_never_started_is_no_run_and_so_clears_nothing():
    assert checks.test_run(Execution("pytest", "bash: pytest: command not found", True), 0) is None
