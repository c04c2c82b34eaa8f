"""Finds every folder that a session worked in, and folds each into a checkout as far as its own logs allow."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from daybook.model.combining import grouped
from daybook.model.findings import FoundCommit
from daybook.model.places import ELSEWHERE, SCRATCH, UNPLACED, Location
from daybook.model.work import BY_LINES, UNKNOWN_FOLDER, Clone, Commit, FileChange, PullRequest, Push
from daybook.report.findings import SessionFindings
from daybook.report.history import Dated, History
from daybook.report.projects import folders
from daybook.report.projects.remotes import owner_and_name, remote_of_pull
from daybook.report.work.pulls import NO_BRANCH


class Locations:
    """Tells where each of a session's records, git commands and file changes belongs."""

    def __init__(self, history: History) -> None:
        self._history, self.findings = history, SessionFindings(history)
        self.start = folders.project_folder(history.started_in, history.started_in)
        self._worktrees = {folders.normal(one.path): one.origin for log in history.logs for one in log.facts.worktrees}
        # A cached method would make a reference cycle, which keeps the session's facts in memory after its report.
        self._by_folder: dict[str, Location] = {}

    def of_folder(self, spelled: str) -> Location:
        """Return the location of a folder, given as a log spells it."""
        if spelled not in self._by_folder:
            self._by_folder[spelled] = self._of_folder(spelled)
        return self._by_folder[spelled]

    @property
    def started_in_git(self) -> bool:
        """Return whether the logs name a git branch for the folder that the session started in."""
        places = (place for log in self._history.logs for place in log.facts.places)
        return any(place.branch not in NO_BRANCH and place.cwd == self._history.started_in for place in places)

    def main(self, day: str) -> Location:
        """Return the location in which most of the day's messages were written."""
        return self.of_folder(self._history.place([day]).cwd)

    def of_command(self, found: Dated[Commit] | Dated[PullRequest] | Dated[Push]) -> Location:
        """Return the location of a commit, a push or a pull request."""
        if isinstance(found.fact, PullRequest) and found.fact.url:
            return self._pulls[found.fact.url]
        if isinstance(found.fact, PullRequest) and found.fact.repository:
            return self._ran_at(found)._replace(remote=found.fact.repository)
        location = self._ran_at(found)
        if location.outside == UNPLACED and isinstance(found.fact, Commit):
            commit = self.findings.commit_of(found)
            return self.of_folder(commit.checkout) if commit else location
        return location

    @cached_property
    def unlogged_commits(self) -> list[tuple[FoundCommit, str, list[Location]]]:
        """List the commits that git found by their lines, each with its day and the folders of its changed files."""
        found, days = [], list(self._history.tallies)
        for commit in self.findings.commits if days else ():
            if commit.evidence == BY_LINES:
                authored, top = self._history.clock.day(commit.author_time), self.of_folder(commit.checkout)
                changed = sorted({posixpath.normpath(posixpath.join(top.folder, name)) for name in commit.folders})
                locations = [
                    top._replace(folder=one)
                    if folders.lies_in(one, top.folder)
                    else Location(one, top.checkout, ELSEWHERE)
                    for one in changed
                ]
                found.append((commit, max((day for day in days if day <= authored), default=days[0]), locations))
        return found

    @cached_property
    def changed_files(self) -> list[tuple[Dated[FileChange], str, Location]]:
        """List the session's changes to files, each with the file's full path and its location."""
        changes, of_file = self._history.dated(lambda facts: facts.file_changes), cache(self._of_file)
        return [(found, *of_file(found.fact.path, found.place.cwd)) for found in changes]

    def _of_file(self, path: str, cwd: str) -> tuple[str, Location]:
        """Return a changed file's full path, and its location, which need not be where the session was at the time."""
        at, path, cwd = self.of_folder(cwd), folders.normal(path), folders.normal(cwd)
        is_whole = folders.is_absolute(path) or (cwd and folders.lies_in(path, cwd))
        path = posixpath.normpath(path if is_whole else posixpath.join(cwd, path))
        folder = posixpath.dirname(path)
        if not folders.is_absolute(folder) and not folders.lies_in(folder, at.checkout):
            return path, at
        above = [one for one in self._checkouts if folders.lies_in(folder, one)]
        if checkout := max(above, key=len, default="") or folders.worktree_of(folder)[0]:
            return path, Location(folder, checkout)
        if folder == at.checkout:  # The session may be in a home folder, for example.
            return path, at
        if self._is_scratch(folder):
            return path, self._in_scratch(folder, at.checkout)
        return path, Location(folder, at.checkout, ELSEWHERE)

    @cached_property
    def by_day(self) -> dict[str, set[Location]]:
        """Return all the locations in which the session worked on each day."""
        history, days = self._history, defaultdict(set)
        for log in history.logs:
            for day, place in set(zip(log.days, log.places, strict=True)):
                days[day].add(self.of_folder(log.facts.places[place].cwd))
        for command in self._commands():
            days[command.day].add(self.of_command(command))
        for change, _, location in self.changed_files:
            days[change.day].add(location)
        for commit, day, changed in self.unlogged_commits:
            if commit.counts_here:
                days[day].update([self.of_folder(commit.checkout), *changed])
        return days

    def worktrees(self) -> list[tuple[str, str]]:
        """List each checkout that the logs call a worktree, with the checkout that it was entered from."""
        pairs = {(self.of_folder(path).checkout, self.of_folder(to).checkout) for path, to in self._worktrees.items()}
        return sorted(pair for pair in pairs if pair[0] != pair[1])

    def _of_folder(self, spelled: str) -> Location:
        folder = folders.normal(spelled or self._history.started_in)
        checkout = folders.project_folder(folder, self._history.started_in)
        if checkout != self.start:
            if worktree := next((path for path in self._worktrees if folders.lies_in(folder, path)), ""):
                return Location(folder, folders.project_folder(worktree, ""))
            if self._is_scratch(folder):
                return self._in_scratch(folder, self.start)
        return Location(folder, checkout)

    def _ran_at(self, found: Dated[Commit] | Dated[PullRequest] | Dated[Push]) -> Location:
        """Return the location in which a git command ran."""
        here = self.of_folder(found.place.cwd)
        if found.fact.folder == UNKNOWN_FOLDER:
            return Location(here.folder, here.checkout, UNPLACED)
        location = self.of_folder(found.fact.folder or found.place.cwd)
        if not location.outside:
            return location
        # A repository that was tried out in a temporary folder belongs with what the session was doing.
        location, clone = self._in_scratch(location.folder, here.checkout), self._clone_at(location.folder)
        is_unknown = clone and not (clone.remote or clone.source) and isinstance(found.fact, Commit)
        return location._replace(outside=UNPLACED) if is_unknown else location

    def _in_scratch(self, folder: str, checkout: str) -> Location:
        """Return the location of a temporary folder, which counts for `checkout` unless it is a copy of another."""
        clone = self._clone_at(folder)
        if clone and clone.source:
            checkout = folders.project_folder(clone.source, self._history.started_in)
        return Location(folder, checkout, SCRATCH, clone.remote if clone else "")

    def _clone_at(self, folder: str) -> Clone | None:
        """Return the temporary repository that a folder lies in, traced through clones of clones to its origin."""
        clone = None
        for _ in range(len(self._clones)):
            above = [self._clones[one] for one in folders.upwards(_unprivate(folder)) if one in self._clones]
            if not above:
                return clone and Clone(clone.folder)
            clone = next((one for one in above if one.remote or one.source), above[0])
            folder = folders.normal(clone.source)
            if not folder or folders.lies_in(folder, self.start) or not self._is_scratch(folder):
                return clone
        return clone and Clone(clone.folder)

    @cached_property
    def _clones(self) -> dict[str, Clone]:
        """Return the repositories in temporary folders. A folder that had several origins has none that is known."""
        made = [clone for log in self._history.logs for clone in log.facts.clones]
        pushes = self._history.dated(lambda facts: facts.pushes)
        pushed = [Clone(push.fact.folder or push.place.cwd, push.fact.remote) for push in pushes]
        clones = {_unprivate(clone.folder): Clone(clone.folder) for clone in made}
        for evidence in (pushed, made):  # How a clone was made outranks where it pushed to.
            known = (
                one for one in evidence if (one.remote or one.source) and self._is_scratch(folders.normal(one.folder))
            )
            for folder, alike in grouped(known, lambda one: _unprivate(one.folder)).items():
                is_one = len({(owner_and_name(one.remote), one.source) for one in alike}) == 1
                clones[folder] = alike[0] if is_one else Clone(folder)
        return clones

    @cached_property
    def _pulls(self) -> dict[str, Location]:
        """Return the location of each pull request, by its address.

        A link is repeated wherever the session goes next, so its own record does not place it.
        A pull request is where it was opened, else where its remote was pushed to from, else where it was first seen.
        """
        pushed = defaultdict(list)
        for push in self._history.dated(lambda facts: facts.pushes):
            if push.fact.folder != UNKNOWN_FOLDER:
                pushed[owner_and_name(push.fact.remote)].append(self._ran_at(push))
        locations: dict[str, Location] = {}
        pulls = self._history.dated(lambda facts: facts.pull_requests)
        for pull in sorted(pulls, key=lambda one: (one.fact.is_link, not one.fact.folder, one.time)):
            location, sources = self._ran_at(pull), pushed[owner_and_name(remote_of_pull(pull.fact.url))]
            is_placed = (
                pull.fact.folder or not pull.fact.is_link or any(s.checkout == location.checkout for s in sources)
            )
            location = location if is_placed or not sources else sources[0]
            clone = self._clone_at(location.folder)
            if pull.fact.is_link or pull.fact.is_directed or (location.outside and not (clone and clone.source)):
                remote = remote_of_pull(pull.fact.url) or pull.fact.repository
                location = location._replace(remote=remote) if remote else location._replace(outside=UNPLACED)
            locations.setdefault(pull.fact.url, location)
        return locations

    def _is_scratch(self, folder: str) -> bool:
        homes = (folders.normal(stored.home) for stored in self._history.files[:1])
        return folders.is_scratch(folder) or any(folders.lies_in(folder, home) for home in homes)

    def _commands(self) -> Iterator[Dated[Commit] | Dated[PullRequest]]:
        yield from self._history.dated(lambda facts: facts.commits)
        yield from self._history.dated(lambda facts: facts.pull_requests)

    @cached_property
    def _checkouts(self) -> set[str]:
        """Return the session's checkouts that a changed file may be counted for."""
        visited = (self.of_folder(place.cwd) for log in self._history.logs for place in log.facts.places)
        locations = {*visited, *map(self.of_command, self._commands())}
        # A folder above the start, such as the one that holds all projects, would take in every other project.
        return {
            location.checkout
            for location in locations
            if not folders.is_broad(location.checkout)
            and (location.checkout == self.start or not folders.lies_in(self.start, location.checkout))
        }


def _unprivate(folder: str) -> str:
    """Return one spelling of a temporary folder, since macOS has each under `/private` too."""
    return folders.normal(folder).removeprefix("/private")
