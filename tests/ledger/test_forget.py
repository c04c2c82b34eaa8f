import sqlite3
import zlib
from contextlib import closing

import pytest


def ledger_bytes(daybook):
    """The ledger and the files beside it, and every payload unpacked."""
    files = [*daybook.folder.glob("ledger*"), *daybook.folder.glob("ledger*/*")]
    found = b"".join(path.read_bytes() for path in files if path.is_file())
    with closing(sqlite3.connect(daybook.ledger)) as db:
        for table in ("facts", "claims", "outlines"):
            found += b"".join(zlib.decompress(payload) for (payload,) in db.execute(f"SELECT payload FROM {table}"))
    return found


def telling_session(home, id="doomed"):
    """Each piece of its text holds `quince`."""
    session = home.session(id, cwd="/srv/quince-project", branch="quince-branch")
    session.title("quince title").prompt("quince prompt").commit("quince commit").edit("quince.py")
    session.pr_link(7, "example/quince").task_create("quince task", "quince detail")
    session.todo_write({"quince todo": "pending"})
    session.task_files().todo_file().deny("mcp__quince__tool")
    session.spawn("quince agent").finish("quince answer")
    session.spawn("quince beside", layout="beside").finish()
    session.workflow("quince-flow", ["quince phase"]).agent("quince step").finish().finish()
    return session.reply("quince reply")


def test_no_text_of_a_forgotten_session_is_left_while_its_log_exists(daybook, home):
    telling_session(home)
    home.session("kept").title("Kept").prompt().reply()
    assert daybook.build(home, "--transcripts").containing("quince")
    assert b"quince" in ledger_bytes(daybook)
    daybook.run("forget", home, "doo")
    for _ in range(2):
        site = daybook.build(home, "--transcripts", "--day", "2026-05-20")
        assert site.containing("quince") == site.containing("doomed") == []
        assert b"quince" not in ledger_bytes(daybook)
        assert [session["ref"] for session in site.day()["sessions"]] == ["kept"]
        daybook.run("rebuild-index", home)


def test_forgetting_removes_transcripts_whose_log_is_gone(daybook, home):
    session = home.session("doomed").prompt("quince").reply()
    daybook.build(home, "--transcripts")
    session.delete()
    daybook.run("forget", home, "doomed")
    site = daybook.build(home, "--transcripts")
    assert site.days() == site.containing("quince") == []


@pytest.mark.parametrize("style", ["sdk", "first", "boundary", "copy"])
@pytest.mark.parametrize("forks_later", [False, True])
def test_a_fork_neither_keeps_nor_counts_what_it_copied_from_a_forgotten_session(daybook, home, style, forks_later):
    parent = telling_session(home)
    if forks_later:
        daybook.run("forget", home, "doomed")
    parent.fork("child", style=style, cwd="/srv/shop", branch="main").prompt("Mine").reply(output=7)
    if not forks_later:
        daybook.build(home, "--transcripts")
        daybook.run("forget", home, "doomed")
    site = daybook.build(home, "--transcripts")
    totals = site.day()["totals"]
    assert (totals["sessions"], totals["user_messages"], totals["tokens"]["output"]) == (1, 1, 7)
    assert site.containing("quince") == []
    assert b"quince" not in ledger_bytes(daybook)


def test_forgetting_a_fork_leaves_its_parent_whole(daybook, home):
    home.session("parent").prompt().reply().fork("doomed", style="first").prompt().reply(output=7)
    daybook.run("forget", home, "doomed")
    site = daybook.build(home)
    assert site.day()["totals"]["tokens"]["output"] == 100
    assert site.session("parent")["forks"] == []


def test_a_summary_of_it_in_another_log_goes_too(daybook, home):
    doomed = home.session("doomed").prompt().reply()
    home.session("other").summary("quince summary", doomed.leaf).prompt()
    assert daybook.build(home).containing("quince")
    daybook.run("forget", home, "doomed")
    assert daybook.build(home).containing("quince") == []
    assert b"quince" not in ledger_bytes(daybook)


@pytest.mark.parametrize("ref", ["stem", "another-id"])
def test_what_a_forgotten_session_writes_later_stays_out(daybook, home, ref):
    session = home.session("stem").set(sessionId=ref).prompt().reply()
    daybook.run("forget", home, ref)
    session.prompt("quince").spawn("quince agent").finish()
    assert daybook.build(home).days() == []
    assert b"quince" not in ledger_bytes(daybook)


def test_an_ambiguous_prefix_forgets_nothing(daybook, home):
    home.session("ab1").prompt()
    home.session("ab2").prompt()
    assert "ambiguous" in daybook.run("forget", home, "ab", code=1).stderr
    assert daybook.build(home).day()["totals"]["sessions"] == 2
