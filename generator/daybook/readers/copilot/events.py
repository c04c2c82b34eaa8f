"""Reads a session's own events, and the calls and results in them. Facts and replay share this reading.

An entry's type is its event's, and its record is the event's `data`. Those of the conversation have a key.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.model.facts import MAIN
from daybook.model.files import SourceFile
from daybook.model.keys import key_of
from daybook.model.reports import YOLO
from daybook.readers.fields import Json, ident, mapping, parse_time, text, timestamp
from daybook.readers.lines import Lines
from daybook.readers.patches import Change, compared, proposed_changes
from daybook.readers.protocol import Entry

START, RESUME, MOVED, INFO = "session.start", "session.resume", "session.context_changed", "session.info"
PROMPT, REPLY, CALL, RESULT = "user.message", "assistant.message", "tool.execution_start", "tool.execution_complete"
ERROR, ABORT, COMPACTION = "session.error", "abort", "session.compaction_complete"
USAGE, SHUTDOWN, PERMISSION, SKILL = "session.usage_record", "session.shutdown", "permission.completed", "skill.invoked"
AGENT_START, AGENT_END, AGENT_FAILURE = "subagent.started", "subagent.completed", "subagent.failed"
COPIED_SHUTDOWN = "copied shutdown"
"""This is the type of a shutdown that a fork copied. The fork's totals go on from it."""

SHELLS, SPAWN, PATCH, QUESTION, PLAN = ("bash", "powershell"), "task", "apply_patch", "ask_user", "exit_plan_mode"
EDITS = ("create", "edit", "str_replace", "str_replace_editor", PATCH)

_KEYED = frozenset({PROMPT, REPLY, CALL, RESULT, ERROR, ABORT, COMPACTION})
_BULKY = (b'{"type":"system.message"', b'{"type":"model.')
_EXIT = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?[0-9]{1,10})>\s*\Z")
_DECIDERS = {  # by the kind of a permission's result
    "denied-interactively-by-user": ("user-rejected", "person"),
    "denied-no-approval-rule-and-could-not-request-from-user": ("not-granted", "nobody"),
    "denied-by-permission-request-hook": ("hook", "hook"),
}
_DENIALS = {"rejected": ("user-rejected", "person"), "denied": ("permission-rule", "rule")}  # by an error's code


class Events:
    """Yields a session's entries, without the history that a fork copied."""

    def __init__(self, home: str, file: SourceFile) -> None:
        self.lines, self._session = Lines(f"{home}/{file.path}", ignored=_BULKY), file.owner
        self.started = 0
        self.has_copied = False

    def __iter__(self) -> Iterator[Entry]:
        time, seen = 0, set[int]()
        for event in self.lines:
            kind, data, time = text(event, "type"), mapping(event, "data"), timestamp(event) or time
            if kind == START and not self.started:
                self.started = parse_time(text(data, "startTime"))
            elif time < self.started and not seen:  # A copy keeps its old times, and comes before all else.
                self.has_copied = True
                if kind == SHUTDOWN:
                    yield Entry(COPIED_SHUTDOWN, data, 0, time, MAIN)
                continue
            key = key_of(f"{self._session} {ident(event, 'id') or (kind, time, self.lines.total)}")
            if key in seen:
                continue
            if kind != START:
                seen.add(key)
            thread = ident(event, "agentId") or text(data, "parentToolCallId") or MAIN
            yield Entry(kind, data, key if kind in _KEYED else 0, time, thread)


def is_typed(entry: Entry) -> bool:
    """Return whether a message with the user's role is one that a person typed."""
    data = entry.record
    return entry.thread == MAIN and text(data, "source") in ("", "user") and not data.get("isAutopilotContinuation")


def end_of(entry: Entry) -> str:
    """Return the status with which an event ends a sub-agent."""
    return "failed" if entry.type == AGENT_FAILURE else "stopped" if entry.record.get("cancelled") else "completed"


def modes_in(entry: Entry) -> dict[str, str]:
    """Return the modes that an event sets, by track."""
    data = entry.record
    if entry.type == "session.mode_changed" and (mode := text(data, "newMode")):
        return {"mode": "normal" if mode == "interactive" else mode}
    if entry.type == "session.permissions_changed":
        allows_all = data.get("allowAllPermissions") is True or data.get("mode") == "allow-all"
        return {"permission": YOLO if allows_all else "default"}
    return {}


class Call(NamedTuple):
    id: str
    name: str
    input: Json


def call_of(data: Json) -> Call:
    name, server, raw = text(data, "toolName"), text(data, "mcpServerName"), text(data, "arguments")
    if server:
        name = f"mcp__{server}__{text(data, 'mcpToolName') or name}"
    return Call(text(data, "toolCallId"), name, {"input": raw} if raw else mapping(data, "arguments"))


class Result(NamedTuple):
    text: str
    exit_code: int | None  # It is None for a command that is still running, and for any other tool.
    is_error: bool
    denial: str
    by: str


def result_of(data: Json, permission: str) -> Result:
    """Return a call's result. `permission` is the kind of answer that its request for one got, if it made any."""
    error = mapping(data, "error")
    output, code = text(mapping(data, "result"), "content"), mapping(data, "shellExecution").get("exitCode")
    if closing := _EXIT.search(output, max(0, len(output) - 200)):
        output, code = output[: closing.start()], int(closing[1])
    exit_code = code if type(code) is int else None
    denial = _DENIALS.get(text(error, "code"))
    reason, by = _DECIDERS.get(permission, denial) if denial else ("", "")
    # A command that failed still has `success`.
    is_error = data.get("success") is False or bool(exit_code)
    return Result(output or text(error, "message"), exit_code, is_error, reason, by)


def changes_of(call: Call, result: Json) -> list[Change]:
    """Return the changes that a call asks for. The diff in its result is preferred, since that has whole lines."""
    if call.name not in EDITS or call.input.get("command") == "view":
        return []
    if call.name == PATCH:
        return proposed_changes(text(call.input, "input") or text(call.input, "patch"))
    _, header, hunks = text(mapping(result, "result"), "detailedContent").partition("\n@@")
    new = text(call.input, "file_text") or text(call.input, "new_str")
    lines = f"@@{hunks}".rstrip("\n").split("\n") if header else compared(text(call.input, "old_str"), new)
    return [Change(path, lines)] if (path := text(call.input, "path")) else []
