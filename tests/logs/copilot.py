"""Builds invented Copilot CLI homes: each session's events, its name and to-do list, and the table of usage."""

import json
import sqlite3
import uuid
from collections import Counter, defaultdict
from contextlib import closing
from datetime import timedelta
from hashlib import md5
from pathlib import Path

from .home import store
from .log import moment, stamp

USAGE_TABLE = (
    "CREATE TABLE IF NOT EXISTS assistant_usage_events (id INTEGER PRIMARY KEY, session_id, agent_id, model,"
    " input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, created_at)"
)


class CopilotHome:
    """`has_table` and `has_usage_events` choose where requests are stated. A shutdown always has the totals."""

    def __init__(self, root, *, has_table=True, has_usage_events=True):
        self.root, self.has_table, self.has_usage_events = Path(root).absolute(), has_table, has_usage_events
        self.sessions, self.rows, self._issued = [], [], 0
        self.database = self.root / "session-store.db"

    def new_id(self):
        self._issued += 1
        return str(uuid.UUID(md5(f"copilot {self._issued}".encode()).hexdigest(), version=4))

    def session(self, *, cwd="/home/dev/shop", at="2026-05-17T09:00:00Z", model="claude-sonnet-4.5"):
        self.sessions.append(Session(self, cwd, moment(at), model))
        return self.sessions[-1]

    def write(self):
        """Write the sessions, and the rows that are new since the last call. Return the root."""
        for session in self.sessions:
            session.write()
        if self.has_table and self.rows:
            with closing(sqlite3.connect(self.database)) as db, db:
                db.execute("PRAGMA journal_mode = WAL")
                db.execute(USAGE_TABLE)
                db.executemany("INSERT INTO assistant_usage_events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", self.rows)
        self.rows = []
        return self.root


class Session:
    """Each request is for 100 uncached tokens, 1,000 read from the cache, 50 written to it, and 20 of output."""

    def __init__(self, home, cwd, now, model):
        self.home, self.cwd, self.now, self.model, self.id = home, cwd, now, model, home.new_id()
        self.folder = home.root / "session-state" / self.id
        self.events, self.name, self.is_user_named, self.new_todos, self.agent = [], "", False, None, None
        self.totals = defaultdict(Counter)
        start = {"sessionId": self.id, "copilotVersion": "1.0.102", "startTime": stamp(now)}
        self.event("session.start", **start, context={"cwd": cwd, "gitRoot": cwd, "branch": "main"})

    def write(self):
        store(self.folder / "events.jsonl", "".join(json.dumps(event) + "\n" for event in self.events).encode())
        settings = f"id: {self.id}\nname: {json.dumps(self.name)}\nuser_named: {json.dumps(self.is_user_named)}\n"
        store(self.folder / "workspace.yaml", settings.encode())
        if self.new_todos:
            with closing(sqlite3.connect(self.folder / "session.db")) as db, db:
                db.execute("CREATE TABLE IF NOT EXISTS todos (title PRIMARY KEY, status, created_at)")
                db.executemany("REPLACE INTO todos VALUES (?, ?, ?)", self.new_todos)
            self.new_todos = None

    def event(self, kind, /, **data):
        self.now += timedelta(seconds=1)
        event = {"type": kind, "data": data, "id": self.home.new_id(), "timestamp": stamp(self.now)}
        self.events.append(event | ({"agentId": self.agent} if self.agent else {}))
        return self

    def at(self, when):
        self.now = moment(when)
        return self

    def rename(self, name, *, by_user=True):
        self.name, self.is_user_named = name, by_user
        return self

    def prompt(self, text="Mend the cart", **data):
        self.name = self.name or text
        return self.event("user.message", content=text, **data)

    def _request(self, input=100, cache_read=1000):
        counts = {"inputTokens": input + cache_read + 50, "outputTokens": 20}
        counts |= {"cacheReadTokens": cache_read, "cacheWriteTokens": 50}
        made = stamp(self.now + timedelta(milliseconds=1010))
        self.home.rows.append((self.id, self.agent, self.model, *counts.values(), made))
        return counts

    def reply(self, text="Done.", **tokens):
        counts = self._request(**tokens)
        self.totals[self.model].update(counts, count=1)
        if self.home.has_usage_events:
            self.event("session.usage_record", usage={"model": self.model, **counts})
        else:
            self.now += timedelta(seconds=1)
        return self.event("assistant.message", model=self.model, content=text)

    def compact(self):
        usage = {"model": self.model, **self._request()}
        return self.event("session.compaction_complete", success=True, compactionTokensUsed=usage)

    def call(self, name, arguments):
        call = f"toolu_{self.home.new_id()[:8]}"
        self.reply("").event("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments)
        return call

    def tool(self, name, arguments, output="", *, diff="", error="", permission=""):
        """`error` is the code of a call that failed, and `permission` the kind of answer that its request got."""
        call = self.call(name, arguments)
        if permission:
            self.event("permission.completed", toolCallId=call, result={"kind": permission})
        failure, result = {"code": error, "message": output}, {"content": output, "detailedContent": diff}
        outcome = {"error": failure} if error else {"result": result}
        return self.event("tool.execution_complete", toolCallId=call, success=not error, **outcome)

    def bash(self, command, output="", code=0):
        return self.tool("bash", {"command": command}, f"{output}\n<shellId: 0 completed with exit code {code}>")

    def commit(self, subject, sha="abc1234"):
        return self.bash("git commit -F notes", f"[main {sha}] {subject}\n 1 file changed, 1 insertion(+)")

    def todos(self, statuses):
        self.new_todos = [(title, status, f"{self.now:%Y-%m-%d %H:%M:%S}") for title, status in statuses.items()]
        return self.tool("sql", {"query": "INSERT OR REPLACE INTO todos SELECT * FROM plan"})

    def spawn(self, description, work=lambda agent: agent.reply(), *, id_is_call=False):
        """`work` is given this session while its events are the sub-agent's."""
        call = self.call("task", {"description": description, "prompt": description, "agent_type": "explore"})
        parent, self.agent = self.agent, call if id_is_call else self.home.new_id()
        self.event("subagent.started", toolCallId=call, agentName="explore").prompt(description, source="agent-x")
        work(self)
        self.event("subagent.completed", toolCallId=call, totalTokens=99_999)
        self.agent = parent
        return self.event("tool.execution_complete", toolCallId=call, success=True, result={"content": "Looked."})

    def shutdown(self):
        metrics = {model: {"usage": dict(counts)} for model, counts in self.totals.items()}
        for metric in metrics.values():
            metric["requests"] = {"count": metric["usage"].pop("count")}
        return self.event("session.shutdown", modelMetrics=metrics)

    def rewind(self):
        """Delete the last prompt and all after it."""
        del self.events[max(at for at, event in enumerate(self.events) if event["type"] == "user.message") :]
        return self

    def fork(self):
        fork = self.home.session(cwd=self.cwd, at=stamp(self.now + timedelta(minutes=1)), model=self.model)
        fork.events = [fork.events[0] | {"id": self.events[0]["id"]}, *self.events[1:]]
        fork.totals.update((model, Counter(counts)) for model, counts in self.totals.items())
        fork.rename(f"{self.name} (fork)")
        said = f'Forked from "{self.name}" ({self.id}) as "{fork.name}" ({fork.id}).'
        return fork.event("session.info", infoType="fork", message=said)
