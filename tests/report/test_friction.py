"""What got in a session's way, and which extensions it used."""

import pytest

from tests.releases.test_0_1_0 import MTIMES, RELEASE, User

JSON = ("--format", "json")
WARM = {"cache_read": 99_000, "cache_write": 1_000}
COLD = {"cache_read": 0, "cache_write": 101_000}


def counted(holder):
    return {name: value for name, value in holder["friction"].items() if value}


def test_a_smooth_session_has_zeros(home, card):
    home.session().prompt().bash("ls").reply()
    assert list(card()["friction"].values()) == [0] * 7 + [{}]


def test_failing_tools_are_counted_by_name_with_agents_and_without_denials(home, card):
    s = home.session().prompt().bash("false", error=True).edit(error=True).deny().deny(form="legacy")
    s.spawn().bash("false", error=True).finish()
    assert counted(card()) == {"tool_errors": 3, "failing_tools": {"Bash": 2, "Edit": 1}}


def test_api_errors_include_retries_and_limits(home, card):
    home.session().prompt().api_retry(529).api_retry(429, 2).api_error(error="rate_limit").prompt().api_error()
    assert counted(card()) == {"api_errors": 4, "rate_limits": 2}


def test_an_interruption_counts_once_and_is_no_tool_error(home, card):
    s = home.session().prompt().interrupt().prompt().spawn().interrupt().finish()
    s.bash("sleep 99", "[Request interrupted by user for tool use]", error=True).interrupt(tool=True)
    assert counted(card()) == {"interruptions": 2}


def test_a_compaction_is_no_rebuild_and_a_microcompaction_no_compaction(home, card):
    home.session().prompt().reply(**WARM).microcompact().compact().reply(cache_read=0, cache_write=60_000)
    assert counted(card()) == {"compactions": 1}


@pytest.mark.parametrize(("written", "price"), [("cache_write", 3.75), ("cache_write_1h", 6)])
def test_a_rebuild_costs_the_write_less_the_read_that_it_replaced(home, card, written, price):
    cold = {"cache_read": 0, "cache_write": 0, written: 101_000}
    home.session().prompt().reply(**WARM).wait(minutes=90).prompt().reply(**cold)
    assert counted(card()) == {"cache_rebuilds": 1, "cache_rebuild_usd": pytest.approx((price - 0.30) / 10)}


def test_a_first_call_new_text_and_a_small_loss_are_no_rebuilds(home, card):
    s = home.session().prompt().reply(**COLD).spawn().finish(**COLD)
    s.reply(cache_read=101_000, cache_write=60_000).reply(cache_read=150_000, cache_write=12_000)
    assert counted(card()) == {}


def test_skills_commands_and_servers_are_counted_by_name_without_arguments(home, daybook):
    s = home.session().command("review", "quince").command("review").command("model", output="Set.")
    s.tool("Skill", {"skill": "pdf", "args": "quince"}).tool("Skill", {"skill": "absent"}, error=True)
    s.tool("SlashCommand", {"command": "/ship quince"}).tool("mcp__tracker__list").tool("mcp__tracker__close")
    site = daybook.build(home)
    for holder in (site.day()["sessions"][0], site.day()["totals"]):
        assert holder["skills"] == {"pdf": 1}
        assert holder["slash_commands"] == {"review": 2, "model": 1, "ship": 1}
        assert holder["mcp_servers"] == {"tracker": 2}
    assert site.containing("quince") == []


def test_a_day_sums_its_sessions_and_a_fork_inherits_nothing(home, daybook):
    first = home.session("a").prompt().bash("false", error=True).interrupt()
    first.fork("b").prompt().bash("false", error=True).at("2026-05-18T09:00").prompt().api_retry().reply()
    site = daybook.build(home, *JSON)
    assert counted(site.day()["totals"]) == {"tool_errors": 2, "interruptions": 1, "failing_tools": {"Bash": 2}}
    assert counted(site.day("2026-05-18")["totals"]) == {"api_errors": 1}


def test_friction_is_null_for_a_log_that_only_0_1_0_read(tmp_path, monkeypatch):
    user = User(RELEASE, tmp_path, monkeypatch, MTIMES)
    user.point_ledger_at(".claude", "laptop")
    user.run("build", "--all")
    days = [user.site.day(day) for day in user.site.days()]
    gone, live = ([c for day in days for c in day["sessions"] if c["ref"] == id] for id in ("gone", "live"))
    assert {value for card in gone for value in (*card["friction"].values(), card["skills"])} == {None}
    assert {type(card["friction"]["tool_errors"]) for card in live} == {int}
    assert {day["totals"]["friction"]["tool_errors"] for day in days if gone[0] in day["sessions"]} == {None}
