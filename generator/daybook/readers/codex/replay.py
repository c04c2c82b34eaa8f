"""Turns a rollout into replay events, lazily and in file order, and describes its tool calls for a transcript."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any

from daybook.model.agents import Answer
from daybook.model.clock import utc
from daybook.model.events import EventKind, FilePatch, ReplayEvent
from daybook.readers.codex import agents, calls, patches, results
from daybook.readers.codex import walk as w
from daybook.readers.codex.modes import modes_in
from daybook.readers.fields import Json, items, text
from daybook.readers.protocol import Delegations, Entry

Events = Iterator[ReplayEvent]
_IMAGE = re.compile(r"data:([\w/+.-]+);base64,(.*)", re.DOTALL)
_ENCRYPTED = "[Codex encrypted this message.]"
_NOTICES = {w.COMPACTION: "compaction", w.ABORT: "interrupt"}


class Replay:
    def __init__(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> None:
        self._span, self._thread, self._delegations, self._parent_span = span, thread, delegations, parent_span
        self._ts: datetime | None = None
        self._modes, self._model = {"mode": "normal"}, ""
        self._open: dict[str, calls.Call] = {}
        self._changes: list[FilePatch] = []  # recorded just before the result of their call
        self._running: dict[str, str] = {}  # the call that spawned each agent that has not ended

    def events(self, entry: Entry) -> Events:
        self._ts, record = utc(entry.time) if entry.time else None, entry.record
        match entry.type:
            case w.SETTINGS:
                yield from self._settings(record)
            case w.PROMPT:
                words = text(record, "text") or (_ENCRYPTED if record.get("is_encrypted") else "")
                yield self._event("llm.call", text=words, **_images(record))
            case w.REVIEW:
                yield self._event("llm.call", text=f"/review {text(record, 'user_facing_hint')}".strip())
            case w.REPLY:
                # Its usage is only written later, and often for several items at once.
                yield self._event(
                    "llm.response", text=w.joined_text(record), model=self._model or None, usage=None, refusal=None
                )
            case w.THINKING:
                yield self._event("thinking", text=w.joined_text(record) or w.joined_text(record, "summary"))
            case w.CALL:
                yield from self._call(calls.call_of(record), entry)
            case w.RESULT if call := self._open.pop(text(record, "call_id"), None):
                yield from self._result(call, results.result_of(record), entry)
            case w.CHANGES:
                self._changes += map(patches.Change.as_patch, patches.recorded(record))
            case w.AGENT_UPDATE:
                yield from self._returns(agents.answers_in_update(record, 0, entry.time))
            case w.ERROR:
                yield self._event("notice", type="api_error", text=text(record, "message"))
            case kind if kind in _NOTICES:
                yield self._event("notice", type=_NOTICES[kind])

    def _event(self, kind: EventKind, span: str = "", /, **payload: Any) -> ReplayEvent:
        parent = self._span if span else self._parent_span
        return ReplayEvent(kind, self._ts, self._span, span or self._span, parent, payload)

    def _settings(self, settings: Json) -> Events:
        self._model = text(settings, "model") or self._model
        for track, mode in modes_in(settings).items():
            if self._modes.get(track) != mode:
                self._modes[track] = mode
                yield self._event("mode.changed", **{track: mode})

    def _call(self, call: calls.Call, entry: Entry) -> Events:
        span = call.id or f"{abs(entry.key):x}"
        self._open[call.id] = call
        if call.name == calls.PATCH and (changes := patches.proposed(text(call.input, "input"))):
            files, patch = [change.path for change in changes], [change.as_patch() for change in changes]
            yield self._event("tool.call", span, name=call.name, input={"files": files}, patch=patch)
        else:
            yield self._event("tool.call", span, name=call.name, input=call.input)
        yield self._event("approval.requested", span, tool=call.name)
        if call.name == calls.SPAWN:
            child = self._delegations().child_of(call.id, self._thread)
            child_id = child.id if child else None
            if child_id:
                self._running[child_id] = span
            spawn = agents.spawn_of(call, 0)
            said = {
                "description": spawn.description,
                "subagent_type": spawn.agent_type,
                "prompt": agents.prompt_of(call),
            }
            yield self._event("agent.spawn", span, **said, child_session_id=child_id)

    def _result(self, call: calls.Call, result: results.Result, entry: Entry) -> Events:
        status = "denied" if result.denial else "approved"
        by = {"decided_by": result.by} if result.by else {}
        yield self._event(
            "approval.decided",
            call.id,
            tool=call.name,
            status=status,
            decision_reason=result.denial or None,
            edit_diff=None,
            **by,
        )
        changes = {"patch": self._changes} if self._changes else {}
        self._changes = []
        shown = agents.reports_in(call, result) or result.text
        yield self._event("tool.result", call.id, text=shown, is_error=result.is_error, **changes)
        yield from self._returns(agents.answers_in(call, result, 0, entry.time))

    def _returns(self, answers: Iterable[Answer]) -> Events:
        """Yield an event for each agent that ended. Its report is in the result or notice that tells of its end."""
        for answer in answers:
            if answer.source == "notice" and (span := self._running.pop(answer.task, "")):
                unknown = dict.fromkeys(("token_count", "duration_ms", "final_message_summary"))
                yield self._event("agent.return", span, child_session_id=answer.task, status=answer.status, **unknown)


def _images(prompt: Json) -> Json:
    found = filter(None, map(_IMAGE.fullmatch, items(prompt, "images")))
    images = [{"media_type": match[1], "data": match[2]} for match in found]
    return {"images": images} if images else {}
