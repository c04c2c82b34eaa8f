"""Builds Codex homes. The same calls always give the same bytes.

    codex = CodexHome(tmp_path)
    t = codex.thread(layout="paginated").title("Fix the cart").prompt("Why is the total wrong?")
    t.run("pytest", "1 failed", code=1).patch("cart.py", "a", "b").commit("Fix the total")
    t.spawn("Check the docs").run("cat README.md").finish("They agree.")
    t.reply("Done.", output=500)
    codex.write()

`reply` and `call`, and all that is built on `call`, are one API call each: 1,000 fresh and 10,000 cached input tokens
and 100 of output, 40 of them reasoning, on gpt-5.4. Their keywords `input`, `cached`, `written` and `output` change
that. Each takes a second, as does a prompt or a result.

Layouts are `legacy`, `paginated` (with usage records) and `bare` (with no times, model or usage).
"""

import copy
import hashlib
import json
import sys
import uuid
from collections import Counter
from datetime import timedelta
from pathlib import Path

from .home import store
from .log import lines, moment, stamp

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LAYOUTS = ("legacy", "paginated", "bare")
_VERSIONS = {"legacy": "0.130.0", "paginated": "0.177.3", "bare": ""}


class CodexHome:
    """`usage(thread)` gives a call's default tokens, and `pace(thread)` the seconds that a step takes."""

    def __init__(self, root, *, seed="codex", usage=lambda thread: {}, pace=lambda thread: 1):
        self.root, self.seed, self.usage, self.pace = Path(root).absolute(), seed, usage, pace
        self.threads, self.index, self._issued = [], [], 0

    def digest(self):
        self._issued += 1
        return hashlib.sha256(f"{self.seed} {self._issued}".encode()).hexdigest()

    def new_id(self, when):
        """A UUIDv7, which opens with its time."""
        rest = self.digest()
        return str(uuid.UUID(f"{round(when.timestamp() * 1000):012x}7{rest[:3]}8{rest[3:18]}"))

    def thread(self, *, layout="legacy", cwd="/home/dev/shop", at="2026-05-17T09:00:00Z", model="gpt-5.4", **meta):
        """Other keywords are fields of its header."""
        self.threads.append(Thread(self, layout, cwd, moment(at), model, meta))
        return self.threads[-1]

    def write(self):
        """Write what has changed since the last call, and return the root."""
        (self.root / "sessions").mkdir(parents=True, exist_ok=True)
        for thread in self.threads:
            if thread.written not in (None, thread.path):
                store(thread.written, None)
            data, thread.written = lines(thread.records), thread.path
            store(thread.path, None if thread.deleted else zstd.compress(data) if thread.compressed else data)
        store(self.root / "session_index.jsonl", lines(self.index) or None)
        return self.root


class Thread:
    """One rollout. `records` holds dicts and raw bytes."""

    def __init__(self, home, layout, cwd, now, model, meta):
        self.home, self.layout, self.cwd, self.model = home, layout, cwd, model
        self.now = self.started = now
        self.id = meta.get("id") or home.new_id(now)
        self.records, self.total, self.settings = [], Counter(), {}
        self.parent = self.turn = self.written = self.call_id = None
        self.suffix, self.archived, self.compressed, self.deleted = "", False, False, False
        self.mode("workspace-write", "on-request")
        header = {"id": self.id, "timestamp": stamp(now), "git": {"branch": "main"}}
        if layout == "bare":
            self.raw(header | meta).context(f"<environment_context>\n<cwd>{cwd}</cwd>\n</environment_context>")
            return
        header |= {"cwd": cwd, "cli_version": _VERSIONS[layout], "source": "cli"}
        paginated = {"history_mode": "paginated", "session_id": self.id} if layout == "paginated" else {}
        self.record("session_meta", header | paginated | meta)

    @property
    def path(self):
        folder = "archived_sessions" if self.archived else f"sessions/{self.started:%Y/%m/%d}"
        name = f"rollout-{self.started:%Y-%m-%dT%H-%M-%S}-{self.id}{self.suffix}.jsonl{'.zst' * self.compressed}"
        return self.home.root / folder / name

    def archive(self):
        self.archived = True
        return self

    def compress(self):
        self.compressed = True
        return self

    def delete(self):
        self.deleted = True
        return self

    def wait(self, seconds=0, **span):
        self.now += timedelta(seconds=seconds, **span)
        return self

    def raw(self, record):
        self.records.append(record)
        return self

    def record(self, kind, payload):
        if self.layout == "bare":
            return self.raw(payload) if kind == "response_item" else self
        ordinal = {"ordinal": len(self.records)} if self.layout == "paginated" else {}
        return self.raw({"timestamp": stamp(self.now), **ordinal, "type": kind, "payload": payload})

    def item(self, kind, /, **fields):
        return self.record("response_item", {"type": kind, **fields})

    def event(self, kind, /, **fields):
        return self.record("event_msg", {"type": kind, **fields})

    def completed(self, kind, /, **fields):
        return self.event("item_completed", turn_id=self.turn, item={"type": kind, **fields})

    def _step(self):
        return self.wait(self.home.pace(self))

    def title(self, name):
        self.home.index.append({"id": self.id, "thread_name": name, "updated_at": stamp(self.now)})
        return self

    def mode(self, sandbox, approval, collaboration="default"):
        """It holds from the next prompt."""
        self.settings = {
            "sandbox_policy": {"type": sandbox},
            "approval_policy": approval,
            "collaboration_mode": {"mode": collaboration},
        }
        return self

    def tier(self, name):
        return self.event("thread_settings_applied", thread_settings={"model": self.model, "service_tier": name})

    def context(self, text):
        """A message in the user's role, with no event to say that anyone typed it."""
        return self.item("message", role="user", content=[{"type": "input_text", "text": text}])

    def prompt(self, text="Please look into this."):
        self.turn = self.home.new_id(self.now)
        self.event("task_started", turn_id=self.turn)
        self.record("turn_context", {"turn_id": self.turn, "cwd": self.cwd, "model": self.model, **self.settings})
        self.context(text)
        if self.layout == "paginated":
            return self.completed("UserMessage", content=[{"type": "text", "text": text}])._step()
        return self.event("user_message", message=text, images=[])._step()

    def usage(self, *, counted=True, **tokens):
        """Without `counted` it is left out of `token_count`, as a remote compaction is."""
        tokens = {"input": 1000, "cached": 10000, "written": 0, "output": 100} | self.home.usage(self) | tokens
        whole = tokens["input"] + tokens["cached"] + tokens["written"]
        last = {
            "input_tokens": whole,
            "cached_input_tokens": tokens["cached"],
            "cache_write_input_tokens": tokens["written"],
            "output_tokens": tokens["output"],
            "reasoning_output_tokens": tokens["output"] * 2 // 5,
            "total_tokens": whole + tokens["output"],
        }
        if self.layout == "paginated":
            ids = {"turn_id": self.turn, "response_id": f"resp_{self.home.digest()[:24]}"}
            self.record("token_usage_record", ids | {"model": self.model, "usage": last})
        if counted:
            self.total.update(last)
            self.event("token_count", info={"total_token_usage": dict(self.total), "last_token_usage": last})
        return self

    def think(self, text):
        return self.item("reasoning", summary=[{"type": "summary_text", "text": text}], content=None)

    def say(self, text):
        """A reply without its usage."""
        if self.layout == "paginated":
            self.completed("AgentMessage", content=[{"type": "Text", "text": text}])
        else:
            self.event("agent_message", message=text)
        return self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])

    def reply(self, text="Done.", **tokens):
        """It ends the turn."""
        self.say(text).usage(**tokens)
        return self.event("task_complete", turn_id=self.turn, last_agent_message=text)._step()

    def call(self, name, arguments, **tokens):
        """Text for `arguments` makes it a custom tool's."""
        self.call_id, self._is_custom = f"call_{self.home.digest()[:24]}", isinstance(arguments, str)
        if self._is_custom:
            self.item("custom_tool_call", name=name, input=arguments, call_id=self.call_id)
        else:
            self.item("function_call", name=name, arguments=json.dumps(arguments), call_id=self.call_id)
        return self.usage(**tokens)._step()

    def result(self, output):
        kind = "custom_tool_call_output" if self._is_custom else "function_call_output"
        return self.item(kind, call_id=self.call_id, output=output)._step()

    def tool(self, name, arguments, output="ok"):
        return self.call(name, arguments).result(output)

    def run(self, command="ls", output="", *, code=0):
        if self.layout == "bare":
            return self.tool("shell", {"command": ["bash", "-lc", command]}, _wrapped(output, code))
        head = f"Chunk ID: 0a1b2c\nWall time: 0.2000 seconds\nProcess exited with code {code}"
        return self.tool("exec_command", {"cmd": command, "workdir": self.cwd}, f"{head}\nOutput:\n{output}")

    def commit(self, subject="Fix the total", *, sha=None, branch="main"):
        printed = f"[{branch} {sha or self.home.digest()[:7]}] {subject}\n 1 file changed, 1 insertion(+)\n"
        return self.run(f"git commit -am {json.dumps(subject, ensure_ascii=False)}", printed)

    def patch(self, path="app.py", old="a", new="b"):
        """With no `old` it adds the file."""
        diff = "".join(f"{sign}{line}\n" for sign, text in (("-", old), ("+", new)) for line in text.splitlines())
        heading = f"*** Update File: {path}\n@@" if old else f"*** Add File: {path}"
        patch = f"*** Begin Patch\n{heading}\n{diff}*** End Patch"
        done = _wrapped(f"Success. Updated the following files:\n{'M' if old else 'A'} {path}\n", 0)
        if self.layout == "bare":
            return self.tool("shell", {"command": ["apply_patch", patch]}, done)
        hunk = f"@@ -1,{len(old.splitlines())} +1,{len(new.splitlines())} @@\n{diff}"
        change = {"type": "update", "unified_diff": hunk} if old else {"type": "add", "content": f"{new}\n"}
        changes = {f"{self.cwd}/{path}": change}
        self.call("apply_patch", patch)
        if self.layout == "paginated":
            return self.completed("FileChange", id=self.call_id, changes=changes, status="completed").result(done)
        return self.event("patch_apply_end", call_id=self.call_id, success=True, changes=changes).result(done)

    def plan(self, steps):
        """From each step to its status."""
        plan = [{"step": step, "status": status} for step, status in steps.items()]
        return self.tool("update_plan", {"plan": plan}, "Plan updated")

    def deny(self, command="rm -rf build", said="exec command rejected by user"):
        return self.tool("exec_command", {"cmd": command}, said)

    def interrupt(self):
        self.context("<turn_aborted>\nThe turn was interrupted.\n</turn_aborted>")
        return self.event("turn_aborted", turn_id=self.turn, reason="interrupted")._step()

    def compact(self):
        """It repeats the messages so far, and is followed by an estimate of the context."""
        payloads = [record["payload"] for record in self.records]
        self.record("compacted", {"replacement_history": [one for one in payloads if one.get("type") == "message"]})
        estimate = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 5000}
        info = {"total_token_usage": dict(self.total), "last_token_usage": estimate}
        return self.event("token_count", info=info)._step()

    def spawn(self, brief="Check the docs.", *, role="explorer", name="Noether", model=None, history=None):
        """The child, which has had its brief. `history` is a style of `fork`."""
        self.call("spawn_agent", {"agent_type": role, "message": brief})
        source = {"thread_spawn": {"parent_thread_id": self.id, "agent_nickname": name, "agent_role": role}}
        root = {"session_id": self.records[0]["payload"]["session_id"]} if self.layout == "paginated" else {}
        child = self._child(history, model, source={"subagent": source}, **root)
        child.parent = self
        if self.layout == "paginated":
            self.completed("SubAgentActivity", id=self.call_id, kind="started", agent_thread_id=child.id)
            self.result(json.dumps({"task_name": f"/root/{role}"}))
        else:
            self.result(json.dumps({"agent_id": child.id, "nickname": name}))
        return child.prompt(brief)

    def finish(self, text="They agree."):
        """A sub-agent's last reply, which its parent waits for. Returns the parent."""
        self.reply(text).parent.call("wait_agent", {"targets": [self.id]})
        self.parent.now = max(self.parent.now, self.now)
        return self.parent.result(json.dumps({"status": {self.id: {"completed": text}}}))

    def fork(self, style="copy"):
        """`copy` repeats this one's records under a new time, `headless` does so without its header, `dated` keeps
        their times, `ordinal` says where they end, and `base` copies nothing."""
        return self._child(style, None)

    def _child(self, style, model, **meta):
        copied = [] if style in (None, "base") else copy.deepcopy(self.records[style == "headless" :])
        meta |= {"forked_from_id": self.id} if style else {}
        meta |= {"history_base": {"thread_id": self.id}} if style == "base" else {}
        meta |= {"subagent_history_start_ordinal": len(copied) + 1} if style == "ordinal" else {}
        child = self.home.thread(layout=self.layout, cwd=self.cwd, at=self.now, model=model or self.model, **meta)
        for record in copied:
            child.record(record["type"], record["payload"])
            if style == "dated":
                child.records[-1]["timestamp"] = record["timestamp"]
        child.total = self.total.copy() if style else Counter()
        return child._step()

    def revert(self):
        """The same thread, going on in another file."""
        again = self.home.thread(layout=self.layout, cwd=self.cwd, at=self.now, model=self.model, id=self.id)
        again.suffix, again.total = f"_{self.home.new_id(self.now)}", self.total.copy()
        return again


def _wrapped(output, code):
    return json.dumps({"output": output, "metadata": {"exit_code": code, "duration_seconds": 0.2}})
