"""Forks that no `forkedFrom` marks, the time of a fork, and a chain's latest session."""

import pytest

from tests.support import DAY


def output_by_session(site):
    return {s["ref"]: s["tokens"]["output"] for day in site.days() for s in site.day(day)["sessions"]}


@pytest.mark.parametrize("style", ["flag", "continued"])
def test_a_parent_that_is_resumed_after_the_fork_keeps_its_history(daybook, home, style):
    parent = home.session("zed").prompt().reply(output=100)
    parent.wait(minutes=10).fork("abe", style=style).prompt().reply(output=7)
    parent.wait(hours=1).prompt().reply(output=20)

    site = daybook.build(home)

    assert output_by_session(site) == {"zed": 120, "abe": 7}
    assert (site.session("abe")["parent_session_id"], site.session("zed")["forks"]) == ("zed", ["abe"])


@pytest.mark.parametrize("first", ["flag", "sdk", "first"])
@pytest.mark.parametrize("second", ["flag", "sdk", "first"])
def test_a_fork_of_a_fork_names_its_direct_parent(daybook, home, first, second):
    middle = home.session("root").prompt().reply(output=100).fork("middle", style=first).prompt().reply(output=20)
    middle.fork("leaf", style=second).prompt().reply(output=3)

    site = daybook.build(home)

    assert [site.session(name)["parent_session_id"] for name in ("root", "middle", "leaf")] == [None, "root", "middle"]
    assert output_by_session(site) == {"root": 100, "middle": 20, "leaf": 3}


def test_copies_count_for_their_own_session_or_nowhere_when_a_log_between_was_never_seen(daybook, home):
    root = home.session("root").prompt().reply(output=100)
    middle = root.fork("middle", style="flag").prompt().reply(output=20).delete()
    middle.fork("leaf", style="flag").prompt("Mine").reply(output=3)
    root.wait(hours=1).prompt()

    assert output_by_session(daybook.build(home)) == {"root": 100, "leaf": 3}
    events = daybook.run("replay", home, "leaf", "--transcripts").stdout.splitlines()
    assert len(events) == 2
    assert "Mine" in events[0]


def test_a_reply_that_names_its_own_session_is_no_copy(daybook, home):
    home.session("s1").prompt().reply(requestSessionId="s1")

    site = daybook.build(home)

    assert (site.session("s1")["is_fork"], output_by_session(site)) == (False, {"s1": 100})


def with_old_times(parent):
    """Every copy is marked, and keeps its id and its time."""
    fork = parent.fork("fork", style="copy")
    for record in fork.records:
        record["forkedFrom"] = {"sessionId": parent.id, "messageUuid": record["uuid"]}
    return fork


@pytest.mark.parametrize("is_parent_seen", [True, False])
@pytest.mark.parametrize("style", ["flag", "first", "sdk", "boundary", with_old_times])
def test_a_fork_is_not_dated_by_a_copied_record(daybook, home, style, is_parent_seen):
    parent = home.session("parent").prompt().reply().at("2026-05-19T15:00:00Z")
    (style(parent) if callable(style) else parent.fork("fork", style=style)).prompt().reply()
    parent.deleted = not is_parent_seen

    assert daybook.json("chain", home, "fork")["sessions"][1]["forked_at"][:16] == "2026-05-19T15:00"


def test_an_unused_fork_that_nothing_dates_has_no_time(daybook, home):
    home.session("parent").prompt().reply().wait(days=2).fork("fork", style="flag")

    assert daybook.json("chain", home, "fork")["sessions"][1]["forked_at"] is None


def test_a_long_chain_still_draws_the_session_that_resume_latest_takes(daybook, home):
    session = home.session("s00").prompt().reply()
    for number in range(1, 46):
        session = session.wait(minutes=1).fork(f"s{number:02}", upto=1).prompt()

    assert daybook.run("resume", home, "s00", "--latest", "--print").stdout.endswith("--resume s45\n")
    assert [s["id"] for s in daybook.json("chain", home, "s07")["sessions"] if s["is_latest"]] == ["s45"]
    daybook.run("export", home, "--session", "s00", "-o", daybook.folder / "one.html")
    page = (daybook.folder / "one.html").read_text("utf-8")
    assert "after 5 more forks" in page
    assert page.index("after 5 more forks") < page.index("s45") < page.index(">latest fork<")


def test_a_later_fork_does_not_rewrite_an_earlier_day(daybook, home):
    parent = home.session("parent").prompt().reply()
    parent.fork("early").prompt()
    before = daybook.build(home).text(f"days/{DAY}.md")
    parent.wait(days=1).prompt().fork("late", style="flag").prompt()

    site = daybook.build(home)

    assert site.text(f"days/{DAY}.md") == before
    assert site.session("parent")["forks"] == ["early", "late"]
