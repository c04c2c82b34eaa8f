"""A call's result: its output, how its command ended, and whether it was denied."""

import re
from typing import NamedTuple

from daybook.readers.codex.calls import json_object
from daybook.readers.codex.walk import joined_text
from daybook.readers.fields import Json, ident, mapping, text

_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?[0-9]{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\S+)$", re.MULTILINE)
_HEAD = re.compile(r"Exit code:|Chunk ID:|Command:|Wall time|Script (?:completed|failed|running)")
_FAILURE = re.compile(r"Script failed|[\w ]{1,40} failed(?: for |:)|failed to |unsupported |execution error")
_WALL_TIME = re.compile(r"^Wall time:? ([0-9]{1,9}(?:\.[0-9]{1,9})?) seconds", re.MULTILINE)
_DENIALS = (  # what a result opens with, the reason, and who decided
    (r"(?:exec command|patch) rejected by user|rejected by user", "user-rejected", "person"),
    (r"This action was rejected due to unacceptable risk", "automatic-review", "reviewer"),
    (r"approval policy is [^;\n]{1,200}; reject command", "approval-policy", "mode"),
)
_WRAPPED = r"""(?:[\w ]{1,40} failed[^\n]{0,4000}?Rejected\(\\*"|Script error:\s*)?"""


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
    lines = [(line, json_object(line) if '"output":' in line else {}) for line in printed.strip("\n").split("\n")]
    parts = tuple(_printed(result) for _, result in lines if "output" in result)
    body = "\n".join(text(result, "output") if "output" in result else line for line, result in lines)
    wall = _WALL_TIME.search(head)
    whole = parts[0] if parts and len(lines) == 1 else Result(body.removeprefix("\n"))
    return whole._replace(parts=parts, wall_ms=float(wall[1]) * 1000 if wall else None)


def _printed(result: Json) -> Result:
    head = f"Exit code: {ident(result, 'exit_code')}\nProcess running with session ID {ident(result, 'session_id')}"
    return _result("", head, text(result, "output"))
