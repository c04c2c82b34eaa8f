"""`totals` and `search` answer from briefs, which must never be staler or wider than the cards."""

import pytest

from daybook.pipeline import extracts as extracts
from daybook.runtime.locks import exclusive
from tests.ledger.support import sql


@pytest.fixture
def session(home):
    return home.session("s1").prompt("zqprompt").commit("Oil the hinge").reply(output=7)


def output(daybook, home, *flags):
    return sum(row["output_tokens"] for row in daybook.json("totals", home, "--all", *flags))


def found(daybook, home, word, *flags):
    return [hit["id"] for hit in daybook.json("search", home, word, *flags)]


def test_a_build_leaves_briefs_that_spare_making_cards(daybook, home, session, monkeypatch):
    built = daybook.build(home).day()["totals"]["tokens"]["output"]
    monkeypatch.delattr(extracts, "SessionCards")
    assert (output(daybook, home), found(daybook, home, "hinge")) == (built, ["s1"])


def test_a_brief_follows_its_log_the_range_and_the_level(daybook, home, session):
    before = output(daybook, home)
    session.wait(days=1).reply(output=1000)
    assert output(daybook, home) == before + 1000
    assert sum(row["output_tokens"] for row in daybook.json("totals", home, "--day", "2026-05-18")) == 1000
    assert found(daybook, home, "zqprompt", "--include-prompts") == ["s1"]
    assert found(daybook, home, "zqprompt") == []


def test_a_damaged_brief_is_made_again(daybook, home, session):
    before = output(daybook, home)
    sql(daybook.ledger, "UPDATE briefs SET slices = x'00', texts = 'text'")
    assert (output(daybook, home), found(daybook, home, "hinge")) == (before, ["s1"])


def test_forget_erases_a_brief(daybook, home, session):
    assert found(daybook, home, "hinge") == ["s1"]
    daybook.run("forget", home, "s1")
    assert sql(daybook.ledger, "SELECT session FROM briefs") == []


def test_a_command_that_only_reads_does_not_wait_for_a_build(daybook, home, session):
    daybook.build(home)
    home.session("s2").prompt()
    before = daybook.ledger.read_bytes()
    with exclusive(daybook.ledger.with_name(f"{daybook.ledger.name}.lock"), lambda: None):
        assert [row["id"] for row in daybook.json("list", home, "--all")] == ["s1", "s2"]
    assert daybook.ledger.read_bytes() == before
