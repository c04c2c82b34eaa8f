"""Collects the facts of a rollout in one streaming pass."""

import re

from daybook.model import facts as f
from daybook.model import outcomes as o
from daybook.model.agents import AgentMeta, Answer, Opening
from daybook.model.clock import SLOT_MS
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
from daybook.readers.shell.forges import remote_of

_ROLES = {w.PROMPT: f.USER, w.RESULT: f.USER, w.REPLY: f.ASSISTANT, w.THINKING: f.ASSISTANT, w.CALL: f.ASSISTANT}
_LIMIT = re.compile(r"usage_limit|rate.?limit|usage limit|\b429\b", re.IGNORECASE)
_BOLD_HEADING = re.compile(r"\A\s*\*\*(.+)\*\*[ \t]*$", re.MULTILINE)
_STANDARD_TIERS = ("", "default", "auto", "standard")
_NAME = re.compile(r"[\w.:-]{1,200}")


class LogReader:
    def __init__(self, home: str, file: SourceFile) -> None:
        self.file, self.walk, self.facts = file, w.Walk(home, file), f.Facts(session=file.owner)
        self.work = WorkReader(self.facts, self.walk)
        self.limits = LimitReader(self.facts)
        self.at = -1  # the latest record
        self._first_own = -1
        self._names: dict[str, int] = {}
        self._places: dict[f.Place, int] = {}
        self._open: dict[str, tuple[calls.Call, int]] = {}  # each with its row
        self._modes = {"mode": "normal"}
        self._new_modes: dict[str, str] = {}
        self._awaiting_usage: int | None = None  # the latest reply, until its usage has come
        self._counted: set[int] = set()
        self._searches, self._prompt_slot = 0, -1

    def read(self, *, only_opening: bool = False) -> f.Facts:
        for entry in self.walk:
            if entry.type == w.COPIED:
                self._copy(entry)
                continue
            if entry.key and entry.type != w.USAGE:
                self._record(entry, _ROLES.get(entry.type, 0))
            self._take(entry)
            if only_opening and self._first_own >= 0:
                break
        return self._finish()

    def _copy(self, entry: Entry) -> None:
        """Keep the key of a record that is another session's work, marked so that it counts nowhere."""
        self.at += 1
        place = self._places.setdefault(f.Place("", "", ""), len(self._places))
        self.facts.records.add(entry.key, entry.time, f.COPY, place, self._name(entry.thread))

    def _record(self, entry: Entry, role: int) -> None:
        walk, facts, is_main = self.walk, self.facts, entry.thread == f.MAIN
        self.at += 1
        if self._first_own < 0:
            self._first_own = self.at
        flags = role
        if role and not is_main:
            flags |= f.SIDECHAIN
        elif entry.type == w.PROMPT:
            flags |= f.PROMPT
        place = self._places.setdefault(f.Place(walk.cwd, walk.branch, walk.header.version), len(self._places))
        facts.records.add(entry.key, entry.time, flags, place, self._name(entry.thread))
        if role == f.ASSISTANT:
            self._awaiting_usage = self.at
        if self._new_modes:
            changed = {track: mode for track, mode in self._new_modes.items() if self._modes.get(track) != mode}
            facts.modes += (f.Mode(self.at, track, mode) for track, mode in changed.items() if is_main)
            self._modes, self._new_modes = self._modes | changed, {}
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
            case w.PROMPT if entry.thread == f.MAIN and entry.time // SLOT_MS != self._prompt_slot:
                self._prompt_slot = entry.time // SLOT_MS  # only a slot's first can be the first of a day
                self.facts.prompts.append(f.Prompt(at, first_line(text(record, "text")), is_command=False))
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
            case w.SKILL if _NAME.fullmatch(text(record, "name")):
                self._note(o.SKILL, text(record, "name"))
            case w.PLAN if entry.thread == f.MAIN:
                self._note(o.ASKED, "plan")
                if heading := plan_heading(_BOLD_HEADING.sub(r"# \1", text(record, "text")[:1000])):
                    self.facts.recaps.append(o.Recap(self.at, "plan", heading))
            case w.ERROR:
                said = f"{text(record, 'codex_error_info')} {text(record, 'message')[:1000]}"
                kind = o.RATE_LIMIT if _LIMIT.search(said) else o.API_ERROR
                self._note(kind)
                self._note(o.GAVE_UP, kind)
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

    def _note(self, kind: str, name: str = "") -> None:
        self.facts.incidents.append(o.Incident(max(self.at, 0), kind, name))

    def _name(self, name: str) -> int:
        return self._names.setdefault(name, len(self._names))

    def _finish(self) -> f.Facts:
        facts, header, lines = self.facts, self.walk.header, self.walk.lines
        facts.names, facts.places = list(self._names), list(self._places)
        facts.lines, facts.malformed, facts.refused = lines.total, lines.malformed, lines.refused
        facts.checksum, facts.is_headless = lines.checksum, header.is_headless
        facts.unknown_format = int(lines.total > 0 and not (header.id or facts.records))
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
