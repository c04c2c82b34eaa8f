"""Each of Copilot's requests counts once, wherever it is stated and whatever happens to the files."""

import sqlite3
from contextlib import closing

import pytest

from tests.logs.copilot import CopilotHome
from tests.support import files_under

JSON = ("--format", "json")
SOURCES = {
    "table and events": {},
    "table": {"has_usage_events": False},
    "events": {"has_table": False},
    "shutdowns": {"has_table": False, "has_usage_events": False},
}


@pytest.fixture(params=SOURCES)
def any_home(request, tmp_path):
    return CopilotHome(tmp_path / "copilot", **SOURCES[request.param])


def requests(number):
    return {"input": 100 * number, "output": 20 * number, "cache_write": 50 * number, "cache_read": 1000 * number}


def tokens(site):
    return site.day()["totals"]["tokens"]


def test_resumes_sub_agents_and_compactions_count_once(daybook, any_home):
    session = any_home.session().prompt().spawn("Look").reply().compact().shutdown()
    session.event("session.resume").prompt().reply().shutdown().event("session.resume").shutdown()
    totals = daybook.build(any_home, *JSON, "--strict").day()["totals"]
    assert (totals["tokens"], totals["prompts"], totals["tool_calls"]) == (requests(5), 2, 1)


def test_a_fork_counts_only_its_own_work(daybook, any_home):
    parent = any_home.session().prompt().commit("Add notes").reply().shutdown()
    fork = parent.fork().prompt().reply().shutdown()
    second = fork.fork().prompt().reply().shutdown()
    site = daybook.build(any_home, *JSON)
    found = {one["ref"]: (one["tokens"], one["prompts"], len(one["work"]["commits"])) for one in site.day()["sessions"]}
    assert found == {parent.id: (requests(2), 1, 1), fork.id: (requests(1), 1, 0), second.id: (requests(1), 1, 0)}
    assert [site.session(one.id)["parent_session_id"] for one in any_home.sessions] == [None, parent.id, fork.id]


def test_midnight_divides_a_session(daybook, any_home):
    any_home.session(at="2026-05-17T23:58:00Z").prompt().reply().at("2026-05-18T00:01:00Z").bash(
        "ls"
    ).reply().shutdown()
    site = daybook.build(any_home, *JSON)
    assert [site.day(day)["totals"]["tokens"] for day in site.days()] == [requests(1), requests(2)]


def test_a_rewind_stays_paid_for_and_gets_no_warning(daybook, any_home):
    session = any_home.session().prompt().reply(input=150).prompt().reply(input=50).shutdown()
    daybook.build(any_home, *JSON)
    session.rewind().prompt().reply().shutdown()
    site = daybook.build(any_home, *JSON, "--strict")
    assert tokens(site) == requests(3)
    assert site.day()["warnings"] == []


def test_the_table_has_a_day_that_was_rewound_before_any_build(daybook, copilot):
    copilot.session().prompt().reply().at("2026-05-18T09:00:00Z").prompt().reply().rewind()
    totals = daybook.build(copilot, *JSON).day("2026-05-18")["totals"]
    assert (totals["tokens"], totals["prompts"]) == (requests(1), 0)


def test_totals_that_fall_began_again_from_zero(daybook, tmp_path):
    home = CopilotHome(tmp_path / "copilot", **SOURCES["shutdowns"])
    session = home.session().prompt().reply().reply().shutdown()
    session.totals.clear()
    session.prompt().reply().shutdown()
    assert tokens(daybook.build(home, *JSON)) == requests(3)


@pytest.mark.parametrize("has_usage_events", [True, False])
def test_a_session_that_is_older_than_the_table_is_whole(daybook, tmp_path, has_usage_events):
    home = CopilotHome(tmp_path / "copilot", has_usage_events=has_usage_events)
    session = home.session().prompt().reply().shutdown()
    home.rows.clear()
    session.prompt().reply(input=200).shutdown()
    assert tokens(daybook.build(home, *JSON)) == requests(2) | {"input": 300}


def test_a_row_that_is_only_in_the_wal_is_seen_while_the_agent_writes(daybook, copilot):
    session = copilot.session().prompt().reply()
    daybook.build(copilot, *JSON)
    with closing(sqlite3.connect(copilot.database, isolation_level=None)) as agent:
        agent.execute("SELECT * FROM assistant_usage_events").fetchall()
        before = copilot.database.read_bytes()
        session.prompt().reply().rewind()  # The events are as they were.
        copilot.write()
        agent.execute("BEGIN IMMEDIATE")
        assert tokens(daybook.build(copilot, *JSON, "--strict")) == requests(2)
        assert copilot.database.read_bytes() == before


def test_a_build_leaves_nothing_in_the_source(daybook, copilot):
    copilot.session().prompt().todos({"Pay": "done"})
    before = files_under(copilot.write())
    daybook.build(copilot.root, *JSON)
    assert files_under(copilot.root) == before


@pytest.mark.parametrize("has_usage_events", [True, False])
@pytest.mark.parametrize("trouble", ["database_locked", "database_damaged", "database_unknown", "deleted"])
def test_an_unreadable_table_is_named_and_loses_nothing(daybook, tmp_path, trouble, has_usage_events):
    home = CopilotHome(tmp_path / "copilot", has_usage_events=has_usage_events)
    session = home.session().rename("Cart totals", by_user=False).prompt().reply().prompt().reply().rewind().shutdown()
    first, sound = daybook.build(home, *JSON).day(), home.database.read_bytes()
    assert (first["totals"]["tokens"], first["sessions"][0]["title"]) == (requests(2), "Cart totals")
    with closing(sqlite3.connect(home.database, isolation_level=None)) as other:
        if trouble == "database_locked":
            other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        elif trouble == "database_unknown":
            other.execute("ALTER TABLE assistant_usage_events RENAME input_tokens TO sent")
        else:
            other.close()
            home.database.unlink() if trouble == "deleted" else home.database.write_bytes(b"garbage" * 999)
        site = daybook.build(home, *JSON)
    assert (trouble in site.result.stderr) == (trouble != "deleted")
    assert site.day()["sessions"] == first["sessions"]
    home.database.write_bytes(sound)
    session.prompt().reply(input=200).shutdown()
    assert tokens(daybook.build(home, *JSON, "--strict")) == requests(3) | {"input": 400}


def test_a_damaged_to_do_list_is_named_and_keeps_what_was_archived(daybook, copilot):
    session = copilot.session().prompt().todos({"Pay": "done"})
    daybook.build(copilot, *JSON)
    (session.folder / "session.db").write_bytes(b"garbage" * 999)
    session.reply()
    site = daybook.build(copilot, *JSON)
    assert "database_damaged" in site.result.stderr
    assert (tokens(site), site.day()["sessions"][0]["work"]["tasks_completed"]) == (requests(2), ["Pay"])
