"""Turns an OpenCode session into replay events, lazily and in order."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from daybook.model.clock import utc
from daybook.model.events import EventKind, ReplayEvent
from daybook.readers.fields import Json, mapping, mappings, text
from daybook.readers.opencode import calls
from daybook.readers.opencode import walk as w
from daybook.readers.protocol import Delegations, Entry

Events = Iterator[ReplayEvent]
_NOTICES = {w.COMPACTION: "compaction", w.ABORT: "interrupt"}
_USAGE_FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Replay:
    def __init__(
        self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None = None
    ) -> None:
        self._span, self._thread, self._delegations, self._parent_span = span, thread, delegations, parent_span
        self._ts: datetime | None = None
        self._mode = "normal"

    def events(self, entry: Entry) -> Events:
        self._ts, record = utc(entry.time) if entry.time else None, entry.record
        if (mode := w.mode_of(record)) not in ("", self._mode):
            self._mode = mode
            yield self._event("mode.changed", mode=mode)
        match entry.type:
            case w.PROMPT:
                yield self._event("llm.call", text=text(record, "text"), **_images(mappings(record, "files")))
            case w.REPLY if record.get("summary") is not True:  # A compaction's summary is no reply to a person.
                yield from self._reply(record)
            case w.CALL:
                yield from self._call(calls.call_of(record))
            case w.RESULT:
                yield from self._result(calls.call_of(record))
            case w.ERROR:
                yield self._event("notice", type="api_error", text=text(record, "message"))
            case kind if kind in _NOTICES:
                yield self._event("notice", type=_NOTICES[kind])

    def _event(self, kind: EventKind, span: str = "", /, **payload: Any) -> ReplayEvent:
        parent = self._span if span else self._parent_span
        return ReplayEvent(kind, self._ts, self._span, span or self._span, parent, payload)

    def _reply(self, message: Json) -> Events:
        content, model = mappings(message, "content"), text(mapping(message, "model"), "id") or None
        for item in content:
            if item.get("type") == "reasoning" and text(item, "text"):
                yield self._event("thinking", text=text(item, "text"))
        said = "\n\n".join(text(item, "text") for item in content if item.get("type") == "text")
        if said.strip():
            usage = dict(zip(_USAGE_FIELDS, w.tokens_of(message), strict=True))
            yield self._event("llm.response", text=said, model=model, usage=usage, refusal=None)

    def _call(self, call: calls.Call) -> Events:
        yield self._event("tool.call", call.id, name=call.name, input=call.input)
        yield self._event("approval.requested", call.id, tool=call.name)
        if call.name in calls.SPAWNS:
            said = {name: text(call.input, name) for name in ("description", "prompt")}
            child = self._child(call)
            yield self._event("agent.spawn", call.id, **said, subagent_type=call.agent_type, child_session_id=child)

    def _result(self, call: calls.Call) -> Events:
        decision: Json = {"status": "approved", "decision_reason": None}
        if denial := call.denial:
            decision = {"status": "denied", "decision_reason": denial[0], "decided_by": denial[1]}
        yield self._event("approval.decided", call.id, tool=call.name, edit_diff=None, **decision)
        changes = {"patch": patches} if (patches := calls.patches_of(call)) else {}
        yield self._event("tool.result", call.id, text=call.shown, is_error=call.is_error, **changes)
        if call.name in calls.SPAWNS and call.agent_status not in ("running", "denied"):
            unknown = dict.fromkeys(("token_count", "duration_ms", "final_message_summary"))
            child = self._child(call)
            yield self._event("agent.return", call.id, child_session_id=child, status=call.agent_status, **unknown)

    def _child(self, call: calls.Call) -> str | None:
        child = self._delegations().child_of(call.id, self._thread)
        return child.id if child else None


def _images(files: list[Json]) -> Json:
    """Return a prompt's images. One that the database does not hold is empty, so that a page can say it is left out."""
    images = [
        {"media_type": text(file, "mime"), "data": text(file, "data") or text(file, "url").partition(";base64,")[2]}
        for file in files
        if text(file, "mime").startswith("image/")
    ]
    return {"images": images} if images else {}
