"""How near a plan's limits came, what used them up, and what the plan was worth."""

import json
import re
import shutil
from datetime import datetime

import pytest

from tests.support import CORPUS, DAY, Daybook

PRICES = '[prices."flat"]\ninput = 0\noutput = 1000\n'  # A thousand tokens of output cost a dollar.


def epoch(time, day=DAY):
    return int(datetime.fromisoformat(f"{day}T{time}+00:00").timestamp())


def config(daybook, text=""):
    path = daybook.folder / "config.toml"
    path.write_text(text + "\n" + PRICES, "utf-8")
    return "--config", path


def period(site, name="weeks/2026-W20"):
    return json.loads(site.text(f"data/{name}.json"))


def state(thread, percent, minutes=300, resets="13:00", day=DAY):
    window = {"used_percent": percent, "window_minutes": minutes, "resets_at": epoch(resets, day)}
    return thread.event("token_count", info=None, rate_limits={"limit_id": "codex", "primary": window})


def refuse(session, resets="13:00", kind="five_hour", day=DAY):
    quota = {"status": "rejected", "rateLimitType": kind, "resetsAt": epoch(resets, day)}
    return session.api_error("API Error: Request rejected (429)", error="rate_limit", quotaLimits=quota)


def working(home, name, time, usd, cwd="/home/dev/shop", day=DAY):
    session = home.session(name, at=f"{day}T{time}:00Z", cwd=cwd, model="flat").title(f"Work of {name}")
    return session.prompt().reply(output=usd * 1000)


@pytest.fixture
def refused(home):
    """The window runs from 08:00 to 13:00. It has $5 of garden and $2 of shop when a call is refused at noon."""
    working(home, "before", "07:00", 40)
    working(home, "big", "09:00", 5, "/home/dev/garden")
    last = working(home, "last", "11:00", 2).wait(3600).prompt()
    refuse(refuse(last).wait(600).prompt())
    working(home, "after", "14:00", 3)
    return home


def test_a_refusal_has_its_reset_the_time_lost_and_what_was_spent_before_it(refused, daybook):
    site = daybook.build(refused, *config(daybook))
    (limit,) = period(site)["limits"]
    assert (limit["agent"], limit["window_minutes"], limit["peak_percent"]) == ("claude-code", 300, None)
    (reached,) = limit["reached"]
    assert (reached["ts"][11:16], reached["resets_at"][11:16], reached["session"]) == ("12:00", "13:00", "last")
    assert reached["lost_seconds"] == epoch("13:00") - epoch(reached["ts"][11:19])
    assert reached["spent"]["cost_usd"] == 7
    assert [(one["id"], one["cost_usd"]) for one in reached["spent"]["sessions"]] == [("big", 5), ("last", 2)]
    assert [one["project"] for one in reached["spent"]["projects"]] == ["garden", "shop"]
    for page in (f"days/{DAY}.html", f"days/{DAY}.md"):
        assert "five-hour limit reached at 12:00; reset at 13:00" in site.text(page).partition("Needs a look")[2]
    assert "1 h lost" in site.text("weeks/2026-W20.html")
    assert "five-hour limit reached" in daybook.run("standup", refused, "--day", DAY).stdout
    assert "1 h lost" in daybook.run("digest", refused, "--summary", "--week", "2026-W20").stdout


def test_time_lost_ends_at_any_session_s_next_call(home, daybook):
    refuse(working(home, "s1", "12:00", 1))
    working(home, "s2", "12:20", 1)
    assert round(period(daybook.build(home))["limits"][0]["reached"][0]["lost_seconds"] / 60) == 20


def test_a_window_may_begin_in_the_week_before(home, daybook):
    working(home, "sunday", "09:00", 4)
    refuse(working(home, "monday", "09:00", 1, day="2026-05-18"), kind="seven_day", day="2026-05-20")
    site = daybook.build(home, *config(daybook))
    assert period(site)["limits"] == []
    assert period(site, "weeks/2026-W21")["limits"][0]["reached"][0]["spent"]["cost_usd"] == 5


@pytest.mark.parametrize(
    ("said", "minutes", "resets"),
    [
        ("You've hit your session limit · resets 3:45pm (Europe/Lisbon)", 300, f"{DAY}T14:45:00+00:00"),
        ("You've hit your session limit · resets 12am (UTC)", 300, "2026-05-18T00:00:00+00:00"),
        ("You've hit your session limit · resets 3:45pm", 300, None),
        ("You've hit your weekly limit · resets May 20, 10am (UTC)", 10_080, "2026-05-20T10:00:00+00:00"),
        ("5-hour limit reached ∙ resets 2pm (No/Where)", 300, None),
        (f"Claude AI usage limit reached|{epoch('13:00')}", None, f"{DAY}T13:00:00+00:00"),
    ],
)
def test_a_limit_that_is_named_only_in_words(home, daybook, said, minutes, resets):
    home.session().prompt().api_error(said)
    (limit,) = daybook.build(home).day()["limits"]
    assert (limit["window_minutes"], limit["reached"][0]["resets_at"]) == (minutes, resets)


def test_a_retry_names_the_limit_only_of_the_refusal_that_follows_it(home, daybook):
    error = {"status": 429, "rateLimits": {"rateLimitType": "seven_day", "resetsAt": epoch("13:00")}}
    session = home.session().prompt().api_retry(error=error).reply().prompt()
    session.api_error("API Error: Rate limit reached", error="rate_limit")
    assert daybook.build(home).day()["limits"] == []
    session.prompt().api_retry(error=error).api_error("API Error: 429", error="rate_limit")
    assert [limit["window_minutes"] for limit in daybook.build(home).day()["limits"]] == [10_080]


def test_codex_windows_go_by_length_and_are_reached_once_each(codex, daybook):
    thread = codex.thread().prompt().reply()
    for percent in (40, 97.5, 100, 100):
        state(thread.wait(minutes=20).prompt().reply(), percent)
    thread.prompt().event("task_complete", error={"codex_error_info": "usage_limit_exceeded"})
    state(thread.wait(hours=4).prompt().reply(), 100)  # It is stale.
    state(state(thread, 3, resets="19:00"), 61, 10_080, day="2026-05-20")
    hours, week = period(daybook.build(codex))["limits"]
    assert [one["percent"] for one in hours["samples"]] == [40, 97.5, 100, 3]
    (reached,) = hours["reached"]
    assert (reached["ts"][11:16], reached["refused_at"][11:16]) == ("10:00", "10:20")
    assert (week["window_minutes"], week["peak_percent"], week["reached"]) == (10_080, 61, [])


@pytest.mark.parametrize("percent", ["100", None, True, -1, 1e300, [100]])
def test_a_percentage_is_never_guessed(codex, daybook, percent):
    state(codex.thread().prompt().reply(), percent)
    assert daybook.build(codex).day()["limits"] == []


def test_limits_outlive_the_logs_and_the_ledger_and_are_shared(refused, daybook, tmp_path):
    flags, file = config(daybook), tmp_path / "ada.daybook"
    limits = period(daybook.build(refused, *flags))["limits"]
    daybook.run("share", refused, "--all", "-o", file, *flags)
    assert period(Daybook(tmp_path / "lead").build(file))["limits"] == [limits[0] | {"source": "ada"}]
    for folder in (refused.root / "projects").iterdir():
        shutil.rmtree(folder)
    daybook.ledger.unlink()
    site = daybook.build(refused.root, *config(daybook, "[plans]\nclaude-code = 20"))
    assert period(site)["limits"] == limits


def test_a_filtered_report_has_no_limits_and_no_plans(refused, daybook):
    daybook.build(refused)
    site = daybook.build(refused, "--exclude-project", "garden", *config(daybook, "[plans]\nclaude-code = 20"))
    assert site.day()["limits"] == period(site)["limits"] == []
    assert "plans" not in period(site, "months/2026-05")
    assert site.containing("five-hour") == site.containing("Work of big") == site.containing('"refusals":') == []


def test_a_fallback_is_noted_on_its_session(home, daybook):
    fields = {"trigger": "overloaded", "originalModel": "claude-opus-4-6", "fallbackModel": "claude-sonnet-4-6"}
    home.session("s1").prompt().system("model_fallback", **fields).reply()
    site = daybook.build(home)
    assert [one["to"] for one in site.session("s1")["model_fallbacks"]] == ["claude-sonnet-4-6"]
    for page in ("sessions/s1.html", f"days/{DAY}.md"):
        assert "Fell back to claude-sonnet-4-6 from claude-opus-4-6, which was overloaded" in site.text(page)


@pytest.mark.parametrize("line", ["claude-code = 20", "Claude_Code = 20.0", '"Claude Code" = 20'])
def test_a_month_sets_the_work_beside_the_plan(refused, daybook, line):
    daybook.build(refused, *config(daybook, "[plans]\nclaude-code = 100"))
    site = daybook.build(refused, *config(daybook, f"[plans]\n{line}"))
    plan = {"agent": "claude-code", "source": None, "price_usd": 20, "cost_usd": 50, "limits_reached": 1}
    assert period(site, "months/2026-05")["plans"] == [plan]
    assert "plans" not in period(site)
    assert "against $20 paid: 2.5 times the price. A limit was reached once." in site.text("months/2026-05.html")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[plans]\nclaude = 20", "'plans.claude' names no agent; choose from claude-code, codex"),
        ('[plans]\ncodex = "$20"', "it is '$20'"),
        ('[plans]\ncodex = "20"', "'plans.codex' must be dollars a month, as a number without quotes"),
        *((f"[plans]\ncodex = {price}", "'plans.codex' must be") for price in ("-1", "nan", "true", "[20]")),
        ("[plans]\ncodex = 20\nCodex = 30", "'plans.Codex' is set twice"),
        ('[plans]\ntz = "UTC"', "belongs above the first [table]"),
        ("plans = 20", "'plans' must be a table"),
    ],
)
def test_a_wrong_plan_is_an_error_that_names_it(home, daybook, text, message):
    home.session().prompt()
    assert message in daybook.build(home, *config(daybook, text), code=2).result.stderr


@pytest.mark.parametrize(
    ("folder", "day", "expected"),
    [
        ("corpus-work/codex", "2026-06-17", [(300, 1781722434)]),
        ("corpus-work/codex", "2026-07-20", [(10_080, 1784955710)]),
        ("corpus-scripted-work/codex", "2026-12-29", [(300, 1798531200)]),
        ("corpus-scripted-work/claude", "2026-12-29", [(300, 1798531200), (10_080, 1798974000)]),
    ],
)
def test_the_limits_reached_in_the_corpora(daybook, folder, day, expected):
    if not (root := CORPUS.parent / folder).is_dir():
        pytest.skip(f"{folder} is absent")
    limits = daybook.build(root, "--day", day, "--format", "json").day(day)["limits"]
    resets = [(limit["window_minutes"], one["resets_at"]) for limit in limits for one in limit["reached"]]
    assert [(minutes, datetime.fromisoformat(time).timestamp()) for minutes, time in resets] == expected


@pytest.mark.parametrize("is_refused", [True, False])
def test_a_session_s_page_names_the_limit_that_stopped_it_and_does_not_blame_the_wait(home, daybook, is_refused):
    session = home.session("s1", at=f"{DAY}T12:00:00Z").prompt().reply(cache_write=900_000).prompt()
    if is_refused:
        refuse(session)
    session.wait(7200).prompt().reply(cache_write=900_000, cache_read=0)
    page = daybook.build(home).text("sessions/s1.html")
    assert ("Stopped by the Claude Code five-hour limit at 12:00; reset at 13:00" in page) == is_refused
    assert ("before a break" in page) != is_refused


@pytest.mark.parametrize("kind", ["html", "md"])
def test_what_used_a_limit_up_is_labelled(refused, daybook, kind):
    text = daybook.build(refused, *config(daybook)).text(f"weeks/2026-W20.{kind}").partition("up to that moment")[2]
    assert re.findall(r"By project|Costliest sessions|\$\d", text) == [
        "$7",
        "By project",
        "$5",
        "$2",
        "Costliest sessions",
        "$5",
        "$2",
    ]


@pytest.mark.parametrize("kind", ["html", "md"])
def test_the_spend_of_the_only_session_at_a_limit_is_said_once(home, daybook, kind):
    refuse(working(home, "s1", "12:00", 4).prompt())
    text = daybook.build(home, *config(daybook)).text(f"weeks/2026-W20.{kind}").partition("up to that moment")[2]
    assert re.findall(r"By project|all in|Work of s1|\$\d", text) == ["$4", "all in", "Work of s1"]


def test_a_limit_shows_on_a_day_where_nothing_else_needs_a_look(home, daybook, visit):
    refuse(working(home, "s1", "12:00", 1).prompt()).wait(7200).prompt().reply()
    page = visit(daybook.build(home).root / f"days/{DAY}.html").page
    assert page.get_by_text("five-hour limit reached").is_visible()
