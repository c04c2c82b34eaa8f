"""Reads tasks and checklists, from their files and from the calls that change them."""

import re

from daybook.model.facts import Facts
from daybook.model.tasks import Checklist, Task, TaskChange
from daybook.readers.claude.calls import Outcome
from daybook.readers.fields import Json, as_ident, ident, items, mapping, text

TASK_TOOLS = ("TaskCreate", "TaskUpdate")
CHECKLIST_TOOL = "TodoWrite"
_STATUSES = ("pending", "in_progress", "completed")
_CREATED = re.compile(r"Task #(\w+) created")


def _status(holder: Json) -> str:
    status = text(holder, "status").strip().lower()
    return status if status in _STATUSES else "pending"


def _ids(holder: Json, name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(as_ident, items(holder, name)))))


def task_file(value: object) -> Task | None:
    if type(value) is not dict or not ident(value, "id") or not text(value, "subject"):
        return None
    return Task(
        ident(value, "id"),
        text(value, "subject"),
        text(value, "description"),
        _status(value),
        text(value, "owner"),
        _ids(value, "blocks"),
        _ids(value, "blockedBy"),
    )


def watermark(data: bytes) -> int:
    digits = data.decode("utf-8-sig", "replace").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 16 else 0


def checklist(value: object, at: int) -> Checklist | None:
    if type(value) is not list:
        return None
    todos = [todo for todo in value if type(todo) is dict and text(todo, "content")]
    return Checklist(at, [text(todo, "content") for todo in todos], [_status(todo) for todo in todos])


def task_change(outcome: Outcome, at: int) -> TaskChange | None:
    arguments, is_new = outcome.call.input, outcome.call.name == "TaskCreate"
    if is_new:
        created = _CREATED.search(outcome.text)
        task_id = ident(mapping(outcome.details, "task"), "id") or (created[1] if created else "")
    else:
        task_id = ident(arguments, "taskId")
    if not task_id or outcome.details.get("success") is False:
        return None
    status = text(arguments, "status")
    return TaskChange(
        at,
        is_new,
        task_id,
        text(arguments, "subject"),
        text(arguments, "description"),
        status if status in ("", "deleted") else _status(arguments),
        text(arguments, "owner"),
        _ids(arguments, "addBlocks"),
        _ids(arguments, "addBlockedBy"),
    )


def note_outcome(facts: Facts, outcome: Outcome, at: int) -> None:
    name = outcome.call.name
    if name in TASK_TOOLS and outcome.succeeded and (change := task_change(outcome, at)):
        facts.task_changes.append(change)
    elif name == CHECKLIST_TOOL and outcome.succeeded and (todos := checklist(outcome.call.input.get("todos"), at)):
        facts.checklists.append(todos)
