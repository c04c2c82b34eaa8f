"""Tells what the repositories in temporary folders are: clones, or scratch ones made only to try something out."""

import re
from itertools import takewhile

from daybook.model.places import TEMPORARY
from daybook.model.work import Clone
from daybook.readers.shell import forges
from daybook.readers.shell.commands import Command, Execution, parse, resolve
from daybook.readers.shell.git_commands import GitCall, git_calls, uses_of

_UNNAMED = "/tmp/mktemp"  # This stands for a folder whose name only the shell knew. It is never stored.
_MKTEMP = re.compile(r"\$\(mktemp\b[^()\n]{0,200}\)|`mktemp\b[^`\n]{0,200}`")
_ASSIGNED = re.compile(r"""\b(\w{1,50})=["']?(/(?:private/)?tmp/[\w./-]{1,200})""")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?::-/tmp)?\}")


class ScratchRepositories:
    """Remembers which temporary folders of one log hold a scratch repository, and which hold a real one."""

    def __init__(self) -> None:
        self._is_scratch: dict[str, bool] = {}

    def calls_in(self, ran: Execution, calls: list[GitCall]) -> set[GitCall]:
        """Return those of a line's calls that ran in a scratch repository."""
        line = _with_folders_named(ran.command)
        named = calls if line == ran.command else git_calls(parse(line, ran.cwd, powershell=ran.powershell))
        known, found = self._is_scratch | {_UNNAMED: True}, set()
        for call, twin in zip(calls, named, strict=False):
            folder = _plain(twin.runs_in)
            made = _made_by(twin, folder, known)
            if made and TEMPORARY.match(made[0]):
                known[made[0]] = made[1]
            if _lies_in_scratch(folder, known):
                found.add(call)
        self._is_scratch = {folder: value for folder, value in known.items() if not folder.startswith(_UNNAMED)}
        return found


def clones_in(commands: list[Command], calls: list[GitCall]) -> list[Clone]:
    """List the temporary folders in which a line makes a clone or a worktree, or commits."""
    found = []
    for call in calls:
        command, folder, operands = call.command, call.runs_in, call.operands
        if call.verb == "clone" and operands:
            remote = forges.remote_of(operands[0])
            source = "" if remote else command.path(operands[0].removeprefix("file://"), folder)
            found.append(Clone(command.path(_target(operands), folder), remote, source.removesuffix("/.git")))
        elif call.verb == "worktree" and operands[:1] == ["add"] and operands[1:]:
            found.append(Clone(command.path(operands[1], folder), source=folder))
        elif call.may_commit:
            found.append(Clone(folder))
    for _, command, words in uses_of(("gh",), commands):
        if words[1:3] == ["repo", "clone"] and (operands := list(takewhile(lambda word: word != "--", words[3:]))):
            remote = forges.remote_of(operands[0]) or forges.remote_of(f"github.com:{operands[0]}")
            found.append(Clone(command.path(_target(operands), command.folder), remote))
    return [clone for clone in found if TEMPORARY.match(clone.folder)]


def _target(operands: list[str]) -> str:
    """Return the folder that the operands of a clone ask for."""
    return operands[1] if operands[1:] else operands[0].rstrip("/").rpartition("/")[2].removesuffix(".git")


def _with_folders_named(line: str) -> str:
    """Return the line with a path in the place of `mktemp` and of each variable that holds a temporary folder."""
    if "tmp" not in line.lower() and "mktemp" not in line:
        return line
    line = _MKTEMP.sub(lambda match: f"{_UNNAMED}/{match.start()}", line)
    values = {"TMPDIR": "/tmp"} | dict(_ASSIGNED.findall(line))
    return _VARIABLE.sub(lambda match: values.get(match[1] or match[2], match[0]), line)


def _made_by(call: GitCall, folder: str, known: dict[str, bool]) -> tuple[str, bool] | None:
    """Return the folder in which a call sets up a repository, and whether that repository is scratch."""
    verb, operands = call.verb, call.operands
    if verb == "init":
        return _plain(resolve(folder, operands[-1] if operands else ".")), True
    if verb == "clone" and operands:
        source, target = operands[0], _target(operands)
        is_scratch = not forges.remote_of(source) and _lies_in_scratch(_plain(resolve(folder, source)), known)
        return _plain(resolve(folder, target)), is_scratch
    if verb == "worktree" and operands[:1] == ["add"] and operands[1:]:
        return _plain(resolve(folder, operands[1])), _lies_in_scratch(folder, known)
    if verb == "remote" and operands[:1] == ["add"] and forges.remote_of(operands[-1]):
        return folder, False
    return None


def _lies_in_scratch(folder: str, known: dict[str, bool]) -> bool:
    while folder and folder not in known:
        folder = folder.rpartition("/")[0]
    return known.get(folder, False)


def _plain(folder: str) -> str:
    """Return one spelling of a folder, since macOS has each temporary folder under `/private` too."""
    return folder.removeprefix("/private")
