"""Tasks and checklists: the changes in the logs, and the lists that a report shows."""

from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.text import Id, Status

SHORT_FOLDER = "session-"


def short_folder(session: str) -> str:
    """The other name that a session's own task folder may have."""
    return SHORT_FOLDER + session[:8]


class TaskChange(NamedTuple):
    """Empty fields are left as they were."""

    at: int
    is_new: bool
    id: str
    subject: str
    description: str
    status: str
    owner: str
    blocks: Sequence[str]
    blocked_by: Sequence[str]


class TaskName(NamedTuple):
    """What a task is called, from a listing or from the history that a fork copied. It changes nothing."""

    at: int
    id: str
    subject: str
    description: str = ""


class Checklist(NamedTuple):
    at: int  # -1 in a file of its own
    texts: Sequence[str]
    statuses: Sequence[str]


class Task(NamedTuple):
    id: Id
    subject: str
    description: str = ""
    status: Status = "pending"
    owner: str = ""
    blocks: Sequence[Id] = ()
    blocked_by: Sequence[Id] = ()


class TaskList(NamedTuple):
    thread: Id  # whose checklist this is; empty for the session's task list
    tasks: Sequence[Task]
    watermark: int = 0

    @property
    def blocked(self) -> list[Task]:
        unfinished = {task.id for task in self.tasks if task.status != "completed"}
        return [task for task in self.tasks if task.id in unfinished and unfinished.intersection(task.blocked_by)]
