"""Resumes, retries, teammates, and trees that add up."""

import pytest

from tests.logs.agents import notice
from tests.support import DAY

NEXT = "2026-05-18"


def runs(one):
    return [(run["number"], run["status"]) for run in one["runs"]]


def test_a_resume_does_not_rewrite_the_day_of_the_failure(s, show):
    agent = s.spawn(id="a1", background=True)
    agent.wait(118).fail().wait(days=1)
    before = show("--day", DAY)["agents"]
    agent.resume().wait(56).finish()
    assert show("--day", DAY)["agents"] == before
    assert (before[0]["status"], before[0]["is_made_good"]) == ("failed", False)
    (second,), (whole,) = show("--day", NEXT)["agents"], show()["agents"]
    assert (runs(second), second["is_made_good"]) == ([(2, "completed")], True)
    assert (runs(whole), whole["is_made_good"]) == ([(1, "failed"), (2, "completed")], True)
    assert (before[0]["duration_ms"], second["duration_ms"], whole["duration_ms"]) == (120_000, 59_000, 179_000)


def test_two_runs_that_end_with_the_same_notice_are_both_ended(s, show):
    agent = s.spawn(id="a1", background=True).reply()
    ended = notice("a1", agent.spawn_call.id, "completed", "", {})
    s.wait(60).notify(ended)
    agent.wait(hours=1).prompt("Again").reply()
    s.wait(hours=1).notify(ended)
    assert runs(show()["agents"][0]) == [(1, "completed"), (2, "completed")]


def test_a_resumed_agent_with_no_end_yet_is_running(s, show):
    agent = s.spawn(id="a1")
    agent.fail()
    agent.resume()
    (shown,) = show()["agents"]
    assert (runs(shown), shown["is_made_good"]) == ([(1, "failed"), (2, "running")], False)


def test_a_workflow_resumed_the_next_day_failed_on_the_first(s, show):
    run = s.workflow()
    first = run.agent("Map", id="a1")
    first.fail().finish(status="failed").wait(days=1)
    first.now = s.now
    run.resume().agent("Map", id="a2", retry_of=first.wait(5)).finish().finish()
    day, whole = show("--day", DAY), show()
    assert [(w["status"], w["is_made_good"]) for w in day["workflows"] + day["agents"]] == [("failed", False)] * 2
    (workflow,) = whole["workflows"]
    assert (runs(workflow), workflow["is_made_good"]) == ([(1, "failed"), (2, "completed")], True)
    assert [(a["status"], a["is_made_good"]) for a in whole["agents"]] == [("failed", True), ("completed", False)]


def test_only_a_retry_of_the_same_step_makes_a_failure_good(s, show):
    run = s.workflow()
    first, other = run.agent("Map", id="a1"), run.agent("Count", id="a2")
    first.fail()
    other.fail()
    run.agent("Map", id="a3", retry_of=first).finish().finish()
    assert {a["id"]: a["is_made_good"] for a in show()["agents"]} == {"a1": True, "a2": False, "a3": False}


def test_a_notice_that_names_an_unknown_call_finds_its_workflow_by_task_id(s, show):
    s.notify(notice(s.workflow().task_id, "toolu_other", "killed", "", {}))
    assert show()["workflows"][0]["status"] == "killed"


def test_teammates_are_linked_by_name_and_namesakes_by_prompt(s, show):
    s.teammate("painter", id="a1").reply()
    s.teammate("digger", id="a2", prompt="Dig here.").reply()
    s.teammate("digger", id="a3", prompt="Dig there.").reply()
    assert {a["id"]: (a["parent"], a["linked_by"]) for a in show()["agents"]} == {
        "a1": ("main", "teammate"),
        "a2": ("main", "prompt"),
        "a3": ("main", "prompt"),
    }


def test_a_tree_adds_up_to_its_session(s, show, daybook, home):
    s.warmup(model="claude-sonnet-4-6").workflow().agent("Map").finish().finish()
    s.wait(days=1).spawn().finish()
    shown = show()
    rows = [shown["main_thread"], shown["housekeeping"], *shown["workflows"], shown["agents"][1], shown]
    assert [row["tokens"]["output"] for row in rows] == [200, 100, 100, 100, 500]
    site = daybook.build(home)
    for text in (site.text(f"days/{DAY}.md"), site.page("s1").read_text("utf-8")):
        assert [word for word in ("Main session", "Warm-ups and summaries", " in all") if word not in text] == []


@pytest.mark.parametrize("overlap", [True, False])
def test_agents_are_side_by_side_only_when_siblings_overlapped(s, daybook, home, overlap):
    parent = s.spawn()
    first = parent.spawn()
    if overlap:
        parent.spawn().finish()
        first.wait(60).finish()
    else:
        first.finish().wait(60).spawn().finish()
    parent.finish()
    page = daybook.build(home).page("s1").read_text("utf-8")
    assert (page.count("side by side"), "2 agents side by side" in page) == (overlap, overlap)


def test_an_agent_between_anothers_runs_is_not_beside_it(s, daybook, home):
    agent = s.spawn()
    agent.finish().wait(60).spawn().finish().wait(60)
    agent.resume().finish()
    page = daybook.build(home).page("s1").read_text("utf-8")
    assert ("Run 2" in page, "side by side" in page) == (True, False)


def test_a_pending_badge_becomes_a_past_peak(s, daybook, home):
    agent = s.spawn(background=True)
    s.end_turn(pending_agents=1)
    assert daybook.build(home).containing("in the background") == []
    agent.finish()
    said = daybook.build(home).containing("ran 1 agent in the background")
    assert said == [f"days/{DAY}.html", f"days/{DAY}.md", "sessions/s1.html"]
