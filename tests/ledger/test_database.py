"""The ledger as a file: its versions, and what happens when it is damaged."""

import os
import shutil
import stat

import pytest

from daybook.ledger.codec import decode, encode
from daybook.ledger.schema import VERSION
from daybook.model.facts import Facts
from daybook.model.layout import fields_of
from tests.ledger.support import sql
from tests.support import ROOT

FORK_COLUMNS = ("parent_session_id", "parent_message_uuid", "is_fork")


@pytest.fixture
def released(daybook):
    """The ledger that 0.1.0 wrote, in the place of this test's."""
    return shutil.copy(ROOT / "fixtures" / "releases" / "0.1.0" / "ledger.sqlite", daybook.ledger)


def forks(path):
    return sql(path, f"SELECT id, {', '.join(FORK_COLUMNS)} FROM sessions ORDER BY id")


def test_a_released_ledger_is_backed_up_and_migrated_with_its_facts_as_they_were(daybook, home, released):
    facts, sessions = sql(released, "SELECT * FROM facts"), forks(released)
    daybook.run("list", home)
    assert sql(released, "PRAGMA user_version") == [(VERSION,)]
    assert VERSION > 2  # which 0.1.0 refuses
    backup = daybook.folder / "ledger.sqlite.v2.bak"
    assert sql(backup, "PRAGMA user_version") == [(2,)]
    assert os.name == "nt" or stat.S_IMODE(backup.stat().st_mode) == 0o600
    for path in (released, backup):
        assert (sql(path, "SELECT * FROM facts"), forks(path)) == (facts, sessions)
    assert ("gone-fork", "gone") in [(session, parent) for session, parent, *_ in sessions]
    assert "ledger.sqlite.v2.bak" in daybook.run("forget", home, "gone-shared-day").stderr


def test_every_fact_in_a_released_ledger_opens_and_can_be_stored_again(released):
    stored = [decode(payload) for (payload,) in sql(released, "SELECT payload FROM facts")]
    again = [decode(encode(facts)[0]) for facts in stored]
    for name, field in fields_of(Facts).items():
        values = list if field.is_table else lambda value: value
        assert [values(getattr(facts, name)) for facts in again] == [values(getattr(facts, name)) for facts in stored]
    subjects = {commit.subject for facts in again for commit in facts.commits}
    assert subjects == {"Round once", "Count the stock"}
    assert not any(facts.knows("checksum") for facts in again)


def test_a_half_written_backup_does_not_stop_a_migration(daybook, home, released):
    backup = daybook.folder / "ledger.sqlite.v2.bak"
    backup.write_bytes(b"cut short" * 100)
    daybook.run("list", home)
    assert sql(backup, "SELECT id FROM sessions WHERE id = 'part'") == [("part",)]


def test_a_fork_stays_one_when_another_log_of_its_session_changes(daybook, home):
    parent = home.session("parent").prompt().reply()
    parent.fork("child").prompt()
    resumed = home.session("resumed").set(sessionId="child").prompt()
    daybook.build(home)
    resumed.reply()
    daybook.build(home)
    assert [(row[0], row[1], row[3]) for row in forks(daybook.ledger)] == [("child", "parent", 1), ("parent", None, 0)]


def test_a_fork_that_is_rewritten_as_no_fork_is_none(daybook, home):
    child = home.session("parent").prompt().reply().fork("child").prompt()
    daybook.build(home)
    del child.records[:2]
    daybook.build(home)
    assert forks(daybook.ledger) == [("child", None, None, 0), ("parent", None, None, 0)]


DAMAGE = {
    "newer": (lambda path: sql(path, "PRAGMA user_version = 99"), "upgrade daybook"),
    "newer reader": (lambda path: sql(path, "UPDATE sources SET reader_version = 99"), "upgrade daybook"),
    "unknown reader": (lambda path: sql(path, "UPDATE sources SET reader = 'later-agent'"), "upgrade daybook"),
    "foreign": (lambda path: sql(path, "PRAGMA application_id = 7"), "name another file"),
    "garbage": (lambda path: path.write_bytes(b"not a database" * 500), "move it aside"),
    "cut": (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "move it aside"),
    "zeroed": (lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\0")), "aside"),
    "facts": (lambda path: sql(path, "UPDATE facts SET payload = substr(payload, 1, 20)"), "move it aside"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_or_newer_ledger_and_its_site_are_left_untouched_with_advice(daybook, home, kind):
    damage, advice = DAMAGE[kind]
    home.session("s1").prompt().reply().fork(style="copy").prompt()
    index = daybook.build(home).text("index.html")
    damage(daybook.ledger)
    before = daybook.ledger.read_bytes()
    site = daybook.build(home, "--include-prompts", code=1)
    (message,) = site.result.stderr.splitlines()
    assert advice in message
    assert daybook.ledger.read_bytes() == before
    assert site.text("index.html") == index


@pytest.mark.parametrize("lock", ["ledger.sqlite.lock", "site/.daybook/lock"])
def test_a_lock_that_cannot_be_taken_is_named(daybook, home, lock):
    daybook.build(home)
    (daybook.folder / lock).write_bytes(b"not empty" * 100)
    (message,) = daybook.build(home, code=1).result.stderr.splitlines()
    assert "cannot lock" in message
    assert lock.rpartition("/")[2] in message
