"""Fork chains: by id, across projects, and through logs that are gone."""

import sqlite3
from contextlib import closing

import pytest

from daybook.model.facts import Fork
from daybook.report.chains import Chains
from daybook.report.outlines import Outline
from tests.support import CASES


def drawn(daybook, source, prefix, *flags):
    nodes = daybook.json("chain", source, prefix, *flags)["sessions"]
    return [("  " * node["depth"]) + node["id"][:8] for node in nodes]


def chains_of(parents):
    forks = {id: Fork(parent, "", time) if parent else None for time, (id, parent) in enumerate(parents.items(), 1)}
    return Chains({id: Outline(id, "", "", "", fork, [], []) for id, fork in forks.items()}, {}, ())


@pytest.mark.parametrize(
    ("case", "asked", "tree"),
    [
        ("chain-three-deep", "09000003", ["09000001", "  09000002", "    09000003", "      09000004"]),
        ("fork-children", "10000003", ["10000001", "  10000002", "  10000003", "  10000004"]),
        ("chain-across-projects", "11000003", ["11000001", "  11000002", "    11000003"]),
        ("independent", "12000002", ["12000002"]),
        ("cleared", "13000002", ["13000002"]),
        ("compacted", "14000001", ["14000001"]),
    ],
)
def test_a_chain_is_drawn_from_its_root(daybook, case, asked, tree):
    assert drawn(daybook, CASES / case, asked) == tree


def test_the_corpus_chain_is_drawn_and_its_copies_count_nowhere(corpus, corpus_site, daybook):
    assert drawn(daybook, corpus, "7425e4c2") == ["372a6cd9", "  5fdf7643", "    7425e4c2", "  ce2fb847"]
    for fork in map(corpus_site.session, ("5fdf7643", "7425e4c2", "ce2fb847")):
        assert (fork["days"], fork["user_messages"], fork["assistant_messages"]) == (["2026-05-17"], 1, 1)


@pytest.mark.parametrize("style", ["sdk", "first", "boundary"])
def test_a_fork_names_its_parent_and_counts_only_its_own(home, daybook, style):
    root = home.session("root").prompt()
    first_message = root.last["uuid"]
    root.fork("fork", style=style, title="A title above the history").prompt().reply()
    root.reply()
    fork, parent = (daybook.json("show", home, id) for id in ("fork", "root"))
    assert (fork["is_fork"], fork["parent_session_id"], fork["parent_message_uuid"]) == (True, "root", first_message)
    assert (parent["is_fork"], parent["parent_session_id"], parent["forks"]) == (False, None, ["fork"])
    assert (fork["user_messages"], fork["assistant_messages"]) == (1, 1)
    with closing(sqlite3.connect(daybook.ledger)) as db:
        rows = db.execute("SELECT is_fork, parent_session_id, parent_message_uuid FROM sessions ORDER BY is_fork")
        assert rows.fetchall() == [(0, None, None), (1, "root", first_message)]


@pytest.mark.parametrize("style", ["sdk", "first", "boundary"])
def test_an_edge_has_the_time_of_the_fork(home, daybook, style):
    home.session("root").prompt().reply().fork("fork", style=style, at="2026-05-17T11:30:00Z").prompt().reply()
    assert daybook.json("chain", home, "root")["sessions"][1]["forked_at"].startswith("2026-05-17T11:30:00")


def test_a_copy_that_names_no_parent_is_no_fork(home, daybook):
    home.session("root").prompt().reply().fork("copy", style="copy").prompt()
    assert drawn(daybook, home, "copy") == ["copy"]


def test_a_chain_is_walked_through_an_archived_ancestor(home, daybook):
    middle = home.session("root").prompt().fork("middle").title("The middle").prompt()
    middle.fork("leaf").prompt()
    daybook.run("list", home, "--all")
    middle.delete()
    assert drawn(daybook, home, "leaf") == ["root", "  middle", "    leaf"]
    assert daybook.json("chain", home, "leaf")["sessions"][1]["title"] == "The middle"


def test_a_missing_parent_is_shown_as_missing_and_joins_its_forks(home, daybook):
    root = home.session("root").prompt().delete()
    root.fork("one").prompt()
    root.wait(60).fork("two").prompt()
    nodes = daybook.json("chain", home, "two")["sessions"]
    assert [(node["id"], node["is_missing"]) for node in nodes] == [("root", True), ("one", False), ("two", False)]


@pytest.mark.parametrize(("size", "tree"), [(1, ["s0"]), (2, ["s0", "  s1"]), (3, ["s0", "  s2", "    s1"])])
def test_a_cycle_ends(home, daybook, size, tree):
    for n in range(size):
        home.session(f"s{n}").prompt(forkedFrom={"sessionId": f"s{(n + 1) % size}"}).prompt()
    assert drawn(daybook, home, f"s{size - 1}") == tree


def test_a_relative_outside_the_projects_stays_anonymous(daybook):
    site = daybook.build(CASES / "chain-across-projects", "--project", "warehouse")
    assert site.containing("Design the order feed") == site.containing("Document the feed") == []
    page = site.page("11000002").read_text("utf-8")
    assert "11000001" in page
    assert "11000001-0000-4000-8000-000000000000.html" not in page


def test_a_long_chain_is_drawn_near_the_session_with_a_count_of_the_rest():
    kin = chains_of({f"s{n}": f"s{n - 1}" if n else "" for n in range(3000)}).kin("s1500", limit=5)
    assert [node.id for node in kin.chain] == ["s1498", "s1499", "s1500", "s1501", "s1502", "s2999"]
    assert (kin.chain[-1].is_latest, kin.chain[-1].skipped, kin.more) == (True, 1496, 2994)


def test_drawing_every_fork_of_a_wide_chain_does_not_visit_every_other(monkeypatch):
    chains, visits = chains_of({"root": "", **{f"s{n}": "root" for n in range(500)}}), []
    forks_by = chains._forks_by
    monkeypatch.setattr(chains, "_forks_by", lambda session, day: visits.append(session) or forks_by(session, day))
    assert {chains.kin(f"s{n}", limit=5).more for n in range(500)} == {495, 496}
    assert len(visits) < 10 * 500
