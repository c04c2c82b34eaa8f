"""Folds folders into projects, by what all sessions' logs say of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from daybook.model.places import HIDDEN_FOLDER, Location, Placement
from daybook.report.outlines import Outline
from daybook.report.projects import folders
from daybook.report.projects.names import project_names
from daybook.report.projects.remotes import main_remote, owner_and_name


class Group(NamedTuple):
    """The repositories that make up one project."""

    repositories: tuple[str, ...]
    remote: str
    age: int  # 0 for the oldest

    @property
    def folder(self) -> str:
        """Return the repository that the project is named after."""
        name = self.remote.rpartition("/")[2].casefold()
        return min(self.repositories, key=lambda one: folders.basename(one).casefold() != name)


class Checkouts:
    """Knows which checkout each location belongs to, and which repository and project each checkout belongs to."""

    def __init__(
        self,
        outlines: Collection[Outline],
        clones: Iterable[tuple[str, str]] = (),
        remotes: Mapping[str, str] | None = None,
    ) -> None:
        """Learn from the outlines, oldest first.

        `clones` pairs folders that are known to be one project, and `remotes` has those of the folders' repositories.
        """
        self._outlines = outlines
        self._mains = {day.project for outline in outlines for day in outline.days}
        in_git = {outline.repository for outline in outlines} - {""}
        self._in_git = {folders.identity(one): one for one in sorted(in_git) if not folders.is_broad(one)}
        self._entered_from = dict(sorted(link for outline in outlines for link in outline.worktrees))
        self._clones = {*clones, *(pair for outline in outlines for pair in outline.clones)}
        self.of, self.repository, self._root = cache(self._of), cache(self._repository), cache(self._root_of)
        self.remotes, self._origins = self._evidence(self.repository)  # by repository
        for folder, remote in (remotes or {}).items():
            if not self.remotes.get(repository := self._repository_at(folder)):
                self.remotes[repository] = Counter([remote])

    @cached_property
    def locations(self) -> list[Location]:
        """List every location of every session, oldest first."""
        days = (day for outline in self._outlines for day in outline.days)
        return list(dict.fromkeys(location for day in days for location in day.locations))

    @cached_property
    def every(self) -> list[str]:
        """List every checkout, oldest first."""
        return list(dict.fromkeys(map(self.of, self.locations)))

    @cached_property
    def projects(self) -> dict[str, Group]:
        """Map every repository to its whole project, whatever the filter and the aliases are."""
        return self.groups(list(dict.fromkeys(map(self.repository, self.every))))

    def remotes_of(self, repository: str) -> set[str]:
        """Return the `owner/name` of each remote that is known to be that of a repository's project."""
        clones = self.projects[repository].repositories if repository in self.projects else ()
        return {key for one in clones for key in _keys(self.remotes.get(one), self._origins.get(one))}

    def known_above(self, folder: str) -> str:
        """Return the nearest git checkout at or above this folder in which some session started."""
        above = (self._in_git.get(folders.identity(one)) for one in folders.upwards(folder))
        return next(filter(None, above), "")

    def possible_sources(self, checkout: str) -> list[str]:
        """List the repositories that a worktree of Codex's or Conductor's may be from. Its path has only their name."""
        root = self._root(checkout)
        if not (stand_in := folders.managed_worktree(root)[1]):
            return []
        own, namesakes = self._hints[root], self._namesakes[_home_and_name(stand_in)]
        proven = [one for one in namesakes if own & self._hints[one]]
        return proven or [one for one in namesakes if not (own and self._hints[one])]

    def groups(self, repositories: Sequence[str]) -> dict[str, Group]:
        """Map each of these repositories, which come oldest first, to its project."""
        spelled: dict[str, list[int]] = defaultdict(list)
        for age, repository in enumerate(repositories):
            spelled[folders.identity(folders.normal(repository))].append(age)
        links = [(self._repository_at(one), self._repository_at(other)) for one, other in self._clones]
        groups = []
        for ages in spelled.values():
            same = tuple(repositories[age] for age in ages)
            counts = sum((self.remotes.get(one, Counter()) for one in same), Counter())
            origins = {origin for one in same for origin in self._origins.get(one, ())}
            groups.append(Group(same, main_remote(counts), ages[0]))
            links += [(same[0], one) for one in (*same, *(f"remote {key}" for key in _keys(counts, origins)))]
        leaders, linked = _leaders(links), defaultdict(list)
        for group in groups:
            linked[leaders[group.repositories[0]]].append(group)
        groups = _across_homes([_joined(alike) for alike in linked.values()])
        return {repository: group for group in groups for repository in group.repositories}

    def _of(self, location: Location) -> str:
        """Return the checkout that a location belongs to, given what all sessions know."""
        if location.outside:
            return self.known_above(location.folder) or location.checkout
        if location.checkout in self._mains or location.checkout in self._entered_from:
            return location.checkout
        return self.known_above(location.checkout) or location.checkout

    def _repository_at(self, folder: str) -> str:
        return self.repository(self.of(Location(folder, folder)))

    def _root_of(self, checkout: str) -> str:
        """Follow a worktree back for as long as a log or its path says where it is from."""
        seen = set()
        while checkout not in seen:
            seen.add(checkout)
            managed, stand_in = folders.managed_worktree(checkout)
            told = self._entered_from.get(checkout, stand_in)  # A card may have only the stand-in.
            checkout = told if told != stand_in else managed or folders.worktree_of(checkout)[1] or checkout
        return checkout

    def _repository(self, checkout: str) -> str:
        """Follow a worktree back to its repository. Any other checkout is its own repository."""
        root = self._root(checkout)
        if chats := folders.chats_folder(root):
            return root if self._hints[root] else chats
        if not (stand_in := folders.managed_worktree(root)[1]):
            return root
        if len(sources := self.possible_sources(root)) == 1:
            return sources[0]
        return root if stand_in in self._contested else stand_in

    def _evidence(self, owner: Callable[[str], str]) -> tuple[dict[str, Counter[str]], dict[str, set[str]]]:
        """Return the counts of remotes, and the origins that logs name, by the folder that `owner` gives a checkout."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        origins = defaultdict(set)
        for outline in self._outlines:
            for checkout, remote, count in outline.remotes:
                counts[owner(self.of(Location(checkout, checkout)))][remote] += count
            for checkout, origin in outline.origins:
                key = origin if folders.is_absolute(origin) else owner_and_name(origin)
                origins[owner(self.of(Location(checkout, checkout)))].add(key)
        return counts, origins

    @cached_property
    def _hints(self) -> dict[str, set[str]]:
        """Map each folder that `_root_of` gives to its main remote and every origin that it has had."""
        counts, hints = self._evidence(self._root)
        for root, own in counts.items():
            hints[root] |= _keys(own, None)
        return hints

    @cached_property
    def _namesakes(self) -> dict[tuple[str, str], list[str]]:
        """List the repositories in which sessions started, by home and name. A card does not say if one is in git."""
        found = defaultdict(list)
        on_cards = (one for one in self._mains if one.startswith("~"))
        for root in sorted(set(map(self._root, (*self._in_git.values(), *on_cards)))):
            if not folders.managed_worktree(root)[0]:
                found[_home_and_name(root)].append(root)
        return found

    @cached_property
    def _contested(self) -> set[str]:
        """Return the stand-ins, as `managed_worktree` gives them, whose worktrees are from different remotes."""
        hints = defaultdict(list)
        for root, own in self._hints.items():
            if own:
                hints[folders.managed_worktree(root)[1]].append(own)
        return {stand_in for stand_in, each in hints.items() if not set.intersection(*each)}


def placements(
    checkouts: Checkouts, allowed: Iterable[str], shown: Collection[str], aliases: Mapping[str, str]
) -> dict[str, Placement]:
    """Assign each shown checkout to a named project.

    `allowed` are all the checkouts that pass the filter, oldest first, and `shown` those used in the report's days.
    """
    by_alias = defaultdict(list)  # What the user has set apart stays apart.
    for repository in dict.fromkeys(map(checkouts.repository, allowed)):
        by_alias[_alias([repository], aliases)].append(repository)
    groups = {one: group for own in by_alias.values() for one, group in checkouts.groups(own).items()}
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


def _home_and_name(folder: str) -> tuple[str, str]:
    return folders.identity(folders.home_of(folder)), folders.basename(folders.identity(folder))


def _keys(counts: Counter[str] | None, origins: set[str] | None) -> set[str]:
    """Return what identifies a repository: its main remote and its origin.

    A folder that has had several origins may have held several repositories, which it must not join.
    """
    main = owner_and_name(main_remote(counts)) if counts else ""
    return {main, *(origins if origins and len(origins) == 1 else ())} - {""}


def _leaders(links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each name to one that stands for all the names that it is linked to, however indirectly."""
    neighbours = defaultdict(list)
    for one, other in links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    leaders: dict[str, str] = {}
    for leader in neighbours:
        stack = [leader]
        while stack:
            if (name := stack.pop()) not in leaders:
                leaders[name] = leader
                stack += neighbours[name]
    return leaders


def _across_homes(groups: list[Group]) -> list[Group]:
    """Join the groups that are one folder in several people's homes."""
    # People keep one repository at the same path in their homes, or at least under the same name.
    for name_of in (folders.from_home, folders.basename):
        same_named = defaultdict(list)
        for group in groups:
            is_in_a_home = folders.home_of(group.folder) and not group.folder.startswith(HIDDEN_FOLDER)
            same_named[name_of(group.folder) if is_in_a_home else group].append(group)
        groups = [one for alike in same_named.values() for one in ([_joined(alike)] if _are_one(alike) else alike)]
    return groups


def _are_one(same_named: Sequence[Group]) -> bool:
    """Return whether groups of one name are one project: each is in another home, and at most one has a remote."""
    homes = [home for group in same_named for home in set(map(folders.home_of, group.repositories))]
    return len(homes) == len(set(homes)) and sum(bool(group.remote) for group in same_named) < 2


def _joined(groups: Sequence[Group]) -> Group:
    groups = sorted(groups, key=lambda group: group.age)
    remote = next((group.remote for group in groups if group.remote), "")
    return Group(tuple(one for group in groups for one in group.repositories), remote, groups[0].age)
