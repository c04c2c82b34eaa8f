"""The commands inside scripts, and calls that nobody could approve."""

import json

import pytest

from tests.readers.codex.test_work import FAILED, facts, start

DONE = "Script completed\nWall time 1.2 seconds\nOutput:\n"
CONFIRMED = "[main 1111111] Tidy\n"


def ended(thread, command, output="", code=0, **fields):
    usual = {"id": "exec-1", "cwd": "file:///home/dev/shop", "command": ["/bin/bash", "-lc", command]}
    return thread.completed("CommandExecution", aggregated_output=output, exit_code=code, **usual | fields)


def test_a_recorded_command_counts_once_with_its_folder_and_exit_code(codex):
    thread = codex.thread(layout="paginated").prompt()
    ended(thread.call("exec", start("git commit -m Tidy")), "git commit -m Tidy", CONFIRMED).result(DONE + CONFIRMED)
    ended(thread.call("exec", "run()"), "git commit -qm Quiet", cwd="file:///srv/old%20mill").result(DONE)
    ended(thread.call("exec", "run()"), "git commit -qm Refused", code=1).result(DONE)
    thread.call("exec_command", {"cmd": "git commit -qm Direct"})
    ended(thread, "git commit -qm Direct", id=thread.call_id).result("Exit code: 0\nOutput:\n")
    found = [(commit.subject, commit.folder) for commit in facts(codex).commits]
    assert found == [("Tidy", ""), ("Quiet", "/srv/old mill"), ("Direct", "")]


def test_a_command_that_outlasts_its_script_counts_once(codex):
    thread, line = codex.thread(layout="paginated").prompt(), "claude -p hi; go test ./..."
    thread.tool("exec", start(line), DONE)
    (running,) = facts(codex).launches
    ended(thread.call("exec", "wait()"), line, FAILED, 1).result(DONE + FAILED)
    found = facts(codex)
    assert running.is_detached
    assert [(one.start, one.is_detached, one.at) for one in found.launches] == [(running.start, False, 4)]
    assert [check.passed for check in found.checks] == [False]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: [one], lambda one: {"commit": one}])
def test_a_confirmation_counts_inside_json(codex, wrap, indent):
    printed = json.dumps(wrap({"exit_code": 0, "output": CONFIRMED}), indent=indent)
    codex.thread().prompt().tool("exec", start("git commit -m Tidy"), DONE + printed)
    assert [commit.sha for commit in facts(codex).commits] == ["1111111"]


def test_a_call_that_nobody_could_approve_is_denied(codex):
    codex.thread().prompt().deny(said="approval request failed").run("cat log", "approval request failed")
    assert [decision.by for decision in facts(codex).decisions] == ["nobody"]
