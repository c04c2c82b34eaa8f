"""Collects the facts of a rollout in one streaming pass."""

import re

from daybook.model import facts as f
from daybook.model import outcomes as o
from daybook.model.agents import AgentMeta, Answer, Opening
from daybook.model.files import SourceFile
from daybook.model.keys import key_of
from daybook.model.work import Push
from daybook.readers.codex import agents, calls
from daybook.readers.codex import walk as w
from daybook.readers.codex.discovery import thread_name
from daybook.readers.codex.limits import LimitReader
from daybook.readers.codex.work import WorkReader
from daybook.readers.excerpts import first_line, plan_heading
from daybook.readers.fields import Json, count, text
from daybook.readers.protocol import Entry
from daybook.readers.recorder import Recorder
from daybook.readers.shell.forges import remote_of

_ROLES = {
    w.PROMPT: f.USER | f.PROMPT,
    w.RESULT: f.USER,
    w.REPLY: f.ASSISTANT,
    w.THINKING: f.ASSISTANT,
    w.CALL: f.ASSISTANT,
}
_LIMIT = re.compile(r"usage_limit|rate.?limit|usage limit|\b429\b", re.IGNORECASE)
_BOLD_HEADING = re.compile(r"\A\s*\*\*(.+)\*\*[ \t]*$", re.MULTILINE)
_STANDARD_TIERS = ("", "default", "auto", "standard")


class LogReader(Recorder):
    def __init__(self, home: str, file: SourceFile) -> None:
        super().__init__(file.owner)
        self.file, self.walk = file, w.Walk(home, file)
        self.work = WorkReader(self.facts, self.walk)
        self.limits = LimitReader(self.facts)
        self._first_own = -1  # This is the position of the first record that is no copy.
        self._open: dict[str, tuple[calls.Call, int]] = {}  # each with its row
        self._awaiting_usage: int | None = None  # the latest reply, until its usage has come
        self._counted: set[int] = set()
        self._searches = 0

    def read(self, *, only_opening: bool = False) -> f.Facts:
        for entry in self.walk:
            if entry.type == w.COPIED:  # It is another session's work, so only its key is kept, and it counts nowhere.
                self._add_record(entry.key, entry.time, f.COPY, entry.thread, f.Place("", "", ""))
                continue
            if entry.key and entry.type != w.USAGE:
                self._record(entry, _ROLES.get(entry.type, 0))
            self._take(entry)
            if only_opening and self._first_own >= 0:
                break
        return self._finish()

    def _record(self, entry: Entry, role: int) -> None:
        walk, facts, is_main = self.walk, self.facts, entry.thread == f.MAIN
        self._add_record(entry.key, entry.time, role, entry.thread, f.Place(walk.cwd, walk.branch, walk.header.version))
        if self._first_own < 0:
            self._first_own = self.at
        if role == f.ASSISTANT:
            self._awaiting_usage = self.at
        if role and not (is_main or facts.openings):
            prompt = first_line(text(entry.record, "text")) if entry.type == w.PROMPT else ""
            facts.openings.append(Opening(self.at, entry.thread, 0, "", 0, walk.header.is_guardian, prompt))

    def _take(self, entry: Entry) -> None:
        record, at = entry.record, max(self.at, 0)
        match entry.type:
            case w.CALL:
                self._call(entry)
            case w.RESULT:
                self._result(entry)
            case w.USAGE:
                self._usage(entry)
            case w.PROMPT if entry.thread == f.MAIN:
                self._keep_prompt(text(record, "text"), entry.time)
            case w.SETTINGS:
                self._new_modes |= w.modes_in(record)
            case w.LIMITS:
                self.limits.stated(entry, at)
            case w.CHANGES:
                self.work.changes(record, at)
            case w.EXECUTION:
                self.work.executed(record, at)
            case w.AGENT_UPDATE:
                self.facts.answers += agents.answers_in_update(record, at, entry.time)
            case w.TITLE if title := thread_name(record):
                self.facts.titles = [f.Title(f.CUSTOM, title)]
            case _:
                self._incident(entry)

    def _incident(self, entry: Entry) -> None:
        record = entry.record
        match entry.type:
            case w.COMPACTION:
                self._note(o.COMPACTION)
            case w.REVIEW:
                self._note(o.COMMAND, "review")
            case w.SKILL:
                self._note_skill(text(record, "name"))
            case w.PLAN if entry.thread == f.MAIN:
                self._note(o.ASKED, "plan")
                if heading := plan_heading(_BOLD_HEADING.sub(r"# \1", text(record, "text")[:1000])):
                    self.facts.recaps.append(o.Recap(self.at, "plan", heading))
            case w.ERROR:
                said = f"{text(record, 'codex_error_info')} {text(record, 'message')[:1000]}"
                self._note_failure(is_limit=bool(_LIMIT.search(said)))
                self.limits.failed(entry, said, self.at)
                self._end(entry, "failed")
            case w.ABORT:
                if entry.thread == f.MAIN and record.get("reason") == "interrupted":
                    self._note(o.INTERRUPTION)
                self._end(entry, "stopped")
            case w.TURN_END:
                self._end(entry, "completed")

    def _end(self, entry: Entry, status: str) -> None:
        """Record the end of a sub-agent's run, which is its turn.

        Only the first counts: a failed one may also "complete".
        """
        answers = self.facts.answers
        has_ended = answers and (answers[-1].at, answers[-1].task) == (self.at, entry.thread)
        if entry.thread != f.MAIN and self.at >= 0 and not has_ended:
            answers.append(Answer(self.at, entry.time, "notice", "", entry.thread, status))

    def _call(self, entry: Entry) -> None:
        call, is_search = calls.call_of(entry.record), entry.record.get("type") == "web_search_call"
        self._open[call.id] = call, len(self.facts.calls)
        if is_search:
            self._searches += 1
        self.facts.calls.add(entry.key, self.at, self._name(call.name), is_search)  # a search has no result
        if call.name == calls.SPAWN and call.id:
            self.facts.spawns.append(agents.spawn_of(call, self.at))
        elif call.name == calls.QUESTION and entry.thread == f.MAIN:
            self._note(o.ASKED, "question")

    def _result(self, entry: Entry) -> None:
        if not (opened := self._open.pop(text(entry.record, "call_id"), None)):
            return
        (call, row), result = opened, calls.result_of(entry.record)
        self.facts.answers += agents.answers_in(call, result, self.at, entry.time)
        if result.denial:
            self.facts.decisions.append(f.Decision(self.at, "denied", call.id, call.name, result.denial, result.by))
            return
        self.facts.calls.put(row, "ran", True)
        self.work.outcome(call, result, self.at, self.facts.records[self.facts.calls[row].at].time)
        if call.name == calls.QUESTION:
            self._note(o.ANSWERED)
        elif result.is_error and not result.is_interrupted:
            self._note(o.TOOL_ERROR, call.name)

    def _usage(self, entry: Entry) -> None:
        """Record token usage, which comes after its reply and counts on that one's day. A compaction's has no reply."""
        usage, response = entry.record, text(entry.record, "id")
        key = key_of(f"usage {self.file.agent or self.file.owner} {response or entry.key}")
        if key in self._counted:
            return
        self._counted.add(key)
        if self._awaiting_usage is None:
            self._record(entry, f.ASSISTANT)
        model = self._name(text(usage, "model") or self.walk.model or "unknown model")
        at, is_fast = self._awaiting_usage or 0, self.walk.tier in ("priority", "fast")
        tier = 0 if self.walk.tier in _STANDARD_TIERS else self._name(self.walk.tier) + 1
        self.facts.usage.add(key, at, model, is_fast, *_tokens_of(usage), self._searches, 0, tier)
        self._awaiting_usage, self._searches = None, 0

    def _finish(self) -> f.Facts:
        facts, header = self.facts, self.walk.header
        self._finish_lines(self.walk.lines, has_header=bool(header.id))
        facts.is_headless = header.is_headless
        remote, path = remote_of(header.remote), header.remote.removeprefix("file://")
        facts.origin = remote or (path.rstrip("/") if path.startswith("/") and len(path) < 1000 else "")
        if self._first_own >= 0 and remote:
            facts.pushes.append(Push(self._first_own, header.cwd, remote))  # where its pushes would go
        if self.file.agent:
            parent = f.MAIN if header.parent == self.file.owner else header.parent
            facts.metas.append(AgentMeta("", parent, header.role, "", header.nickname, "", "", is_fork=False))
        elif (origin := header.forked_from or self.walk.copied_from) not in ("", facts.session):
            facts.forks.append(f.Fork(origin, "", header.time))
        return facts


def _tokens_of(usage: Json) -> tuple[int, int, int, int, int]:
    """Return token counts in the order of `Usage`.

    Codex's input count includes what was cached or written, and its output count includes the reasoning.
    """
    read, written = count(usage, "cached_input_tokens"), count(usage, "cache_write_input_tokens")
    return max(0, count(usage, "input_tokens") - read - written), count(usage, "output_tokens"), written, 0, read
