"""Matches one project's commits to its sessions, and says what came of each commit and pull request."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from daybook.git.authors import Edit, Lines, Share, agrees, place_logged
from daybook.git.changes import Change, Made, find_squashes, group_versions
from daybook.git.graph import Graph, Landing, landing_of
from daybook.git.patches import REMOVED, Patch
from daybook.git.repository import GitCommit, Repository
from daybook.model.findings import FoundCommit, FoundPull
from daybook.model.work import BY_LINES, BY_LOG, MERGED, REVERTED, UNKNOWN, UNMERGED
from daybook.report.projects.folders import lies_in
from daybook.report.projects.remotes import owner_and_name, remote_of_pull
from daybook.report.work.traces import TracedPull

_MARGIN_MS = 86_400_000  # History is read from this long before the first session, since clocks differ.
_MOST_FOLDERS = 50

PatchSource = Callable[[Sequence[GitCommit]], Mapping[str, Patch]]


class Mention(NamedTuple):
    """A pull request that a session opened or worked on."""

    session: str
    checkout: str
    pull: TracedPull


@dataclass
class Evidence:
    """What the logs and earlier runs know of the work in one project."""

    edits: list[Edit] = field(default_factory=list)
    made: list[Made] = field(default_factory=list)
    pulls: list[Mention] = field(default_factory=list)
    earlier: dict[str, FoundCommit] = field(default_factory=dict)  # These are earlier findings, by hash.
    remotes: set[str] = field(default_factory=set)  # Each is an `owner/name` of the project.
    since: int = 0  # This is when its first session began.


class Match:
    """Reads a project's history since its first session, and holds what is found for each session."""

    def __init__(self, repositories: Sequence[Repository], evidence: Evidence, patches_of: PatchSource) -> None:
        self._repositories, self._evidence = repositories, evidence
        self.commits: dict[str, list[FoundCommit]] = defaultdict(list)
        self.pulls: dict[str, list[FoundPull]] = defaultdict(list)
        self.has_unread = False
        """It is true if a session's work lies in a commit that is too large to read, or binary."""
        resolved, named = self._named_commits()
        self._graph = self._read_graph(resolved, named)
        dropped = self._dropped(named)
        has_work = evidence.edits or evidence.made
        patches = patches_of([*self._graph.commits.values(), *dropped]) if has_work else {}
        # What is not seen to be merged may yet be, if some of the history is missing.
        self.is_whole = all(one.sha in patches for one in self._graph.commits.values() if has_work)
        is_shallow = all(one.is_shallow for one in repositories)
        self._is_sure = self.is_whole and bool(self._graph.defaults) and not is_shallow
        changes = group_versions(self._graph, dropped, patches)
        changes += place_logged(evidence.made, changes, resolved, evidence.edits)
        changes.sort(key=lambda change: change.authored)
        find_squashes(changes, self._graph)
        self._note_reverts(changes)
        self._on_branch: dict[str, list[FoundCommit]] = defaultdict(list)
        self._find_commits(changes)
        self._find_pulls()
        self.overtaken = self._overtaken(changes)

    def _named_commits(self) -> tuple[dict[str, str], dict[str, GitCommit]]:
        """Look up the hashes in the logs and in earlier findings. Git keeps a commit for a while after its branch."""
        wanted = {*(one.commit.sha for one in self._evidence.made), *self._evidence.earlier}
        resolved, named = dict[str, str](), dict[str, GitCommit]()
        for repository in self._repositories:
            found = repository.resolve_all(wanted - resolved.keys())
            named |= {commit.sha: commit for commit in repository.commits(set(found.values()))}
            resolved |= found
        return resolved, named

    def _read_graph(self, resolved: Mapping[str, str], named: Mapping[str, GitCommit]) -> Graph:
        logged = ((one.commit, named.get(resolved.get(one.commit.sha, ""))) for one in self._evidence.made)
        self._logged = {commit.sha for one, commit in logged if commit and agrees(one, commit)}
        since = min([self._evidence.since, *(named[sha].committed for sha in self._logged)]) - _MARGIN_MS
        commits = {one.sha: one for repository in self._repositories for one in repository.commits_since(since)}
        return Graph(commits, [branch for repository in self._repositories for branch in repository.branches])

    def _dropped(self, named: Mapping[str, GitCommit]) -> list[GitCommit]:
        """List the commits that no branch has, but that a log names or whose finding must be kept.

        A finding is not kept if its branch was rewritten without it, since the branch then says what became of it.
        """
        branches = {branch.name for branch in self._graph.branches}
        self._kept = {
            sha: found
            for sha, found in self._evidence.earlier.items()
            if sha not in self._graph.commits and not (sha in named and found.branch in branches)
        }
        remembered = {
            sha: GitCommit(sha, found.author_time, found.commit_time, (), found.subject)
            for sha, found in self._kept.items()
            if found.commit_time
        }
        shas = {*remembered, *self._logged} - self._graph.commits.keys()
        return [named.get(sha) or remembered[sha] for sha in sorted(shas)]

    def _note_reverts(self, changes: Sequence[Change]) -> None:
        """Tell the graph what each revert undoes, by the hash that it names or else by its patch."""
        graph = self._graph
        by_start = {version.sha[:7]: change for change in changes for version in change.versions}
        for revert, sha in graph.named_as_reverted():
            change = by_start.get(sha[:7])
            for version in change.successor.versions if change else ():
                if version.committed <= graph.commits[revert].committed:
                    graph.note_revert(revert, version.sha)
        by_marks: dict[frozenset[int], str] = {}
        for change in changes:
            if change.versions and change.marks and (sha := change.versions[0].sha) in graph.merged:
                if change.subject.lower().startswith("revert"):
                    graph.note_revert(sha, by_marks.get(frozenset(mark ^ REMOVED for mark in change.marks), ""))
                by_marks[change.marks] = sha

    def _find_commits(self, changes: Sequence[Change]) -> None:
        lines = Lines(self._evidence.edits)
        squashed: dict[Change, set[str]] = defaultdict(set)  # Each squash has the sessions of the commits it holds.
        for change in changes:
            if not change.versions and not change.squash:
                continue
            shares = lines.take(change) if change.versions else lines.take_lost(change)
            makers = list(dict.fromkeys(one.session for one in change.made))
            writers = {session for session, share in shares.items() if share.is_enough} - squashed[change]
            sessions = [*makers, *sorted(writers - {*makers}, key=lambda one: (-shares[one].lines, one))]
            if sessions:  # Once a commit is known to be an agent's, a few lines are enough to share in it.
                sessions += sorted(
                    one for one in shares.keys() - {*sessions} - squashed[change] if shares[one].lines > 2
                )
            if change.squash:
                squashed[change.successor].update(sessions)
            unread = change.patch.unread
            self.has_unread |= bool(unread) and (bool(makers) or any(map(lines.was_edited, unread)))
            for session in sessions:
                found = self._found(change, session, shares.get(session, Share((), 0, False)))
                self.commits[session].append(found._replace(counts_here=session == sessions[0]))
                for branch in {found.branch, *(one.commit.branch for one in change.made)} - self._graph.defaults:
                    self._on_branch[branch].append(found)

    def _found(self, change: Change, session: str, share: Share) -> FoundCommit:
        made = [one for one in change.made if one.session == session]
        checkout = made[0].checkout if made else share.edits[-1].checkout
        sha = change.versions[0].sha if change.versions else change.made[-1].commit.sha
        state, landing, merged_as = self._outcome(change)
        if (kept := self._kept.get(sha)) and state == UNKNOWN:
            state, landing, merged_as = kept.state, Landing(kept.pull, kept.branch), kept.merged_as
        branches = [
            landing.branch,
            *(self._graph.landing(version.sha).branch for version in change.versions),
            kept.branch if kept else "",
            *(one.commit.branch for one in reversed(change.made)),
            min(self._graph.defaults) if sha in self._graph.merged else "",
        ]
        return FoundCommit(
            sha,
            change.subject,
            BY_LOG if made else BY_LINES,
            state,
            checkout,
            change.authored,
            made=[one.commit.record for one in made],
            made_as=list(dict.fromkeys(one.commit.sha for one in made if one.commit.sha)),
            edits=list(dict.fromkeys(edit.record for edit in share.edits)),
            lines=share.lines,
            branch=next(filter(None, branches), ""),
            folders=self._folders(change, checkout, share),
            pull=landing.pull,
            commit_time=change.committed if change.versions else 0,
            merged_as=merged_as,
        )

    def _outcome(self, change: Change) -> tuple[str, Landing, str]:
        """Return a change's state, how it came in, and the hash of its squash if it has one."""
        graph, now = self._graph, change.successor
        shas = [version.sha for version in now.versions]
        landings = [graph.landing(sha) for sha in shas]
        landing = next((one for one in landings if one.pull), landings[0])
        if merged := [sha for sha in shas if sha in graph.merged]:
            state = REVERTED if graph.is_reverted(merged[0]) else MERGED
        else:
            state = UNMERGED if now.is_live and self._is_sure else UNKNOWN
        return state, landing, shas[0] if change.squash else ""

    def _folders(self, change: Change, checkout: str, share: Share) -> list[str]:
        """List the folders of a change's files, relative to a checkout, which need not be the top of the repository."""
        paths = change.patch.added
        tops = (edit.path[: -len(path) - 1] for edit in share.edits for path in paths if edit.path.endswith(f"/{path}"))
        above = (one.folder for one in self._repositories if lies_in(checkout, one.folder))
        top = next((one for one in (*above, *tops) if lies_in(checkout, one) or lies_in(one, checkout)), checkout)
        folders = {posixpath.relpath(f"/{top}/{posixpath.dirname(path)}", f"/{checkout}") for path in paths}
        return sorted("" if folder == "." else folder for folder in folders)[:_MOST_FOLDERS]

    def _overtaken(self, changes: Sequence[Change]) -> dict[str, list[int]]:
        """List, by session, the records of the edits that no commit holds, though a later one changed their file.

        Such an edit was most likely undone or written over, so it is not waiting to be committed.
        """
        latest = {path: change.authored for change in changes for path in change.patch.added}
        held = {record for commits in self.commits.values() for found in commits for record in found.edits}
        records = defaultdict(list)
        for edit in (edit for edit in self._evidence.edits if edit.record not in held):
            names = edit.path.split("/")  # An edit has a full path, and a commit only its end.
            if any(latest.get("/".join(names[at:]), 0) > edit.time for at in range(len(names))):
                records[edit.session].append(edit.record)
        return records

    def _find_pulls(self) -> None:
        branches = {one.pull.url: one.pull.branch for one in self._evidence.pulls if one.pull.url and one.pull.branch}
        for session, checkout, pull in self._evidence.pulls:
            named = owner_and_name(remote_of_pull(pull.url) or pull.repository)
            # Another repository's pull request may have the same number as one of ours.
            if pull.number and (not named or named in self._evidence.remotes or not self._evidence.remotes):
                state, title = self._pull_outcome(pull.number, branches.get(pull.url, pull.branch))
                state = MERGED if pull.is_merged and state != REVERTED else state
                self.pulls[session].append(FoundPull(pull.url, pull.number, state, checkout, title))

    def _pull_outcome(self, number: int, branch: str) -> tuple[str, str]:
        """Return a pull request's state and title, by the commit that names it or else by the commits of its branch."""
        graph = self._graph
        if sha := graph.pulls.get(number):
            own = (one for found in self.commits.values() for one in found if one.pull == number)
            is_reverted = graph.is_reverted(sha) or {one.state for one in own} == {REVERTED}
            return REVERTED if is_reverted else MERGED, landing_of(graph.commits[sha]).title
        states = set(self._states_on(branch)) if branch and branch not in graph.defaults else set()
        return next((state for state in (UNMERGED, MERGED, REVERTED) if state in states), UNKNOWN), ""

    def _states_on(self, branch: str) -> Iterator[str]:
        """Yield the states of a branch's commits, leaving out those that came in by another pull request."""
        if found := self._on_branch.get(branch):
            yield from (one.state for one in found if not one.pull)
        elif self._is_sure:
            tips = (one.sha for one in self._graph.branches if one.name == branch and one.sha in self._graph.commits)
            yield from (MERGED if sha in self._graph.merged else UNMERGED for sha in tips)
