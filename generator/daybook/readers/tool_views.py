"""The views of tools that every agent has in some form."""

from daybook.model.events import ToolView
from daybook.model.tasks import Checklist
from daybook.readers.fields import Json, mappings, text


def questions_view(asked: list[Json]) -> ToolView:
    questions = [
        (text(question, "question"), [text(option, "label") for option in mappings(question, "options")])
        for question in asked
    ]
    return ToolView("question", questions[0][0], questions=questions)


def checklist_view(checklist: Checklist, prose: str = "") -> ToolView:
    done = f"{checklist.statuses.count('completed')} of {len(checklist.texts)} done"
    return ToolView("task", done, prose=prose, checklist=list(zip(checklist.texts, checklist.statuses, strict=True)))


def first_text(arguments: Json) -> str:
    """Return the first text among a tool's arguments, as the best guess at the subject of an unknown tool."""
    return next((value for value in arguments.values() if type(value) is str), "")
