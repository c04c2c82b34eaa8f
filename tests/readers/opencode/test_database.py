"""OpenCode's database is live, holds credentials, and may be locked or damaged."""

import sqlite3
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from daybook.readers import database, reader_named
from daybook.readers.opencode import discovery
from tests.planted import noise
from tests.support import files_under

JSON = "--include-prompts", "--format", "json"


def test_rows_that_are_only_in_the_wal_are_read(daybook, opencode):
    session = opencode.session().prompt("Still in the log").reply("Yes")
    assert b"Still in the log" not in opencode.path.read_bytes()
    assert daybook.build(opencode.root, *JSON, "--strict").session(session.id)["title"] == "Still in the log"


def test_a_database_at_rest_is_left_as_it_was(daybook, opencode):
    opencode.session().prompt("Hello").reply("A reply to draw")
    opencode.close()
    before = files_under(opencode.root)
    assert daybook.build(opencode.root, "--transcripts", "--strict").containing("A reply to draw")
    assert files_under(opencode.root) == before


def test_the_agent_can_write_while_a_session_is_being_read(opencode):
    session = opencode.session().prompt("Hello").reply("Hi")
    reader, home = reader_named("opencode"), str(opencode.root)
    entries = reader.entries(home, reader.discover(home).files[0])
    next(entries)
    opencode.db.execute("PRAGMA busy_timeout = 0")
    session.prompt("More")
    assert [entry.type for entry in entries] == ["reply"]


def test_a_database_that_changes_while_it_is_read_at_rest_is_not_trusted(opencode):
    opencode.close()

    def read_while_the_agent_runs():
        with database.read_only(str(opencode.path), ()):
            opencode.open()
            opencode.session().prompt("Hello " * 5000)
            opencode.close()

    with pytest.raises(database.UnreadableDatabaseError, match="locked"):
        read_while_the_agent_runs()


def test_a_row_that_changes_in_place_is_read_again(daybook, opencode):
    session = opencode.session().prompt("Commit").shell("git commit -m A", "[main 1a2b3c4] A", status="running")
    assert daybook.build(opencode.root, *JSON).session(session.id)["work"]["commits"] == []
    table = "part" if opencode.generation == 1 else "session_message"
    opencode.db.execute(
        f"UPDATE {table} SET data = replace(data, 'running', 'completed'), time_updated = time_updated + 9"
    )
    found = daybook.build(opencode.root, *JSON, "--strict").session(session.id)
    assert (found["tool_calls"], len(found["work"]["commits"])) == (1, 1)


def test_listing_reads_no_message_and_a_new_session_changes_no_other(opencode, monkeypatch):
    columns, connect = set(), sqlite3.connect

    class Watched(sqlite3.Connection):
        def set_authorizer(self, authorize):
            super().set_authorizer(lambda *asked: columns.add(asked[2]) or authorize(*asked))

    monkeypatch.setattr(sqlite3, "connect", lambda *args, **how: connect(*args, **how, factory=Watched))
    opencode.session().prompt("Old").reply("Hi")
    (old,) = discovery.list_sessions(str(opencode.root)).files
    new = opencode.session().prompt("New")
    assert [log.name for log in discovery.list_sessions(str(opencode.root)).files if log != old] == [new.id]
    assert "time_updated" in columns
    assert "data" not in columns


@pytest.mark.parametrize(
    "query", ["SELECT value FROM credential", "SELECT count(*) FROM account", "ATTACH '' AS other"]
)
def test_only_the_named_tables_can_be_read(opencode, query):
    with database.read_only(str(opencode.path), discovery.TABLES) as db, pytest.raises(sqlite3.DatabaseError) as error:
        db.execute(query)
    assert error.value.sqlite_errorname == "SQLITE_AUTH"


def test_credentials_reach_no_output_even_without_redaction(daybook, opencode):
    secrets = [noise(name, 30) for name in ("credential", "account", "file")]
    opencode.insert("credential", value=secrets[0])
    opencode.insert("account", access_token=secrets[1])
    (opencode.root / "auth.json").write_text(secrets[2])
    session = opencode.session().prompt("Hello").reply("A reply to draw")
    site = daybook.build(opencode.root, "--transcripts", "--no-redact")
    printed = site.result.output + daybook.run("replay", opencode.root, session.id, "--no-redact").output
    everything = b"".join([printed.encode(), daybook.ledger.read_bytes(), *site.files().values()])
    assert b"A reply to draw" in everything
    assert [secret for secret in secrets if secret.encode() in everything] == []


def test_a_secret_in_a_conversation_is_redacted(daybook, opencode):
    body = noise("token", 36)
    secret = f"ghp_{body}"
    session = opencode.session(f"Use {secret}").prompt(f"Use {secret}").shell(f"echo {secret}", secret).reply(secret)
    session.tool("write", {"filePath": "/home/ada/shop/keys", "content": f"{secret}\n"})
    site = daybook.build(opencode.root, "--transcripts")
    assert site.containing("echo")
    assert site.containing(body) == []


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/home/ada/c#?/opencode.db"), "file:///home/ada/c%23%3F/opencode.db"),
        (PureWindowsPath(r"C:\Users\Ada L\opencode.db"), "file:///C:/Users/Ada%20L/opencode.db"),
        (PureWindowsPath(r"\\wsl.localhost\Ubuntu\opencode.db"), "file:////wsl.localhost/Ubuntu/opencode.db"),
    ],
)
def test_a_databases_address_names_no_host_even_on_a_network_share(path, uri):
    assert database.uri_of(path) == uri


def lock(home):
    home.open()
    home.db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")


def damage(home):
    home.path.write_bytes(b"not a database " * 500)


def empty(home):
    home.path.write_bytes(b"")


def cut_last_page(home):
    home.path.write_bytes(home.path.read_bytes()[:-100])


def rename_tables(home):
    home.open()
    home.db.execute(f"ALTER TABLE {'session' if home.generation == 1 else 'session_v2'} RENAME TO session_v9")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lock, "locked"),
        (damage, "damaged"),
        (empty, "damaged"),
        (cut_last_page, "damaged"),
        (rename_tables, "not known"),
    ],
)
def test_an_unreadable_database_is_warned_of_and_loses_nothing(daybook, opencode, harm, cause):
    session = opencode.session().prompt("Hello").reply("A reply to keep in /home/ada/kept")
    opencode.close()
    whole = opencode.path.read_bytes()
    transcripts = daybook.build(opencode.root, "--transcripts").containing("A reply to keep")
    harm(opencode)
    site = daybook.build(opencode.root, "--transcripts")
    assert "opencode.db was not read" in site.result.stderr
    assert cause in site.result.stderr
    assert site.session(session.id)["tokens"]["output"] == 10
    assert site.containing("A reply to keep") == transcripts != []
    assert daybook.run("resume", opencode.root, session.id, "--print").stdout  # It refuses a log that is gone.
    # New settings draw every page again, except the transcripts, whose rows cannot be read.
    redrawn = "--transcripts", "--no-redact", "--yes"
    assert daybook.build(opencode.root, *redrawn).containing("A reply to keep") == transcripts
    assert not site.containing("/home/ada/kept")
    opencode.close()
    opencode.path.write_bytes(whole)
    assert daybook.build(opencode.root, *redrawn, "--strict").containing("A reply to keep in /home/ada/kept")


@pytest.mark.parametrize("data", [None, 7, "{", "[]", b"\xff", '{"role": "assistant", "tokens": 1, "content": [1]}'])
def test_a_malformed_message_costs_only_itself(daybook, opencode, data):
    session = opencode.session().prompt("Hello").reply("Lost", output=1).reply("Kept", output=2)
    table = "message" if opencode.generation == 1 else "session_message"
    opencode.db.execute(f"UPDATE {table} SET data = ? WHERE rowid = 2", [data])
    assert daybook.build(opencode.root, *JSON).session(session.id)["tokens"]["output"] == 2


def test_older_files_are_warned_of_only_if_the_database_lacks_their_sessions(daybook, opencode):
    session = opencode.session().prompt("Hello").reply("Hi")
    (folder := opencode.root / "storage" / "session" / "shop").mkdir(parents=True)
    (folder / f"{session.id}.json").write_text("{}")
    daybook.build(opencode.root, *JSON, "--strict")
    (folder / "ses_older.json").write_text("{}")
    assert "OpenCode before 1.2" in daybook.build(opencode.root, *JSON).result.stderr
