"""The ledger as a file: its versions, and what happens when it is damaged."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest

FORK_COLUMNS = ("parent_session_id", "parent_message_uuid", "is_fork")


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def as_version_1(path):
    sql(path, *(f"ALTER TABLE sessions DROP COLUMN {name}" for name in FORK_COLUMNS), "PRAGMA user_version = 1")


def forks(path):
    return sql(path, f"SELECT id, {', '.join(FORK_COLUMNS)} FROM sessions ORDER BY id")


def test_a_version_1_ledger_is_backed_up_and_migrated_and_rebuild_index_fills_the_fork_columns(daybook, home):
    parent = home.session("parent").prompt().reply()
    parent.fork("child", style="first").prompt()
    archived = home.session("archived").prompt().reply()
    before = daybook.build(home).day()
    archived.delete()
    as_version_1(daybook.ledger)

    assert daybook.build(home, "--clean").day() == before
    backup = daybook.folder / "ledger.sqlite.v1.bak"
    assert sql(backup, "PRAGMA user_version") == [(1,)]
    assert sql(backup, "SELECT * FROM sessions ORDER BY id") == [("archived", 1), ("child", 1), ("parent", 1)]
    assert os.name == "nt" or stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert sql(daybook.ledger, "PRAGMA user_version") == [(2,)]

    daybook.run("rebuild-index", home)
    assert forks(daybook.ledger) == [
        ("archived", None, None, 0),
        ("child", "parent", parent.leaf, 1),
        ("parent", None, None, 0),
    ]
    assert "ledger.sqlite.v1.bak" in daybook.run("forget", home, "archived").stderr


def test_a_half_written_backup_does_not_stop_a_migration(daybook, home):
    home.session("s1").prompt()
    daybook.build(home)
    as_version_1(daybook.ledger)
    backup = daybook.folder / "ledger.sqlite.v1.bak"
    backup.write_bytes(b"cut short" * 100)
    daybook.build(home)
    assert sql(backup, "SELECT id FROM sessions") == [("s1",)]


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
    "foreign": (lambda path: sql(path, "PRAGMA application_id = 7"), "name another file"),
    "garbage": (lambda path: path.write_bytes(b"not a database" * 500), "move it aside"),
    "cut": (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "move it aside"),
    "zeroed": (lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\0")), "aside"),
    "facts": (lambda path: sql(path, "UPDATE facts SET payload = substr(payload, 1, 20)"), "move it aside"),
    "outlines": (lambda path: sql(path, "UPDATE outlines SET payload = substr(payload, 1, 20)"), "move it aside"),
    "claims": (lambda path: sql(path, "UPDATE claims SET payload = substr(payload, 1, 5)"), "move it aside"),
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
