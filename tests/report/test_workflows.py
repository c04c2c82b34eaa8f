"""Workflow runs in each layout, finished or died."""

import pytest

from tests.logs import OMIT
from tests.support import CASES


def each(rows, *fields):
    return [tuple(row[name] for name in fields) for row in rows]


@pytest.mark.parametrize(("case", "run_id"), [("workflow", "wf_review"), ("workflow-inline", "wf_inline")])
def test_a_workflow_has_its_name_phases_and_five_agents(daybook, case, run_id):
    session = daybook.json("show", CASES / case, "0")
    assert each(session["workflows"], "run_id", "name", "phases", "status", "agents") == [
        (run_id, "review", ["Map", "Merge"], "completed", ["a1", "a2", "a3", "a4", "a5"])
    ]
    assert each(session["agents"], "parent", "run_id", "status") == [("main", run_id, "completed")] * 5


def test_run_folder_agents_have_phases_and_real_times(daybook):
    session = daybook.json("show", CASES / "workflow", "02")
    assert session["pending_workflows"] == 1
    assert each(session["agents"], "phase", "duration_ms", "linked_by") == [
        (phase, seconds * 1000, "run-folder")
        for phase, seconds in [("Map", 64), ("Map", 124), ("Map", 184), ("Merge", 64), ("Merge", 124)]
    ]


def test_a_run_that_died_is_told_by_its_script_and_journal(daybook):
    session = daybook.json("show", CASES / "workflow-died", "04")
    assert each(session["workflows"], "name", "phases", "status") == [("review", ["Map", "Merge"], "running")]
    assert each(session["agents"], "id", "status") == [("a1", "completed"), ("a2", "failed"), ("a3", "running")]


def test_the_corpus_workflow_has_its_name_and_phase(corpus_site):
    assert each(corpus_site.session("be498d73")["workflows"], "name", "phases") == [("trivial-fanout", ["Fan-out"])]


@pytest.mark.parametrize("layout", ["folder", "inline", "source-record"])
@pytest.mark.parametrize("status", ["completed", "running"])
def test_every_layout_keeps_its_agents_finished_or_not(s, show, layout, status):
    s.spawn("Before", id="a0").finish()
    run = s.workflow("audit", ["Find"], layout=layout)
    run.agent("One", id="a1").finish().agent("Two", id="a2").finish()
    if status == "completed":
        run.finish().spawn("After", id="a3").finish()
    assert each(show()["workflows"], "name", "phases", "status", "agents") == [
        ("audit", ["Find"], status, ["a1", "a2"])
    ]


def test_a_retry_is_a_second_attempt(s, show):
    run = s.workflow()
    first = run.agent("Map cart", id="a1")
    first.reply().fail().agent("Map cart", id="a2", retry_of=first).finish().finish()
    assert each(show()["agents"], "id", "attempt", "status") == [("a1", 1, "failed"), ("a2", 2, "completed")]


def test_the_run_file_labels_agents_that_their_meta_files_do_not(s, show):
    s.workflow().agent("Merge fixes", "Merge", labelled=False).finish().finish()
    assert each(show()["agents"], "description", "phase") == [("Merge fixes", "Merge")]


def test_agents_of_a_killed_run_are_not_left_running(s, show):
    run = s.workflow()
    run.agent("Done", id="a1").finish().agent("Busy", id="a2").reply()
    run.finish(status="killed")
    assert each(show()["agents"], "id", "status") == [("a1", "completed"), ("a2", "stopped")]


def test_a_run_that_fails_after_midnight_is_reported_on_that_day(s, show):
    run = s.at("2026-05-17T23:50:00Z").workflow()
    run.agent("One").finish()
    s.at("2026-05-18T00:10:00Z")
    run.finish(status="failed")
    assert [show("--day", day)["workflows"][0]["status"] for day in ("2026-05-17", "2026-05-18")] == [
        "continues",
        "failed",
    ]


def test_a_run_called_by_path_takes_name_and_phases_from_the_stored_script(s, show):
    s.workflow("deep-review", ["Read", "Judge"], by_path=True).agent("One", id="a1").reply()
    assert each(show()["workflows"], "name", "phases", "agents") == [("deep-review", ["Read", "Judge"], ["a1"])]


def test_a_launch_with_only_text_names_its_run(s, show):
    for id in ("wf_1", "wf_2"):
        run = s.workflow(id=id)
        s.amend(toolUseResult=OMIT)
        run.agent("One", id=f"a-{id}").finish()
    assert each(show()["workflows"], "run_id", "agents") == [("wf_1", ["a-wf_1"]), ("wf_2", ["a-wf_2"])]


def test_a_call_with_no_result_meets_the_only_folder_of_its_name(s, show):
    run = s.workflow(id="wf_1")
    s.records.pop()
    run.agent("One", id="a1").reply()
    assert each(show()["workflows"], "run_id", "agents") == [("wf_1", ["a1"])]


def test_a_spawn_beside_a_background_run_is_not_part_of_it(s, show):
    run = s.workflow(id="wf_1")
    s.spawn("Aside", id="a1").finish()
    run.agent("Inside", id="a2").finish().finish()
    assert show()["workflows"][0]["agents"] == ["a2"]


def test_a_denied_workflow_is_no_run(s, show):
    s.deny("Workflow", {"script": "export const meta = { name: 'x' }"})
    assert (show()["workflows"], len(show()["denials"])) == ([], 1)


@pytest.mark.parametrize("other", ["Workflow", "Agent"])
def test_a_record_with_a_workflow_and_another_call_does_not_say_whose_an_agent_is(s, show, other):
    run = s.workflow(layout="source-record")
    s.call(other, {"prompt": "Other words"}, same_record=True)
    run.agent("One", id="a1").reply()
    assert ("a1", None, None) in each(show()["agents"], "id", "parent", "run_id")


def test_spawns_after_a_new_prompt_are_not_part_of_an_inline_run_that_died(s, show):
    s.workflow(layout="inline").agent("Inside", id="a1").finish()
    s.wait(hours=2).prompt("Something else now.").spawn("Later", id="a2").finish()
    assert show()["workflows"][0]["agents"] == ["a1"]


def test_a_spawn_inside_two_open_runs_is_given_to_neither(s, show):
    first, second = (s.workflow(name, layout="inline") for name in ("first", "second"))
    first.agent("Whose", id="a1").finish()
    second.finish()
    first.agent("The first's", id="a2").finish().finish()
    assert each(show()["workflows"], "name", "agents") == [("first", ["a2"]), ("second", [])]


def test_an_agent_with_no_spawn_shows_its_own_first_prompt_only_on_request(daybook, home):
    run = home.session("5e550000-0000-4000-8000-000000000001").prompt("Review").workflow("review", ["Map"])
    run.agent("orders", "Map", prompt="Review the orders module\nand report").reply("Fine").finish("Fine")
    run.finish()
    assert "prompt" not in daybook.build(home).session("5e55")["agents"][0]
    shown = daybook.build(home, "--include-prompts").session("5e55")["agents"][0]
    assert shown["prompt"] == "Review the orders module"
