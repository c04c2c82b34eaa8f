"""Finds the repositories at the folders that sessions worked in, and tells which of them are one project."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from daybook.git.authors import agrees
from daybook.git.program import find_git
from daybook.git.repository import Repository
from daybook.model import errors
from daybook.model.errors import GitError, UsageError
from daybook.readers.shell.forges import remote_of
from daybook.report.projects.folders import is_broad, upwards
from daybook.report.projects.remotes import owner_and_name
from daybook.report.work.traces import TracedCommit

_HASHES_TRIED = 100  # So many of a project's latest logged commits are looked for in another repository.
_NETWORK = ("//", "/net/", "/afs/")


class Disk:
    """Opens each repository once, and remembers why a folder has none that can be read."""

    def __init__(self, named: Iterable[Path]) -> None:
        """Open the repositories that `--repo` names, and raise UsageError if one is no repository."""
        self.repositories: dict[str, Repository] = {}  # by the folder that its worktrees share
        self.problems: dict[str, str] = {}  # Each is the code of a warning, by folder.
        self.named: dict[str, Repository | None] = {}
        self.at, self._open = cache(self._at), cache(self._opened)
        self._has_git = bool(find_git())
        for path in map(str, named):
            self.named[path] = self._open(path, True)
            if self.problems.get(path) in (errors.GIT_FOLDER_GONE, errors.GIT_NO_REPOSITORY) or not os.path.isdir(path):
                raise UsageError(f"--repo {path} is not a git repository")

    def _at(self, folder: str) -> Repository | None:
        """Return the repository that a logged folder lies in. A deleted worktree may lie in one that is still there."""
        # Merely looking at a network path can send the user's credentials to its host.
        if folder.startswith(_NETWORK) and not any(Path(folder).is_relative_to(one) for one in self.named):
            self.problems[folder] = errors.GIT_NETWORK_FOLDER
            return None
        above = upwards(folder) if os.path.isabs(folder) and "\0" not in folder else ()
        # A repository of dotfiles in a home folder would take in every project.
        top = next((one for one in above if not is_broad(one) and os.path.lexists(f"{one}/.git")), "")
        if top and (repository := self._open(top, False)):
            return repository
        is_there = os.path.isabs(folder) and os.path.isdir(folder)
        cause = self.problems[top] if top else errors.GIT_NO_REPOSITORY if is_there else errors.GIT_FOLDER_GONE
        self.problems[folder] = cause if self._has_git else errors.GIT_MISSING
        return None

    def _opened(self, folder: str, is_named: bool) -> Repository | None:
        # A git that hangs everywhere must not cost the time limit once for each project.
        if list(self.problems.values()).count(errors.GIT_TIMEOUT) > 2 and not self.repositories:
            self.problems[folder] = errors.GIT_TIMEOUT
            return None
        try:
            opened = Repository(folder, is_named=is_named)
            repository = self.repositories.get(opened.git_folder, opened)
            repository.add_worktree(opened)
        except GitError as error:
            self.problems[folder] = error.code
            return None
        return self.repositories.setdefault(repository.git_folder, repository)


@dataclass(eq=False)
class Project:
    """Checkouts and repositories that share one history."""

    checkouts: list[str] = field(default_factory=list)
    repositories: list[Repository] = field(default_factory=list)
    remotes: set[str] = field(default_factory=set)  # Each is an `owner/name`, or the path of a repository.
    commits: list[TracedCommit] = field(default_factory=list)  # These are its logged commits that have a hash.
    spans: list[tuple[int, int]] = field(default_factory=list)  # Each is the start and the end of some work in it.
    formerly: set[str] = field(default_factory=set)  # An earlier run found it to be one with these checkouts.

    def absorb(self, other: "Project") -> None:
        self.checkouts += other.checkouts
        self.repositories += [one for one in other.repositories if one not in self.repositories]
        self.remotes |= other.remotes
        self.commits += other.commits
        self.spans += other.spans
        self.formerly |= other.formerly


def origin_of(repository: Repository) -> str:
    """Return the address that a repository was cloned from. It may hold a token."""
    remotes = repository.remotes
    return remotes.get("origin") or (next(iter(remotes.values())) if len(remotes) == 1 else "")


def join_projects(logged: Sequence[Project], disk: Disk) -> list[Project]:
    """Join the projects that the logs tell apart where git shows them to be one, and add the other repositories."""
    projects = _joined_by_remote([*logged, *(Project([], [one]) for one in disk.repositories.values())])
    named = [one for one in disk.named.values() if one]
    holders = [one for one in projects if one.repositories]
    held = {holder: _logged_commits_in(holder, projects) for holder in holders}
    homes: dict[Project, Project] = {}
    for project in sorted(projects, key=lambda one: not one.repositories):
        others = (one for one in holders if project in held[one] and one not in homes)
        fitting = [one for one in others if _is_one(project, one, held, named)]
        counts = sorted((len(held[one][project]) for one in fitting), reverse=True)
        # Several repositories that have just the same commits of a project are forks of it.
        if fitting and counts[:1] != counts[1:2]:
            homes[project] = max(fitting, key=lambda one: len(held[one][project]))
    for project, home in homes.items():
        while home in homes:
            home = homes[home]
        home.absorb(project)
    return [one for one in projects if one not in homes]


def _is_one(
    project: Project,
    holder: Project,
    held: Mapping[Project, Mapping[Project, list[int]]],
    named: Collection[Repository],
) -> bool:
    """Return whether a project is the same as one whose repositories have some of its logged commits.

    A fork has the commits of its template, but not the template's later ones, and the template has none of the fork's.
    """
    is_named = any(one in named for one in holder.repositories)
    if not holder.checkouts:
        return is_named
    if project.repositories:
        return holder in held[project]
    has_recent = min(held[holder][project]) < 3
    was_renamed = max(end for _, end in project.spans) <= min(start for start, _ in holder.spans)
    return has_recent and (is_named or was_renamed or not project.remotes)


def _logged_commits_in(holder: Project, projects: Sequence[Project]) -> dict[Project, list[int]]:
    """Return which of each other project's logged commits a project's repositories have, numbered from the latest."""
    tried = {
        one: sorted(one.commits, key=lambda commit: -commit.time)[:_HASHES_TRIED]
        for one in projects
        if one is not holder
    }
    found = defaultdict(list)
    for repository in holder.repositories:
        try:
            resolved = repository.resolve_all(commit.sha for commits in tried.values() for commit in commits)
            known = {commit.sha: commit for commit in repository.commits(set(resolved.values()))}
        except GitError:
            continue  # It fails again when its history is read, and is warned of then.
        for project, commits in tried.items():
            for age, logged in enumerate(commits):
                if (commit := known.get(resolved.get(logged.sha, ""))) and agrees(logged, commit):
                    found[project].append(age)
    return dict(found)


def _joined_by_remote(projects: Iterable[Project]) -> list[Project]:
    """Join projects that have the same repository or remote, or of which one was cloned from the other."""
    joined: dict[Project, set[str]] = {}
    for project in projects:
        project.remotes.update(filter(None, map(_origin_key, project.repositories)))
        keys = {*project.remotes, *_own_paths(project), *(f"with {one}" for one in project.formerly)}
        for other in [other for other, known in joined.items() if not keys.isdisjoint(known)]:
            keys |= joined.pop(other)
            project.absorb(other)
        joined[project] = keys
    return list(joined)


def _own_paths(project: Project) -> Iterator[str]:
    for repository in project.repositories:
        yield from (repository.git_folder, repository.folder)


def _origin_key(repository: Repository) -> str:
    address = origin_of(repository)
    if remote := remote_of(address):
        return owner_and_name(remote)
    path = os.path.normpath(os.path.join(repository.folder, address.removeprefix("file://")))
    is_local = address and "://" not in address.removeprefix("file://") and not path.startswith(("\\\\", *_NETWORK))
    return os.path.realpath(path) if is_local else ""
