"""Turns a rollout into replay events, lazily and in file order, and describes its tool calls for a transcript."""

import re
from collections.abc import Callable, Iterable

from daybook.model.agents import Answer
from daybook.model.clock import utc
from daybook.model.events import FilePatch, ReplayEvent, ToolView
from daybook.readers.codex import agents, calls, scripts, work
from daybook.readers.codex import walk as w
from daybook.readers.codex.directives import as_markdown
from daybook.readers.excerpts import checklist_view, first_text, questions_view
from daybook.readers.fields import Json, count, items, mapping, mappings, text
from daybook.readers.patches import Change, proposed_changes
from daybook.readers.protocol import Delegations, Entry
from daybook.readers.replay import Events, ThreadReplay, images_payload

_IMAGE = re.compile(r"data:([\w/+.-]+);base64,(.*)", re.DOTALL)
_ENCRYPTED = "[Codex encrypted this message.]"
_NOTICES = {w.COMPACTION: "compaction", w.ABORT: "interrupt"}


class Replay(ThreadReplay):
    def __init__(self, span: str, thread: str, delegations: Callable[[], Delegations], parent_span: str | None) -> None:
        super().__init__(span, thread, delegations, parent_span)
        self._model = ""
        self._open: dict[str, calls.Call] = {}
        self._changes: list[FilePatch] = []  # recorded just before the result of their call
        self._running: dict[str, str] = {}  # the call that spawned each agent that has not ended
        self._children: dict[str, str] = {}  # agents' ids by their paths, with which they sign their reports
        self._prompts = 0
        self._standing: list[int] = []  # the numbers of the prompts that have not been rolled back

    def events(self, entry: Entry) -> Events:
        self._ts, record = utc(entry.time) if entry.time else None, entry.record
        match entry.type:
            case w.SETTINGS:
                self._model = text(record, "model") or self._model
                yield from self._set_modes(w.modes_in(record))
            case w.PROMPT:
                words = text(record, "text") or (_ENCRYPTED if record.get("is_encrypted") else "")
                yield self._prompt(words, items(record, "images"))
            case w.REVIEW:
                yield self._prompt(f"/review {text(record, 'user_facing_hint')}".strip(), [])
            case w.REPLY:
                # Its usage is only written later, and often for several items at once.
                said = as_markdown(w.joined_text(record))
                yield self._event("llm.response", text=said, model=self._model or None, usage=None, refusal=None)
            case w.THINKING:
                yield self._event("thinking", text=w.joined_text(record) or w.joined_text(record, "summary"))
            case w.CALL:
                yield from self._call(calls.call_of(record), entry)
            case w.RESULT if call := self._open.pop(text(record, "call_id"), None):
                yield from self._result(call, calls.result_of(record), entry)
            case w.CHANGES:
                self._changes += map(Change.as_patch, work.recorded_changes(record))
            case w.REPORT if text(record, "text") or record["is_final"]:  # Messages before the last are encrypted.
                yield self._report(record["author"], record["text"] or (_ENCRYPTED if record["is_encrypted"] else ""))
            case w.ROLLBACK if (turns := count(record, "num_turns")) > 0 and self._standing:
                undone, self._standing = self._standing[-turns:], self._standing[:-turns]
                yield self._event("notice", type="rollback", rewound=self._prompts - undone[0])
            case w.AGENT_UPDATE:
                notice = calls.json_object(text(record, "notification"))
                if said := text(mapping(notice, "status"), "completed") or text(mapping(notice, "status"), "errored"):
                    yield self._report(text(notice, "agent_id") or text(notice, "agent_path"), said)
                yield from self._returns(agents.answers_in_update(record, 0, entry.time))
            case w.ERROR:
                yield self._event("notice", type="api_error", text=text(record, "message"))
            case kind if kind in _NOTICES:
                yield self._event("notice", type=_NOTICES[kind])

    def _prompt(self, words: str, images: Iterable[str]) -> ReplayEvent:
        self._standing.append(self._prompts)
        self._prompts += 1
        return self._event("llm.call", text=words, **_images(images))

    def _report(self, author: str, said: str) -> ReplayEvent:
        """Return the event for what an agent told its parent. The agent is named by its path or by its id."""
        child = self._children.get(author) or (author if author in self._delegations().by_id else None)
        name = author.rpartition("/")[2]
        return self._event("notice", type="report", text=as_markdown(said), name=name, child_session_id=child)

    def _call(self, call: calls.Call, entry: Entry) -> Events:
        span = call.id or f"{abs(entry.key):x}"
        self._open[call.id] = call
        source, is_script = text(call.input, "input"), call.name == calls.SCRIPT
        patches = scripts.patches_of(source) if is_script else [source] if call.name == calls.PATCH else []
        if changes := [change for patch in patches for change in proposed_changes(patch)]:
            files, patch = [change.path for change in changes], [change.as_patch() for change in changes]
            script = {"input": scripts.without_patches(source)} if is_script else {}
            yield self._event("tool.call", span, name=call.name, input={**script, "files": files}, patch=patch)
        else:
            yield self._event("tool.call", span, name=call.name, input=call.input)
        yield self._event("approval.requested", span, tool=call.name)
        if call.name == calls.SPAWN:
            if child_id := self._child_id(call.id):
                self._running[child_id] = span
            spawn = agents.spawn_of(call, 0)
            said = {
                "description": spawn.description,
                "subagent_type": spawn.agent_type,
                "prompt": agents.prompt_of(call),
            }
            yield self._event("agent.spawn", span, **said, child_session_id=child_id)

    def _result(self, call: calls.Call, result: calls.Result, entry: Entry) -> Events:
        yield self._decided(call.id, call.name, result.denial, result.by)
        changes = {"patch": self._changes} if self._changes else {}
        self._changes = []
        shown = agents.reports_in(call, result) or result.text
        images = _images(w.images_in(entry.record, "output"))
        yield self._event("tool.result", call.id, text=shown, is_error=result.is_error, **changes, **images)
        if call.name == calls.SPAWN and (child := self._child_id(call.id)):
            self._children[text(calls.json_object(result.text), "task_name") or child] = child
        yield from self._returns(agents.answers_in(call, result, 0, entry.time))

    def _returns(self, answers: Iterable[Answer]) -> Events:
        """Yield an event for each agent that ended. Its report is in the result or notice that tells of its end."""
        for answer in answers:
            if answer.source == "notice" and (span := self._running.pop(answer.task, "")):
                yield self._returned(span, answer.task, answer.status)


def _images(addresses: Iterable[str]) -> Json:
    return images_payload((one[1], one[2]) if one else ("", "") for one in map(_IMAGE.fullmatch, addresses))


def describe(name: str, arguments: Json) -> ToolView:
    """Return how a transcript shows a call of the named tool."""
    call = calls.Call("", name, arguments)
    if name in calls.SHELLS and (command := calls.command_of(call)):
        return ToolView("command", command, command, "bash")
    script, files = text(arguments, "input"), items(arguments, "files")
    if files and (name == calls.PATCH or (name == calls.SCRIPT and set(scripts.tools_called(script)) == {calls.PATCH})):
        return ToolView("edit", ", ".join(map(str, files)))
    if name == calls.SCRIPT and script:
        return _script_view(script)
    if name == calls.WRITE_STDIN:
        typed = text(arguments, "chars")
        return ToolView("other", typed or "wait for a running command", rest=arguments if typed else None)
    if name == calls.SPAWN:
        spawn = agents.spawn_of(call, 0)
        return ToolView("agent", spawn.description or spawn.prompt_line, prose=agents.prompt_of(call))
    if name == "update_plan" and (plan := work.checklist_of(arguments, 0)).texts:
        return checklist_view(plan, text(arguments, "explanation"))
    if name == calls.QUESTION and (asked := mappings(arguments, "questions")):
        return questions_view(asked)
    subject = text(arguments, "query") or first_text(arguments)
    return ToolView("search" if name in ("web_search", "tool_search") else "other", subject, rest=arguments or None)


def _script_view(source: str) -> ToolView:
    """Show a script as the commands that it wraps, or as JavaScript where the commands alone would mislead."""
    commands = scripts.whole_commands(source)
    subject = "; ".join(commands) or ", ".join(dict.fromkeys(scripts.tools_called(source))) or source
    if commands and scripts.only_runs(source, commands):
        return ToolView("command", subject, "\n".join(commands), "bash")
    return ToolView("command", subject, source, "javascript")
