"""Sub-agents, each of which has a rollout of its own."""

import json

import pytest

from daybook.readers.codex import discovery, rollouts
from tests.support import DAY

JSON = ("--format", "json")


def tree(session):
    return [(one["id"], one["parent"], one["tool_use_id"], one["status"]) for one in session["agents"]]


@pytest.mark.parametrize(
    ("layout", "history"), [("legacy", None), ("legacy", "copy"), ("paginated", None), ("paginated", "ordinal")]
)
def test_nested_agents_hang_on_their_spawns_and_count_once(daybook, codex, layout, history):
    t = codex.thread(layout=layout).prompt().run()
    child = t.spawn(history=history, model="gpt-5.5")
    grandchild = child.spawn(history=history).run()
    expected = [(child.id, "main", t.call_id, "completed"), (grandchild.id, child.id, child.call_id, "completed")]
    grandchild.finish().finish().reply()
    site = daybook.build(codex, *JSON, "--strict")
    session, totals = site.session(t.id), site.day()["totals"]
    assert tree(session) == expected
    assert [(one["model"], one["tokens"]["output"]) for one in session["agents"]] == [
        ("gpt-5.5", 300),
        ("gpt-5.5", 200),
    ]
    assert (totals["sessions"], totals["prompts"], totals["tokens"]["output"]) == (1, 1, 900)
    assert (session["main_thread"]["tokens"]["output"], session["forks"]) == (400, [])


def test_the_spawns_event_is_evidence_enough(daybook, codex):
    t = codex.thread().prompt()
    child, call = t.spawn().reply(), t.call_id
    t.records.pop()
    t.event("collab_agent_spawn_end", call_id=call, new_thread_id=child.id)
    assert tree(daybook.build(codex, *JSON).session(t.id)) == [(child.id, "main", call, "completed")]


def test_an_agent_that_no_result_names_is_on_no_spawn(daybook, codex):
    t = codex.thread().prompt()
    child = t.spawn().reply()
    t.records.pop()
    agents = {one["id"]: one for one in daybook.build(codex, *JSON).session(t.id)["agents"]}
    assert not agents[child.id]["tool_use_id"]


def test_a_review_counts_with_its_parent(daybook, codex):
    t = codex.thread().prompt().reply()
    codex.thread(at=t.now, source={"subagent": "review"}, parent_thread_id=t.id).prompt().reply(output=7)
    (card,) = daybook.build(codex, *JSON).day()["sessions"]
    assert (card["ref"], card["prompts"], card["tokens"]["output"]) == (t.id, 1, 107)


def test_an_agent_whose_parents_log_is_gone_still_counts(daybook, codex):
    codex.thread().prompt().delete().spawn().reply(output=7)
    totals = daybook.build(codex, *JSON).day()["totals"]
    assert (totals["prompts"], totals["tokens"]["output"]) == (0, 7)


def test_a_grandchild_stays_in_its_tree_when_the_log_between_is_deleted(daybook, codex):
    t = codex.thread().prompt()
    child = t.spawn()
    grandchild = child.spawn().reply()
    daybook.build(codex, *JSON)
    child.delete()
    grandchild.compress()
    site = daybook.build(codex, *JSON)
    assert [(card["ref"], card["tokens"]["output"]) for card in site.day()["sessions"]] == [(t.id, 300)]


def test_an_agent_that_failed_is_left_open(daybook, codex):
    t = codex.thread().prompt()
    child = t.spawn()
    t.tool("wait_agent", {"targets": [child.id]}, json.dumps({"status": {child.id: {"errored": "No room"}}})).reply()
    session = daybook.build(codex, *JSON).session(t.id)
    assert [one["status"] for one in session["agents"]] == ["failed"]
    assert [one["kind"] for one in session["open"]] == ["agents"]


@pytest.mark.parametrize("layout", ["legacy", "paginated"])
def test_an_agents_transcript_is_linked_and_its_replay_is_nested(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt()
    child = t.spawn("Count the crates")
    child.finish("Seventeen crates").reply()
    site, page = daybook.build(codex, "--transcripts"), f"agent-{child.id}.{DAY}.html"
    assert page in site.text(f"sessions/{t.id}/{DAY}.html")
    assert "Seventeen crates" in site.text(f"sessions/{t.id}/{page}")
    assert '{"status"' not in site.text(f"sessions/{t.id}/{DAY}.md")
    assert "Seventeen crates" in site.text(f"sessions/{t.id}/{DAY}.md")
    events = [json.loads(line) for line in daybook.run("replay", codex, t.id).stdout.splitlines()]
    linked = [(one["kind"], one["payload"]["child_session_id"]) for one in events if one["kind"].startswith("agent.")]
    assert linked == [("agent.spawn", child.id), ("agent.return", child.id)]


def test_agents_whose_parents_are_gone_do_not_each_list_the_home(daybook, codex, monkeypatch):
    parents = [codex.thread(layout="legacy").prompt() for _ in range(4)]
    for parent in parents:
        parent.spawn().reply()
    root, listed = codex.write(), []
    for parent in parents:
        next(root.rglob(f"*{parent.id}.jsonl")).unlink()
    monkeypatch.setattr(
        rollouts, "list_rollouts", lambda home, found: listed.append(home) or discovery.list_rollouts(home, found)
    )
    assert daybook.build(root, *JSON).day()["totals"]["tokens"]["output"] == 400
    assert len(listed) == 1
