"""Reads tasks and checklists, from their files and the calls that change them, and finds orphaned task folders."""

import os
import re
from pathlib import Path

from daybook.model.errors import DaybookError
from daybook.model.facts import Facts
from daybook.model.files import LOGS, SourceFile
from daybook.model.tasks import Checklist, Task, TaskChange, TaskListing, TaskName, carries_on
from daybook.readers.claude.agents import SPAWNERS
from daybook.readers.claude.calls import Calls, Outcome
from daybook.readers.claude.discovery import Discovery
from daybook.readers.claude.walk import Walk
from daybook.readers.excerpts import TASK_STATUSES, checklist_in, task_status
from daybook.readers.fields import UUID, Json, as_ident, blocks, ident, items, mapping, mappings, text
from daybook.readers.protocol import Entry

TASK_TOOLS = ("TaskCreate", "TaskUpdate")
CHECKLIST_TOOL = "TodoWrite"
_CREATED = re.compile(r"Task #(\w+) created")
_LOOKUPS = ("TaskList", "TaskGet")
_LISTED = re.compile(r"^#(\w+) \[(\w+)\] (.+?)(?: \[blocked by [^\]\n]*\])?$", re.MULTILINE)
_GOT = re.compile(r"\ATask #(\w+): (.+)")
_FAILURE = re.compile(r"\s*(?:Task (?:#?\w+ )?not found|Error\b|Failed\b|<tool_use_error>|TaskCompleted hook)")


def _ids(holder: Json, name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(as_ident, items(holder, name)))))


def task_file(value: object) -> Task | None:
    """Return the task in a task file's JSON, or None if it has no id or subject."""
    if type(value) is not dict or not ident(value, "id") or not text(value, "subject"):
        return None
    return Task(
        ident(value, "id"),
        text(value, "subject"),
        text(value, "description"),
        task_status(value),
        text(value, "owner"),
        _ids(value, "blocks"),
        _ids(value, "blockedBy"),
    )


def watermark(data: bytes) -> int:
    """Return the highest task id given out, from a `.highwatermark` file, or 0."""
    digits = data.decode("utf-8-sig", "replace").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 16 else 0


def checklist(value: object, at: int) -> Checklist | None:
    """Return the checklist in a list of todos, or None if the value is no list."""
    return checklist_in((one for one in value if type(one) is dict), "content", at) if type(value) is list else None


def has_failed(outcome: Outcome) -> bool:
    """Return whether a task tool failed. That sets no `is_error`, and in an agent's log only the text shows it."""
    success = outcome.details.get("success")
    return success is False or (success is None and bool(_FAILURE.match(outcome.text)))


def _looked_up(outcome: Outcome) -> dict[str, str]:
    """Return the subjects, by task id, in the result of a TaskList or TaskGet call."""
    if not outcome.details:
        lines = (_LISTED if outcome.call.name == "TaskList" else _GOT).findall(outcome.text)
        return {line[0]: line[-1] for line in lines}
    found = [*mappings(outcome.details, "tasks"), mapping(outcome.details, "task")]
    return {ident(task, "id"): text(task, "subject") for task in found if ident(task, "id") and text(task, "subject")}


def _listing(outcome: Outcome, at: int) -> TaskListing | None:
    """Return the list in the result of a TaskList call, or None for another call or a result of an unknown form."""
    if outcome.call.name != "TaskList":
        return None
    if type(outcome.details.get("tasks")) is list:
        tasks = mappings(outcome.details, "tasks")
        rows = [(ident(task, "id"), text(task, "status"), text(task, "subject")) for task in tasks if ident(task, "id")]
    elif not (rows := _LISTED.findall(outcome.text)) and outcome.text.strip() != "No tasks found":
        return None
    statuses = [status if status in TASK_STATUSES else "" for _, status, _ in rows]
    return TaskListing(at, [row[0] for row in rows], [row[2] for row in rows], statuses)


def task_change(outcome: Outcome, at: int) -> TaskChange | None:
    """Return what a TaskCreate or TaskUpdate call changed, or None if it failed."""
    arguments, is_new = outcome.call.input, outcome.call.name == "TaskCreate"
    if is_new:
        created = _CREATED.search(outcome.text)
        task_id = ident(mapping(outcome.details, "task"), "id") or (created[1] if created else "")
    else:
        task_id = ident(arguments, "taskId")
    if not task_id or has_failed(outcome):
        return None
    status = text(arguments, "status")
    return TaskChange(
        at,
        is_new,
        task_id,
        text(arguments, "subject"),
        text(arguments, "description"),
        status if status in ("", "deleted") else task_status(arguments),
        text(arguments, "owner"),
        _ids(arguments, "addBlocks"),
        _ids(arguments, "addBlockedBy"),
    )


class TaskReader:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._copied_calls = Calls()
        self._copied: dict[str, TaskName] = {}
        self._listed: dict[str, str] = {}

    def copied(self, entry: Entry) -> None:
        """Remember the tasks named in a record that a fork took from its parent, since the fork may go on with them."""
        content = blocks(mapping(entry.record, "message"))
        if entry.record.get("type") == "user":
            for outcome in self._copied_calls.close(entry, content):
                if outcome.succeeded:
                    self._copied_outcome(outcome)
        for block in content:
            if block.get("type") == "tool_use" and text(block, "name") in (*TASK_TOOLS, "TaskList"):
                self._copied_calls.open(entry, block)

    def _copied_outcome(self, outcome: Outcome) -> None:
        copied = self._copied
        if listing := _listing(outcome, 0):
            states = dict(zip(listing.ids, listing.statuses, strict=True))
            kept = (task for task in copied.values() if task.id in states)
            self._copied = {task.id: task._replace(status=states[task.id] or task.status) for task in kept}
        elif outcome.call.name in TASK_TOOLS and (change := task_change(outcome, 0)):
            if change.is_new and change.id in copied:  # The ids have restarted, so this is another list.
                copied.clear()
            old = copied.get(change.id) or TaskName(0, change.id, "", "", "pending")
            if subject := change.subject or old.subject:
                description, status = change.description or old.description, change.status or old.status
                copied[change.id] = TaskName(0, change.id, subject, description, status)

    def outcome(self, outcome: Outcome, at: int) -> None:
        facts, name = self._facts, outcome.call.name
        if name in SPAWNERS:  # its agent may update any of them, in a log without the copies
            self._keep_copied(list(self._copied), at)
        if not outcome.succeeded:
            return
        if name in TASK_TOOLS and (change := task_change(outcome, at)):
            if not facts.task_changes and carries_on(self._copied, change):
                self._keep_copied(list(self._copied), at)
            elif change.is_new:
                self._copied.pop(change.id, None)
            self._keep_copied([change.id], at)
            facts.task_changes.append(change)
        elif name in _LOOKUPS:
            listed = _looked_up(outcome)
            facts.task_names += (TaskName(at, *pair) for pair in listed.items() if pair not in self._listed.items())
            self._listed |= listed
            if listing := _listing(outcome, at):
                facts.task_listings.append(listing)
        elif name == CHECKLIST_TOOL and (todos := checklist(outcome.call.input.get("todos"), at)):
            facts.checklists.append(todos)

    def _keep_copied(self, ids: list[str], at: int) -> None:
        """Record the names of these inherited tasks. The others are the parent's alone, and are not kept."""
        self._facts.task_names += (self._copied.pop(task)._replace(at=at) for task in ids if task in self._copied)


def orphans_in(home: Path) -> list[Path]:
    """Return the task folders whose session has no log. Raises DaybookError if the logs cannot all be read."""
    discovery = Discovery(str(home))
    found = list(discovery.under("projects"))
    if not discovery.is_complete or any(file.kind in LOGS for file in discovery.skipped):
        raise _unsure(home)
    try:
        with os.scandir(home / "tasks") as listing:
            # A folder with any other name belongs to a team or a shared list.
            names = [e.name for e in listing if UUID.fullmatch(e.name) and e.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    unclaimed = {name.lower() for name in names} - {file.owner.lower() for file in found if file.kind in LOGS}
    unclaimed -= {session.lower() for session in discovery.compressed_sessions}
    for file in found:
        if unclaimed and file.kind in LOGS and "/" not in file.name:
            unclaimed.discard(_session_inside(home, file).lower())
    return [home / "tasks" / name for name in sorted(names) if name.lower() in unclaimed]


def _session_inside(home: Path, file: SourceFile) -> str:
    """Return the session that a log's records name, which may differ from the one in its file name."""
    walk = Walk(str(home), file)
    try:
        for _ in walk:
            pass
    except OSError:
        raise _unsure(home) from None
    return walk.session


def _unsure(home: Path) -> DaybookError:
    return DaybookError(
        f"the projects folder of {home.name} is missing, holds a symbolic link or cannot be read in full, "
        "so live task folders would look orphaned"
    )
