"""Local days, spans and active time."""

import random

import pytest

from tests.support import DAY

JSON = ("--format", "json")


def spans(site):
    cards = {day: site.day(day)["sessions"][0] for day in site.days()}
    return {day: (card["prompts"], card["start"][11:], card["end"][11:]) for day, card in cards.items()}


def prompts_at(session, *times):
    for time in times:
        session.at(time if "T" in time else f"{DAY}T{time}").prompt()
    return session


@pytest.mark.parametrize("seed", range(4))
def test_a_session_across_midnight_is_on_both_days_in_any_order_of_lines(home, daybook, seed):
    s = prompts_at(home.session(), "23:50", "23:55", "23:59:59.999", "2026-05-18T00:00", "2026-05-18T00:20")
    random.Random(seed).shuffle(s.records)
    assert spans(daybook.build(home, *JSON)) == {
        "2026-05-17": (3, "23:50:00+00:00", "23:59:59.999+00:00"),
        "2026-05-18": (2, "00:00:00+00:00", "00:20:00+00:00"),
    }


@pytest.mark.parametrize(
    ("zone", "day", "times", "span"),
    [
        (
            "Europe/Berlin",
            "2026-03-29",
            ["03-28T22:59", "03-28T23:00", "03-29T21:59", "03-29T22:00"],
            (2, "00:00:00+01:00", "23:59:00+02:00"),
        ),
        (
            "Europe/Berlin",
            "2026-10-25",
            ["10-24T21:59", "10-24T22:00", "10-25T22:59", "10-25T23:00"],
            (2, "00:00:00+02:00", "23:59:00+01:00"),
        ),
        (
            "America/Santiago",
            "2026-09-06",
            ["09-06T03:59", "09-06T04:00", "09-07T02:59", "09-07T03:00"],
            (2, "01:00:00-03:00", "23:59:00-03:00"),
        ),
    ],
    ids=["23 hours", "25 hours", "no midnight"],
)
def test_a_day_on_which_the_clocks_change_has_its_own_bounds(home, daybook, zone, day, times, span):
    prompts_at(home.session(), *(f"2026-{time}" for time in times)).touch("2026-11-01")
    assert spans(daybook.build(home, *JSON, "--tz", zone, "--day", day)) == {day: span}
    assert [prompts for prompts, *_ in spans(daybook.build(home, *JSON, "--tz", zone)).values()] == [1, 2, 1]


def test_a_timestamp_with_an_offset_is_the_same_moment(home, daybook):
    home.session().prompt(timestamp="2026-05-18T01:30:00+02:00")
    assert spans(daybook.build(home, *JSON)) == {DAY: (1, "23:30:00+00:00", "23:30:00+00:00")}


def test_a_day_takes_a_message_to_exist_and_an_agents_will_do(home, daybook):
    s = home.session().prompt()
    s.spawn(background=True).wait(days=1).reply()
    s.wait(days=2).system("away_summary")
    site = daybook.build(home, *JSON)
    assert site.days() == [DAY, "2026-05-18"]
    (card,) = site.day("2026-05-18")["sessions"]
    assert (card["meta"]["sidechain_messages"], card["project"], card["meta"]["git_branch"]) == (1, "shop", "main")


def test_active_time_bridges_five_minutes_and_no_more(home, daybook):
    prompts_at(home.session(), "09:00", "09:05", "09:10:01", "09:11:01", "15:00")
    assert daybook.build(home, *JSON).day()["totals"]["active_seconds"] == 360


def test_parallel_sessions_do_not_inflate_a_days_active_time(home, daybook):
    prompts_at(home.session(), "09:00", "09:04")
    prompts_at(home.session(), "09:01", "09:02")
    prompts_at(home.session(cwd="/srv/till"), "09:03", "09:06")
    day = daybook.build(home, *JSON).day()
    assert [card["active_seconds"] for card in day["sessions"]] == [240, 60, 180]
    assert day["totals"]["active_seconds"] == 360


def test_a_working_agent_keeps_its_session_active(home, daybook):
    agent = home.session().spawn()  # 09:00:00, and the agent's prompt a second later
    agent.at(f"{DAY}T09:04").reply().at(f"{DAY}T09:08").finish()
    assert daybook.build(home, *JSON).day()["totals"]["active_seconds"] == 481


def test_yolo_holds_on_each_day_that_the_mode_lasted_into(home, daybook):
    s = home.session().prompt().wait(days=1).permission_mode("bypassPermissions").prompt().wait(days=1).prompt()
    s.permission_mode("default").prompt().wait(days=1).prompt()
    site = daybook.build(home, *JSON)
    assert [site.day(day)["sessions"][0]["yolo"] for day in site.days()] == [False, True, True, False]
