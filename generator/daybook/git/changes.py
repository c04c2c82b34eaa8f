"""Follows a piece of work through the hashes that it has had: amended, rebased, cherry-picked or squashed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from daybook.git.graph import Graph, landing_of
from daybook.git.patches import NO_PATCH, REMOVED, SHORT, Patch
from daybook.git.repository import GitCommit
from daybook.report.work.traces import TracedCommit

_SQUASHED_SHARE = 0.6  # A squash holds at least this much of a commit. Later commits may have changed the rest.


class Made(NamedTuple):
    """A commit as a session's log shows it being made."""

    session: str
    checkout: str
    commit: TracedCommit
    is_placed: bool = True  # If not, the log leaves open in which repository it was made.


@dataclass(eq=False)
class Change:
    """One commit in all its versions. It has none if only a log knows of it."""

    versions: list[GitCommit]  # Today's comes first.
    patch: Patch = NO_PATCH
    is_live: bool = False  # Some branch has it.
    made: list[Made] = field(default_factory=list)
    squash: "Change | None" = None  # This later commit took its place.

    @cached_property
    def marks(self) -> frozenset[int]:
        return frozenset(self.patch.marks)

    @property
    def authored(self) -> int:
        return min(one.authored for one in self.versions) if self.versions else self.made[0].commit.time

    @property
    def committed(self) -> int:
        return self.versions[0].committed if self.versions else self.made[-1].commit.time

    @property
    def subject(self) -> str:
        logged = (one.commit.subject for one in reversed(self.made))
        return self.versions[0].subject if self.versions else next(filter(None, logged), "")

    @property
    def successor(self) -> "Change":
        """Return the change that now stands for this one, which is itself unless it was squashed."""
        change = self
        while change.squash:
            change = change.squash
        return change


def group_versions(graph: Graph, dropped: Iterable[GitCommit], patches: Mapping[str, Patch]) -> list[Change]:
    """Group commits into changes, oldest first. `dropped` are commits that no branch has any more.

    An amend, a rebase and a cherry-pick all keep the author's date, so only commits of the same second are compared.
    """
    order = {sha: at for at, sha in enumerate(reversed(list(graph.commits)))}
    by_date: dict[int, list[Change]] = defaultdict(list)

    def rank(commit: GitCommit) -> tuple[bool, bool, int, str]:
        return commit.sha not in graph.merged, commit.sha not in graph.commits, -commit.committed, commit.sha

    for commit in sorted((*graph.commits.values(), *dropped), key=rank):
        patch, alike = patches.get(commit.sha, NO_PATCH), by_date[commit.authored]
        # A script may make thousands of commits in one second.
        twins = [one for one in alike[-200:] if _is_version(one, commit, patch, graph)]
        if twins:
            twin = max(twins, key=lambda one: (len(one.marks.intersection(patch.marks)), one.subject == commit.subject))
            twin.versions.append(commit)
        else:
            alike.append(Change([commit], patch, commit.sha in graph.commits))
    changes = (change for alike in by_date.values() for change in alike)
    return sorted(changes, key=lambda one: (one.authored, order.get(one.versions[0].sha, -1)))


def _is_version(change: Change, commit: GitCommit, patch: Patch, graph: Graph) -> bool:
    if any(commit.sha in one.parents or one.sha in commit.parents for one in change.versions):
        return False
    shared = len(change.marks.intersection(patch.marks))
    if shared and shared * 2 > min(len(change.marks), len(patch.marks)):
        return change.subject == commit.subject or bool(_long(change.marks.intersection(patch.marks)))
    # With other lines, it is an amend only if it has taken the other's place.
    are_both_merged = commit.sha in graph.merged  # Merged commits are grouped first, so the change is merged too.
    return change.subject == commit.subject and not are_both_merged


def find_squashes(changes: Sequence[Change], graph: Graph) -> None:
    """Link each change that is not itself merged to the later commit that holds it, if there is one."""
    by_sha = {version.sha: change for change in changes for version in change.versions}
    waiting = [one for one in changes if not _is_merged(one, graph)]
    by_mark, by_subject = defaultdict(list), defaultdict(list)
    for change in waiting:
        by_subject[change.subject].append(change)
        for mark in _long(change.marks) or change.marks:
            by_mark[mark].append(change)
    age = {change: at for at, change in enumerate(changes)}
    live = (one for one in changes if one.is_live) if waiting else ()
    for squash in sorted(live, key=lambda one: (not _is_merged(one, graph), one.committed)):
        shared = Counter(change for mark in by_mark.keys() & squash.marks for change in by_mark[mark])
        quoted = {change for line in _quoted_subjects(squash.versions[0]) for change in by_subject.get(line, ())}
        held = []
        for change in sorted({*shared, *quoted}, key=age.__getitem__):
            if _may_replace(squash, change, graph) and _holds(squash, change, shared[change], change in quoted, by_sha):
                change.squash = squash
                held.append(change)
        for change in held:
            _take_ancestors(change, squash, by_sha, graph)


def _may_replace(squash: Change, change: Change, graph: Graph) -> bool:
    """Return whether a commit came late enough to be a change's squash. Only a merged one outranks a live change."""
    is_free = change is not squash and not change.squash and not _is_merged(change, graph)
    is_later = squash.committed + 1000 > change.authored
    return is_free and is_later and (_is_merged(squash, graph) or not change.is_live)


def _holds(squash: Change, change: Change, shared: int, is_quoted: bool, by_sha: Mapping[str, Change]) -> bool:
    """Return whether a squash holds a change, of whose marks it has `shared`."""
    if is_quoted and (shared or not change.marks):
        # With no lines to go by, a subject is trusted only if it is too long to be anyone's.
        return bool(shared) or len(change.subject) >= 20
    if long := _long(change.marks):
        # The edits that stand in for a lost commit's patch include lines that were written over before it was made.
        return shared >= len(long) * (_SQUASHED_SHARE if change.versions else 0.5)
    parents = (by_sha.get(sha) for version in change.versions for sha in version.parents)
    follows = any(parent and parent.squash is squash for parent in parents)
    return bool(shared) and (change.marks == squash.marks or (follows and change.marks <= squash.marks))


def _take_ancestors(change: Change, squash: Change, by_sha: Mapping[str, Change], graph: Graph) -> None:
    """Add to a squash the earlier commits of a branch whose lines its later commits wrote over."""
    undone: set[int] = set()
    while change.versions and change.versions[0].parents:
        undone |= {mark ^ REMOVED for mark in change.marks}
        parent = by_sha.get(change.versions[0].parents[0])
        if not parent or not _may_replace(squash, parent, graph):
            return
        left = _long(parent.marks - undone) or parent.marks - undone
        # A fix of a line that the squash itself removes was applied on top of the parent, and not with it.
        is_on_top = any(mark ^ REMOVED in squash.marks for mark in _long(parent.marks) - left)
        if is_on_top or not parent.marks or len(left & squash.marks) < len(left) * _SQUASHED_SHARE:
            return
        parent.squash, change = squash, parent


def _quoted_subjects(commit: GitCommit) -> set[str]:
    """Return the lines of a message that may be the subjects of squashed commits, as forges and git list them."""
    listed = (line[2:].strip() for line in commit.body.splitlines() if line.startswith(("* ", "    ")))
    return {landing_of(commit).title, *listed} - {""} if len(commit.parents) < 2 else set()


def _is_merged(change: Change, graph: Graph) -> bool:
    return bool(change.versions) and change.versions[0].sha in graph.merged


def _long(marks: Set[int]) -> set[int]:
    return {mark for mark in marks if not mark & SHORT}
