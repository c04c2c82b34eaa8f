"""Collects the facts of a Copilot session in one streaming pass over its events."""

import math
import re
from collections.abc import Iterable

from daybook.model import facts as f
from daybook.model import outcomes as o
from daybook.model.agents import Answer, Opening, Spawn
from daybook.model.files import SourceFile
from daybook.model.findings import change_of
from daybook.model.keys import key_of
from daybook.model.tasks import Checklist
from daybook.readers.copilot import discovery
from daybook.readers.copilot import events as e
from daybook.readers.copilot.usage import Request, Requests
from daybook.readers.excerpts import first_line
from daybook.readers.fields import UUID, count, ident, mapping, parse_time, text
from daybook.readers.protocol import Entry
from daybook.readers.recorder import Recorder
from daybook.readers.shell.commands import KEPT_OUTPUT, Execution
from daybook.readers.shell.evidence import ShellReader

_ROLES = {e.PROMPT: f.USER, e.RESULT: f.USER, e.REPLY: f.ASSISTANT}
_SHELL_READERS = tuple(f"read_{shell}" for shell in e.SHELLS)
_STATUSES = {"done": "completed", "in_progress": "in_progress"}
_ASKING = {e.QUESTION: "question", e.PLAN: "plan"}
_CHANGES_TODOS = re.compile(r"\b(?:into|update|delete\s+from)\s+\W?todos\b", re.IGNORECASE)
_FORK_NAME = re.compile(r"\(fork[ 0-9]*\)")
_QUOTED = re.compile(r'"[^"]*"')
_SHELL_ID = re.compile(r"shellId: ([\w-]+)")


class LogReader(Recorder):
    def __init__(self, home: str, file: SourceFile) -> None:
        super().__init__(file.owner)
        self.events = e.Events(home, file)
        self._requests = Requests(file.owner, discovery.usage_rows(home, file))
        self._todos = discovery.listed_todos(home, file)
        self._title, self._is_user_named = discovery.name_in(discovery.folder_of(home, file))
        self._shell = ShellReader(self.facts)
        self._place, self._model = f.Place("", "", ""), ""
        self._open: dict[str, tuple[e.Call, int, int]] = {}  # Each call has its row and its time.
        self._permissions: dict[str, str] = {}  # These are by call.
        self._running: dict[str, Execution] = {}  # These are by shell.
        self._unanswered: dict[str, int] = {}  # Each thread's latest request is here until its reply comes.
        self._opened: set[str] = set()
        self._was_refused = False

    def read(self, *, only_opening: bool = False) -> f.Facts:
        for entry in self.events:
            if entry.type != e.START:
                self._count(self._requests.rows_until(entry.time))
            if entry.key:
                role = _ROLES.get(entry.type, 0) | (f.PROMPT if entry.type == e.PROMPT and e.is_typed(entry) else 0)
                self._add_record(entry.key, entry.time, role, entry.thread, self._place)
            self._take(entry)
            if only_opening and entry.key:
                break
        else:
            self._count(self._requests.rows_until(math.inf))
        self._finish_lines(self.events.lines, has_header=bool(self.events.started))
        return self.facts

    def _mark(self, entry: Entry) -> None:
        """Add a record for a title or a to-do list, so that the ledger keeps it if the file that held it is lost."""
        self._add_record(key_of(f"beside {entry.key}"), entry.time, 0, entry.thread, self._place)

    def _take(self, entry: Entry) -> None:
        data, is_main = entry.record, entry.thread == f.MAIN
        match entry.type:
            case e.START | e.RESUME | e.MOVED if is_main:
                context = mapping(data, "context") or data
                cwd, version = text(context, "cwd"), text(data, "copilotVersion") or self._place.version
                self._place = (
                    f.Place(cwd, text(context, "branch"), version) if cwd else self._place._replace(version=version)
                )
            case e.PROMPT:
                self._prompt(entry)
            case e.REPLY:
                self._model = text(data, "model") or self._model
                self._requests.replied(self._model, self.at)
                if (request := self._unanswered.pop(entry.thread, None)) is not None:
                    self.facts.records.put(request, "flags", 0)  # It no longer stands in for a reply.
            case e.CALL:
                self._call(entry)
            case e.PERMISSION:
                self._permissions[text(data, "toolCallId")] = text(mapping(data, "result"), "kind")
            case e.RESULT if text(data, "toolCallId") in self._open:
                self._result(entry)
            case e.USAGE | e.COMPACTION:
                is_compaction = entry.type == e.COMPACTION
                usage = mapping(data, "compactionTokensUsed" if is_compaction else "usage")
                if is_compaction and data.get("success") is not False:
                    self._note(o.COMPACTION)
                self._count(self._requests.stated(usage, entry.time, entry.thread, is_compaction=is_compaction))
            case e.SHUTDOWN | e.COPIED_SHUTDOWN:
                for at, share in self._requests.at_shutdown(data):
                    self._add_usage(share, at)
            case _:
                self._incident(entry)

    def _incident(self, entry: Entry) -> None:
        data, is_main = entry.record, entry.thread == f.MAIN
        match entry.type:
            case e.ERROR:
                is_limit = data.get("statusCode") == 429 or text(data, "errorType") in ("rate_limit", "quota")
                self._note_failure(is_limit=is_limit)
            case e.ABORT if is_main and not self._was_refused:  # A person's refusal also aborts the turn.
                self._note(o.INTERRUPTION)
            case e.SKILL:
                self._note_skill(text(data, "name"))
            case e.AGENT_START | e.AGENT_END | e.AGENT_FAILURE if self.at >= 0:
                call, is_start = text(data, "toolCallId"), entry.type == e.AGENT_START
                source, agent = "result" if is_start else "notice", call if is_main else entry.thread
                status = "running" if is_start else e.end_of(entry)
                self.facts.answers.append(
                    Answer(self.at, entry.time, source, call, agent, status, count(data, "durationMs"))
                )
            case e.INFO if text(data, "message").startswith("Forked from") and not self.facts.forks:
                parent = UUID.search(_QUOTED.sub("", text(data, "message")))
                if parent and parent[0] != self.facts.session:
                    self.facts.forks.append(f.Fork(parent[0], "", self.events.started))
            case _ if is_main:
                self._new_modes |= e.modes_in(entry)

    def _prompt(self, entry: Entry) -> None:
        words, is_first = text(entry.record, "content"), entry.thread not in self._opened
        self._opened.add(entry.thread)
        self._was_refused = False
        if is_first and entry.thread != f.MAIN:
            self.facts.openings.append(Opening(self.at, entry.thread, 0, "", 0, False, first_line(words)))
        if e.is_typed(entry):
            self._keep_prompt(words, entry.time)
        if is_first and entry.thread == f.MAIN and self._has_title(words, entry.time):
            self.facts.titles.append(f.Title(f.CUSTOM if self._is_user_named else f.GENERATED, self._title))
            self._mark(entry)

    def _has_title(self, first_prompt: str, time: int) -> bool:
        """Return whether the session's name is a title. It starts as the first prompt, which is private by default."""
        if not self._title or _FORK_NAME.search(self._title):  # A fork is named after its parent, whatever that was.
            return False
        # A rewind may have deleted the prompt that gave the name. Only the usage table would show that.
        is_first = time <= self._requests.first_row_time and not self.events.has_copied
        return self._is_user_named or (is_first and _letters(self._title) not in _letters(first_prompt))

    def _call(self, entry: Entry) -> None:
        call = e.call_of(entry.record)
        self._open[call.id] = call, len(self.facts.calls), entry.time
        self.facts.calls.add(entry.key, self.at, self._name(call.name), False)
        if call.name == e.SPAWN and call.id:
            description, kind, brief = (text(call.input, name) for name in ("description", "agent_type", "prompt"))
            self.facts.spawns.append(Spawn(self.at, call.id, description, kind, "", first_line(brief), 0, "", ""))
        elif call.name in _ASKING and entry.thread == f.MAIN:
            self._note(o.ASKED, _ASKING[call.name])

    def _result(self, entry: Entry) -> None:
        facts, (call, row, started) = self.facts, self._open.pop(text(entry.record, "toolCallId"))
        result = e.result_of(entry.record, self._permissions.pop(call.id, ""))
        self._was_refused = result.by == "person"
        if call.name == e.SPAWN and result.is_error and not any(one.call == call.id for one in facts.answers):
            facts.answers.append(Answer(self.at, entry.time, "result", call.id, "", "denied"))  # No agent came of it.
        if call.name in _ASKING:
            self._note(o.ANSWERED)
        if result.denial:
            facts.decisions.append(f.Decision(self.at, "denied", call.id, call.name, result.denial, result.by))
            return
        facts.calls.put(row, "ran", True)
        self._command(call, result, started)
        if result.is_error:
            self._note(o.TOOL_ERROR, call.name)
            return
        facts.file_changes += (change_of(self.at, one.path, one.lines) for one in e.changes_of(call, entry.record))
        if call.name == "sql" and self._todos and _CHANGES_TODOS.search(text(call.input, "query")):
            self._mark(entry)
            facts.checklists = [self._checklist()]  # The table has only the state after the last change.

    def _command(self, call: e.Call, result: e.Result, started: int) -> None:
        """Read what a shell command proves. One that runs on is judged when a later call sees it end."""
        line, shell = text(call.input, "command"), ident(call.input, "shellId")
        if call.name in e.SHELLS and ShellReader.cares_about(line):
            ran = Execution(line, "", False, self._place.cwd, call.name == "powershell", started=started)
        elif call.name in _SHELL_READERS and shell in self._running:
            ran = self._running.pop(shell)
        else:
            return
        ran = ran._replace(output=ran.output[-KEPT_OUTPUT:] + result.text, failed=result.is_error)
        if result.exit_code is not None or result.is_error:
            self._shell.read(ran, self.at)
        elif named := _SHELL_ID.findall(result.text[-1000:]) or shell.split():
            self._running[named[-1]] = ran._replace(output=f"{ran.output}\n")

    def _checklist(self) -> Checklist:
        """Return the to-do list. A fork's leaves out finished items older than itself, which may be its parent's."""
        since = self.events.started - 1000 if self.events.has_copied else 0  # The table's times are in seconds.
        own = [one for one in self._todos if one[1] != "done" or parse_time(one[2]) >= since]
        return Checklist(self.at, [one[0] for one in own], [_STATUSES.get(one[1], "pending") for one in own])

    def _count(self, requests: Iterable[Request]) -> None:
        """Record requests. Each counts as a reply until its own comes, so that a rewound one keeps its day active."""
        for request in requests:
            time = request.time or self.events.started
            self._add_record(request.key, time, f.ASSISTANT, request.thread, self._place)
            self._unanswered[request.thread] = self.at
            self._add_usage(request, self.at)

    def _add_usage(self, request: Request, at: int) -> None:
        model = self._name(request.model or self._model or "unknown model")
        self.facts.usage.add(request.key, at, model, False, *request.tokens, 0, 0, 0)


def _letters(words: str) -> str:
    """Return only a text's letters and digits, which stay the same when Copilot tidies a prompt into a name."""
    return re.sub(r"[\W_]+", "", words).casefold()
