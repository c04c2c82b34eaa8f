"""Turns an OpenCode session into replay events, lazily and in order."""

from daybook.model.clock import utc
from daybook.readers.fields import Json, mapping, mappings, text
from daybook.readers.opencode import calls
from daybook.readers.opencode import walk as w
from daybook.readers.protocol import Entry
from daybook.readers.replay import USAGE_FIELDS, Events, ThreadReplay, images_payload

_NOTICES = {w.COMPACTION: "compaction", w.ABORT: "interrupt"}


class Replay(ThreadReplay):
    def events(self, entry: Entry) -> Events:
        self._ts, record = utc(entry.time) if entry.time else None, entry.record
        yield from self._set_modes(w.modes_in(record))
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

    def _reply(self, message: Json) -> Events:
        content, model = mappings(message, "content"), text(mapping(message, "model"), "id") or None
        for item in content:
            if item.get("type") == "reasoning" and text(item, "text"):
                yield self._event("thinking", text=text(item, "text"))
        said = "\n\n".join(text(item, "text") for item in content if item.get("type") == "text")
        if said.strip():
            usage = dict(zip(USAGE_FIELDS, w.tokens_of(message), strict=True))
            yield self._event("llm.response", text=said, model=model, usage=usage, refusal=None)

    def _call(self, call: calls.Call) -> Events:
        yield self._event("tool.call", call.id, name=call.name, input=call.input)
        yield self._event("approval.requested", call.id, tool=call.name)
        if call.name in calls.SPAWNS:
            said = {name: text(call.input, name) for name in ("description", "prompt")}
            child = self._child_id(call.id)
            yield self._event("agent.spawn", call.id, **said, subagent_type=call.agent_type, child_session_id=child)

    def _result(self, call: calls.Call) -> Events:
        yield self._decided(call.id, call.name, *call.denial or ())
        changes = {"patch": patches} if (patches := calls.patches_of(call)) else {}
        yield self._event("tool.result", call.id, text=call.shown, is_error=call.is_error, **changes)
        if call.name in calls.SPAWNS and call.agent_status not in ("running", "denied"):
            yield self._returned(call.id, self._child_id(call.id), call.agent_status)


def _images(files: list[Json]) -> Json:
    return images_payload(
        (text(file, "mime"), text(file, "data") or text(file, "url").partition(";base64,")[2])
        for file in files
        if text(file, "mime").startswith("image/")
    )
