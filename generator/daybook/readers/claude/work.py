"""Finds the work done in calls that succeeded: commits, pull requests and changed files."""

import re
from collections.abc import Iterator

from daybook.model.diff import diff_lines
from daybook.model.facts import Facts
from daybook.model.work import Commit, FileChange, PullRequest
from daybook.readers.claude.calls import Outcome
from daybook.readers.fields import Json, count, ident, items, mapping, mappings, text
from daybook.readers.protocol import Entry

SHELLS = ("Bash", "PowerShell")
EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_GIT_COMMIT = re.compile(r"\bgit(?:\.exe)?\b[^|;&\n]{0,400}?\scommit\b")
_COMMITTED = re.compile(r"^\[(detached HEAD|\S{1,250}) (?:\([^)\n]{1,40}\) )?([0-9a-f]{7,64})\] ?(.*)", re.MULTILINE)
_PULL_URL = re.compile(r"^https://[\w.-]{1,250}/([\w.-]{1,100}/[\w.-]{1,100})/pull/([0-9]{1,9})\b", re.MULTILINE)


class WorkReader:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._pull_requests: set[object] = set()

    def outcome(self, outcome: Outcome, entry: Entry, at: int) -> None:
        if outcome.call.name in SHELLS and outcome.succeeded:
            self._facts.commits += commits(outcome, at)
            self._facts.pull_requests += filter(self._is_new, opened_pull_requests(outcome, at))
        elif outcome.call.name in EDITORS and outcome.succeeded and (change := file_change(outcome, at)):
            self._facts.file_changes.append(change)

    def link(self, entry: Entry, at: int, *, is_copied: bool) -> None:
        if self._is_new(found := linked_pull_request(entry.record, at)) and not is_copied:
            self._facts.pull_requests.append(found)

    def _is_new(self, found: PullRequest) -> bool:
        identity = found.url or (found.repository, found.number)
        is_new = bool(found.url or found.number) and identity not in self._pull_requests
        self._pull_requests.add(identity)
        return is_new


def commits(outcome: Outcome, at: int) -> list[Commit]:
    found = []
    command = text(outcome.call.input, "command")
    if "commit" in command and _GIT_COMMIT.search(command):
        output = outcome.text or text(outcome.details, "stdout")
        found = [Commit(at, sha, branch, subject.strip()) for branch, sha, subject in _COMMITTED.findall(output)]
    stated = mapping(mapping(outcome.details, "gitOperation"), "commit")
    sha = text(stated, "sha")
    if sha and not any(commit.sha[:7] == sha[:7] for commit in found):
        found.append(Commit(at, sha, text(stated, "branch"), ""))
    return found


def opened_pull_requests(outcome: Outcome, at: int) -> Iterator[PullRequest]:
    if "gh pr create" in text(outcome.call.input, "command"):
        for match in _PULL_URL.finditer(outcome.text):
            yield PullRequest(at, int(match[2]), match[0], match[1])


def linked_pull_request(record: Json, at: int) -> PullRequest:
    spelled = ident(record, "prNumber")
    number = int(spelled) if spelled.isdecimal() and len(spelled) < 10 else count(record, "prNumber")
    return PullRequest(at, number, text(record, "prUrl"), text(record, "prRepository"))


def edited_path(arguments: Json) -> str:
    return text(arguments, "file_path") or text(arguments, "notebook_path")


def edits(arguments: Json) -> list[tuple[str, str]]:
    """The old and new texts in the input of any of the `EDITORS`."""
    return [
        (text(edit, "old_string"), text(edit, "new_string") or text(edit, "content") or text(edit, "new_source"))
        for edit in mappings(arguments, "edits") or [arguments]
    ]


def file_change(outcome: Outcome, at: int) -> FileChange | None:
    path = edited_path(outcome.call.input)
    if not path:
        return None
    hunks = mappings(outcome.details, "structuredPatch")
    signs = [line[:1] for hunk in hunks for line in items(hunk, "lines") if type(line) is str]
    if not signs:
        signs = [sign for old, new in edits(outcome.call.input) for sign, _ in diff_lines(old, new)]
    return FileChange(at, path, signs.count("+"), signs.count("-"))
