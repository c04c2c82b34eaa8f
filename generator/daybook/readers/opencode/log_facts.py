"""Collects the facts of one OpenCode session in one pass."""

import math
import re
import shlex

from daybook.model import facts as f
from daybook.model import outcomes as o
from daybook.model.agents import AgentMeta, Answer, Opening, Spawn
from daybook.model.files import SourceFile
from daybook.model.findings import change_of
from daybook.model.keys import key_of
from daybook.model.money import LOCAL_PROVIDERS
from daybook.readers.excerpts import first_line
from daybook.readers.fields import count, mapping, text
from daybook.readers.opencode import calls
from daybook.readers.opencode import walk as w
from daybook.readers.protocol import Entry
from daybook.readers.recorder import Recorder
from daybook.readers.shell.commands import Execution
from daybook.readers.shell.evidence import ShellReader

_ROLES = {w.PROMPT: f.USER | f.PROMPT, w.RESULT: f.USER, w.REPLY: f.ASSISTANT, w.CALL: f.ASSISTANT}
_ENDS = {"succeeded": "completed", "failed": "failed", "interrupted": "stopped"}
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-\d\d-\d\dT")
_DEAREST_USD = 1e6  # No request costs this much, so such an estimate is damage.


class LogReader(Recorder):
    def __init__(self, home: str, file: SourceFile) -> None:
        super().__init__(file.owner)
        self.file, self.walk = file, w.Walk(home, file)
        self.shell = ShellReader(self.facts)
        self._open: dict[str, tuple[int, int]] = {}  # Each call that has not ended has its row and its time.
        self._estimates: dict[str, list[tuple[float, int, int, int, int]]] = {}  # These are kept by model.

    def read(self, *, only_opening: bool = False) -> f.Facts:
        for entry in self.walk:
            self._take(entry)
            if only_opening and self.at >= 0:
                break
        return self._finish()

    def _take(self, entry: Entry) -> None:
        record, is_main = entry.record, entry.thread == f.MAIN
        if entry.type == w.IDLE:  # An agent in the background has no other record of its end.
            if not is_main and self.at >= 0 and (status := _ENDS.get(text(record, "outcome"))):
                self.facts.answers.append(Answer(self.at, entry.time, "notice", "", entry.thread, status))
            return
        self._record(entry)
        match entry.type:
            case w.PROMPT if is_main:
                self._keep_prompt(text(record, "text"), entry.time)
            case w.REPLY:
                self._usage(entry)
            case w.COMPACTION:
                self._note(o.COMPACTION)
                self._usage(entry)
            case w.CALL:
                self._call(calls.call_of(record), entry)
            case w.RESULT:
                self._result(calls.call_of(record), entry)
            case w.ERROR:
                self._note_failure(is_limit=count(record, "status") == 429 or "rate-limit" in text(record, "type"))
            case w.ABORT if is_main:
                self._note(o.INTERRUPTION)

    def _record(self, entry: Entry) -> None:
        role = _ROLES.get(entry.type, 0)
        self._new_modes |= w.modes_in(entry.record)
        self._add_record(entry.key, entry.time, role, entry.thread, self._place())
        if role and entry.thread != f.MAIN and not self.facts.openings:
            brief = first_line(text(entry.record, "text")) if entry.type == w.PROMPT else ""
            self.facts.openings.append(Opening(self.at, entry.thread, 0, "", 0, False, brief))

    def _place(self) -> f.Place:
        """Return the folder and version of the whole session. OpenCode records no branch."""
        return f.Place(self.walk.session.directory, "", self.walk.session.version)

    def _usage(self, entry: Entry) -> None:
        tokens = sent, output, written, read = w.tokens_of(entry.record)
        if not any(tokens):
            return
        served = mapping(entry.record, "model")
        model, provider = text(served, "id") or "unknown model", text(served, "providerID").lower()
        if provider in LOCAL_PROVIDERS:
            model = f"{provider}/{model}"
        key = key_of(f"usage {entry.key}")
        self.facts.usage.add(key, self.at, self._name(model), 0, sent, output, written, 0, read, 0, 0, 0)
        usd = entry.record.get("cost")
        if isinstance(usd, int | float) and 0 < usd < _DEAREST_USD:
            self._estimates.setdefault(model, []).append((usd, *tokens))

    def _call(self, call: calls.Call, entry: Entry) -> None:
        facts, is_running = self.facts, text(mapping(entry.record, "state"), "status") == "running"
        self._open[call.id] = len(facts.calls), entry.time
        facts.calls.add(entry.key, self.at, self._name(call.name), False)
        if call.name in calls.SPAWNS and call.id:
            description, brief = text(call.input, "description"), first_line(text(call.input, "prompt"))
            facts.spawns.append(Spawn(self.at, call.id, description, call.agent_type, "", brief, 0, "", ""))
            if is_running and call.child:
                facts.answers.append(Answer(self.at, entry.time, "progress", call.id, call.child, "running"))
        elif call.name == calls.QUESTION and entry.thread == f.MAIN:
            self._note(o.ASKED, "question")

    def _result(self, call: calls.Call, entry: Entry) -> None:
        facts, at = self.facts, self.at
        if not (opened := self._open.pop(call.id, None)):
            return
        if call.name in calls.SPAWNS:
            facts.answers.append(Answer(at, entry.time, "result", call.id, call.child, call.agent_status))
        if denial := call.denial:
            facts.decisions.append(f.Decision(at, "denied", call.id, call.name, *denial))
            return
        facts.calls.put(opened[0], "ran", True)
        if call.name == calls.QUESTION:
            self._note(o.ANSWERED)
        elif call.is_error and not call.is_interrupted:
            self._note(o.TOOL_ERROR, call.name)
        if call.name in calls.SHELLS:
            self._command(call, opened[1])
        elif call.name == calls.TODOS and not call.has_failed:
            facts.checklists.append(calls.checklist_of(call.input, at))
        elif call.name == calls.SKILL and not call.has_failed:
            self._note_skill(text(call.input, "name") or text(call.input, "id"))
        for patch in calls.patches_of(call):
            change = change_of(at, patch["path"], [line for hunk in patch["hunks"] for line in hunk])
            facts.file_changes.append(change._replace(added=patch["added"], removed=patch["removed"]))

    def _command(self, call: calls.Call, started: int) -> None:
        line, folder, cwd = text(call.input, "command"), text(call.input, "workdir"), self.walk.session.directory
        if not ShellReader.cares_about(line):
            return
        if folder not in ("", cwd):
            line = f"cd {shlex.quote(folder)}\n{line}"
        has_exited = call.metadata.get("exit") is not None  # One that timed out or was stopped has no exit code.
        ran = Execution(line, call.output, call.is_error or not has_exited, cwd)
        self.shell.read(ran._replace(may_run_on=not has_exited, started=started), self.at)

    def _finish(self) -> f.Facts:
        facts, walk, session = self.facts, self.walk, self.walk.session
        facts.names, facts.places = list(self._names), [self._place()]
        facts.lines, facts.malformed, facts.checksum = walk.rows, walk.malformed, walk.checksum
        for model, requests in self._estimates.items():
            sent, output, written, read = (sum(column) for column in zip(*(one[1:] for one in requests), strict=True))
            usd = math.fsum(one[0] for one in requests)
            facts.stated_costs.append(f.StatedCost(model, usd, sent, output, written, 0, read, 0))
        if self.file.agent:
            parent = f.MAIN if session.parent == self.file.owner else session.parent
            facts.metas.append(AgentMeta("", parent, session.agent, "", "", "", "", is_fork=False))
            return facts
        if session.title and not _UNTITLED.match(session.title):
            facts.titles.append(f.Title(f.GENERATED, session.title))
        if session.forked_from not in ("", session.id):
            facts.forks.append(f.Fork(session.forked_from, "", session.created))
        return facts
