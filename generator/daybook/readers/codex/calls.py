"""Gives tool calls and their results one shape, whichever of Codex's tools made them."""

import shlex
from typing import Any, NamedTuple

from daybook.readers.fields import Json, items, mapping, text
from daybook.readers.lines import parse_or_none

SHELLS = ("exec_command", "shell_command", "shell", "local_shell", "container.exec")
SCRIPT, WRITE_STDIN, PATCH, SPAWN = "exec", "write_stdin", "apply_patch", "spawn_agent"
QUESTION = "request_user_input"


class Call(NamedTuple):
    id: str
    name: str
    input: Json


def call_of(item: Json) -> Call:
    kind, name, namespace = text(item, "type"), text(item, "name"), text(item, "namespace")
    arguments = json_object(text(item, "arguments")) or mapping(item, "arguments") or mapping(item, "action")
    if not arguments and (raw := text(item, "input") or text(item, "arguments")):
        arguments = {"input": raw}
    if namespace.startswith("mcp__"):
        name = f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    words = items(arguments, "command")
    if len(words) == 2 and words[0] == PATCH:  # the oldest way to patch
        name, arguments = PATCH, {**arguments, "input": words[1]}
    return Call(text(item, "call_id") or text(item, "id"), name or kind.removesuffix("_call"), arguments)


def command_of(call: Call) -> str:
    """Return the command line of a call to a shell tool."""
    words = [word for word in items(call.input, "command") if type(word) is str]
    if len(words) == 3 and words[1].lower() in ("-lc", "-c", "-command"):
        return words[2]
    return shlex.join(words) or text(call.input, "cmd") or text(call.input, "command")


def json_object(spelled: str) -> Json:
    """Decode a text that holds a JSON object, or return an empty object for any other text."""
    value: Any = parse_or_none(spelled.encode(errors="replace")) if spelled.startswith("{") else None
    return value if type(value) is dict else {}
