"""Gives tool calls and their results one shape, whichever of Codex's tools made them."""

import re
import shlex
from typing import Any, NamedTuple

from daybook.readers.codex.walk import joined_text
from daybook.readers.fields import Json, ident, items, mapping, text
from daybook.readers.lines import parse_or_none

SHELLS = ("exec_command", "shell_command", "shell", "local_shell", "container.exec")
SCRIPT, WRITE_STDIN, PATCH, SPAWN = "exec", "write_stdin", "apply_patch", "spawn_agent"
QUESTION = "request_user_input"

_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?[0-9]{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\S+)$", re.MULTILINE)
_HEAD = re.compile(r"Exit code:|Chunk ID:|Command:|Wall time|Script (?:completed|failed|running)")
_FAILURE = re.compile(r"Script failed|[\w ]{1,40} failed(?: for |:)|failed to |unsupported |execution error")
_WALL_TIME = re.compile(r"^Wall time:? ([0-9]{1,9}(?:\.[0-9]{1,9})?) seconds", re.MULTILINE)
_DENIALS = (  # what a result opens with, the reason, and who decided
    (r"(?:exec command|patch) rejected by user|rejected by user", "user-rejected", "person"),
    (r"This action was rejected due to unacceptable risk", "automatic-review", "reviewer"),
    (r"approval policy is [^;\n]{1,200}; reject command", "approval-policy", "mode"),
    (r"approval request failed", "not-granted", "nobody"),
)
# This matches a line, or all the lines of an indented JSON value.
_PRINTED = re.compile(r"^[\[{]\n(?: .*\n)++[\]}]$|^.*$", re.MULTILINE)
_DEEPEST = 4
_WRAPPED = r"""(?:[\w ]{1,40} failed[^\n]{0,4000}?Rejected\(\\*"|Script error:\s*)?"""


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


class Result(NamedTuple):
    """Holds a call's output, how its command ended, and whether it was denied."""

    text: str  # without the lines that Codex puts above a command's output
    exit_code: int | None = None
    process: str = ""  # the id of a command that is still running
    is_error: bool = False
    denial: str = ""
    by: str = ""
    is_interrupted: bool = False
    parts: tuple["Result", ...] = ()  # the commands' own results, where a script printed them whole
    wall_ms: float | None = None


def result_of(item: Json) -> Result:
    whole = joined_text(item, "output") or text(mapping(item, "output"), "content")
    if "metadata" in (wrapped := json_object(whole)):
        code = ident(mapping(wrapped, "metadata"), "exit_code")
        head, body = f"Exit code: {code}", text(wrapped, "output")
    elif _HEAD.match(whole):
        head, _, body = whole.partition("\nOutput:\n")
        if head.startswith("Script completed"):
            return _script_result(head, body)
    else:
        head, body = "", whole
    return _result(whole, head, body)


def _result(whole: str, head: str, body: str) -> Result:
    exited, running = _EXIT.search(head), _RUNNING.search(head)
    exit_code, start = int(exited[1]) if exited else None, body.lstrip()[:5000]
    is_error = bool(exit_code or _FAILURE.match(whole))
    if not head or is_error:  # a command that succeeded may print anything
        for words, reason, by in _DENIALS:
            if re.match(f"{_WRAPPED}(?:{words})", start):
                return Result(body, is_error=True, denial=reason, by=by)
    is_interrupted = "aborted by user" in (whole[:80] if not exited else "")
    return Result(body.removeprefix("\n"), exit_code, running[1] if running else "", is_error, "", "", is_interrupted)


def _script_result(head: str, printed: str) -> Result:
    """Return a script's result, with those of its commands that it printed as JSON. A lone one stands for its own."""
    printed = printed.strip("\n")
    pieces = _PRINTED.findall(printed) if '"output":' in printed else [printed]
    lines = [(piece, _results_in(piece)) for piece in pieces]
    parts = tuple(_printed(result) for _, results in lines for result in results)
    body = "\n".join("\n".join(text(one, "output") for one in results) if results else line for line, results in lines)
    wall = _WALL_TIME.search(head)
    whole = parts[0] if len(parts) == len(lines) == 1 else Result(body.removeprefix("\n"))
    return whole._replace(parts=parts, wall_ms=float(wall[1]) * 1000 if wall else None)


def _results_in(piece: str) -> list[Json]:
    """Return the commands' results in a piece of a script's output, which may hold them in a list or an object."""
    if '"output":' not in piece or not piece.startswith(("{", "[")):
        return []
    value: Any = parse_or_none(b'{"printed":%b}' % piece.encode(errors="replace"))
    whole = value.get("printed") if type(value) is dict else None
    return [whole] if type(whole) is dict and "output" in whole else _nested_results(whole, _DEEPEST)


def _nested_results(value: object, depth: int) -> list[Json]:
    if isinstance(value, dict):
        if "output" in value and ("exit_code" in value or "session_id" in value):
            return [value]
        value = list(value.values())
    if not (isinstance(value, list) and depth):
        return []
    return [result for one in value for result in _nested_results(one, depth - 1)]


def _printed(result: Json) -> Result:
    head = f"Exit code: {ident(result, 'exit_code')}\nProcess running with session ID {ident(result, 'session_id')}"
    return _result("", head, text(result, "output"))
