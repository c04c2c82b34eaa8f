"""What sessions say about each other: helper runs, and test runs that clear another session's failure."""

import pytest

from tests.logs import Home
from tests.support import DAY, Daybook

FAILED, PASSED = "1 failed in 0.1s", "1 passed in 0.1s"


def caller(home, name="boss", command="claude -p 'Look again'", **options):
    session = home.session(name, at=f"{DAY}T09:00:00Z", **options).title(f"Task of {name}").prompt()
    return session.tool("Bash", {"command": command}, seconds=120).reply()


def headless(home, name="aide", at="09:01:00", entrypoint="sdk-cli", **options):
    return home.session(name, at=f"{DAY}T{at}Z", **options).prompt("Look again", entrypoint=entrypoint).reply()


def test_a_helper_run_stays_a_session_in_json_but_its_brief_is_no_prompt(daybook, home):
    caller(home)
    headless(home)
    site = daybook.build(home)
    boss, aide = site.session("boss"), site.session("aide")
    assert (aide["started_by"], aide["prompts"], aide["user_messages"]) == ("boss", 0, 1)
    assert [(run["id"], run["cost_usd"]) for run in boss["helper_runs"]] == [("aide", aide["cost_usd"])]
    assert (site.day()["totals"]["sessions"], site.day()["totals"]["prompts"]) == (2, 1)
    assert [row["prompts"] for row in daybook.json("list", home, "--all")] == [1, 0]


def test_pages_lists_and_standups_fold_a_helper_run_under_its_caller(daybook, home):
    caller(home)
    headless(home).commit("Round the total")
    site = daybook.build(home)
    assert site.text(f"days/{DAY}.html").count('<article class="card"') == 1
    assert "1 agent run that it started, $0.02 on top of its own cost" in site.text("sessions/boss.html")
    assert 'href="../sessions/boss.html">session boss' in site.text("sessions/aide.html")
    (row,) = daybook.run("list", home, "--all").stdout.splitlines()
    assert row.endswith("Task of boss [1 helper run]")
    assert daybook.run("standup", home, "--all").stdout.splitlines()[3:] == [
        "- Done: Task of boss · 1 commit (Round the total) · 1 agent run that it started, $0.02 on top of its own cost"
    ]


@pytest.mark.parametrize(
    "doubt",
    [
        lambda home: (caller(home), headless(home, entrypoint="cli")),
        lambda home: (caller(home), headless(home, at="09:05:00")),
        lambda home: (caller(home), headless(home, cwd="/srv/blog")),
        lambda home: (caller(home, command="codex exec review"), headless(home)),
        lambda home: (caller(home, command="echo claude -p"), headless(home)),
        lambda home: (caller(home), caller(home, "rival"), headless(home)),
    ],
    ids=["a person's", "after the call", "another project", "another program", "only named", "two calls"],
)
def test_a_session_in_any_doubt_has_no_caller(daybook, home, doubt):
    doubt(home)
    aide = daybook.json("show", home, "aide")
    assert (aide["started_by"], aide["prompts"]) == (None, 1)


def test_another_persons_call_starts_nothing(daybook, tmp_path):
    ada, sam = Home(tmp_path / "ada", seed="ada"), Home(tmp_path / "sam", seed="sam")
    caller(ada)
    headless(sam)
    assert daybook.build(f"ada={ada.write()}", "--source", f"sam={sam.write()}").session("aide")["started_by"] is None


def test_a_caller_is_redrawn_when_its_helpers_log_arrives_later(daybook, home, tmp_path):
    caller(home)
    daybook.build(home)
    headless(home)
    (tmp_path / "once").mkdir()
    assert daybook.build(home).pages() == Daybook(tmp_path / "once").build(home).pages()


@pytest.mark.parametrize(
    ("later", "output", "is_raised"),
    [
        ({"at": f"{DAY}T10:00:00Z"}, PASSED, False),
        ({"at": f"{DAY}T10:00:00Z"}, FAILED, True),
        ({"at": f"{DAY}T08:00:00Z"}, PASSED, True),
        ({"at": "2026-05-18T10:00:00Z"}, PASSED, True),
        ({"at": f"{DAY}T10:00:00Z", "branch": "other"}, PASSED, True),
        ({"at": f"{DAY}T10:00:00Z", "cwd": "/srv/blog"}, PASSED, True),
    ],
)
def test_a_later_run_that_day_in_the_same_folder_and_branch_clears_a_failure(daybook, home, later, output, is_raised):
    home.session("first", at=f"{DAY}T09:00:00Z").prompt().bash("pytest", FAILED, error=True).reply()
    daybook.build(home)
    home.session("second", **later).prompt().bash("pytest", output, error=output == FAILED).reply()
    site = daybook.build(home)
    assert [item["kind"] for item in site.session("first")["open"]] == ["checks"] * is_raised
    assert ("The last test run failed (17 May 2026, 09:00)" in site.text(f"days/{DAY}.md")) == is_raised


def test_an_agent_with_no_log_has_an_unknown_cost_and_what_its_parent_was_told(daybook, home):
    told = {"status": "completed", "totalTokens": 48_000, "totalToolUseCount": 19, "totalDurationMs": 60_000}
    home.session("s").prompt().tool("Agent", {"description": "Survey the till"}, data=told, seconds=60).reply()
    site = daybook.build(home)
    (agent,) = site.session("s")["agents"]
    assert (agent["cost_usd"], agent["tool_calls"], agent["context_tokens"]) == (None, 19, 48_000)
    for page in ("sessions/s.html", f"days/{DAY}.md"):
        assert "The cost leaves out 1 sub-agent for which no log was found." in site.text(page)


def test_a_sessions_page_says_what_its_days_call_it(daybook, home):
    home.session("s").prompt().edit("cart.py").wait(days=1).prompt().commit("Round the total")
    assert "“Changed cart.py” on" in daybook.build(home).text("sessions/s.html")


@pytest.mark.parametrize(("has_answered", "reason"), [(True, None), (False, "in_progress")])
def test_a_task_is_not_in_progress_after_a_commit_and_a_closing_answer(daybook, home, has_answered, reason):
    session = home.session("s").prompt().todo_write({"Add tax": "in_progress"}).commit("Add tax")
    if has_answered:
        session.reply()
    assert [item.get("reason") for item in daybook.json("show", home, "s")["open"]] == [reason]
