"""Agents and tasks in logs that Claude Code itself wrote, against what was scripted."""

import json

import pytest


@pytest.fixture(scope="module")
def pairs(other_corpus):
    """By name: what was scripted, and what daybook says."""
    source, site = other_corpus("corpus-scripted")
    truth = json.loads((source / "truth.json").read_bytes())
    return {name: (true, site.session(true["id"])) for name, true in truth.items()}


def test_every_agent_has_its_parent_call_status_and_tokens(pairs):
    keys = "parent", "tool_use_id", "status", "tokens"
    shown = {name: {a["id"]: [a[k] for k in keys] for a in ours["agents"]} for name, (_, ours) in pairs.items()}
    assert shown == {n: {i: [a[k] for k in keys] for i, a in true["agents"].items()} for n, (true, _) in pairs.items()}


def test_every_session_has_its_tasks(pairs):
    for name, (true, ours) in pairs.items():
        tasks = ours["tasks"]["tasks"]
        assert len(tasks) == len(true["tasks"]), name
        found = [{key: task.get(key) for key in want} for task, want in zip(tasks, true["tasks"], strict=True)]
        assert found == true["tasks"], name


def test_a_shared_task_is_done_by_the_session_that_completed_it(pairs):
    assert [pairs[name][1]["work"]["tasks_completed"] for name in ("shared1", "shared2")] == [[], ["Shared one"]]


def test_a_message_starts_a_second_run(pairs):
    runs = [[run["status"] for run in pairs[name][1]["agents"][0]["runs"]] for name in ("sendmsg", "smfail")]
    assert runs == [["completed", "completed"], ["completed", "failed"]]


def test_every_tree_adds_up_to_its_session(pairs):
    for name, (_, ours) in pairs.items():
        rows = [ours["main_thread"], ours["housekeeping"], *ours["agents"]]
        assert sum(row["tokens"]["output"] for row in rows) == ours["tokens"]["output"], name
