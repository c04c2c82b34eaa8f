"""Words tool calls by what they do, since each agent has its own names for the same tools."""

from collections import Counter
from collections.abc import Iterable

from daybook.model.combining import total_counts
from daybook.model.outcomes import Friction
from daybook.render.human import brief, decider, plural
from daybook.summary.days import Concern

_ACTIONS = {
    "shell command": (
        "Bash PowerShell BashOutput exec exec_command shell shell_command local_shell "
        "write_stdin bash powershell read_bash"
    ),
    "file edit": "Edit MultiEdit Write NotebookEdit apply_patch create edit write patch",
    "file read": "Read view_image view read",
    "file search": "Grep Glob LS grep glob rg list",
    "web request": "WebFetch WebSearch web_search web_fetch webfetch websearch",
    "call to an agent": (
        "Agent Task SendMessage TaskOutput TaskStop spawn_agent send_input send_message followup_task "
        "list_agents wait_agent close_agent task subagent"
    ),
    "use of the task list": "TaskCreate TaskUpdate TaskList TaskGet TodoWrite update_plan todowrite",
    "question": "AskUserQuestion request_user_input",
}
_ACTION_OF = {tool: action for action, tools in _ACTIONS.items() for tool in tools.split()}
_PLURALS = {
    "file search": "file searches",
    "call to an agent": "calls to agents",
    "use of the task list": "uses of the task list",
}
_FEWEST_FAILURES, _USUAL_FAILURES = 5, 0.15


def _action(tool: str) -> str:
    """Say what a tool does, or return "" if that is not known."""
    return "MCP server call" if tool.startswith("mcp__") else _ACTION_OF.get(tool, "")


def tool_name(tool: str) -> str:
    """Put what a tool does before its name, as in `shell command (Bash)`."""
    name = brief(tool, 80)
    return f"{action} ({name})" if (action := _action(tool)) else name


def calls_by_action(tools: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    """Add up calls by what they do, as in `("file edits", 3)`. A tool that is not known keeps its name."""
    return total_counts(
        (_PLURALS.get(action, f"{action}s") if (action := _action(tool)) else tool, count) for tool, count in tools
    )


def blocked_calls(concern: Concern) -> list[tuple[str, int]]:
    """Say which calls were blocked and by what, each with how often."""
    calls = (f"{tool_name(one.tool) or 'a call'} {decider(one.by)}" for one in concern.denials)
    return list(Counter(calls).items())


def failed_actions(friction: Friction) -> str:
    """Count the failed calls by what they do, as in `5 shell commands, 1 file edit`."""
    actions = total_counts((_action(tool) or "other call", count) for tool, count in friction.failing_tools)
    return ", ".join(plural(count, action, _PLURALS.get(action, "")) for action, count in actions)


def failure_words(friction: Friction, calls: int = 0) -> str:
    """Say which tool calls failed. Return "" unless unusually many of `calls` did."""
    if friction.tool_errors < max(_FEWEST_FAILURES, calls * _USUAL_FAILURES):
        return ""
    among = f" of {calls:,}" if calls >= friction.tool_errors else ""
    return f"{friction.tool_errors:,}{among} tool calls failed: {failed_actions(friction)}"
