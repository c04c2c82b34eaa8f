"""Builds invented OpenCode databases. Each step is committed at once, in the tables of 1.x or of 2.x.

home = OpenCodeHome(folder, generation=1)
home.session().prompt("Fix the cart").shell("pytest", "1 passed").reply("Done", output=20)
"""

import json
import sqlite3
from datetime import datetime
from itertools import count

_SESSION = "id text PRIMARY KEY, parent_id, directory, title, version, agent, time_created, time_updated"
_ROW = "id text PRIMARY KEY, session_id text, time_created integer, time_updated integer"
_COMMON = f"""
    CREATE TABLE IF NOT EXISTS credential (id, value);
    CREATE TABLE IF NOT EXISTS account (id, access_token);
    CREATE TABLE IF NOT EXISTS session_message ({_ROW}, type, seq integer, data);
    CREATE INDEX IF NOT EXISTS session_message_session_seq_idx ON session_message (session_id, seq);
"""
_TABLES = {
    1: f"""
        CREATE TABLE session ({_SESSION});
        CREATE TABLE message ({_ROW}, data);
        CREATE TABLE part ({_ROW}, message_id text, data);
        CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
        CREATE INDEX part_message_id_id_idx ON part (message_id, id);
        CREATE INDEX part_session_idx ON part (session_id);
    """,
    2: f"CREATE TABLE session_v2 ({_SESSION}, fork_session_id);",
}


def _ms(moment):
    return int(datetime.fromisoformat(f"{moment}+00:00").timestamp() * 1000)


class OpenCodeHome:
    """The database stays open, as under a running agent, so its rows are in the WAL until `close`."""

    def __init__(self, root, generation=2):
        self.root, self.path, self.generation = root, root / "opencode.db", generation
        self.now, self._numbers = _ms("2026-05-17T09:00:00"), count(1)
        root.mkdir(parents=True, exist_ok=True)
        self.open()
        self.db.executescript(_COMMON + _TABLES[generation])

    def open(self):
        self.db = sqlite3.connect(self.path, isolation_level=None)
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0")

    def close(self):
        self.db.close()

    def tick(self):
        self.now += 1000
        return self.now

    def new_id(self, kind):
        return f"{kind}_{next(self._numbers):09x}ffeInventedIdAbCd"

    def insert(self, table, **row):
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])

    def session(self, title="New session - 2026-05-17T09:00:00.000Z", **columns):
        return Session(self, title, **columns)

    def upgrade(self):
        """Copy every row as 2.x does, which drops the total from tokens, and leave the old tables as they are."""
        self.generation = 2
        self.db.executescript(f"{_TABLES[2]} INSERT INTO session_v2 SELECT *, NULL FROM session")
        self.db.execute(
            "INSERT INTO session_message SELECT id, session_id, time_created, time_updated,"
            " json_extract(data, '$.role'), rowid, json_remove(data, '$.tokens.total') FROM message"
        )


class Session:
    def __init__(self, home, title, directory="/home/ada/shop", **columns):
        self.home, self.id, now = home, home.new_id("ses"), home.tick()
        table, version = ("session", "1.19.5") if home.generation == 1 else ("session_v2", "2.2.5")
        row = {"title": title, "directory": directory, "version": version, "time_created": now, "time_updated": now}
        home.insert(table, id=self.id, **row, **columns)

    def at(self, moment):
        self.home.now = _ms(moment)
        return self

    def prompt(self, text):
        if self.home.generation == 1:
            return self._add("user", {}, [{"type": "text", "text": text}])
        return self._add("user", {"text": text})

    def reply(self, text, **request):
        return self._request({"type": "text", "text": text}, **request)

    def tool(self, name, arguments, output="", *, error="", status="completed", **metadata):
        call, start, end = self.home.new_id("call"), self.home.now + 1100, self.home.now + 1500
        state = {"status": "error" if error else status, "input": arguments, "metadata": metadata}
        if self.home.generation == 1:
            state |= {"time": {"start": start, "end": end}, **({"error": error} if error else {"output": output})}
            return self._request({"type": "tool", "tool": name, "callID": call, "state": state})
        state |= {"error": {"message": error}} if error else {"content": [{"type": "text", "text": output}]}
        times = {"created": start, "completed": end}
        return self._request({"type": "tool", "name": name, "id": call, "state": state, "time": times})

    def shell(self, command, output="", exit=0, **how):
        name = "bash" if self.home.generation == 1 else "shell"
        return self.tool(name, {"command": command}, output, exit=exit, **how)

    def spawn(self, description):
        """Return a sub-agent that has answered its brief."""
        child = self.home.session(description, parent_id=self.id, agent="general").prompt("Look.").reply("Fine.")
        name, kind, key = (
            ("task", "subagent_type", "sessionId") if self.home.generation == 1 else ("subagent", "agent", "sessionID")
        )
        self.tool(name, {"description": description, "prompt": "Look.", kind: "general"}, "Fine.", **{key: child.id})
        return child

    def fork(self):
        """Return a session with copies of this one's messages, under new ids but with their old times."""
        home, is_old = self.home, self.home.generation == 1
        fork = home.session("A fork", **({} if is_old else {"fork_session_id": self.id}))
        for table, columns in (
            (("message", ""), ("part", "message_id || :fork,")) if is_old else (("session_message", "type, seq,"),)
        ):
            home.db.execute(
                f"INSERT INTO {table} SELECT id || :fork, :fork, time_created, time_updated, {columns} data"
                f" FROM {table} WHERE session_id = :id",
                {"fork": fork.id, "id": self.id},
            )
        return fork

    def undo(self, messages):
        table = "message" if self.home.generation == 1 else "session_message"
        newest = f"SELECT id FROM {table} WHERE session_id = ? ORDER BY time_created DESC LIMIT ?"
        self.home.db.execute(f"DELETE FROM {table} WHERE id IN ({newest})", [self.id, messages])
        return self

    def _request(self, item, model="anthropic/claude-sonnet-4-5", cost=0, **counts):
        tokens = {"input": 100, "output": 10, "reasoning": 0, "cache": {"read": 0, "write": 0}, **counts}
        (provider, _, name), message = model.partition("/"), {"agent": "build", "tokens": tokens, "cost": cost}
        if self.home.generation == 1:
            return self._add("assistant", {**message, "modelID": name, "providerID": provider}, [item])
        return self._add("assistant", {**message, "model": {"id": name, "providerID": provider}, "content": [item]})

    def _add(self, kind, data, parts=()):
        home, name, now = self.home, self.home.new_id("msg"), self.home.tick()
        row, data = (
            {"session_id": self.id, "time_created": now, "time_updated": now},
            {**data, "time": {"created": now}},
        )
        if home.generation == 2:
            home.insert("session_message", id=name, type=kind, seq=now, data=json.dumps(data), **row)
            return self
        home.insert("message", id=name, data=json.dumps({"role": kind, **data}), **row)
        for part in parts:
            home.insert("part", id=home.new_id("prt"), message_id=name, data=json.dumps(part), **row)
        return self
