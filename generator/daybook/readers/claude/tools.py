"""Sorts the input and results of Claude Code's tools into what a transcript can draw."""

from daybook.model.events import FilePatch, ToolView
from daybook.readers.claude import agents, tasks, work, workflows
from daybook.readers.claude.calls import Outcome
from daybook.readers.excerpts import checklist_view, first_text, questions_view
from daybook.readers.fields import Json, ident, items, mappings, text
from daybook.readers.protocol import Entry

# Tools whose input is one main argument and some options.
_SIMPLE = {
    "Read": ("read", "file_path"),
    "NotebookRead": ("read", "notebook_path"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
    "LS": ("search", "path"),
    "WebSearch": ("search", "query"),
    "WebFetch": ("web", "url"),
    "Skill": ("other", "skill"),
    "ToolSearch": ("other", "query"),
}


def has_failed(outcome: Outcome) -> bool:
    """Return whether a call failed. Some tools report a failure in a result that is not marked as an error."""
    is_refused = (
        tasks.has_failed(outcome) if outcome.call.name == "TaskUpdate" else outcome.details.get("success") is False
    )
    return outcome.is_error or is_refused


def patch_of(outcome: Outcome, entry: Entry) -> list[FilePatch]:
    """Return what an edit changed, counted as the session's facts count it."""
    if outcome.call.name not in work.EDITORS or not outcome.succeeded:
        return []
    change = work.file_change(outcome, 0, was_changed=work.input_was_changed(outcome, entry))
    hunks = [
        [line for line in items(hunk, "lines") if type(line) is str and line.startswith(("+", "-", " "))]
        for hunk in mappings(outcome.details, "structuredPatch")
    ]
    patch = FilePatch(path=change.path, added=change.added, removed=change.removed, hunks=list(filter(None, hunks)))
    return [patch] if change.path else []


def describe(name: str, arguments: Json) -> ToolView:
    """Return how a transcript shows a call of the named tool."""
    if name in work.SHELLS and (command := text(arguments, "command")):
        return ToolView("command", text(arguments, "description") or command, command, name.lower())
    if name in work.EDITORS and (path := work.edited_path(arguments)):
        return ToolView("edit", path, edits=work.edits(arguments))
    if name in agents.SPAWNERS:
        return ToolView("agent", text(arguments, "description"), prose=text(arguments, "prompt"))
    if name == workflows.WORKFLOW and (script := text(arguments, "script")):
        return ToolView("workflow", workflows.script_meta(script).name, script, "javascript")
    if name == "ExitPlanMode" and (plan := text(arguments, "plan")):
        return ToolView("plan", plan.lstrip("# \n").partition("\n")[0], prose=plan)
    if name == "AskUserQuestion" and (asked := mappings(arguments, "questions")):
        return questions_view(asked)
    if name == tasks.CHECKLIST_TOOL and (todos := tasks.checklist(arguments.get("todos"), 0)):
        return checklist_view(todos)
    if name == "TaskCreate" and (subject := text(arguments, "subject")):
        return ToolView("task", subject, prose=text(arguments, "description"))
    if name == "TaskUpdate":
        subject = f"#{ident(arguments, 'taskId')} {text(arguments, 'status').replace('_', ' ')}"
        return ToolView("task", subject, rest=arguments if arguments.keys() - {"taskId", "status"} else None)
    kind, main = _SIMPLE.get(name, ("other", ""))
    subject = text(arguments, main) if main else first_text(arguments)
    return ToolView(kind, subject, rest=None if main and len(arguments) == 1 and len(subject) < 100 else arguments)
