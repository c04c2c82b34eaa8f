"""Works out from branches and messages which commits are merged, by which pull request, and which were reverted."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from daybook.git.repository import Branch, GitCommit

_GITHUB = re.compile(r"Merge pull request #([0-9]{1,9}) from [^/\s]+/(\S+)")
_BITBUCKET = re.compile(r"Merged in (\S+) \(pull request #([0-9]{1,9})\)")
_GITEA = re.compile(r"Merge pull request '(.*)' \(#([0-9]{1,9})\) from (\S+)")
_GITLAB = re.compile(r"^See merge request \S*!([0-9]{1,9})$", re.MULTILINE)
_BRANCH = re.compile(r"Merge (?:remote-tracking branch '[^/']+/|branch ')([^']+)'")
_SQUASH = re.compile(r"(.*) \(#([0-9]{1,9})\)")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")


class Landing(NamedTuple):
    """What the message of a merge or a squash says of the work that it brought in."""

    pull: int = 0
    branch: str = ""
    title: str = ""


def landing_of(commit: GitCommit) -> Landing:
    subject, first_line = commit.subject, commit.body.partition("\n")[0]
    if match := _GITHUB.match(subject):
        return Landing(int(match[1]), match[2], first_line)
    if match := _BITBUCKET.match(subject):
        return Landing(int(match[2]), match[1], first_line)
    if match := _GITEA.match(subject):
        return Landing(int(match[2]), match[3], match[1])
    if match := _SQUASH.fullmatch(subject):
        return Landing(int(match[2]), "", match[1])
    branch = _BRANCH.match(subject)
    if match := _GITLAB.search(commit.body):
        title = "" if _GITLAB.match(first_line) else first_line
        return Landing(int(match[1]), branch[1], title) if branch else Landing(int(match[1]), "", subject)
    return Landing(0, branch[1] if branch else "")


class Graph:
    """Holds the recent commits of a project's repositories, children before their parents."""

    def __init__(self, commits: Mapping[str, GitCommit], branches: Sequence[Branch]) -> None:
        self.commits, self.branches = commits, branches
        self.defaults = {branch.name for branch in branches if branch.is_default}
        self.merged: dict[str, str] = {}
        """This maps each commit of the default branch to the merge that brought it in, or to "" if none did."""
        for tip in sorted((one for one in branches if one.is_default), key=lambda one: not one.remote):
            self._walk_default(tip.sha)
        self._branch_of: dict[str, str] = {}
        # Of stacked branches, the one with the oldest tip is the one that a commit was made on.
        others = (one for one in branches if one.sha in commits and not one.is_default)
        for tip in sorted(others, key=lambda one: (not one.name, commits[one.sha].committed, one.name)):
            stack = [tip.sha]
            while stack:
                if (sha := stack.pop()) in commits and sha not in self.merged and sha not in self._branch_of:
                    self._branch_of[sha] = tip.name
                    stack += commits[sha].parents
        self._landings = {sha: landing_of(commits[sha]) for sha in commits if sha in self.merged}
        self.pulls = {one.pull: sha for sha, one in self._landings.items() if one.pull}
        """This maps a pull request's number to the first commit of the default branch that names it."""
        self._reverts: dict[str, list[str]] = defaultdict(list)

    def landing(self, sha: str) -> Landing:
        """Return the pull request and the branch that a commit came in by, or the branch that it is waiting on."""
        if sha not in self.merged:
            return Landing(0, self._branch_of.get(sha, ""))
        landings = [self._landings[one] for one in self._with_merges(sha)]
        # A subject may end in the number of an issue, so a merge is the better witness.
        named = [one for one in (*landings[1:], landings[0]) if one.pull]
        return (named or [one for one in landings if one.branch and one.branch not in self.defaults] or [Landing()])[0]

    def named_as_reverted(self) -> Iterator[tuple[str, str]]:
        """Yield each revert on the default branch, with the hash, or the start of one, that it says it undoes."""
        for sha in self.merged:
            yield from ((sha, undone) for undone in _REVERTS.findall(self.commits[sha].body))

    def note_revert(self, revert: str, undone: str) -> None:
        # A squash quotes the messages of its commits, and so may name the revert of a commit that was never merged.
        if undone in self.merged and undone != revert:
            self._reverts[undone].append(revert)

    def is_reverted(self, sha: str, _seen: frozenset[str] = frozenset()) -> bool:
        """Return whether a commit, or a merge that brought it in, is undone by a revert that still stands."""
        reverts = (revert for one in self._with_merges(sha) for revert in self._reverts.get(one, ()))
        return any(one not in _seen and not self.is_reverted(one, _seen | {sha, one}) for one in reverts)

    def _with_merges(self, sha: str) -> Iterator[str]:
        """Yield a merged commit, the merge that brought it in, the merge that brought that in, and so on."""
        while sha in self.merged:
            yield sha
            sha = self.merged[sha]

    def _walk_default(self, tip: str) -> None:
        """Follow first parents down from a tip, and then the other parents of each merge, the oldest merge first."""
        stack = [(tip, "")]
        while stack:
            sha, merge = stack.pop()
            while sha in self.commits and sha not in self.merged:
                self.merged[sha] = merge
                first, *others = self.commits[sha].parents or [""]
                stack += [(other, sha) for other in others]
                sha = first
