"""Finds commits, pushes and pull requests in the shell commands of one log, whichever agent ran them.

Only what the log proves is recorded. Of a command, nothing is kept but a commit's subject, a title and a folder.
"""

import re
from collections import defaultdict
from functools import partial

from daybook.model.clock import SLOT_MS
from daybook.model.facts import Facts
from daybook.model.work import UNKNOWN_FOLDER, Commit, PullRequest
from daybook.readers.shell import forges, git_output
from daybook.readers.shell.commands import Command, Execution, parse
from daybook.readers.shell.git_branches import Branch
from daybook.readers.shell.git_commands import GitCall, git_calls
from daybook.readers.shell.git_scratch import ScratchRepositories, clones_in

_MOST_CALLS = 200  # in one command line: each is compared with the others
_MOST_WAITING = 20
_LONGEST_SUBJECT = 2000
_WORTH_PARSING = re.compile(
    r"commit|cherry-pick|revert|merge|pull|push|log|show|\b[pm]r\b"
    r"| (?:init|clone|checkout|switch|reset|rebase|remote add|worktree add)\b"
)


class GitReader:
    """Adds the commits, pushes and pull requests that shell commands prove to a log's facts."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._known: set[str] = set()  # the short hashes seen so far, which no later commit can have
        self._pulls: set[object] = set()
        # A later `git log` may prove a quiet commit or give its hash. Each waits by subject, with its row once proved.
        self._waiting: dict[str, tuple[Commit, int | None]] = {}
        self._branches: dict[str, Branch] = defaultdict(Branch)  # These are kept by folder.
        self._scratch = ScratchRepositories()
        self._was_scratch, self._title = False, ""  # These tell of the line last read.
        self._commit_folder = self._pull_folder = UNKNOWN_FOLDER

    @staticmethod
    def cares_about(line: str) -> bool:
        """Return whether a command line may use git or a forge. This is cheap, and rules out most lines."""
        return ("git" in line or "gh" in line or "glab" in line or "hub" in line) and bool(_WORTH_PARSING.search(line))

    def read(self, ran: Execution, at: int) -> None:
        """Record the commits, pushes and pull requests of one command line."""
        self._was_scratch, self._title = False, ""
        self._commit_folder = self._pull_folder = UNKNOWN_FOLDER
        if not self.cares_about(line := ran.command):
            return
        ran = ran._replace(output=git_output.plain(ran.output), failed=ran.failed and not ran.hid_failure)
        commands = parse(line, ran.cwd, powershell=ran.powershell)
        calls = git_calls(commands)[:_MOST_CALLS]
        listed = git_output.listed_commits(ran.output) if any(call.lists_commits for call in calls) else []
        scratch = self._scratch.calls_in(ran, calls) if calls else set()
        self._was_scratch = any(call.may_commit for call in scratch)
        self._commit_folder = _only({call.folder for call in calls if call.may_commit})
        self._pull_folder = _only(forges.folders_of(commands))
        clones = self._facts.clones
        clones += [one for one in dict.fromkeys(clones_in(commands, calls)) if one not in clones[-200:]]
        made = self._commits(ran, commands, calls, listed, scratch, at)
        if listed and self._waiting:
            self._settle_waiting(listed)
        self._follow([call for call in calls if call not in scratch], made, ran.output)
        self._known.update(sha[:7] for sha, _ in listed)
        self._facts.pushes += git_output.pushes_in(calls, ran.output, at)
        self._pull_requests(ran, commands, calls, at)

    def stated_commit(self, stated: Commit) -> None:
        """Record a commit that the agent itself logged for the command line last read, unless it is known."""
        commits, row = self._facts.commits, len(self._facts.commits)
        if self._was_scratch or self._is_recorded(stated.sha):
            return
        self._known.add(stated.sha[:7])
        if row and commits[-1].at == stated.at and not commits[-1].sha:
            commits[-1] = commits[-1]._replace(sha=stated.sha, branch=stated.branch)
            self._waiting.pop(commits[-1].subject, None)
            return
        stated = stated._replace(folder=self._commit_folder)
        unproved = [commit for commit, row in self._waiting.values() if commit.at == stated.at and row is None]
        if len(unproved) == 1:
            stated = stated._replace(subject=unproved[0].subject, folder=unproved[0].folder)
            del self._waiting[stated.subject]
        commits.append(stated)

    def stated_pull_request(self, stated: PullRequest) -> None:
        """Record a pull request that the agent itself logged for the command line last read, unless it is known."""
        last = self._facts.pull_requests[-1:]
        # Where no command is understood, its address alone says whose it is.
        is_placed = self._pull_folder != UNKNOWN_FOLDER or not stated.url
        stated = stated._replace(folder=self._pull_folder if is_placed else "", is_directed=True)
        if not (stated.is_merged and any(pull[:2] == stated[:2] and pull.is_merged for pull in last)):
            self.pull_request(stated if stated.is_link else stated._replace(title=self._title))

    def pull_request(self, pull: PullRequest, time: int = 0) -> None:
        """Record a pull request once. Links repeat endlessly, so `time` serves to keep enough for one on each day."""
        identity = pull.url or (pull.repository, pull.number), pull.is_link, pull.is_merged, time // SLOT_MS
        if (pull.url or pull.number) and identity not in self._pulls:
            self._pulls.add(identity)
            self._facts.pull_requests.append(pull)

    def _pull_requests(self, ran: Execution, commands: list[Command], calls: list[GitCall], at: int) -> None:
        titles = [] if ran.was_changed else forges.asked_titles(commands)
        self._title = titles[0] if len(titles) == 1 else ""
        pulls = forges.opened(commands, ran.output, at, failed=ran.failed)
        for pull in pulls:
            title = "" if ran.was_changed else pull.title
            if len(pulls) == len(titles) == 1 and not pull.is_link:
                branch = self._branches[pull.folder or ran.cwd.replace("\\", "/")]
                self._prove_last(branch, "")
                own = [commit for commit in branch.commits if self._is_counted(commit)]
                if branch.starts_at_trunk and len(own) == len(branch.commits) == 1 and forges.fills_title(commands):
                    title = own[0].subject
            self.pull_request(pull._replace(title=title))
        if "merge" in ran.command and not ran.was_changed:
            has_succeeded = partial(git_output.has_succeeded, calls=calls, commands=commands, ran=ran)
            for pull in forges.merged(commands, ran.output, at, has_succeeded):
                self.pull_request(pull)

    def _follow(self, calls: list[GitCall], made: dict[GitCall, list[Commit]], output: str) -> None:
        """Follow each folder's branch through a line's calls, and let a push prove the commit before it."""
        is_one_push = sum(call.verb == "push" for call in calls) == 1
        for call in calls:
            if not (folder := call.runs_in):
                continue
            branch = self._branches[folder]
            if call.moves_head:
                self._branches[folder] = branch.after(call)
            elif call in made:
                branch.commits += made[call]
                branch.name = made[call][-1].branch or branch.name
            elif call.verb == "push" and {"-n", "--dry-run"}.isdisjoint(call.options):
                pushed = git_output.pushed_branch(output) if is_one_push else None
                if pushed and (not branch.name or pushed[0] in ("HEAD", branch.name)):
                    self._prove_last(branch, pushed[1])
                    branch.pushed = len(branch.commits)

    def _prove_last(self, branch: Branch, sha: str) -> None:
        """Take a push or a pull request as proof of the branch's last commit, unless an earlier one explains it."""
        if not (unpushed := branch.commits[branch.pushed :]) or sha[:7] in self._known:
            return
        commit, row = self._waiting.get(unpushed[-1].subject, (None, None))
        if commit != unpushed[-1] or commit is None:
            return
        if row is None and any(self._is_counted(one) and not (sha and one.sha) for one in unpushed[:-1]):
            return
        if sha:
            self._settle_waiting([(sha, commit.subject)])
            self._known.add(sha[:7])
        elif row is None:
            self._add_unconfirmed(commit, True, "commit")

    def _is_counted(self, attempt: Commit) -> bool:
        return any((one.at, one.subject) == (attempt.at, attempt.subject) for one in self._facts.commits[-200:])

    def _is_recorded(self, sha: str) -> bool:
        return sha[:7] in self._known and any(commit.sha[:7] == sha[:7] for commit in self._facts.commits[-200:])

    def _commits(
        self,
        ran: Execution,
        commands: list[Command],
        calls: list[GitCall],
        listed: list[tuple[str, str]],
        scratch: set[GitCall],
        at: int,
    ) -> dict[GitCall, list[Commit]]:
        """Record a line's commits. Return what each call committed or tried to commit."""
        made: dict[GitCall, list[Commit]] = {}
        makers = [call for call in calls if call.may_commit]
        if not makers:
            return made
        has_trouble = git_output.has_trouble(ran.output)
        confirmed = git_output.confirmed_commits(makers, ran.output)
        merges = git_output.merges_made(ran.output)
        silent = [call for call, lines in zip(makers, confirmed, strict=True) if call.verb == "commit" and not lines]
        hashes = git_output.shortened_commits(ran.output)
        shortened = dict(zip(silent, hashes, strict=True)) if len(silent) == len(hashes) else {}
        for number, call in enumerate(makers):
            if call in scratch:
                continue
            subject = "" if ran.was_changed else call.subject[:_LONGEST_SUBJECT]
            commit = Commit(
                at, shortened.get(call, ""), _branch_made_for(call, calls, commands), subject, call.folder, call.amends
            )
            self._waiting.pop(subject, None)  # this is a retry, or another commit with the same subject
            made[call] = [
                commit._replace(sha=sha, branch=branch, subject=printed.strip())
                for branch, sha, printed in confirmed[number]
            ] or [commit]
            if made[call][0].sha:
                for one in made[call]:
                    self._add(one)
                continue
            if call.verb in ("merge", "pull") and merges:
                merges -= 1
                is_proved = True
            elif ran.was_changed or call.position < 0:
                continue
            else:  # a merge also succeeds when it makes no commit
                is_proved = call.verb == "commit" and git_output.has_succeeded(call.position, calls, commands, ran)
                is_proved &= "ok (nothing to commit)" not in ran.output  # `rtk` exits with 0 even so.
            if is_proved or not has_trouble:
                later = calls[calls.index(call) + 1 :]
                commit = self._with_hash(commit, is_proved, listed, later, calls, ran.output)
                if is_proved or commit.sha or not ran.failed:
                    self._add_unconfirmed(commit, is_proved, call.verb)
                    made[call] = [commit]
        return made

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


def _only(folders: set[str]) -> str:
    return folders.pop() if len(folders) == 1 else UNKNOWN_FOLDER


def _branch_made_for(call: GitCall, calls: list[GitCall], commands: list[Command]) -> str:
    """Return the branch that the same line made for a commit, if the commit could not have run without that."""
    moves = [other for other in calls[: calls.index(call)] if other.moves_head and other.folder == call.folder]
    if not moves or min(moves[-1].position, call.position) < 0:
        return ""
    is_chained = all(command.after == "&&" for command in commands[moves[-1].position : call.position])
    return moves[-1].new_branch if is_chained else ""
