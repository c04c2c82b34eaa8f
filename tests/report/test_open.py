"""How a day left a session, and what of that needs a look."""

import json

import pytest

from daybook.site.pages import days as day_pages
from daybook.summary.days import day_of
from tests.support import DAY

NEXT = "2026-05-18"
GREEN, RED = "4 passed in 0.20s", "1 failed, 3 passed in 0.20s"


def kinds(card):
    return [item["kind"] for item in card["open"]]


@pytest.fixture
def attention(home, daybook, monkeypatch):
    """The kind and the session of each line that a build puts under "Needs a look"."""

    def build(date=DAY):
        days = []
        monkeypatch.setattr(day_pages, "day_of", lambda *given: days.append(day_of(*given)) or days[-1])
        daybook.build(home, "--jobs", "1")
        return [(concern.kind, concern.session) for day in days if day.date == date for concern in day.attention]

    return build


def test_a_failed_run_stays_open_until_one_passes_and_its_day_is_not_rewritten(home, card):
    s = home.session().prompt().bash("pytest", GREEN).bash("pytest | tail -1", RED)
    s.at(f"{NEXT}T09:00").prompt().bash("pytest", "pytest: command not found", error=True)
    s.at("2026-05-19T09:00").prompt().bash("uv run pytest", GREEN)
    s.at("2026-05-20T09:00").prompt().reply()
    cards = [card(f"2026-05-{day}") for day in range(17, 21)]
    assert [kinds(one) for one in cards] == [["checks"], ["checks"], [], []]
    assert [one["last_check"] and one["last_check"]["passed"] for one in cards] == [False, False, True, None]


def test_a_denied_run_clears_nothing_but_one_that_cannot_be_judged_does(home, card):
    s = home.session().prompt().bash("pytest", RED, error=True).deny("Bash", {"command": "pytest"})
    assert kinds(card()) == ["checks"]
    s.tool("Bash", {"command": "pytest", "run_in_background": True}, "Started.")
    assert kinds(card()) == []


def test_an_agents_pass_clears_its_parents_failure(home, card):
    home.session().prompt().bash("pytest", RED, error=True).spawn("Mend it").bash("pytest", GREEN).finish()
    assert (kinds(card()), card()["last_check"]["passed"]) == ([], True)


def test_neither_the_command_nor_its_output_is_kept(home, daybook):
    home.session().prompt().bash("pytest -k quince", f"medlar\n{RED}", error=True)
    site = daybook.build(home)
    assert kinds(site.day()["sessions"][0]) == ["checks"]
    assert site.containing("quince") == site.containing("medlar") == []


@pytest.mark.parametrize(
    ("notice", "fields", "reason"),
    [
        ("API Error: 529 Overloaded", {}, "api_error"),
        ("API Error: 429 Too many requests", {}, "rate_limit"),
        ("Try again at noon.", {"error": "rate_limit"}, "rate_limit"),
    ],
)
def test_a_session_that_ends_on_an_error_is_open(home, card, notice, fields, reason):
    home.session().prompt().api_error(notice, **fields)
    assert [(item["kind"], item["reason"]) for item in card()["open"]] == [("error", reason)]


def test_an_error_is_made_good_by_a_reply_and_not_by_a_prompt(home, card):
    s = home.session().prompt().api_retry().api_error().prompt("Again.")
    assert kinds(card()) == ["error"]
    s.reply()
    assert kinds(card()) == []


def test_a_reply_on_the_next_day_leaves_the_error_on_its_own_day(home, card):
    home.session().prompt().api_error().at(f"{NEXT}T09:00").prompt().reply()
    assert [kinds(card(DAY)), kinds(card(NEXT))] == [["error"], []]


@pytest.mark.parametrize(("tool", "reason"), [("AskUserQuestion", "question"), ("ExitPlanMode", "plan")])
@pytest.mark.parametrize("answer", ["result", "denial", "prompt", "interrupt"])
def test_a_question_is_open_until_a_person_responds(home, card, tool, reason, answer):
    s = home.session().prompt().call(tool)
    assert [(item["kind"], item["reason"]) for item in card()["open"]] == [("question", reason)]
    getattr(s, answer)()
    assert kinds(card()) == []


def test_a_failed_agent_is_open_until_another_does_its_job(home, card):
    s = home.session().prompt().spawn("Count the stock").fail().spawn("Sweep up").finish()
    assert [(item["kind"], item["names"]) for item in card()["open"]] == [("agents", ["Count the stock"])]
    s.spawn("Count the stock", "Try once more.").finish()
    assert kinds(card()) == []


def test_an_agent_that_was_resumed_or_stopped_has_not_failed(home, card):
    s = home.session().prompt()
    agent = s.spawn("Count the stock", background=True)
    agent.fail()
    assert kinds(card()) == ["agents"]
    agent.resume().finish()
    s.spawn("Sweep up", background=True).finish(status="killed")
    assert kinds(card()) == []


def test_a_failed_workflow_speaks_for_its_agents(home, card):
    home.session().prompt().workflow("audit", ["Count"]).agent("Shelf one").fail().finish(status="failed")
    assert [item["names"] for item in card()["open"]] == [["workflow audit"]]


def test_a_workflows_retry_makes_a_failure_good(home, card):
    run = home.session().prompt().workflow("audit", ["Count"])
    first = run.agent("Shelf one")
    first.fail().agent("Shelf one", retry_of=first).finish().finish()
    assert kinds(card()) == []


@pytest.mark.parametrize(
    ("status", "is_open", "needs_a_look"),
    [("pending", True, False), ("in_progress", True, True), ("completed", False, False)],
)
def test_an_unfinished_task_is_open_and_needs_a_look_once_started(home, card, attention, status, is_open, needs_a_look):
    home.session("s").prompt().task_create("Paint the door").task_update(1, status)
    assert attention() == ([("tasks", "s")] if needs_a_look else [])
    assert kinds(card()) == (["tasks"] if is_open else [])


@pytest.mark.parametrize(("resumed", "expected"), [("00:01", []), ("09:00", [("checks", "s"), ("tasks", "s")])])
def test_work_that_runs_through_midnight_is_open_but_was_not_left(home, card, attention, resumed, expected):
    s = home.session("s", at=f"{DAY}T23:58:00Z").prompt().todo_write({"Paint the door": "in_progress"})
    s.bash("pytest", RED, error=True).at(f"{NEXT}T{resumed}").reply()
    assert attention() == expected
    assert kinds(card()) == ["checks", "tasks"]


def test_a_day_of_only_housekeeping_needs_no_look(home, card, attention):
    home.session().prompt().todo_write({"Paint the door": "in_progress"}).at(f"{NEXT}T09:00").warmup()
    assert attention(NEXT) == []
    assert kinds(card(NEXT)) == ["tasks"]


def test_the_worst_comes_first_and_a_persons_own_rejection_not_at_all(home, attention):
    home.session("a").prompt(permissionMode="bypassPermissions").reply()
    home.session("b").prompt().todo_write({"Paint the door": "in_progress"})
    home.session("c").prompt().deny(kind="permission-rule")
    home.session("d").prompt().call("AskUserQuestion")
    home.session("e").prompt().spawn().fail()
    home.session("f").prompt().bash("pytest", RED, error=True)
    home.session("g").prompt().api_error()
    home.session("h").prompt().deny().api_retry().reply()
    worst_first = ["error", "checks", "agent", "question", "denied", "tasks"]
    assert attention() == list(zip(worst_first, "gfedcb", strict=True))


def last_open(site):
    return {card["ref"]: kinds(card) for day in site.days() for card in site.day(day)["sessions"]}


def test_what_the_scripted_sessions_left_open(other_corpus):
    source, site = other_corpus("corpus-scripted")
    found = last_open(site)
    truth = json.loads((source / "truth.json").read_bytes())
    expected = {"testsred": ["checks"], "tests": [], "e429": ["error"], "e500": ["error"], "retry": []}
    assert {name: found[truth[name]["id"]] for name in expected} == expected


def test_what_the_recent_sessions_left_open(other_corpus):
    _, site = other_corpus("corpus-recent")
    found = {id[:8]: open_ for id, open_ in last_open(site).items() if open_}
    assert found == {"f8814b3b": ["error"], "5632e712": ["tasks"]}
