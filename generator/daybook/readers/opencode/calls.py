"""Reads OpenCode's tool calls: how each ended, what it changed, and how a transcript shows it."""

import re
from itertools import dropwhile
from typing import NamedTuple

from daybook.model.events import FilePatch, ToolView
from daybook.model.tasks import Checklist
from daybook.readers.excerpts import checklist_in, checklist_view, first_text, questions_view
from daybook.readers.fields import Json, blocks, count, mapping, mappings, text, texts
from daybook.readers.opencode.walk import DECLINED
from daybook.readers.patches import Change, compared, lines_in, proposed_changes

SHELLS, SPAWNS, PATCHES = ("bash", "shell"), ("task", "subagent"), ("apply_patch", "patch")
TODOS, QUESTION, SKILL = "todowrite", "question", "skill"

_KINDS = {"read": "read", "glob": "search", "grep": "search", "list": "search", "webfetch": "web", "websearch": "web"}
_REPORT = re.compile(r"<(task|subagent) [^>\n]*>\s*(?:<task_result>)?(.*?)(?:</task_result>\n)?</\1>\s*", re.DOTALL)
_RUNS_ON = re.compile(r'<(?:task|subagent) [^>\n]*state="running"')


class Call(NamedTuple):
    """A tool call, with its result if it has ended."""

    id: str
    name: str
    input: Json
    output: str
    metadata: Json
    error: Json
    has_failed: bool  # The tool itself failed. A command that exits with an error has not.

    @property
    def denial(self) -> tuple[str, str] | None:
        """Return why the call was denied and by whom, or None if it was not."""
        said = text(self.error, "message")
        if said.startswith(("The user rejected permission", DECLINED)):
            return "user-rejected", "person"
        if said.startswith("The user has specified a rule") or self.error.get("type") == "permission.rejected":
            return "permission-rule", "rule"
        return None

    @property
    def is_interrupted(self) -> bool:
        if self.name in SHELLS and not self.has_failed:
            return self.metadata.get("exit") is None and "User aborted the command" in self.output[-300:]
        return self.error.get("type") == "aborted" or text(self.error, "message") == "Tool execution aborted"

    @property
    def is_error(self) -> bool:
        return self.has_failed or (self.name in SHELLS and bool(self.metadata.get("exit")))

    @property
    def runs_on(self) -> bool:
        """Return whether the call left its command or its agent running in the background."""
        return self.metadata.get("status") == "running" or (self.name in SPAWNS and bool(_RUNS_ON.match(self.output)))

    @property
    def child(self) -> str:
        return text(self.metadata, "sessionID") or text(self.metadata, "sessionId")

    @property
    def agent_type(self) -> str:
        return text(self.input, "subagent_type") or text(self.input, "agent")

    @property
    def agent_status(self) -> str:
        if self.denial:
            return "denied"
        if self.has_failed:
            return "stopped" if self.is_interrupted else "failed"
        return "running" if self.runs_on else "completed"

    @property
    def shown(self) -> str:
        """Return the output, without the tags around an agent's report."""
        report = _REPORT.fullmatch(self.output) if self.name in SPAWNS else None
        return report[2].strip() if report else self.output


def call_of(tool: Json) -> Call:
    state = mapping(tool, "state")
    error, has_failed = mapping(state, "error"), state.get("status") == "error"
    output = "\n".join(filter(None, [*texts(blocks(state)), text(error, "message")]))
    name, arguments = text(tool, "name") or "unknown tool", mapping(state, "input")
    return Call(text(tool, "id"), name, arguments, output, mapping(state, "metadata"), error, has_failed)


def patches_of(call: Call) -> list[FilePatch]:
    """Return what a call changed in each file, as OpenCode recorded it or else as the call asked."""
    if call.has_failed or call.name not in ("write", "edit", *PATCHES):
        return []
    path = _path_in(call.input)
    files = mappings(call.metadata, "files") or [mapping(call.metadata, "filediff")]
    patches = [_recorded(file, path) for file in files if file]
    if not patches and path:
        patches = [Change(path, compared(*edit)).as_patch() for edit in _edits_in(call.name, call.input)]
    patches = patches or [change.as_patch() for change in proposed_changes(text(call.input, "patchText"))]
    return [patch for patch in patches if patch["path"]]


def _recorded(file: Json, path: str) -> FilePatch:
    path = path or text(file, "movePath") or text(file, "filePath") or text(file, "file")
    diff = lines_in(text(file, "patch") or text(file, "diff"))
    body = list(dropwhile(lambda line: not line.startswith("@@"), diff))
    if lines := body or compared(text(file, "before"), text(file, "after")):
        return Change(path, lines).as_patch()
    return FilePatch(path=path, added=count(file, "additions"), removed=count(file, "deletions"), hunks=[])


def _path_in(arguments: Json) -> str:
    return text(arguments, "filePath") or text(arguments, "path")


def _edits_in(name: str, arguments: Json) -> list[tuple[str, str]]:
    return [(text(arguments, "oldString"), text(arguments, "content" if name == "write" else "newString"))]


def checklist_of(arguments: Json, at: int) -> Checklist:
    """Return the checklist in the arguments of a `todowrite` call. A cancelled item is no longer on it."""
    todos = (todo for todo in mappings(arguments, "todos") if todo.get("status") != "cancelled")
    return checklist_in(todos, "content", at)


def describe(name: str, arguments: Json) -> ToolView:
    """Return how a transcript shows a call of the named tool."""
    if name in SHELLS and (command := text(arguments, "command")):
        return ToolView("command", command, command, "bash")
    if name == "execute" and (code := text(arguments, "code")):
        return ToolView("command", code, code, "javascript")
    if name in ("write", "edit") and (path := _path_in(arguments)):
        return ToolView("edit", path, edits=_edits_in(name, arguments))
    if name in PATCHES and (changes := proposed_changes(text(arguments, "patchText"))):
        return ToolView("edit", ", ".join(change.path for change in changes))
    if name in SPAWNS:
        return ToolView("agent", text(arguments, "description"), prose=text(arguments, "prompt"))
    if name == TODOS and (checklist := checklist_of(arguments, 0)).texts:
        return checklist_view(checklist)
    if name == QUESTION and (asked := mappings(arguments, "questions")):
        return questions_view(asked)
    subject = text(arguments, "pattern") or _path_in(arguments) or first_text(arguments)
    return ToolView(
        _KINDS.get(name, "other"), subject, rest=arguments if len(arguments) > 1 or name not in _KINDS else None
    )
