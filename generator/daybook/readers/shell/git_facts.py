"""Finds commits, pushes and pull requests in the shell commands of one log, whichever agent ran them.

Only what the log proves is recorded. Of a command, nothing is kept but a commit's subject and the folder.
"""

import re

from daybook.model.clock import SLOT_MS
from daybook.model.facts import Facts
from daybook.model.work import Commit, PullRequest
from daybook.readers.shell import forges, git_output
from daybook.readers.shell.commands import Command, Execution, parse
from daybook.readers.shell.git_commands import GitCall, git_calls

_MOST_CALLS = 200  # in one command line: each is compared with the others
_MOST_WAITING = 20
_LONGEST_SUBJECT = 2000
_WORTH_PARSING = re.compile(r"commit|cherry-pick|revert|merge|pull|push|log|show|\b[pm]r\b")


class GitReader:
    """Adds the commits, pushes and pull requests that shell commands prove to a log's facts."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: set[str] = set()  # the short hashes seen so far, which no later commit can have
        self._pulls: set[object] = set()
        # A later `git log` may prove a quiet commit or give its hash. Each waits by subject, with its row once proved.
        self._waiting: dict[str, tuple[Commit, int | None]] = {}

    @staticmethod
    def cares_about(line: str) -> bool:
        """Return whether a command line may use git or a forge. This is cheap, and rules out most lines."""
        return ("git" in line or "gh" in line or "glab" in line or "hub" in line) and bool(_WORTH_PARSING.search(line))

    def read(self, ran: Execution, at: int) -> None:
        """Record the commits, pushes and pull requests of one command line."""
        if not self.cares_about(line := ran.command):
            return
        ran = ran._replace(output=git_output.plain(ran.output))
        commands = parse(line, ran.cwd, powershell=ran.powershell)
        calls = git_calls(commands)[:_MOST_CALLS]
        listed = git_output.listed_commits(ran.output) if any(call.lists_commits for call in calls) else []
        self._commits(ran, commands, calls, listed, at)
        if listed and self._waiting:
            self._settle_waiting(listed)
        self._known.update(sha[:7] for sha, _ in listed)
        self._facts.pushes += git_output.pushes_in(calls, ran.output, at)
        for pull in forges.opened(commands, ran.output, at, failed=ran.failed):
            self.pull_request(pull)

    def stated_commit(self, stated: Commit) -> None:
        """Record a commit that the agent itself logged for the command line last read, unless it is known."""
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
        """Record a pull request once. Links repeat endlessly, so `time` serves to keep enough for one on each day."""
        identity = pull.url or (pull.repository, pull.number), pull.is_link, time // SLOT_MS
        if (pull.url or pull.number) and identity not in self._pulls:
            self._pulls.add(identity)
            self._facts.pull_requests.append(pull)

    def _commits(
        self,
        ran: Execution,
        commands: list[Command],
        calls: list[GitCall],
        listed: list[tuple[str, str]],
        at: int,
    ) -> None:
        makers = [call for call in calls if call.may_commit]
        if not makers:
            return
        has_trouble = git_output.has_trouble(ran.output)
        confirmed = git_output.confirmed_commits(makers, ran.output)
        merges = git_output.merges_made(ran.output)
        for number, call in enumerate(makers):
            subject = "" if ran.was_changed else call.subject[:_LONGEST_SUBJECT]
            commit = Commit(at, "", "", subject, call.folder, call.amends)
            self._waiting.pop(subject, None)  # this is a retry, or another commit with the same subject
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
                is_proved = call.verb == "commit" and git_output.has_succeeded(call, calls, commands, ran)
            if is_proved or not has_trouble:
                later = calls[calls.index(call) + 1 :]
                commit = self._with_hash(commit, is_proved, listed, later, calls, ran.output)
                if is_proved or commit.sha or not ran.failed:
                    self._add_unconfirmed(commit, is_proved, call.verb)

    def _with_hash(
        self,
        commit: Commit,
        is_proved: bool,
        listed: list[tuple[str, str]],
        later: list[GitCall],
        calls: list[GitCall],
        output: str,
    ) -> Commit:
        """Return the commit with its hash, if a later command of the same line printed that."""
        later = [call for call in later if call.folder == commit.folder]
        listings = [call for call in calls if call.lists_commits]
        new = [(sha, subject) for sha, subject in listed if sha[:7] not in self._known]
        if listings and listings[0] not in later:
            # What was listed before the commit is old. That comes first, and where it ends cannot be seen.
            old = {sha for sha, _ in listed[:1]}
            seen: set[str] = set()
            for sha, _ in listed:
                if sha in seen:
                    old.add(sha)
                seen.add(sha)
            self._known.update(sha[:7] for sha in (old if listings[-1] in later else seen))
            new = [pair for pair in new if pair[0][:7] not in self._known]
        if commit.subject and (named := [sha for sha, subject in new if subject == commit.subject]):
            return commit._replace(sha=named[0])
        if is_proved:
            shown = next((call for call in later if call.verb not in ("push", "status", "diff")), None)
            if shown and shown.shows_head and listings == [shown] and new and new[0] == listed[0]:
                return commit._replace(sha=new[0][0], subject=new[0][1])
            if shown and shown.shows_head and len(hashes := git_output.bare_hashes(output)) == 1:
                return commit._replace(sha=hashes[0])
        return commit

    def _add_unconfirmed(self, commit: Commit, is_proved: bool, verb: str) -> None:
        if commit.subject and not commit.sha:
            self._waiting[commit.subject] = commit, len(self._facts.commits) if is_proved else None
            if len(self._waiting) > _MOST_WAITING:
                del self._waiting[next(iter(self._waiting))]
        if is_proved or commit.sha:
            self._add(commit._replace(subject=commit.subject or ("Merge" if verb in ("merge", "pull") else "")))

    def _settle_waiting(self, listed: list[tuple[str, str]]) -> None:
        """Give quiet commits their hashes, where a later `git log` lists their subjects."""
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
