"""Finds the work done in Codex's calls: commits, pull requests, test runs, changed files and plans."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote

from daybook.model.facts import Facts, Launch
from daybook.model.findings import change_of
from daybook.model.outcomes import CheckRun
from daybook.model.tasks import Checklist
from daybook.readers.codex import calls, scripts
from daybook.readers.codex.calls import Call, Result
from daybook.readers.codex.walk import Walk
from daybook.readers.excerpts import checklist_in
from daybook.readers.fields import Json, ident, mapping, mappings, text
from daybook.readers.patches import Change, lines_in, proposed_changes
from daybook.readers.shell.commands import KEPT_OUTPUT, Execution
from daybook.readers.shell.evidence import ShellReader

_SWITCHED = re.compile(r"^Switched to (?:a new )?branch '([^'\n]{1,250})'$", re.MULTILINE)


def recorded_changes(event: Json) -> list[Change]:
    """Return the changes that Codex recorded for a patch, or none if it failed."""
    if event.get("success") is False or text(event, "status") in ("failed", "declined"):
        return []
    changes = []
    for path in mapping(event, "changes"):
        change = mapping(mapping(event, "changes"), path)
        sign = "-" if change.get("type") == "delete" else "+"
        lines = lines_in(text(change, "unified_diff")) or [sign + line for line in lines_in(text(change, "content"))]
        first = next((at for at, line in enumerate(lines) if line.startswith("@@")), 0)
        changes.append(Change(text(change, "move_path") or path, lines[first:]))
    return changes


class _Unfinished(NamedTuple):
    """Holds what was noted of a script's command that ran on. Codex's record of its end takes the place of that."""

    started: int
    launches: Sequence[Launch]
    checks: Sequence[CheckRun]


class WorkReader:
    def __init__(self, facts: Facts, walk: Walk) -> None:
        self._facts, self._walk, self._shell = facts, walk, ShellReader(facts)
        self._started = 0  # This is when the call whose result is being read was made.
        self._running: dict[str, tuple[str, str, int]] = {}  # Each process has its line, output so far and start.
        self._patched: set[str] = set()
        self._has_executions = False  # This is true once Codex is seen to record the commands of scripts.
        self._unfinished: dict[str, _Unfinished] = {}  # These are kept by command line.
        # These tell what Codex has recorded since the last result of a script.
        self._ended: set[str] = set()
        self._launched: list[Launch] = []
        self._has_patched = False
        self._runs_on = False  # This is true if a command of the script being read may not have ended.

    def changes(self, event: Json, at: int) -> None:
        self._patched.add(text(event, "call_id") or text(event, "id"))
        self._has_patched = True
        self._changed(recorded_changes(event), "", at)

    def executed(self, event: Json, at: int) -> None:
        """Take Codex's own record of a command that a script ran. Any other command is read from its call."""
        code = ident(event, "exit_code")
        if not text(event, "id").startswith("exec-"):
            return
        command, facts = calls.command_of(Call("", "", event)), self._facts
        self._has_executions = True
        self._ended.add(command)
        self._started = facts.records[facts.calls[len(facts.calls) - 1].at].time if facts.calls else 0
        if noted := self._unfinished.pop(command, None):
            self._started = noted.started
            facts.launches[:] = [one for one in facts.launches if one not in noted.launches]
            facts.checks[:] = [one for one in facts.checks if one not in noted.checks]
        if not re.fullmatch(r"-?[0-9]{1,9}", code):  # It never ran.
            return
        known, result = len(facts.launches), Result(text(event, "aggregated_output"), int(code), is_error=code != "0")
        self._command(self._line([(command, _folder_of(text(event, "cwd"), self._walk.cwd))]), result, at)
        self._launched += facts.launches[known:]

    def outcome(self, call: Call, result: Result, at: int, started: int) -> None:
        self._started = started
        if call.name == "update_plan" and not result.is_error:
            self._facts.checklists.append(checklist_of(call.input, at))
        elif call.name == calls.SCRIPT:
            self._script(call, result, at)
        else:
            self._step(call, result, at)
        is_recorded = call.id in self._patched or (call.name == calls.SCRIPT and self._has_patched)
        self._has_patched = False
        if not is_recorded and not result.is_error and result.text.startswith("Success. Updated"):
            patch = text(call.input, "input") or calls.command_of(call)
            self._changed(proposed_changes(patch), text(call.input, "workdir"), at)

    def _script(self, script: Call, result: Result, at: int) -> None:
        """Read what a script's result adds to Codex's own records of its commands."""
        facts = self._facts
        if self._launched:  # A command's record has no time of its own here, so its launches last until this result.
            facts.launches[:] = [one._replace(at=at) if one in self._launched else one for one in facts.launches]
        commands = [one for one in scripts.commands_of(script) if one[0] not in self._ended]
        self._ended, self._launched = set(), []
        if not self._has_executions:
            with self._until_recorded([command for command, _ in commands]):
                self._printed(script, result, at)
        elif commands and not scripts.have_ended(scripts.steps_of(script), result):
            for command, folder in commands:
                with self._until_recorded([command]):
                    self._command(self._line([(command, folder)]), Result(""), at, may_run_on=True)

    @contextmanager
    def _until_recorded(self, commands: Sequence[str]) -> Iterator[None]:
        """Remember the launches and test runs noted in the block, if one of its commands may still be running."""
        facts, self._runs_on = self._facts, False
        launches, checks = len(facts.launches), len(facts.checks)
        yield
        if self._runs_on:
            noted = _Unfinished(self._started, facts.launches[launches:], facts.checks[checks:])
            self._unfinished |= dict.fromkeys(commands, noted)

    def _printed(self, script: Call, result: Result, at: int) -> None:
        """Read a script's commands from its source and from what it printed."""
        steps = scripts.steps_of(script)
        if len(steps) == len(result.parts):
            for step, part in zip(steps, result.parts, strict=True):
                self._step(step, part, at)
            return
        # Whose output is whose, and how each command exited, is not known.
        result, has_ended = result._replace(exit_code=None, process=""), scripts.have_ended(steps, result)
        if commands := scripts.commands_of(script):
            self._command(self._line(commands), result, at, may_run_on=not has_ended)
        elif len(steps) == 1:
            self._step(steps[0], result._replace(process="" if has_ended else ident(steps[0].input, "session_id")), at)

    def _step(self, call: Call, result: Result, at: int) -> None:
        if call.name == calls.WRITE_STDIN and (process := ident(call.input, "session_id")) in self._running:
            line, output, self._started = self._running.pop(process)
            self._command(line, result._replace(text=output + result.text), at)
        elif call.name in calls.SHELLS:
            self._command(self._line([(calls.command_of(call), text(call.input, "workdir"))]), result, at)

    def _line(self, commands: Sequence[tuple[str, str]]) -> str:
        if all(folder in ("", self._walk.cwd) for _, folder in commands):
            return "\n".join(command for command, _ in commands)
        return "\n".join(f"cd {shlex.quote(folder or self._walk.cwd)}\n{command}" for command, folder in commands)

    def _command(self, line: str, result: Result, at: int, *, may_run_on: bool = False) -> None:
        if not ("git" in line or ShellReader.cares_about(line)):
            return
        self._runs_on |= may_run_on or bool(result.process)
        if result.process:
            self._running[result.process] = line, result.text[-KEPT_OUTPUT:], self._started
            return
        # A script does not pass its commands' exit codes on. That is as if a last command had hidden them.
        shown = line if result.exit_code is not None else f"{line}\ntrue"
        ran = Execution(shown, result.text, result.is_error or result.is_interrupted, self._walk.cwd)
        known = len(self._facts.commits)
        self._shell.read(ran._replace(may_run_on=may_run_on, started=self._started), at)
        # Codex notes the branch only when it starts, so git's own word is all that tells of a switch.
        if "git" in line and not re.search(r"\bcd | -C ", line):
            branches = [commit.branch for commit in self._facts.commits[known:] if commit.branch]
            branches += _SWITCHED.findall(result.text)
            if branches:
                self._walk.branch = branches[-1]

    def _changed(self, changes: Iterable[Change], folder: str, at: int) -> None:
        self._facts.file_changes += (change_of(at, posixpath.join(folder, one.path), one.lines) for one in changes)


def _folder_of(url: str, cwd: str) -> str:
    """Return the folder that a `file://` address names, or "" if it is the session's own."""
    folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(url[7:])) if url.startswith("file://") else url
    return "" if folder == cwd.replace("\\", "/") else folder


def checklist_of(arguments: Json, at: int) -> Checklist:
    """Return the checklist in the arguments of an `update_plan` call."""
    return checklist_in(mappings(arguments, "plan"), "step", at)
