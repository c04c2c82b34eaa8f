"""Picks what is kept of a plan, a recap or a prompt, and reads and shows the tools that every agent has."""

import re
from collections.abc import Iterable

from daybook.model.events import ToolView
from daybook.model.tasks import Checklist
from daybook.readers.fields import Json, mappings, text

TASK_STATUSES = ("pending", "in_progress", "completed")
_LIMIT = 8000
_HEADING = re.compile(r"^#{1,3}[ \t]+(.*)", re.MULTILINE)
_LABEL = re.compile(r"(?:implementation )?plan\b\s*(?:[:–—-]\s*|$)", re.IGNORECASE)
_SECTIONS = {"context", "overview", "summary", "goal", "goals", "background", "problem", "steps"}


def plan_heading(plan: str) -> str:
    """Return a plan's first heading, or "" if that only says that this is a plan or opens its first section."""
    found = _HEADING.search(plan[:_LIMIT].partition("```")[0])
    heading = found[1].strip().strip("#*").strip() if found else ""
    heading = heading[label.end() :] if (label := _LABEL.match(heading)) else heading
    return "" if heading.lower().rstrip(":") in _SECTIONS else heading


def whole_words(text: str) -> str:
    """Cut a text to far more than is ever shown, and between words, so that a secret in it is still whole."""
    return text.rstrip() if len(text) <= _LIMIT else text[: text.rfind(" ", 0, _LIMIT) + 1 or _LIMIT]


def first_line(typed: str) -> str:
    return whole_words(typed.lstrip().partition("\n")[0].partition("\r")[0])


def questions_view(asked: list[Json]) -> ToolView:
    questions = [
        (text(question, "question"), [text(option, "label") for option in mappings(question, "options")])
        for question in asked
    ]
    return ToolView("question", questions[0][0], questions=questions)


def checklist_in(listed: Iterable[Json], name: str, at: int) -> Checklist:
    """Return a checklist of the items that have text in the named field. An unknown status counts as pending."""
    todos = [todo for todo in listed if text(todo, name)]
    return Checklist(at, [text(todo, name) for todo in todos], [task_status(todo) for todo in todos])


def task_status(task: Json) -> str:
    status = text(task, "status").strip().lower()
    return status if status in TASK_STATUSES else "pending"


def checklist_view(checklist: Checklist, prose: str = "") -> ToolView:
    done = f"{checklist.statuses.count('completed')} of {len(checklist.texts)} done"
    return ToolView("task", done, prose=prose, checklist=list(zip(checklist.texts, checklist.statuses, strict=True)))


def first_text(arguments: Json) -> str:
    """Return the first text among a tool's arguments, as the best guess at the subject of an unknown tool."""
    return next((value for value in arguments.values() if type(value) is str), "")
