"""Defines what the Python API returns of sessions and their tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from daybook.model.errors import BuildWarning
from daybook.model.tasks import Task


@dataclass(frozen=True, slots=True)
class SessionEvent:
    """One session within a range, raw: nothing in it is sanitised or redacted."""

    ref: str
    title: str
    project: str
    start: datetime
    end: datetime
    meta: Mapping[str, str | int]
    kind: Literal["agent-session"] = "agent-session"


class Collection(NamedTuple):
    events: list[SessionEvent]
    warnings: list[BuildWarning]


@dataclass(frozen=True, slots=True)
class SessionTasks:
    """What a session's task files now say, raw. `checklists` are by agent id, and "main" is the session's own."""

    session_id: str
    tasks: Sequence[Task]
    high_watermark: int
    checklists: Mapping[str, Sequence[Task]]

    @property
    def has_tasks(self) -> bool:
        return bool(self.tasks or self.checklists)
