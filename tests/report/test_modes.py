"""Permission modes over a session, and YOLO day by day."""

import pytest

from tests.support import CASES

YOLO = "bypassPermissions"


@pytest.fixture
def s(home):
    return home.session("s1")


@pytest.fixture
def yolo_by_day(daybook, home):
    def read():
        site = daybook.build(home, "--format", "json")
        return [session["yolo"] for day in site.days() for session in site.day(day)["sessions"]]

    return read


@pytest.fixture
def modes(daybook, home):
    return lambda *flags: [change["mode"] for change in daybook.json("show", home, "s1", *flags)["modes"]]


def test_a_session_that_bypasses_permissions_is_yolo_from_its_next_message(daybook):
    session = daybook.json("show", CASES / "yolo", "06")
    assert session["yolo"] is True
    assert [(change["ts"][11:19], change["mode"]) for change in session["modes"]] == [
        ("09:00:00", "default"),
        ("09:00:02", YOLO),
    ]


def test_a_mode_written_again_is_no_change(s, modes):
    for mode in ("default", "default", "acceptEdits", "acceptEdits", "default"):
        s.permission_mode(mode).mode("normal").prompt().reply()
    assert modes() == ["default", "acceptEdits", "default"]


def test_leaving_plan_mode_returns_to_the_permission_mode(s, modes):
    s.permission_mode("auto").prompt().mode("plan").prompt().mode("normal").prompt()
    assert modes() == ["auto", "plan", "auto"]


def test_a_log_without_modes_claims_none(s, modes, yolo_by_day):
    s.prompt().reply()
    assert (modes(), yolo_by_day()) == ([], [False])


def test_yolo_carries_over_days_until_it_is_left(s, yolo_by_day, modes):
    s.prompt(permissionMode="default")
    s.wait(days=1).prompt(permissionMode=YOLO)
    s.wait(days=1).prompt().permission_mode("default").prompt()
    s.wait(days=1).prompt()
    assert yolo_by_day() == [False, True, True, False]
    assert modes("--day", "2026-05-19") == [YOLO, "default"]


def test_a_session_resumed_in_another_mode_does_not_change_the_day_before(s, yolo_by_day):
    s.permission_mode("default").prompt().reply()
    s.wait(days=1).permission_mode(YOLO).prompt().reply()
    s.wait(days=1).warmup().wait(5).permission_mode("default").prompt().reply()
    assert yolo_by_day() == [False, True, False]


def test_yolo_counts_under_plan_mode(s, yolo_by_day):
    s.mode("plan").permission_mode(YOLO).prompt().reply()
    assert yolo_by_day() == [True]


def test_a_mode_in_which_nothing_ran_is_not_yolo(s, yolo_by_day):
    s.prompt().reply().permission_mode(YOLO)
    assert yolo_by_day() == [False]
    s.wait(days=1).command("exit", output="Bye")
    assert yolo_by_day() == [False, False]


@pytest.mark.parametrize(
    "leave",
    [lambda s: s.record("attachment", attachment={"type": "plan_mode_exit"}), lambda s: s.tool("ExitPlanMode")],
)
def test_plan_mode_ends_with_the_approved_plan(s, modes, leave):
    s.prompt(permissionMode="plan").deny("ExitPlanMode")
    assert modes() == ["plan"]
    leave(s).edit()
    assert modes() == ["plan", "default"]


@pytest.mark.parametrize("returns", [False, True])
def test_an_agent_that_works_past_midnight_keeps_the_session_yolo(s, yolo_by_day, returns):
    s.permission_mode(YOLO).prompt().spawn(background=True).at("2026-05-18T01:00:00Z").bash("make")
    if returns:
        s.at("2026-05-18T09:00:00Z").prompt(permissionMode="default")
    assert yolo_by_day() == [True, True]


def test_an_agents_own_mode_is_not_the_sessions(s, modes):
    s.prompt(permissionMode="default").spawn().user("Go on", permissionMode=YOLO).finish()
    assert modes() == ["default"]


@pytest.mark.parametrize("style", ["sdk", "first"])
def test_a_fork_is_not_yolo_for_its_parents_past(s, yolo_by_day, style):
    s.prompt().prompt(permissionMode=YOLO).reply()
    s.wait(days=1).fork("s2", style=style).prompt(permissionMode="default").reply()
    assert yolo_by_day() == [True, False]
