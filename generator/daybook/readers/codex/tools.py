"""Sorts the input of Codex's tools into what a transcript can draw."""

from daybook.model.events import ToolView
from daybook.readers.codex import agents, calls, scripts
from daybook.readers.codex.work import checklist_of
from daybook.readers.fields import Json, items, mappings, text
from daybook.readers.tool_views import checklist_view, first_text, questions_view


def describe(name: str, arguments: Json) -> ToolView:
    """Return how a transcript shows a call of the named tool."""
    call = calls.Call("", name, arguments)
    if name in calls.SHELLS and (command := calls.command_of(call)):
        return ToolView("command", command, command, "bash")
    if name == calls.SCRIPT and (script := text(arguments, "input")):
        return _script_view(script)
    if name == calls.WRITE_STDIN:
        typed = text(arguments, "chars")
        return ToolView("other", typed or "wait for a running command", rest=arguments if typed else None)
    if name == calls.PATCH and (files := items(arguments, "files")):
        return ToolView("edit", ", ".join(map(str, files)))
    if name == calls.SPAWN:
        spawn = agents.spawn_of(call, 0)
        return ToolView("agent", spawn.description or spawn.prompt_line, prose=agents.prompt_of(call))
    if name == "update_plan" and (plan := checklist_of(arguments, 0)).texts:
        return checklist_view(plan, text(arguments, "explanation"))
    if name == calls.QUESTION and (asked := mappings(arguments, "questions")):
        return questions_view(asked)
    subject = text(arguments, "query") or first_text(arguments)
    return ToolView("search" if name in ("web_search", "tool_search") else "other", subject, rest=arguments or None)


def _script_view(source: str) -> ToolView:
    """Show a script as the commands that it wraps, or as JavaScript where the commands alone would mislead."""
    commands = scripts.whole_commands(source)
    subject = "; ".join(commands) or ", ".join(dict.fromkeys(scripts.tools_called(source))) or source
    if commands and scripts.only_runs(source, commands):
        return ToolView("command", subject, "\n".join(commands), "bash")
    return ToolView("command", subject, source, "javascript")
