"""Defines the events of a conversation, and how a tool call is laid out in a transcript."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypedDict

from daybook.model.text import Presentable

EventKind = Literal[
    "mode.changed",
    "llm.call",
    "llm.response",
    "thinking",
    "tool.call",
    "tool.result",
    "agent.spawn",
    "agent.return",
    "workflow.start",
    "workflow.stage",
    "workflow.end",
    "approval.requested",
    "approval.decided",
    "notice",
]


@dataclass(frozen=True, slots=True)
class ReplayEvent:
    """One step of a conversation. `ts` is None until the log has given a time."""

    kind: EventKind
    ts: datetime | None
    session_id: str
    span_id: str
    parent_span_id: str | None
    payload: Mapping[str, Any]


class GatedEvent(ReplayEvent, Presentable):
    """An event that has passed the privacy gate. Only the gate makes these, and only these are drawn or printed."""

    __slots__ = ()


class FilePatch(TypedDict):
    """What a call does to one file. A `tool.call` or a `tool.result` may have a list of these as its `patch`.

    A hunk is the lines of a unified diff without its header, each opening with "+", "-" or " ".
    With no hunks, the counts still hold, and the lines are those of the call's input.
    """

    path: str
    added: int
    removed: int
    hunks: list[list[str]]


class ToolView(NamedTuple):
    """A tool's input, sorted into the things that a transcript knows how to draw."""

    kind: str  # search, read, edit, command, web, agent, workflow, plan, question, task or other
    subject: str = ""
    command: str = ""
    language: str = ""
    edits: Sequence[tuple[str, str]] = ()
    prose: str = ""
    questions: Sequence[tuple[str, Sequence[str]]] = ()
    checklist: Sequence[tuple[str, str]] = ()
    rest: Mapping[str, Any] | None = None
    patch: Sequence[FilePatch] = ()  # an event's own `patch` is safer: the gate reads that without its signs
