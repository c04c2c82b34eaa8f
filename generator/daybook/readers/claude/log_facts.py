"""Collects the facts of a session's or an agent's log in one streaming pass."""

from daybook.model import facts as f
from daybook.model.clock import SLOT_MS
from daybook.model.files import SourceFile
from daybook.model.keys import key_of
from daybook.readers.claude import tasks, work
from daybook.readers.claude.agent_facts import AgentReader
from daybook.readers.claude.calls import Calls, Outcome, refusal_of
from daybook.readers.claude.incidents import IncidentReader
from daybook.readers.claude.modes import MODE_FIELDS, ModeReader
from daybook.readers.claude.prompts import Prompts, first_line, is_command
from daybook.readers.claude.titles import TITLE_TYPES, Titles
from daybook.readers.claude.usage import MODEL_CALLS, UsageReader, stated_costs
from daybook.readers.claude.walk import COPIED, ForkOrigin, Walk
from daybook.readers.fields import Json, blocks, count, mapping, text
from daybook.readers.protocol import Entry

_ROLES = {"user": f.USER, "assistant": f.ASSISTANT}
_PENDING = {"pendingBackgroundAgentCount": "pending_agents", "pendingWorkflowCount": "pending_workflows"}


class LogReader:
    def __init__(self, home: str, file: SourceFile) -> None:
        self.file = file
        self.walk = Walk(home, file)
        self.facts = f.Facts()
        self.at = -1  # the latest record
        self.calls, self.prompts, self.titles = Calls(), Prompts(), Titles()
        self._names: dict[str, int] = {}
        self.usage = UsageReader(self.facts, self._names)
        self._places: dict[tuple[str, str, str], int] = {}
        self._last_place: tuple[object, int] = None, 0
        self._opened: set[str] = set()  # threads that have had a message
        self._has_reply = False
        self.origin, self.modes = ForkOrigin(), ModeReader(self.facts)
        self._first_prompts: dict[tuple[int, bool, str, int], tuple[int, f.Prompt]] = {}
        self.agents, self.work = AgentReader(self.facts), work.WorkReader(self.facts, home)
        self.tasks, self.incidents = tasks.TaskReader(self.facts), IncidentReader(self.facts)
        self._in_copy = False

    def read(self, *, only_opening: bool = False) -> f.Facts:
        for entry in self.walk:
            if entry.type == COPIED:
                self._in_copy = True
                self.origin.marked(entry, is_first=len(self.walk.seen) == 1)
                self.tasks.copied(entry)
                self.modes.discard()
                self.titles.note_prompt(entry)
            elif entry.key:
                self._conversation(entry)
                if only_opening and (self._opened if self.file.agent else self._has_reply):
                    break
            else:
                self._metadata(entry)
        return self._finish()

    def _conversation(self, entry: Entry) -> None:
        record, is_main = entry.record, entry.thread == f.MAIN
        self.at += 1
        self._in_copy = False
        role = 0 if entry.thread == MODEL_CALLS else _ROLES.get(entry.type, 0)
        message = mapping(record, "message")
        content = blocks(message) if role else []
        # Nine user records in ten hold one tool result, and so are neither a prompt nor a notice.
        may_be_text = role != f.ASSISTANT and not (len(content) == 1 and content[0].get("type") == "tool_result")
        flags = role if is_main or record.get("isSidechain") is False else role | f.SIDECHAIN
        if is_main and may_be_text and self._is_prompt(entry, content):
            flags |= f.PROMPT
            self.titles.note_prompt(entry)
            if role:  # a new turn: a run that is still unanswered has died
                self.agents.new_turn()
        self.facts.records.add(entry.key, entry.time, flags, self._place(record), self._name(entry.thread))
        if role and entry.thread not in self._opened:
            self._opened.add(entry.thread)
            self.facts.is_headless |= is_main and text(record, "entrypoint").startswith("sdk")
            if not is_main:
                self.agents.opening(entry, self.at)
        if is_main:
            self.origin.unmarked(entry, self.at)
            self.modes.read(entry, self.at)
        if role == f.ASSISTANT:
            self._assistant(entry, message, content)
        elif entry.thread == MODEL_CALLS:
            self.usage.read_model_call(entry, self.at)
        elif entry.type == "system":
            sizes = ((kind, count(record, field)) for field, kind in _PENDING.items())
            self.facts.marks += (f.Mark(self.at, kind, size) for kind, size in sizes if size)
            self.incidents.system(entry, self.at)
        else:
            if may_be_text:
                self.agents.progress_or_notices(entry, max(self.at, 0))
                self.incidents.user_text(entry, content, self.at)
            if role:
                for outcome in self.calls.close(entry, content):
                    self._decision(outcome)
                    self._outcome(outcome, entry)

    def _place(self, record: Json) -> int:
        """Return the index of a record's folder, branch and Claude Code version among the log's places."""
        spelled = record.get("cwd"), record.get("gitBranch"), record.get("version")
        if spelled != self._last_place[0]:
            place = text(record, "cwd"), text(record, "gitBranch"), text(record, "version")
            self._last_place = spelled, self._places.setdefault(place, len(self._places))
        return self._last_place[1]

    def _metadata(self, entry: Entry) -> None:
        if entry.type in TITLE_TYPES:
            self.titles.read(entry, after_message=bool(self._opened))
        elif entry.type in MODE_FIELDS:
            self.modes.announce(entry)
        elif entry.type == "continued-in":
            if (successor := text(entry.record, "continuedInSessionId")) not in ("", *self.facts.continued_in):
                self.facts.continued_in.append(successor)
        elif entry.type == "cost-state":
            self.facts.stated_costs = stated_costs(entry.record)
        elif entry.type == "worktree-state":
            self.work.worktree(entry)
        elif entry.type == "pr-link":
            self.work.link(entry, max(self.at, 0), is_copied=self._in_copy)
        else:
            self.agents.progress_or_notices(entry, max(self.at, 0))

    def _is_prompt(self, entry: Entry, content: list[Json]) -> bool:
        """Return whether a person typed this record, and keep its first line if it may be the first of a day."""
        if entry.type == "user":
            typed = self.prompts.from_user(entry.record, content)
        elif entry.type == "system":
            typed = self.prompts.from_system(entry.record)
        else:
            typed = self.prompts.from_attachment(entry.record) if entry.type == "attachment" else None
        if typed:
            # Only the earliest prompt of a slot can be the first of a day, in whichever time zone.
            # What a fork copied must not hide its own.
            is_a_command = is_command(typed)
            slot = entry.time // SLOT_MS, is_a_command, self.walk.session, self.origin.branch_points
            if slot not in self._first_prompts or entry.time < self._first_prompts[slot][0]:
                self._first_prompts[slot] = entry.time, f.Prompt(self.at, first_line(typed), is_a_command)
        return typed is not None

    def _assistant(self, entry: Entry, message: Json, content: list[Json]) -> None:
        facts, self._has_reply = self.facts, True
        self.usage.read(entry, message, self.at, self.walk.session or self.file.owner)
        if refusal := refusal_of(entry.record, message):
            facts.decisions.append(f.Decision(self.at, "refused", text(entry.record, "uuid"), "", refusal))
        elif entry.record.get("isApiErrorMessage") is True:
            self.incidents.failed_reply(entry, content, self.at)
        for place, block in enumerate(content):
            if block.get("type") == "tool_use" and (call := self.calls.open(entry, block)):
                call.row = len(facts.calls)
                key = key_of(call.id or f"{entry.key} {place}")
                facts.calls.add(key, self.at, self._name(call.name or "unknown tool"), False)
                self.agents.call(call, self.at)
                self.incidents.call(call, self.at)

    def _decision(self, outcome: Outcome) -> None:
        call = outcome.call
        if outcome.is_decided:
            return
        if kind := outcome.decision:
            self.facts.decisions.append(f.Decision(self.at, kind, call.id, call.name, outcome.denial, outcome.by))
        if call.row >= 0:
            self.facts.calls.put(call.row, "ran", call.has_run)

    def _outcome(self, outcome: Outcome, entry: Entry) -> None:
        self.agents.outcome(outcome, self.at, entry.time)
        self.usage.read_searches(outcome, self.at)
        self.modes.outcome(outcome, self.at)
        self.work.outcome(outcome, entry, self.at)
        self.incidents.outcome(outcome, self.at)
        self.tasks.outcome(outcome, self.at)

    def _name(self, name: str) -> int:
        return self._names.setdefault(name, len(self._names))

    def _finish(self) -> f.Facts:
        facts, walk, file = self.facts, self.walk, self.file
        self._date_opening_records()
        facts.names = list(self._names)
        facts.places = list(map(f.Place._make, self._places))
        facts.prompts = sorted(prompt for _, prompt in self._first_prompts.values())
        facts.titles = self.titles.settled(walk.seen)
        facts.lines, facts.malformed, facts.refused = walk.lines.total, walk.lines.malformed, walk.lines.refused
        facts.checksum, facts.relocated_to = walk.lines.checksum, walk.relocated_to
        if file.agent:
            facts.session = file.owner or walk.session or f"agent-{file.agent}"
            return facts
        # A fork with no turn of its own yet may name only its parent.
        fork = self.origin.fork
        facts.session = file.owner if fork and fork.parent == walk.session else walk.session or file.owner
        if fork and fork.parent != facts.session:
            facts.forks.append(fork)
            for at in range(self.origin.copies):
                facts.records.put(at, "flags", facts.records[at].flags | f.COPY)
        return facts

    def _date_opening_records(self) -> None:
        """Give the undated records at the start of a log the time of the first dated one."""
        records = self.facts.records
        times = records.column("time")
        undated = next((at for at, time in enumerate(times) if time), 0)
        for at in range(undated):
            records.put(at, "time", times[undated])
