"""Tool calls and their results, whichever of Codex's tools made them."""

import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from daybook.readers.codex.walk import said
from daybook.readers.fields import Json, ident, items, mapping, text
from daybook.readers.lines import parse_side_file

SHELLS = ("exec_command", "shell_command", "shell", "local_shell", "container.exec")
SCRIPT, TYPING, PATCH, SPAWN = "exec", "write_stdin", "apply_patch", "spawn_agent"
QUESTION = "request_user_input"
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?[0-9]{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\S+)$", re.MULTILINE)
_HEAD = re.compile(r"Exit code:|Chunk ID:|Command:|Wall time|Script (?:completed|failed|running)")
_FAILURE = re.compile(r"Script failed|[\w ]{1,40} failed(?: for |:)|failed to |unsupported |execution error")
_STRING = r'''"(?:[^"\\\n]++|\\.)*+"'''
_SCRIPTED = re.compile(rf"""tools\.exec_command\(|\b"?(cmd|workdir)"?\s*:\s*({_STRING})""")
_DENIALS = (  # what a result opens with, the reason, and who decided
    (r"(?:exec command|patch) rejected by user|rejected by user", "user-rejected", "person"),
    (r"This action was rejected due to unacceptable risk", "automatic-review", "classifier"),
    (r"approval policy is [^;\n]{1,200}; reject command", "approval-policy", "mode"),
)
_WRAPPED = r"""(?:[\w ]{1,40} failed[^\n]{0,4000}?Rejected\(\\*"|Script error:\s*)?"""


class Call(NamedTuple):
    id: str
    name: str
    input: Json


class Result(NamedTuple):
    text: str  # without the lines that Codex puts above a command's output
    exit_code: int | None = None
    process: str = ""  # the id of a command that is still running
    is_error: bool = False
    denial: str = ""
    by: str = ""
    is_interrupted: bool = False


def call_of(item: Json) -> Call:
    kind, name, namespace = text(item, "type"), text(item, "name"), text(item, "namespace")
    arguments = _json(text(item, "arguments")) or mapping(item, "arguments") or mapping(item, "action")
    if not arguments and (raw := text(item, "input") or text(item, "arguments")):
        arguments = {"input": raw}
    if namespace.startswith("mcp__"):
        name = f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    words = items(arguments, "command")
    if len(words) == 2 and words[0] == PATCH:  # the oldest way to patch
        name, arguments = PATCH, {**arguments, "input": words[1]}
    return Call(text(item, "call_id") or text(item, "id"), name or kind.removesuffix("_call"), arguments)


def command_of(call: Call) -> str:
    """A shell tool's command line."""
    words = [word for word in items(call.input, "command") if type(word) is str]
    if len(words) == 3 and words[1].lower() in ("-lc", "-c", "-command"):
        return words[2]
    return shlex.join(words) or text(call.input, "cmd") or text(call.input, "command")


def commands_of(call: Call) -> list[tuple[str, str]]:
    """Each with its folder. Of a script, which is never run, only those that it spells out."""
    if call.name != SCRIPT:
        return [(command_of(call), text(call.input, "workdir"))] if call.name in SHELLS else []
    found: list[dict[str, str]] = []
    for name, literal in _SCRIPTED.findall(text(call.input, "input")):
        if not name:
            found.append({})
        elif found:
            with suppress(orjson.JSONDecodeError):
                found[-1].setdefault(name, orjson.loads(literal))
    return [(one["cmd"], one.get("workdir", "")) for one in found if "cmd" in one]


def result_of(item: Json) -> Result:
    whole = said(item, "output") or text(mapping(item, "output"), "content")
    if "metadata" in (wrapped := _json(whole)):
        code = ident(mapping(wrapped, "metadata"), "exit_code")
        head, body = f"Exit code: {code}", text(wrapped, "output")
    elif _HEAD.match(whole):
        head, _, body = whole.partition("\nOutput:\n")
        if head.startswith("Script completed"):
            head, body = _printed_results(body)
    else:
        head, body = "", whole
    exited, running = _EXIT.search(head), _RUNNING.search(head)
    exit_code, start = int(exited[1]) if exited else None, body.lstrip()[:5000]
    is_error = bool(exit_code or _FAILURE.match(whole))
    if not head or is_error:  # a command that succeeded may print anything
        for words, reason, by in _DENIALS:
            if re.match(f"{_WRAPPED}(?:{words})", start):
                return Result(body, is_error=True, denial=reason, by=by)
    is_interrupted = "aborted by user" in (whole[:80] if not exited else "")
    return Result(body.removeprefix("\n"), exit_code, running[1] if running else "", is_error, "", "", is_interrupted)


def _printed_results(printed: str) -> tuple[str, str]:
    """A script often prints its commands' whole results, as JSON. A lone one gives the head that it would have had."""
    results = [(line, _json(line) if '"output":' in line else {}) for line in printed.strip("\n").split("\n")]
    body = "\n".join(text(result, "output") if "output" in result else line for line, result in results)
    only = results[0][1] if len(results) == 1 else {}
    return f"Exit code: {ident(only, 'exit_code')}\nProcess running with session ID {ident(only, 'session_id')}", body


def answer_in(result: Result) -> Json:
    """The result of a tool that answers in JSON."""
    return _json(result.text)


def _json(spelled: str) -> Json:
    value: Any = parse_side_file(spelled.encode(errors="replace")) if spelled.startswith("{") else None
    return value if type(value) is dict else {}
