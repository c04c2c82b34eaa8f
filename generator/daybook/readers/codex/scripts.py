"""Reads the scripts of code mode, in which one call is JavaScript that calls other tools. A script is never run."""

import re
from contextlib import suppress

import orjson

from daybook.readers.codex.calls import PATCH, WRITE_STDIN, Call, Result
from daybook.readers.fields import count, text

_STRING = r'''"(?:[^"\\\n]++|\\.)*+"'''
_SCRIPTED = re.compile(
    r"tools\.(exec_command|write_stdin)\("
    rf"""|\b(cmd|workdir|session_id|yield_time_ms)"?\s*:\s*({_STRING}|[0-9]{{1,15}}(?=\s*[,}}]))"""
)
_TOOL = re.compile(r"\btools\.(\w+)\(")
# A transcript reads a script after the gate, so an escape such as \u001b, which the gate could not see through, stays.
_WHOLE_COMMAND = re.compile(r"""\bcmd"?\s*:\s*("(?:[^"\\\x00-\x1f]++|\\["\\/nt])++")\s*[,}]""")
_CONTROL_FLOW = re.compile(r"\b(?:if|for|while|switch|try|function)\b|=>|&&|\|\||[?`']|//|/\*")
_PATCH = re.compile(r'"\*\*\* Begin Patch(?:[^"\\\n]++|\\.)*+"|`\*\*\* Begin Patch(?:[^`\\$]++|\$(?!\{))*+`')
_USUAL_WAIT_MS, _USUAL_TYPING_WAIT_MS, _LONGEST_WAIT_MS = 10_000, 250, 30_000


def steps_of(script: Call) -> list[Call]:
    """Return the calls by which a script starts or continues commands, with those arguments that are literals."""
    steps: list[Call] = []
    for tool, name, literal in _SCRIPTED.findall(text(script.input, "input")):
        if tool:
            steps.append(Call(script.id, tool, {}))
        elif steps:
            with suppress(orjson.JSONDecodeError):
                steps[-1].input.setdefault(name, orjson.loads(literal))
    return steps


def commands_of(script: Call) -> list[tuple[str, str]]:
    """Return the commands that a script spells out, each with its folder."""
    return [
        (command, text(step.input, "workdir"))
        for step in steps_of(script)
        if (command := text(step.input, "cmd")) and step.name != WRITE_STDIN
    ]


def have_ended(steps: list[Call], result: Result) -> bool:
    """Return whether a script was over before its shortest wait. A command that outlasts its wait runs on."""
    waits = (
        count(step.input, "yield_time_ms") or (_USUAL_TYPING_WAIT_MS if step.name == WRITE_STDIN else _USUAL_WAIT_MS)
        for step in steps
    )
    return result.wall_ms is not None and result.wall_ms + 50 < min([_LONGEST_WAIT_MS, *waits])  # it is rounded


def tools_called(source: str) -> list[str]:
    return _TOOL.findall(_without_strings(source))


def whole_commands(source: str) -> list[str]:
    """Return a script's commands that are each one plain string, and so can be shown as they ran."""
    return [orjson.loads(literal) for literal in _WHOLE_COMMAND.findall(source)]


def patches_of(source: str) -> list[str]:
    """Return the patches that a script applies, or none unless it spells each of them out in one string."""
    try:
        patches = [found[1:-1] if found[0] == "`" else orjson.loads(found) for found in _PATCH.findall(source)]
    except orjson.JSONDecodeError:
        return []
    is_whole = all(patch.rstrip().endswith("*** End Patch") for patch in patches)
    return patches if is_whole and tools_called(without_patches(source)).count(PATCH) == len(patches) else []


def without_patches(source: str) -> str:
    """Return a script with a short stand-in for each patch, which a transcript draws as a diff."""
    return _PATCH.sub('"(the patch below)"', source)


def only_runs(source: str, commands: list[str]) -> bool:
    """Return whether a script runs each of these commands once, whatever happens, and calls no other tool."""
    up_to_last_call = _without_strings(source).rpartition("tools.")[0]
    return tools_called(source) == ["exec_command" for _ in commands] and not _CONTROL_FLOW.search(up_to_last_call)


def _without_strings(source: str) -> str:
    return re.sub(_STRING, '""', source)
