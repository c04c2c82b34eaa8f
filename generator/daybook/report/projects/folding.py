"""Folds folders into projects, by what all sessions' logs say of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from daybook.model.places import ELSEWHERE, HIDDEN_FOLDER, UNPLACED, Location, Placement
from daybook.report.outlines import Outline
from daybook.report.projects import folders
from daybook.report.projects.names import project_names
from daybook.report.projects.remotes import main_remote, owner_and_name


class ProjectFilter(NamedTuple):
    """The globs that choose which projects a report shows."""

    wanted: Sequence[str] = ()
    excluded: Sequence[str] = ()
    digest: str = ""  # empty when every project is shown


class Checkouts:
    """Knows which checkout each location belongs to, and which repository each checkout belongs to."""

    def __init__(self, outlines: Collection[Outline]) -> None:
        self._mains = {day.project for outline in outlines for day in outline.days}
        in_git = {outline.repository for outline in outlines} - {""}
        self._in_git = {folders.identity(one): one for one in sorted(in_git) if not folders.is_broad(one)}
        self._origins = dict(sorted(link for outline in outlines for link in outline.worktrees))
        self.of, self.repository = cache(self._of), cache(self._repository)
        self.remotes: dict[str, Counter[str]] = defaultdict(Counter)  # by repository
        for checkout, remote, count in (found for outline in outlines for found in outline.remotes):
            self.remotes[self.repository(self.of(Location(checkout, checkout)))][remote] += count

    def passes(self, location: Location, rules: ProjectFilter) -> bool:
        """Return whether the project filter lets a report show work that was done at this location."""
        checkout = self.of(location)
        repository = self.repository(checkout)
        if location.outside == UNPLACED or (location.remote and not self._has_remote(repository, location.remote)):
            return False
        tested = {checkout, repository, *folders.upwards(location.folder), *folders.upwards(repository)}
        tested.update(folders.upwards(folders.outside_worktree(location.folder)))
        if any(folders.matches(folder, rules.excluded) for folder in tested):
            return False
        if not rules.wanted:
            return True
        is_elsewhere = location.outside == ELSEWHERE and not self._known_above(location.folder)
        if is_elsewhere and not any(
            folders.matches(folder, rules.wanted) for folder in folders.upwards(location.folder)
        ):
            return False
        return folders.matches(checkout, rules.wanted) or folders.matches(repository, rules.wanted)

    def _has_remote(self, repository: str, remote: str) -> bool:
        """Return whether a remote is the repository's own or, if that is not known, one that it has sent work to."""
        counts = self.remotes.get(repository, Counter())
        return owner_and_name(remote) in map(owner_and_name, [own] if (own := main_remote(counts)) else counts)

    def _of(self, location: Location) -> str:
        """Return the checkout that a location belongs to, given what all sessions know."""
        if location.outside:
            return self._known_above(location.folder) or location.checkout
        if location.checkout in self._mains or location.checkout in self._origins:
            return location.checkout
        return self._known_above(location.checkout) or location.checkout

    def _known_above(self, folder: str) -> str:
        """Return the nearest git checkout at or above this folder in which some session started."""
        above = (self._in_git.get(folders.identity(one)) for one in folders.upwards(folder))
        return next(filter(None, above), "")

    def _repository(self, checkout: str) -> str:
        """Follow a worktree back to its repository. Any other checkout is its own repository."""
        seen = set()
        while checkout not in seen:
            seen.add(checkout)
            checkout = self._origins.get(checkout) or folders.worktree_of(checkout)[1] or checkout
        return checkout


def placements(
    checkouts: Checkouts, allowed: Iterable[str], shown: Collection[str], aliases: Mapping[str, str]
) -> dict[str, Placement]:
    """Assign each shown checkout to a named project.

    `allowed` are all the checkouts that pass the filter, oldest first, and `shown` those used in the report's days.
    """
    by_alias = defaultdict(list)  # What the user has set apart stays apart.
    for repository in dict.fromkeys(map(checkouts.repository, allowed)):
        by_alias[_alias([repository], aliases)].append(repository)
    groups = {one: group for own in by_alias.values() for one, group in _groups(own, checkouts.remotes).items()}
    members = defaultdict(list)
    for checkout in sorted(shown):
        members[groups[checkouts.repository(checkout)]].append(checkout)
    given = {g.folder: alias for g, inside in members.items() if (alias := _alias([g.folder, *inside], aliases))}
    names = project_names({g.folder: g.remote for g in sorted(members, key=lambda g: g.age)}, given)
    return {
        checkout: Placement(
            names[group.folder],
            checkout,
            "" if checkouts.repository(checkout) == checkout else checkouts.repository(checkout),
            group.remote,
            group.folder in given,
        )
        for group in sorted(members, key=lambda group: group.age)
        for checkout in members[group]
    }


def _alias(paths: Sequence[str], aliases: Mapping[str, str]) -> str:
    """Return the first alias whose glob matches any of the paths, or an empty string."""
    return next((name for glob, name in aliases.items() if any(folders.matches(one, [glob]) for one in paths)), "")


class _Group(NamedTuple):
    """The repositories that make up one project."""

    repositories: tuple[str, ...]
    remote: str
    age: int  # 0 for the oldest

    @property
    def folder(self) -> str:
        """Return the repository that the project is named after."""
        name = self.remote.rpartition("/")[2].casefold()
        return min(self.repositories, key=lambda one: folders.basename(one).casefold() != name)


def _groups(repositories: Sequence[str], remotes: Mapping[str, Counter[str]]) -> dict[str, _Group]:
    """Map each repository to its project, joining those that share a remote or are one folder in several homes."""
    spelled: dict[str, list[int]] = defaultdict(list)
    for age, repository in enumerate(repositories):
        spelled[folders.identity(repository)].append(age)
    by_key: dict[str, list[_Group]] = defaultdict(list)
    for key, ages in spelled.items():
        same = tuple(repositories[age] for age in ages)
        remote = main_remote(sum((remotes.get(one, Counter()) for one in same), Counter()))
        by_key[f"remote {owner_and_name(remote)}" if remote else key].append(_Group(same, remote, ages[0]))
    groups = [_joined(alike) for alike in by_key.values()]
    # People keep one repository at the same path in their homes, or at least under the same name.
    for name_of in (folders.from_home, folders.basename):
        same_named = defaultdict(list)
        for group in groups:
            is_in_a_home = folders.home_of(group.folder) and not group.folder.startswith(HIDDEN_FOLDER)
            same_named[name_of(group.folder) if is_in_a_home else group].append(group)
        groups = [one for alike in same_named.values() for one in ([_joined(alike)] if _are_one(alike) else alike)]
    return {repository: group for group in groups for repository in group.repositories}


def _are_one(same_named: Sequence[_Group]) -> bool:
    """Return whether groups of one name are one project: each is in another home, and at most one has a remote."""
    homes = [home for group in same_named for home in set(map(folders.home_of, group.repositories))]
    return len(homes) == len(set(homes)) and sum(bool(group.remote) for group in same_named) < 2


def _joined(groups: Sequence[_Group]) -> _Group:
    groups = sorted(groups, key=lambda group: group.age)
    remote = next((group.remote for group in groups if group.remote), "")
    return _Group(tuple(one for group in groups for one in group.repositories), remote, groups[0].age)
