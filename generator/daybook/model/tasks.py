"""Defines tasks and checklists: the changes in the logs, and the lists that a report shows."""

from collections.abc import Collection, Sequence
from typing import Annotated, NamedTuple

from daybook.model.text import Id, OwnWords

SHORT_FOLDER = "session-"


def short_folder(session: str) -> str:
    """Return the short name that a session's own task folder may have in place of the session's id."""
    return SHORT_FOLDER + session[:8]


class TaskChange(NamedTuple):
    """A call that creates or updates a task. An empty field leaves the task's value as it was."""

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
    status: str = ""  # Only a task from a copied history has one, which is as the fork's parent left it.


class TaskListing(NamedTuple):
    """The whole task list, as the result of one call restates it."""

    at: int
    ids: Sequence[str]
    subjects: Sequence[str]
    statuses: Sequence[str]  # One that the result does not give is empty.


def carries_on(inherited: Collection[str], first: TaskChange) -> bool:
    """Return whether a fork's first change shows that its list goes on from the tasks with these ids.

    A list that starts empty has no such task to update, and gives its ids out again from 1.
    """
    if first.is_new:
        return bool(inherited) and first.id != "1" and first.id not in inherited
    return first.id in inherited


class Checklist(NamedTuple):
    """A whole to-do list, as one call or one file gives it."""

    at: int  # -1 in a file of its own
    texts: Sequence[str]
    statuses: Sequence[str]


class Task(NamedTuple):
    id: Id
    subject: str
    description: str = ""
    status: Annotated[str, OwnWords(frozenset({"pending", "in_progress", "completed"}))] = "pending"
    owner: str = ""
    blocks: Sequence[Id] = ()
    blocked_by: Sequence[Id] = ()


class TaskList(NamedTuple):
    thread: Id  # whose checklist this is; empty for the session's task list
    tasks: Sequence[Task]
    watermark: int = 0

    @property
    def blocked(self) -> list[Task]:
        """List the unfinished tasks that wait for another unfinished task."""
        unfinished = {task.id for task in self.tasks if task.status != "completed"}
        return [task for task in self.tasks if task.id in unfinished and unfinished.intersection(task.blocked_by)]
