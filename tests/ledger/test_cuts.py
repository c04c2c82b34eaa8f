"""A log that loses records keeps them in the ledger, until `rebuild-index ID` accepts the cut."""

import os
import shutil

import pytest

from daybook.model.keys import key_of, session_key
from tests.ledger.support import counts, refreshed, sql, unpacked

ADVICE = "daybook rebuild-index s1"


def emptied(log):
    log.records.clear()


def zero_filled(log):
    log.records[:] = [bytes(log.path.stat().st_size - 1) + b"\n"]


def older_copy(log):
    del log.records[2:]


def line_deleted(log):
    del log.records[2]


def set_aside(log):
    log.path.rename(f"{log.path}.superseded-1779000000")
    log.records.clear()
    log.delete()


def set_aside_for_a_new_file(log):
    set_aside(log)
    log.deleted = False


CUTS = [emptied, zero_filled, older_copy, line_deleted, set_aside, set_aside_for_a_new_file]


@pytest.fixture
def session(daybook, home):
    """Two turns, and 120 output tokens, that the ledger has seen."""
    session = home.session("s1").prompt("First question").reply().prompt("Second question").reply(output=20)
    daybook.build(home)
    return session


def redrawn(daybook, home, *flags):
    """A site drawn from the ledger alone."""
    shutil.rmtree(daybook.out, ignore_errors=True)
    return daybook.build(home, *flags)


def rows(daybook):
    return sql(daybook.ledger, "SELECT gone, cut FROM files WHERE kind = 'session' ORDER BY id")


@pytest.mark.parametrize("cut", CUTS)
def test_cut_records_stay_and_count_once_while_the_log_grows_and_one_build_warns(daybook, home, session, cut):
    cut(session)
    site = daybook.build(home, "--strict", code=1)
    assert "claudecode_log_cut: s1.jsonl" in site.result.stderr
    assert ADVICE in site.result.stderr
    assert (counts(site), site.day()["warnings"]) == ((2, 2, 120), [])
    assert counts(daybook.build(home, "--strict")) == (2, 2, 120)
    session.deleted = False
    session.prompt().reply(output=3)
    assert counts(daybook.build(home, "--strict")) == (3, 3, 123)
    daybook.run("rebuild-index", home)
    assert counts(redrawn(daybook, home, "--strict")) == (3, 3, 123)


@pytest.mark.parametrize(
    ("cut", "dropped", "left"),
    [
        (emptied, "4 records", (1, 1, 3)),
        (older_copy, "2 records", (2, 2, 103)),
        (line_deleted, "1 record", (2, 3, 123)),
        (set_aside, "4 records", (1, 1, 3)),
    ],
)
def test_accepting_a_cut_leaves_what_the_log_now_has(daybook, home, session, cut, dropped, left):
    cut(session)
    said = daybook.run("rebuild-index", home, "s").stderr
    assert f"dropped {dropped} cut from s1" in said
    assert "warning" not in said
    session.deleted = False
    session.prompt().reply(output=3)
    assert counts(redrawn(daybook, home, "--strict")) == left


def test_no_cut_text_is_left_in_the_ledger_file(daybook, home):
    session = home.session("s1").prompt("quince prompt").commit("quince commit").title("quince title")
    cut = len(session.records)
    session.prompt("Harmless").reply()
    daybook.run("list", home, "--all", "--tz", "Asia/Tokyo")
    del session.records[:cut]
    daybook.build(home)
    assert b"quince" in unpacked(daybook.ledger)
    daybook.run("rebuild-index", home, "s1")
    assert b"quince" not in unpacked(daybook.ledger)
    assert b"Harmless" in unpacked(daybook.ledger)


def test_accepting_a_cut_keeps_deleted_logs_and_the_cuts_of_other_sessions(daybook, home):
    session, other = home.session("s1").prompt(), home.session("s2").prompt().reply(output=5)
    agent = session.spawn(id="a1")
    agent.finish()
    session.prompt()
    before = daybook.build(home).day()["totals"]
    agent.delete()
    session.records.pop()
    emptied(other)
    daybook.run("rebuild-index", home, "s1")
    after = redrawn(daybook, home).day()["totals"]
    assert (before["prompts"], after["prompts"], after["sidechain_messages"], after["sessions"]) == (3, 2, 2, 2)


def test_accepting_a_session_whose_log_was_only_deleted_drops_nothing(daybook, home, session):
    session.delete()
    assert "nothing was cut from s1" in daybook.run("rebuild-index", home, "s1").stderr
    assert counts(redrawn(daybook, home)) == (2, 2, 120)


def test_an_id_that_no_session_has_is_an_error(daybook, home, session):
    assert "no session has an id that starts with 'zz'" in daybook.run("rebuild-index", home, "zz", code=1).stderr


def test_records_are_dropped_until_a_log_has_them_again(daybook, home, session):
    whole = list(session.records)
    keys = [key_of(record["uuid"]) for record in whole]
    older_copy(session)
    with refreshed(daybook, home.write()) as ledger:
        assert not ledger.has_dropped(keys)
    daybook.run("rebuild-index", home, "s1")
    with refreshed(daybook, home.root) as ledger:
        assert [ledger.has_dropped([key]) for key in keys] == [False, False, True, True]
    session.records[:] = whole
    with refreshed(daybook, home.write()) as ledger:
        assert not ledger.has_dropped(keys)
    assert counts(redrawn(daybook, home)) == (2, 2, 120)


def test_what_a_cut_fork_had_copied_is_not_dropped_from_its_parent(daybook, home, session):
    fork = session.fork("child", style="first").prompt()
    own = key_of(fork.leaf)
    daybook.build(home)
    emptied(fork)
    daybook.run("rebuild-index", home, "child")
    assert set(sql(daybook.ledger, "SELECT key FROM dropped")) == {(own,), (session_key("child"),)}
    assert counts(redrawn(daybook, home)) == (2, 2, 120)


@pytest.mark.parametrize("cut", [emptied, older_copy])
@pytest.mark.parametrize("victim", ["parent", "fork"])
def test_a_cut_does_not_hand_records_from_a_parent_to_its_unmarked_fork(daybook, home, session, cut, victim):
    fork = session.wait(minutes=1).fork("a-fork", style="copy").wait(minutes=5).prompt().reply(output=7)
    session.prompt()
    daybook.build(home)
    cut(session if victim == "parent" else fork)
    cards = redrawn(daybook, home).day()["sessions"]
    assert [(card["ref"], card["prompts"], card["tokens"]["output"]) for card in cards] == [
        ("s1", 3, 120),
        ("a-fork", 1, 7),
    ]


def test_a_cut_that_another_command_noticed_waits_to_be_reported(daybook, home, session):
    emptied(session)
    daybook.run("list", home, "--all")
    with refreshed(daybook, home.root) as ledger:
        cuts = ledger.unreported_cuts()
        assert cuts == [("claudecode_log_cut", "s1.jsonl")]
        ledger.mark_cuts_reported(cuts)
    with refreshed(daybook, home.root) as ledger:
        assert ledger.unreported_cuts() == []


def test_repeated_cuts_each_warn_and_add_no_row_that_holds_nothing_new(daybook, home, session):
    whole = list(session.records)
    for kept, is_cut in [(3, True), (2, True), (3, False), (0, True), (1, False), (0, True)]:
        session.records[:] = whole[:kept]
        site = daybook.build(home)
        assert (ADVICE in site.result.stderr, counts(site)) == (is_cut, (2, 2, 120))
        assert rows(daybook) == [(1, 1), (0, 0)]


def test_records_written_between_two_cuts_stay_too(daybook, home, session):
    emptied(session)
    session.prompt().reply(output=3)
    daybook.build(home)
    emptied(session)
    assert counts(redrawn(daybook, home)) == (3, 3, 123)
    assert "dropped 6 records" in daybook.run("rebuild-index", home, "s1").stderr


def test_a_log_that_is_made_whole_again_is_no_longer_cut(daybook, home, session):
    whole = list(session.records)
    emptied(session)
    daybook.run("list", home, "--all")
    session.records[:] = whole
    assert counts(daybook.build(home, "--strict")) == (2, 2, 120)
    assert rows(daybook) == [(0, 0)]


def test_an_edit_that_keeps_every_record_is_no_cut_and_replaces_the_text(daybook, home, session):
    session.records[0]["message"]["content"] = "x"
    assert counts(daybook.build(home, "--strict")) == (2, 2, 120)
    assert rows(daybook) == [(0, 0)]
    assert b"First question" not in unpacked(daybook.ledger)


def test_a_log_that_comes_back_shorter_after_its_deletion_is_cut(daybook, home, session):
    session.delete()
    daybook.build(home, "--strict")
    older_copy(session)
    session.deleted = False
    assert ADVICE in daybook.build(home).result.stderr
    assert "dropped 2 records" in daybook.run("rebuild-index", home, "s1").stderr


def test_an_older_copy_is_noticed_though_its_mtime_is_before_the_range(daybook, home, session):
    older_copy(session)
    session.touch("2026-01-01T00:00:00Z")
    assert ADVICE in daybook.build(home, "--day", "2026-05-17").result.stderr


def test_a_superseded_file_is_not_read_and_makes_no_cut_of_a_later_logs_deletion(daybook, home, scanned):
    session = home.session("s1").prompt().reply().reply()
    home.write()
    set_aside_for_a_new_file(session)
    os.utime(f"{session.path}.superseded-1779000000", (1_779_000_000, 1_779_000_000))
    session.prompt().touch("2026-05-18T00:00:00Z")
    assert counts(daybook.build(home, "--strict")) == (1, 0, 0)
    session.delete()
    assert counts(daybook.build(home, "--strict")) == (1, 0, 0)
    assert scanned == ["s1.jsonl"]


@pytest.mark.parametrize("layout", ["subagents", "beside"])
def test_a_cut_agent_stays_in_its_session_which_the_warning_names(daybook, home, layout):
    agent = home.session("s1").prompt().spawn(id="a1", layout=layout)
    agent.finish()
    before = daybook.build(home).session("s1")
    emptied(agent)
    site = redrawn(daybook, home)
    assert "s1.jsonl or an agent's log" in site.result.stderr
    assert ADVICE in site.result.stderr
    assert site.session("s1") == before
    assert sql(daybook.ledger, "SELECT id FROM sessions") == [("s1",)]


def test_an_emptied_log_keeps_its_session_and_agents_when_its_name_is_not_the_id(daybook, home):
    session = home.session("stem").set(sessionId="s1").title("Kept").prompt()
    session.spawn(id="a1").finish()
    before = daybook.build(home).day()["sessions"]
    emptied(session)
    for _ in range(2):
        daybook.run("rebuild-index", home)
        assert redrawn(daybook, home).day()["sessions"] == before


def test_malformed_lines_that_a_cut_log_still_has_count_once(daybook, home):
    session = home.session("s1").prompt().raw(b"{not json\n").reply().prompt()
    before = daybook.build(home).text("sessions/s1.html")
    assert "1 line" in before
    session.records.pop()
    assert redrawn(daybook, home).text("sessions/s1.html") == before


def test_a_transcript_shows_what_the_log_shares_with_its_cut_self(daybook, home):
    session = home.session("s1").prompt().reply("First answer").prompt().reply("Second answer")
    daybook.build(home)
    older_copy(session)
    session.prompt().reply("Third answer")
    transcript = redrawn(daybook, home, "--transcripts").text("sessions/s1/2026-05-17.md")
    assert [transcript.count(f"{nth} answer") for nth in ("First", "Second", "Third")] == [1, 0, 1]
