"""Reads a session's own messages from the tables of any version, in the form that OpenCode 2.x gives them.

Facts and replay share this reading.
"""

import errno
import heapq
import sqlite3
import zlib
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from daybook.model.facts import MAIN
from daybook.model.files import SourceFile
from daybook.model.keys import key_of
from daybook.readers.database import read_only
from daybook.readers.fields import Json, count, mapping, mappings, milliseconds, text
from daybook.readers.lines import parse_or_none
from daybook.readers.opencode.discovery import NEW, OLD, TABLES, Session, generations, sessions_in
from daybook.readers.protocol import Entry

PROMPT, REPLY, CALL, RESULT = "prompt", "reply", "call", "result"
COMPACTION, ABORT, ERROR, IDLE = "compaction", "abort", "error", "idle"
DECLINED = "The user declined this tool call"


class _Row(NamedTuple):
    id: str
    time: int
    type: str  # It is empty for a message of 1.x, whose type is in its data.


class Walk:
    """Yields a session's entries, holding one message in memory at a time. Keys are the same in both generations."""

    def __init__(self, home: str, file: SourceFile) -> None:
        self._database, self._id = f"{home}/{file.path.rpartition('/')[0]}", file.name
        self._thread = file.agent or MAIN
        self.session = Session(file.name, "", "", "", "", "", "", 0, 0)
        self.rows = self.malformed = self.checksum = 0

    def __iter__(self) -> Iterator[Entry]:
        with read_only(self._database, TABLES) as db:
            if not (session := sessions_in(db, self._id).get(self._id)):
                raise FileNotFoundError(errno.ENOENT, "OpenCode has deleted the session")
            rows = _rows(db, self._id)
            # A fork copies its parent's messages under new ids, but with their old times.
            copied = [row.time for row in rows if 0 < row.time < session.created]
            self.session = session._replace(forked_from=session.forked_from or _origin(db, session, copied))
            for row in rows:
                if not 0 < row.time < session.created:
                    yield from self._entries(row, *self._message(db, row))

    def _message(self, db: sqlite3.Connection, row: _Row) -> tuple[str, Json]:
        table = "session_message" if row.type else "message"
        found = self._objects(db, f"FROM {table} WHERE id = ?", row.id)
        if not found:
            return "", {}
        if row.type:
            return row.type, found[0]
        return _upgraded(found[0], self._objects(db, "FROM part WHERE message_id = ? ORDER BY id", row.id))

    def _objects(self, db: sqlite3.Connection, rows: str, name: str) -> list[Json]:
        found = []
        for (data,) in db.execute(f"SELECT CAST(data AS BLOB) {rows}", [name]):
            self.rows += 1
            self.checksum = zlib.crc32(data or b"", self.checksum)
            if type(value := parse_or_none(data or b"")) is dict:
                found.append(value)
            else:
                self.malformed += 1
        return found

    def _entries(self, row: _Row, kind: str, message: Json) -> Iterator[Entry]:
        def entry(entry_type: str, record: Json, time: int, part: str = "") -> Entry:
            return Entry(entry_type, record, key_of(f"{row.id} {entry_type} {part}"), time or row.time, self._thread)

        if kind == "user":
            yield entry(PROMPT, message, row.time)
        elif kind in (COMPACTION, IDLE):
            yield entry(kind, message, row.time)
        elif kind == "assistant":
            yield entry(REPLY, message, row.time)
            tools = [item for item in mappings(message, "content") if item.get("type") == "tool"]
            steps = []
            for number, tool in enumerate(tools):
                times, call = mapping(tool, "time"), text(tool, "id") or str(number)
                steps.append(started := entry(CALL, tool, milliseconds(times, "created"), call))
                if text(mapping(tool, "state"), "status") in ("completed", "error"):
                    steps.append(entry(RESULT, tool, max(started.time, milliseconds(times, "completed")), call))
            yield from sorted(steps, key=attrgetter("time"))
            error, ended = mapping(message, "error"), milliseconds(mapping(message, "time"), "completed")
            if error and error.get("type") != "aborted":
                yield entry(ERROR, error, ended)
            elif error and not any(map(_was_declined, tools)):  # 2.x also aborts the step of a declined call.
                yield entry(ABORT, error, ended)


def _was_declined(tool: Json) -> bool:
    return text(mapping(mapping(tool, "state"), "error"), "message").startswith(DECLINED)


def _rows(db: sqlite3.Connection, session: str) -> list[_Row]:
    """List a session's messages in order, each once.

    The upgrade copies a message under its id, but drops a compaction's usage and the total that tells whether output
    includes reasoning. So the row of 1.x is read where there is one.
    """
    queries = {
        OLD: "SELECT id, time_created, '' FROM message WHERE session_id = ? ORDER BY time_created, id",
        NEW: "SELECT id, time_created, type FROM session_message WHERE session_id = ? ORDER BY seq",
    }
    found: dict[str, list[_Row]] = {OLD: [], NEW: []}
    for table in generations(db):
        rows = db.execute(queries[table], [session])
        found[table] = [_Row(name, milliseconds({"time": time}, "time"), kind) for name, time, kind in rows]
    old = {row.id for row in found[OLD]}
    return list(heapq.merge(found[OLD], (row for row in found[NEW] if row.id not in old), key=attrgetter("time")))


def _origin(db: sqlite3.Connection, fork: Session, copied: list[int]) -> str:
    """Return the session that a fork of 1.x was made from, which 1.x does not record, or "" if there is none.

    It is the one that has a message at the time of the first copy, and one of its own at the time of the latest.
    """
    if not copied or OLD not in generations(db):
        return ""
    has = "EXISTS (SELECT 1 FROM message WHERE session_id = session.id AND time_created = ?)"
    query = f"SELECT id, time_created FROM session WHERE parent_id IS NULL AND time_created < ? AND {has}"
    relatives = db.execute(f"{query} ORDER BY time_created DESC", [fork.created, copied[0]]).fetchall()
    for name, created in relatives:
        own = db.execute("SELECT time_created FROM message WHERE session_id = ? AND time_created >= ?", [name, created])
        if not {time for (time,) in own}.isdisjoint(copied):
            return str(name)
    return ""


def _upgraded(message: Json, parts: list[Json]) -> tuple[str, Json]:
    """Return the type and the content that 2.x would give a message of 1.x."""
    if message.get("role") == "assistant":
        error, details = mapping(message, "error"), mapping(mapping(message, "error"), "data")
        kind = "aborted" if error.get("name") == "MessageAbortedError" else text(error, "name")
        return "assistant", {
            **message,
            "model": {"id": text(message, "modelID"), "providerID": text(message, "providerID")},
            "agent": text(message, "agent") or text(message, "mode"),
            "content": [_upgraded_call(part) if part.get("type") == "tool" else part for part in parts],
            "error": error
            and {"type": kind, "message": text(details, "message"), "status": count(details, "statusCode")},
        }
    if any(part.get("type") == "compaction" for part in parts):
        return COMPACTION, {}
    typed = [text(part, "text") for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    typed += (f"/{text(part, 'command')}" for part in parts if part.get("type") == "subtask" and text(part, "command"))
    files = [part for part in parts if part.get("type") == "file"]
    if message.get("role") != "user" or not (typed or files):
        return "", {}
    return "user", {"text": "\n".join(typed), "files": files, "agent": text(message, "agent")}


def _upgraded_call(part: Json) -> Json:
    state = mapping(part, "state")
    times, content = mapping(state, "time"), [{"type": "text", "text": text(state, "output")}]
    return {
        "type": "tool",
        "id": text(part, "callID"),
        "name": text(part, "tool"),
        "state": {**state, "content": content, "error": {"message": text(state, "error")}},
        "time": {"created": times.get("start"), "completed": times.get("end")},
    }


def tokens_of(message: Json) -> tuple[int, int, int, int]:
    """Return a request's input, output, cache writes and cache reads. Output includes the reasoning."""
    tokens = mapping(message, "tokens")
    sent, output, cache = count(tokens, "input"), count(tokens, "output"), mapping(tokens, "cache")
    written, read = count(cache, "write"), count(cache, "read")
    if count(tokens, "total") != sent + output + written + read:  # Only early versions count reasoning as output.
        output += count(tokens, "reasoning")
    return sent, output, written, read


def modes_in(message: Json) -> dict[str, str]:
    """Return the mode that a message was written in, by track, if it tells. Planning is an agent of its own."""
    agent = text(message, "agent")
    return {} if agent in ("", "compaction") else {"mode": "plan" if agent == "plan" else "normal"}
