"""Collects how a session went: errors, interruptions, questions, recaps, and the extensions it used."""

import re

from daybook.model import outcomes as o
from daybook.model.facts import MAIN, Facts
from daybook.readers.claude.calls import Outcome, ToolCall
from daybook.readers.claude.limits import LimitReader
from daybook.readers.claude.prompts import INTERRUPT, Echoes
from daybook.readers.excerpts import plan_heading, whole_words
from daybook.readers.fields import Json, count, mapping, tagged, text, texts
from daybook.readers.protocol import Entry

_QUESTIONS = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
_HANDOFF = "Implement the following plan:"
_HINT = re.compile(r"\s*[(\[][^()\[\]]{0,80}/config[^()\[\]]{0,80}[)\]]\s*$")
_LIMIT = re.compile(
    r"API Error: (?:429|Rate limit)|.{0,40}(?:(?:usage|hour|weekly|session) limit reached|hit your.{0,20} limit)",
    re.IGNORECASE,
)
_NAME = re.compile(r"/?([\w.:-]{1,200})(?:\s|$)")


class IncidentReader:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._echoes = Echoes()
        self._limits = LimitReader(facts)

    def system(self, entry: Entry, at: int) -> None:
        """Record the API error, compaction, recap or slash command in a `system` record."""
        record = entry.record
        match record.get("subtype"):
            case "api_error":
                self._note(at, o.RATE_LIMIT if count(mapping(record, "error"), "status") == 429 else o.API_ERROR)
                self._limits.retry(entry)
            case "model_fallback":
                self._limits.fallback(record, at)
            case "compact_boundary":
                self._note(at, o.COMPACTION)
            case "away_summary" if recap := text(record, "content").strip():
                self._facts.recaps.append(o.Recap(at, "recap", whole_words(recap[:-200] + _HINT.sub("", recap[-200:]))))
            case "local_command":
                self._command(record, text(record, "content"), at)

    def user_text(self, entry: Entry, content: list[Json], at: int) -> None:
        """Record the interruption, plan or slash command in a `user` record that is not a lone tool result."""
        said = next(iter(texts(content)), "").lstrip()
        if entry.thread != MAIN:
            return
        if said.startswith(INTERRUPT):
            self._note(at, o.INTERRUPTION)
        elif said.startswith(_HANDOFF):
            self._plan("handoff", text(entry.record, "planContent") or said.removeprefix(_HANDOFF), at)
        elif entry.record.get("isMeta") is not True:
            self._command(entry.record, said, at)

    def failed_reply(self, entry: Entry, content: list[Json], at: int) -> None:
        """Record the notice that stands in place of a reply when every try to reach the API has failed."""
        record = entry.record
        is_limit = record.get("error") == "rate_limit" or count(record, "apiErrorStatus") == 429
        said = next(iter(texts(content)), "")
        kind = o.RATE_LIMIT if is_limit or _LIMIT.match(said) else o.API_ERROR
        if kind == o.RATE_LIMIT:
            self._limits.refused(entry, said, at)
        self._note(at, kind)
        self._note(at, o.GAVE_UP, kind)

    def call(self, call: ToolCall, at: int) -> None:
        if call.name in _QUESTIONS and call.thread == MAIN:
            self._note(at, o.ASKED, _QUESTIONS[call.name])
            self._plan("plan", text(call.input, "plan"), at)

    def outcome(self, outcome: Outcome, at: int) -> None:
        call = outcome.call
        if call.name in _QUESTIONS and call.thread == MAIN:
            self._note(at, o.ANSWERED)
        if not call.has_run or outcome.is_decided:
            return
        if outcome.is_error and not outcome.text.startswith(INTERRUPT):
            self._note(at, o.TOOL_ERROR, call.name or "unknown tool")
        if call.name == "Skill" and outcome.succeeded:
            self._named(at, o.SKILL, text(call.input, "skill") or text(call.input, "command"))
        elif call.name == "SlashCommand" and outcome.succeeded:
            self._named(at, o.COMMAND, text(call.input, "command"))

    def _command(self, record: Json, said: str, at: int) -> None:
        if said.startswith(("<command-name>", "<command-message>")) and not self._echoes.is_echo(record, said):
            self._named(at, o.COMMAND, tagged(said, "command-name"))

    def _named(self, at: int, kind: str, spelled: str) -> None:
        """Record a skill or command by its name only, since its arguments are what a person typed."""
        if name := _NAME.match(spelled):
            self._note(at, kind, name[1])

    def _plan(self, kind: str, plan: str, at: int) -> None:
        if heading := plan_heading(plan):
            self._facts.recaps.append(o.Recap(at, kind, heading))

    def _note(self, at: int, kind: str, name: str = "") -> None:
        self._facts.incidents.append(o.Incident(at, kind, name))
