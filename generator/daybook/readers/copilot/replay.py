"""Turns a Copilot session into replay events, lazily and in file order, and describes its tool calls."""

from collections.abc import Callable

from daybook.model.clock import utc
from daybook.model.events import ToolView
from daybook.model.facts import MAIN
from daybook.readers.copilot import events as e
from daybook.readers.excerpts import first_text
from daybook.readers.fields import Json, items, mapping, text
from daybook.readers.protocol import Delegations, Entry
from daybook.readers.replay import Events, ThreadReplay

_KINDS = {"view": "read", "grep": "search", "rg": "search", "glob": "search", "web_fetch": "web", "web_search": "web"}


class Replay(ThreadReplay):
    def __init__(self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None) -> None:
        super().__init__(span, thread, delegations, parent_span)
        self._open: dict[str, e.Call] = {}
        self._permissions: dict[str, str] = {}  # These are by call.
        self._was_refused = False

    def events(self, entry: Entry) -> Events:
        self._ts, data = utc(entry.time) if entry.time else None, entry.record
        match entry.type:
            case e.PROMPT if entry.thread != MAIN or e.is_typed(entry):
                self._was_refused = False
                yield self._event("llm.call", text=text(data, "content"))
            case e.REPLY:
                if thought := text(data, "reasoningText"):
                    yield self._event("thinking", text=thought)
                if said := text(data, "content"):
                    yield self._event(
                        "llm.response", text=said, model=text(data, "model") or None, usage=None, refusal=None
                    )
            case e.CALL:
                yield from self._call(e.call_of(data))
            case e.PERMISSION:
                self._permissions[text(data, "toolCallId")] = text(mapping(data, "result"), "kind")
            case e.RESULT if call := self._open.pop(text(data, "toolCallId"), None):
                yield from self._result(call, data)
            case e.ERROR:
                yield self._event("notice", type="api_error", text=text(data, "message"))
            case e.COMPACTION if data.get("success") is not False:
                yield self._event("notice", type="compaction")
            case e.ABORT if not self._was_refused:
                yield self._event("notice", type="interrupt")
            case _:
                yield from self._set_modes(e.modes_in(entry))

    def _call(self, call: e.Call) -> Events:
        self._open[call.id] = call
        if changes := e.changes_of(call, {}):
            files, patch = [change.path for change in changes], [change.as_patch() for change in changes]
            shown = {"files": files} if call.name == e.PATCH else call.input
            yield self._event("tool.call", call.id, name=call.name, input=shown, patch=patch)
        else:
            yield self._event("tool.call", call.id, name=call.name, input=call.input)
        yield self._event("approval.requested", call.id, tool=call.name)
        if call.name == e.SPAWN:
            child = self._delegations().by_call.get(call.id)  # In some versions an agent's id is that of its call.
            yield self._event(
                "agent.spawn",
                call.id,
                description=text(call.input, "description"),
                subagent_type=text(call.input, "agent_type"),
                prompt=text(call.input, "prompt"),
                child_session_id=child.id if child and child.has_log else None,
            )

    def _result(self, call: e.Call, data: Json) -> Events:
        result = e.result_of(data, self._permissions.pop(call.id, ""))
        self._was_refused = result.by == "person"
        yield self._decided(call.id, call.name, result.denial, result.by)
        changes = [] if result.is_error else [change.as_patch() for change in e.changes_of(call, data)]
        patch = {"patch": changes} if changes else {}
        yield self._event("tool.result", call.id, text=result.text, is_error=result.is_error, **patch)
        is_waited_for = call.name == e.SPAWN and call.input.get("mode") != "background"
        if is_waited_for and (child := self._delegations().by_call.get(call.id)) and child.has_log:
            yield self._returned(call.id, child.id, "failed" if result.is_error else "completed")


def describe(name: str, arguments: Json) -> ToolView:
    """Return how a transcript shows a call of the named tool."""
    if name in e.SHELLS and (command := text(arguments, "command")):
        return ToolView("command", command, command, name)
    if name == "sql" and (query := text(arguments, "query")):
        return ToolView("other", text(arguments, "description") or query, query, "sql")
    files = text(arguments, "path") or ", ".join(map(str, items(arguments, "files")))
    if name in e.EDITS and files and arguments.get("command") != "view":
        return ToolView("edit", files)
    if name == e.SPAWN:
        return ToolView("agent", text(arguments, "description"), prose=text(arguments, "prompt"))
    if name == e.QUESTION and (question := text(arguments, "question")):
        choices = [choice for choice in items(arguments, "choices") if type(choice) is str]
        return ToolView("question", question, questions=[(question, choices)])
    subject = text(arguments, "pattern") or files or first_text(arguments)
    return ToolView(
        _KINDS.get(name, "other"), subject, rest=arguments if list(arguments.values()) != [subject] else None
    )
