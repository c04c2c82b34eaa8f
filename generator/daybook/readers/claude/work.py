"""Finds the work done in Claude Code's calls: commits, pull requests, changed files and test runs."""

import re
from collections.abc import Iterable

from daybook.model.facts import Facts
from daybook.model.findings import change_of
from daybook.model.work import Commit, FileChange, PullRequest, Worktree
from daybook.readers.claude.calls import Outcome
from daybook.readers.fields import Json, count, ident, items, mapping, mappings, text
from daybook.readers.patches import compared
from daybook.readers.protocol import Entry
from daybook.readers.shell import forges
from daybook.readers.shell.commands import Execution
from daybook.readers.shell.evidence import ShellReader
from daybook.readers.shell.git_commands import restores_files

SHELLS = ("Bash", "PowerShell")
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# With any of these, a result that is no error still does not mean that the command exited with 0.
_NO_SUCCESS = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded", "Command did not complete")
_USUAL_HOME = re.compile(r"(?:~|/root|.*/(?:Users|home)/[^/]+)/(?:\.claude[\w.-]*|\.config/claude)/")
_OWN_FOLDERS = re.compile(r"(?:plans|agent-memory|projects/[^/]+/memory)/")
_MEMORY = re.compile(r"/projects/(?:[A-Za-z]-)?-[^/]*/memory/")  # the slug gives it away, wherever the home is


class WorkReader:
    def __init__(self, facts: Facts, home: str) -> None:
        self._facts, self._shell = facts, ShellReader(facts)
        self._home = home.replace("\\", "/").rstrip("/") + "/"

    def outcome(self, outcome: Outcome, entry: Entry, at: int) -> None:
        if outcome.call.name in SHELLS and not outcome.call.is_denied:
            self._command(outcome, entry, at)
        elif outcome.call.name in EDITORS and outcome.succeeded:
            change = file_change(outcome, at, was_changed=input_was_changed(outcome, entry))
            if change.path and not self._is_claudes_own(change.path):
                self._facts.file_changes.append(change)

    def link(self, entry: Entry, at: int, *, is_copied: bool) -> None:
        """Record the pull request in a `pr-link` record, unless a fork copied it."""
        if not is_copied:
            record = entry.record
            url, repository = text(record, "prUrl"), text(record, "prRepository")
            pull = PullRequest(at, _number(record, "prNumber"), url, repository, is_link=True)
            self._shell.git.pull_request(pull, entry.time)

    def worktree(self, entry: Entry) -> None:
        state = mapping(entry.record, "worktreeSession")
        worktree = Worktree(text(state, "worktreePath"), text(state, "originalCwd"))
        if all(worktree) and worktree not in self._facts.worktrees:
            self._facts.worktrees.append(worktree)

    def _command(self, outcome: Outcome, entry: Entry, at: int) -> None:
        command, operation = text(outcome.call.input, "command"), mapping(outcome.details, "gitOperation")
        if outcome.call.has_run and (operation or ShellReader.cares_about(command)):
            ran = _execution(outcome, entry)
            self._shell.read(ran, at)
            self._stated_operation(operation, ran, at)
        diff = mapping(outcome.details, "bashEditDiff")
        if diff and not restores_files(command, powershell=outcome.call.name == "PowerShell"):
            self._facts.file_changes += (one for one in _shell_edits(diff, at) if not self._is_claudes_own(one.path))

    def _stated_operation(self, operation: Json, ran: Execution, at: int) -> None:
        """Record the commit and pull request that Claude Code itself noted for a command."""
        commit, pull = mapping(operation, "commit"), mapping(operation, "pr")
        if sha := text(commit, "sha"):
            self._shell.git.stated_commit(
                Commit(at, sha, text(commit, "branch"), "", amends=commit.get("kind") == "amended")
            )
        if pull:
            url = text(pull, "url")
            is_link = pull.get("action") != "created" or url in forges.existed(ran.output)
            is_merged = pull.get("action") == "merged" and not forges.defers_merge(ran.command, ran.output)
            self._shell.git.stated_pull_request(
                PullRequest(at, _number(pull, "number"), url, forges.repository_of(url), "", is_link, "", is_merged)
            )

    def _is_claudes_own(self, path: str) -> bool:
        """Return whether a path holds Claude Code's own plans or memory.

        Settings, skills and `CLAUDE.md` are the user's, as is a project's `.claude`.
        """
        path = path.replace("\\", "/")
        usual = _USUAL_HOME.match(path)
        home = usual[0] if usual else self._home
        return bool((path.startswith(home) and _OWN_FOLDERS.match(path, len(home))) or _MEMORY.search(path))


def _execution(outcome: Outcome, entry: Entry) -> Execution:
    call, details = outcome.call, outcome.details
    output = outcome.text or text(details, "stdout")
    is_unfinished = bool(call.input.get("run_in_background")) or output.startswith(_IN_BACKGROUND)
    failed = outcome.is_error or is_unfinished or any(map(details.get, _NO_SUCCESS))
    cwd = call.cwd or text(entry.record, "cwd")  # the result's is where a `cd` has already led
    command, was_changed = text(call.input, "command"), input_was_changed(outcome, entry)
    ran = Execution(command, output, failed, cwd, call.name == "PowerShell", was_changed, is_unfinished, call.time)
    return ran._replace(failed=True, hid_failure=not failed) if details.get("hiddenRunFailure") else ran


def _shell_edits(diff: Json, at: int) -> list[FileChange]:
    """List the files that a command changed. Only the first few come with their lines, so the rest count none."""
    diffs: dict[str, list[str]] = {path: [] for path in items(diff, "changedFiles") if type(path) is str}
    for file in mappings(diff, "files"):
        diffs[text(file, "filePath")] = _diff_lines(mappings(file, "hunks"))
    return [change_of(at, path, lines) for path, lines in diffs.items() if path]


def _diff_lines(hunks: Iterable[Json]) -> list[str]:
    return [line for hunk in hunks for line in items(hunk, "lines") if type(line) is str]


def input_was_changed(outcome: Outcome, entry: Entry) -> bool:
    """Return whether a person or a hook changed the input, so that the call holds only what was proposed."""
    is_marked = outcome.details.get("userModified") is True or items(mapping(entry.record, "executedInput"), "sources")
    return bool(is_marked)


def _number(holder: Json, name: str) -> int:
    spelled = ident(holder, name)
    return int(spelled) if spelled.isdecimal() and len(spelled) < 10 else count(holder, name)


def edited_path(arguments: Json) -> str:
    return text(arguments, "file_path") or text(arguments, "notebook_path")


def edits(arguments: Json) -> list[tuple[str, str]]:
    """Return the old and new texts in the input of a tool that edits files."""
    return [
        (text(edit, "old_string"), text(edit, "new_string") or text(edit, "content") or text(edit, "new_source"))
        for edit in mappings(arguments, "edits") or [arguments]
    ]


def file_change(outcome: Outcome, at: int, *, was_changed: bool) -> FileChange:
    """Return the path that an edit changed, and how many lines it added and removed."""
    details, path = outcome.details, edited_path(outcome.call.input)
    lines = _diff_lines(mappings(details, "structuredPatch"))
    if was_changed:
        path = text(details, "filePath") or path
    if not lines:
        pairs = [_what_ran(details)] if was_changed else edits(outcome.call.input)
        lines = [line for old, new in pairs for line in compared(old, new)]
    return change_of(at, path, lines)


def _what_ran(details: Json) -> tuple[str, str]:
    if "content" in details:
        return text(details, "originalFile"), text(details, "content")
    return text(details, "oldString"), text(details, "newString") or text(details, "new_source")
