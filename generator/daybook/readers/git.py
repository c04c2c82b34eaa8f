"""Finds commits, pushes and pull requests in the shell commands of one log, whichever agent ran them.

Only what the log proves is recorded. Of a command, nothing is kept but a commit's subject and the folder.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from daybook.model.facts import Facts
from daybook.model.work import Commit, PullRequest, Push
from daybook.readers import forges, shell
from daybook.readers.git_commands import GitCall, git_calls

_MOST_CALLS = 200  # in one command line: each is compared with the others
_MOST_WAITING = 20
_LONGEST_SUBJECT = 2000
_SLOT_MS = 15 * 60_000  # every time zone's midnight falls between two slots
_WORTH_PARSING = re.compile(r"commit|cherry-pick|revert|merge|pull|push|log|show|\b[pm]r\b")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
# The words for a detached head and for a root commit are translated.
_CONFIRMED = re.compile(r"^\[([^\n]{1,250}?) (?:\([^)\n]{1,40}\) )?([0-9a-f]{7,64})\] ?(.*)", re.MULTILINE)
_MERGED = re.compile(r"^Merge made by ", re.MULTILINE)
_ONE_LINE = re.compile(r"^[*| ]{0,20}([0-9a-f]{7,64}) (.+)", re.MULTILINE)
_IN_FULL = re.compile(r"^commit ([0-9a-f]{7,64}).*\n(?:\w+: .*\n){1,8}\n {4}(.+)", re.MULTILINE)
_DECORATION = re.compile(r"^\((?:HEAD|tag: |origin/)[^)]{0,500}\) ")
_HASH = re.compile(r"^[0-9a-f]{7,64}$", re.MULTILINE)
_PUSH_RAN = re.compile(r"^(?:To \S+$|error: failed to push|fatal: The current branch \S+ has no upstream)", re.M)
_TROUBLE = re.compile(
    r"^(?:nothing (?:added )?to commit|no changes added|Aborting commit|Already up.to.date|CONFLICT|husky - "
    r"|fatal:|error: (?!failed to push)|- hook id:)",
    re.MULTILINE,
)


class Ran(NamedTuple):
    """A command line that ran."""

    command: str
    output: str
    failed: bool  # also when the exit status is not known, as for a command left in the background
    cwd: str = ""
    powershell: bool = False
    was_changed: bool = False  # `command` is only what was proposed, so the output alone is evidence


class GitReader:
    """Adds to the `commits`, `pushes` and `pull_requests` of the facts."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: set[str] = set()  # the short hashes seen so far, which no later commit can have
        self._pulls: set[object] = set()
        # By subject, quiet commits that a later `git log` may prove or give a hash; with their row, once proved.
        self._waiting: dict[str, tuple[Commit, int | None]] = {}

    @staticmethod
    def cares_about(line: str) -> bool:
        """A cheap test that most command lines fail."""
        return ("git" in line or "gh" in line or "glab" in line or "hub" in line) and bool(_WORTH_PARSING.search(line))

    def read(self, ran: Ran, at: int) -> None:
        if not self.cares_about(line := ran.command):
            return
        ran = ran._replace(output=_COLOUR.sub("", ran.output).replace("\r\n", "\n"))
        commands = shell.parse(line, ran.cwd, powershell=ran.powershell)
        calls = git_calls(commands)[:_MOST_CALLS]
        listed = _listed(ran.output) if any(call.lists_commits for call in calls) else []
        self._commits(ran, commands, calls, listed, at)
        if listed and self._waiting:
            self._settle_waiting(listed)
        self._known.update(sha[:7] for sha, _ in listed)
        self._facts.pushes += _pushes(calls, ran.output, at)
        for pull in forges.opened(commands, ran.output, at, failed=ran.failed):
            self.pull_request(pull)

    def stated_commit(self, stated: Commit) -> None:
        """One that the agent itself recorded for the command line last read."""
        commits, row = self._facts.commits, len(self._facts.commits)
        if stated.sha[:7] in self._known and any(commit.sha[:7] == stated.sha[:7] for commit in commits[-200:]):
            return
        self._known.add(stated.sha[:7])
        if row and commits[-1].at == stated.at and not commits[-1].sha:
            commits[-1] = commits[-1]._replace(sha=stated.sha, branch=stated.branch)
            self._waiting.pop(commits[-1].subject, None)
            return
        unproved = [commit for commit, row in self._waiting.values() if commit.at == stated.at and row is None]
        if len(unproved) == 1:
            stated = stated._replace(subject=unproved[0].subject, folder=unproved[0].folder)
            del self._waiting[stated.subject]
        commits.append(stated)

    def pull_request(self, pull: PullRequest, time: int = 0) -> None:
        """Links are repeated endlessly. With their `time`, enough are kept to put one on each day."""
        identity = pull.url or (pull.repository, pull.number), pull.is_link, time // _SLOT_MS
        if (pull.url or pull.number) and identity not in self._pulls:
            self._pulls.add(identity)
            self._facts.pull_requests.append(pull)

    def _commits(
        self, ran: Ran, commands: list[shell.Command], calls: list[GitCall], listed: list[tuple[str, str]], at: int
    ) -> None:
        makers = [call for call in calls if call.may_commit]
        if not makers:
            return
        has_trouble = bool(_TROUBLE.search(ran.output))
        confirmed = _confirmed(makers, ran.output)
        merges = len(_MERGED.findall(ran.output))
        for number, call in enumerate(makers):
            subject = "" if ran.was_changed else call.subject[:_LONGEST_SUBJECT]
            commit = Commit(at, "", "", subject, call.folder, call.amends)
            self._waiting.pop(subject, None)  # this is a retry, or a namesake
            for branch, sha, printed in confirmed[number]:
                self._add(commit._replace(sha=sha, branch=branch, subject=printed.strip()))
            if confirmed[number]:
                continue
            if call.verb in ("merge", "pull") and merges:
                merges -= 1
                is_proved = True
            elif ran.was_changed or call.position < 0:
                continue
            else:  # a merge also succeeds when it makes no commit
                is_proved = call.verb == "commit" and _succeeded(call, calls, commands, ran)
            if is_proved or not has_trouble:
                later = calls[calls.index(call) + 1 :]
                commit = self._identified(commit, is_proved, listed, later, calls, ran.output)
                if is_proved or commit.sha or not ran.failed:
                    self._quiet(commit, is_proved, call.verb)

    def _identified(
        self,
        commit: Commit,
        is_proved: bool,
        listed: list[tuple[str, str]],
        later: list[GitCall],
        calls: list[GitCall],
        output: str,
    ) -> Commit:
        """With the hash that a later command of its line printed."""
        later = [call for call in later if call.folder == commit.folder]
        listings = [call for call in calls if call.lists_commits]
        new = [(sha, subject) for sha, subject in listed if sha[:7] not in self._known]
        if listings and listings[0] not in later:
            # What was listed before the commit is old. That comes first, and where it ends cannot be seen.
            old = {sha for sha, _ in listed[:1]}
            seen: set[str] = set()
            for sha, _ in listed:
                (old if sha in seen else seen).add(sha)
            self._known.update(sha[:7] for sha in (old if listings[-1] in later else seen))
            new = [pair for pair in new if pair[0][:7] not in self._known]
        if commit.subject and (named := [sha for sha, subject in new if subject == commit.subject]):
            return commit._replace(sha=named[0])
        if is_proved:
            shown = next((call for call in later if call.verb not in ("push", "status", "diff")), None)
            if shown and shown.shows_head and listings == [shown] and new[:1] == listed[:1] != []:
                return commit._replace(sha=new[0][0], subject=new[0][1])
            if shown and shown.shows_head and len(hashes := _HASH.findall(output)) == 1:
                return commit._replace(sha=hashes[0])
        return commit

    def _quiet(self, commit: Commit, is_proved: bool, verb: str) -> None:
        if commit.subject and not commit.sha:
            self._waiting[commit.subject] = commit, len(self._facts.commits) if is_proved else None
            if len(self._waiting) > _MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
        if is_proved or commit.sha:
            self._add(commit._replace(subject=commit.subject or ("Merge" if verb in ("merge", "pull") else "")))

    def _settle_waiting(self, listed: list[tuple[str, str]]) -> None:
        for sha, subject in listed:
            if sha[:7] not in self._known and subject in self._waiting:
                commit, row = self._waiting.pop(subject)
                if row is None:
                    self._add(commit._replace(sha=sha))
                else:
                    self._facts.commits[row] = commit._replace(sha=sha)

    def _add(self, commit: Commit) -> None:
        if commit.amends:  # a hash listed from now on is the amend's
            self._waiting = {subject: found for subject, found in self._waiting.items() if found[0] == commit}
        if commit.sha:
            self._known.add(commit.sha[:7])
        self._facts.commits.append(commit)


def _confirmed(makers: list[GitCall], output: str) -> list[list[tuple[str, str, str]]]:
    """For each call, the branch, hash and subject of the `[main 1a2b3c4] Subject` lines that it printed."""
    found: list[list[tuple[str, str, str]]] = [[] for _ in makers]
    loud = [(call, lines) for call, lines in zip(makers, found, strict=True) if call.confirms]
    unclaimed: list[tuple[str, str, str]] = []
    first = _CONFIRMED.search(output)
    was_refused = bool(first and _TROUBLE.search(output, 0, first.start()))
    for line in _CONFIRMED.findall(output) if loud else ():
        own = next((lines for call, lines in loud if not lines and call.subject == line[2].strip() != ""), None)
        (unclaimed if own is None else own).append(line)
    for line in unclaimed:  # a hook may have changed the subject, or the command does not hold it
        free = [lines for call, lines in loud if not lines and not (was_refused and call.subject)]
        repeating = [lines for call, lines in loud if call.may_repeat]
        if takers := free or repeating:
            takers[0].append(line)
    return found


def _succeeded(call: GitCall, calls: list[GitCall], commands: list[shell.Command], ran: Ran) -> bool:
    """By the line's exit status, or because something that waited for it behind `&&` is seen to have run."""
    command = commands[call.position]
    if command.is_conditional or command.after not in ("", "&&"):
        return False
    end = call.position
    while commands[end].after in ("&&", "|") and end + 1 < len(commands):
        end += 1
    if not ran.failed and not commands[end].after:
        return True
    pushes = [other.position for other in calls if other.verb == "push"]
    if pushes and all(call.position < push <= end for push in pushes) and _PUSH_RAN.search(ran.output):
        return True
    said = [(at, " ".join(other.words[1:])) for at, other in enumerate(commands) if other.program == "echo"]
    elsewhere = {words for at, words in said if not call.position < at <= end}
    return bool(({words for _, words in said} - elsewhere - {""}).intersection(ran.output.split("\n")))


def _listed(output: str) -> list[tuple[str, str]]:
    """The hashes and subjects in what `git log` or `git show` printed."""
    found = _IN_FULL.findall(output) or _ONE_LINE.findall(output)
    return [(sha, _DECORATION.sub("", subject).strip()) for sha, subject in found]


def _pushes(calls: list[GitCall], output: str, at: int) -> Iterator[Push]:
    """A rejected push counts too: it says as well which remote the folder belongs to."""
    if folders := [call.folder for call in calls if call.verb == "push"]:
        addresses = re.findall(r"^To (\S+)$", output, re.MULTILINE)
        if len(set(folders)) == 1:
            folders = folders[:1] * len(addresses)
        for folder, address in zip(folders, addresses, strict=True) if len(folders) == len(addresses) else ():
            if remote := forges.remote_of(address):
                yield Push(at, folder, remote)
