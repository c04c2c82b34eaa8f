"""Pairs tool calls with their results, and tells which were approved, edited or denied, and by whom."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from daybook.readers.fields import Json, blocks, items, mapping, text, texts
from daybook.readers.protocol import Entry

SKIPPED = "cancelled"
"""This marks a call that was never asked about, because an earlier one was interrupted. It is no denial."""

# An edit tool's result repeats the input that really ran under these names.
_ECHOED_AS = {"file_path": "filePath", "content": "content", "old_string": "oldString", "new_string": "newString"}
_OPEN_LIMIT = 5000  # calls that never get a result must not keep their inputs for ever


class Denial(NamedTuple):
    reason: str  # Claude Code's own word for it, where it has one
    by: str


_PERSON, _RULE = Denial("user-rejected", "person"), Denial("permission-rule", "rule")
_NOBODY = Denial("not-granted", "nobody")
# A denial that nothing else marks opens with these words. The same words further on are only a command's output.
_WORDINGS = [
    (re.compile(pattern), denial)
    for pattern, denial in [
        (r"The user doesn['’]t want to (?:proceed with this tool use|take this action)", _PERSON),
        (
            r"Permission for this action (?:was|has been) denied by the .{0,30}classifier",
            Denial("automode-blocked", "classifier"),
        ),
        (r"Permission to use (?s:.*)has been denied because .{0,40}don['’]t ask mode", _RULE._replace(by="mode")),
        (r"Permission to use (?s:.*)has been auto-denied", _NOBODY),
        (r"Permission to use (?s:.*)has been denied|File is in a directory that is denied by your permission", _RULE),
        (
            r"(?:Hook )?PreToolUse:\S+ (?:hook error|denied this tool)|\S+ operation blocked by hook",
            Denial("hook", "hook"),
        ),
        (r"Claude requested permissions to .*, but you haven['’]t granted it yet", _NOBODY),
        (r"This (?:\w+ )?command (?:contains multiple operations\. The following parts? )?requires? approval", _NOBODY),
        (r"[^\n]* (?:was blocked\. For security, Claude Code|needs approval\. The path is)", _NOBODY),
    ]
]
_BEFORE_NOTE = re.compile(r"(?:the user said|reason for the rejection):")
_LONGEST_WORDING = 20_000  # it may quote the command
_BY_KIND = {"user-rejected": "person", "permission-rule": "rule", "automode-blocked": "classifier"}
_BY_REASON = {"mode": "mode", "hook": "hook", "classifier": "classifier", "rule": "rule"}


def denial_in(record: Json, error: str = "") -> Denial | None:
    """Return the denial that a record tells of, or None. `error` is the call's result, if that is an error."""
    kind, verdict = text(record, "toolDenialKind"), mapping(record, "permissionDecision")
    if kind == SKIPPED or (not kind and verdict.get("decision") == "accept"):
        return None
    worded = worded_denial(error)
    if verdict.get("decision") == "reject":
        by = _decider(verdict, kind, worded)
        return Denial(kind or (_PERSON.reason if by == "person" else text(verdict, "source") or "rejected"), by)
    return Denial(kind, worded.by if worded else _BY_KIND.get(kind, "")) if kind else worded


def worded_denial(error: str) -> Denial | None:
    """Return the denial that an error's opening words tell of, or None."""
    said = error[:_LONGEST_WORDING].lstrip().removeprefix("<tool_use_error>")
    return next((denial for wording, denial in _WORDINGS if wording.match(said)), None) if said else None


def note_in(result: str) -> str:
    """Return what the person typed with a denial, which ends the call's result."""
    lead = _BEFORE_NOTE.search(result)
    return result[lead.end() :].strip() if lead else ""


def _decider(verdict: Json, kind: str, worded: Denial | None) -> str:
    """Return who denied a call. `toolDenialKind` does not say: it reads `user-rejected` even if nobody was there."""
    source, reason = text(verdict, "source"), text(verdict, "reasonType")
    if source.startswith("user") or source == "hook":
        return "hook" if source == "hook" else "person"
    if kind.startswith("automode"):
        return "classifier"
    if by := _BY_REASON.get(reason) or _BY_REASON.get(text(verdict, "reasonCode").partition(":")[0]):
        return by
    if reason == "asyncAgent" or kind == _PERSON.reason:
        return "nobody"
    return worded.by if worded else _BY_KIND.get(kind, "")


def refusal_of(record: Json, message: Json) -> str:
    """Return the category of a model's refusal to answer, or "". Its explanation counts as reply text."""
    if "apiRefusalCategory" in record and (category := text(record, "apiRefusalCategory")):
        return category
    return "refusal" if message.get("stop_reason") == "refusal" or text(record, "apiRefusalExplanation") else ""


@dataclass(slots=True, eq=False, repr=False)
class ToolCall:
    """Holds a call of a tool, and what the log has since told of it."""

    id: str
    name: str
    input: Json
    thread: str
    record: str = ""
    message: str = ""
    source: str = ""
    edit_of: "ToolCall | None" = None
    is_denied: bool = False
    has_run: bool = False
    cwd: str = ""
    time: int = 0
    row: int = -1  # in the facts' table of calls, once it is there


@dataclass(slots=True, eq=False, repr=False)
class Outcome:
    """Holds a tool call with its result, and what was decided about it."""

    call: ToolCall
    block: Json | None  # None for a denial that came without a result
    details: Json
    is_error: bool = False
    denial: str = ""
    by: str = ""  # who denied it; else who approved or edited it, if that was a person or a hook
    is_edited: bool = False
    is_skipped: bool = False
    is_decided: bool = False  # an earlier record already denied the call

    @property
    def succeeded(self) -> bool:
        return not (self.call.is_denied or self.is_error or self.is_skipped)

    @property
    def text(self) -> str:
        if not self.block:
            return ""
        return text(self.block, "content") or "\n".join(texts(blocks(self.block)))

    @property
    def decision(self) -> str:
        """Return "denied", "edited" or "approved", or "" for a call that simply ran."""
        if self.denial:
            return "denied"
        if self.is_edited:
            return "edited"
        return "approved" if self.by == "person" else ""

    def edit_diff(self) -> Json | None:
        """Return an edited call's changed arguments, or None. `after` is None if the log has only what was proposed."""
        if not self.is_edited:
            return None
        before, after = (self.call.edit_of or self.call).input, self.call.input
        if not self.call.edit_of:
            after = after | {
                name: self.details[key] for name, key in _ECHOED_AS.items() if name in after and key in self.details
            }
        if before == after:
            return {"before": before, "after": None}
        return {
            "before": {name: value for name, value in before.items() if after.get(name) != value},
            "after": {name: value for name, value in after.items() if before.get(name) != value},
        }


class Calls:
    """Tracks a log's tool calls until their results come."""

    def __init__(self) -> None:
        self._open: dict[str, ToolCall] = {}
        self._recent: deque[ToolCall] = deque(maxlen=8)

    def open(self, entry: Entry, block: Json) -> ToolCall | None:
        """Start tracking the call in a `tool_use` block. Return None if it only repeats a call that is still open."""
        record = entry.record
        call = ToolCall(
            text(block, "id"),
            text(block, "name"),
            mapping(block, "input"),
            entry.thread,
            text(record, "uuid"),
            text(mapping(record, "message"), "id"),
            text(record, "sourceToolUseID"),
            cwd=text(record, "cwd"),
            time=entry.time,
        )
        if call.source:
            call.edit_of = self._edited(call)
        if call.edit_of:  # the result may come under either id
            self._open[call.edit_of.id] = call
        elif call.id and call.id in self._open:
            return None
        self._open[call.id] = call
        if len(self._open) > _OPEN_LIMIT:
            del self._open[next(iter(self._open))]
        return call

    def close(self, entry: Entry, content: list[Json]) -> Iterator[Outcome]:
        """Yield the outcome of each call that a `user` record answers or denies."""
        record = entry.record
        results = [block for block in content if block.get("type") == "tool_result"]
        if not results and (denial := denial_in(record)):
            yield self._settle(Outcome(self._denied_call(entry), None, {}), denial)
        for block in results:
            call_id, alone = text(block, "tool_use_id"), len(results) == 1
            call = self._named(call_id) or ToolCall(call_id, "", {}, entry.thread)
            details = mapping(record, "toolUseResult") if alone else {}
            outcome = Outcome(call, block, details, block.get("is_error") is True)
            denial = None
            if outcome.is_error:
                denial = denial_in(record, outcome.text) or (None if alone else worded_denial(outcome.text))
            elif alone and ("toolDenialKind" in record or "permissionDecision" in record):
                denial = denial_in(record)
            _note_approval(outcome, record)
            yield self._settle(outcome, denial)

    def _settle(self, outcome: Outcome, denial: Denial | None) -> Outcome:
        call = outcome.call
        outcome.is_decided = call.is_denied
        if denial and not call.is_denied:
            outcome.denial, outcome.by, call.is_denied = denial.reason, denial.by, True
        call.has_run = not (call.is_denied or outcome.is_skipped)
        self._open.pop(call.id, None)
        if call.edit_of:
            self._open.pop(call.edit_of.id, None)
        self._recent.append(call)
        return outcome

    def _named(self, call_id: str) -> ToolCall | None:
        return self._open.get(call_id) or next((call for call in reversed(self._recent) if call.id == call_id), None)

    def _denied_call(self, entry: Entry) -> ToolCall:
        call_id, record = text(entry.record, "sourceToolUseID"), text(entry.record, "sourceToolAssistantUUID")
        if call_id:
            found = self._named(call_id)
        elif record:
            found = next((c for c in reversed([*self._recent, *self._open.values()]) if c.record == record), None)
        else:
            found = next((call for call in reversed(self._open.values()) if call.thread == entry.thread), None)
            if not found and self._recent and self._recent[-1].is_denied:  # one denial, told in two records
                found = self._recent[-1]
        return found or ToolCall(call_id, "", {}, entry.thread)

    def _edited(self, call: ToolCall) -> ToolCall | None:
        """Return the earlier call of which this one is an edited version, or None."""
        # A skill's or an agent's calls share a source too, but those are parallel or have each been answered.
        latest = next(reversed(self._open.values()), None)
        sibling = latest if latest and latest.source == call.source else None
        if sibling and (sibling.record == call.record or (call.message and sibling.message == call.message)):
            sibling = None
        named = self._named(call.source)
        if named and named.has_run and named.source != call.source:  # a skill that calls another, say
            named = None
        for first in (named, sibling):
            if first and (first.name, first.thread) == (call.name, call.thread) and first.input != call.input:
                return first
        return None


def _note_approval(outcome: Outcome, record: Json) -> None:
    editors = items(mapping(record, "executedInput"), "sources") if "executedInput" in record else []
    outcome.is_edited = bool(editors or outcome.call.edit_of or outcome.details.get("userModified") is True)
    outcome.is_skipped = record.get("toolDenialKind") == SKIPPED
    if editors and all("hook" in str(editor) for editor in editors):
        outcome.by = "hook"
    elif outcome.is_edited or text(mapping(record, "permissionDecision"), "source").startswith("user"):
        outcome.by = "" if outcome.is_skipped else "person"
