"""Applies `--project` and `--exclude-project` to locations, and explains patterns that may not do what was meant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, cached_property

from daybook.model.places import ELSEWHERE, HIDDEN_FOLDER, UNPLACED, Location
from daybook.report.projects import folders
from daybook.report.projects.folding import Checkouts, Group
from daybook.report.projects.names import project_names
from daybook.report.projects.remotes import owner_and_name

_MOST_LISTED = 10


class ProjectFilter:
    """Decides which locations a report may show."""

    def __init__(
        self,
        checkouts: Checkouts,
        wanted: Sequence[str],
        excluded: Sequence[str],
        in_range: Iterable[Location] = (),
        *,
        with_clones: bool = False,
    ) -> None:
        """Work out which repositories the patterns stand for.

        `in_range` has the locations of the report's days, on which the names of projects depend. With `with_clones`,
        a wanted project is taken whole, as an excluded one always is.
        """
        self._checkouts, self._wanted, self._excluded = checkouts, wanted, excluded
        self._in_range = {checkouts.repository(checkouts.of(location)) for location in in_range}
        self._named = cache(self._repositories_named)
        self._admitted = {one for pattern in wanted for one in self._named(pattern, is_exclusion=False)}
        if with_clones:
            self._admitted = self._with_clones({*self._admitted, *filter(self._is_wanted, checkouts.projects)})
        self._struck = {one for pattern in excluded for one in self._struck_by(pattern)}
        self._barred = set(map(folders.identity, self._with_clones(self._struck)))
        self._barred_remotes = {key for one in self._struck for key in checkouts.remotes_of(one)}

    def passes(self, location: Location) -> bool:
        """Return whether a report may show work that was done at this location."""
        checkout = self._checkouts.of(location)
        repository = self._checkouts.repository(checkout)
        if location.outside == UNPLACED or (location.remote and not self._is_own_remote(location.remote, repository)):
            return False
        if any(folders.identity(one) in self._barred or self._is_excluded(one) for one in self._around(location)):
            return False
        if not self._wanted:
            return True
        is_elsewhere = location.outside == ELSEWHERE and not self._checkouts.known_above(location.folder)
        if is_elsewhere and not any(map(self._is_wanted, folders.upwards(location.folder))):
            return False
        return self._is_wanted(checkout) or self._is_wanted(repository)

    def notes(self, wanted_by: str = "--project") -> Iterator[str]:
        """Yield what the user should know of the patterns. It names what the filter keeps out, so no report has it."""
        for pattern in self._wanted:
            yield from self._about(f"{wanted_by} '{pattern}'", pattern, self._taken_by(pattern))
        for pattern in self._excluded:
            option, struck = f"--exclude-project '{pattern}'", self._struck_by(pattern)
            if struck or not self._matches_a_folder(pattern, is_exclusion=True):
                yield from self._about(option, pattern, struck)
        if clones := self._outermost(self._with_clones(self._struck) - self._struck):
            yield f"An exclusion covers a project's other clones too: {_listed(map(folders.from_home, clones))}."
        taken = {one for pattern in self._wanted for one in self._taken_by(pattern)}
        others = (self._with_clones(taken) - taken) & self._in_range
        if left := [one for one in others if not self._is_wanted(one) and folders.identity(one) not in self._barred]:
            yield f"--project leaves out these clones; name them to add them: {_listed(map(folders.from_home, left))}."

    def _about(self, option: str, pattern: str, repositories: set[str]) -> Iterator[str]:
        names = {self._names[self._checkouts.projects[one].folder] for one in repositories}
        if len(names) > 1:
            yield f"{option} matches {len(names)} projects: {_listed(names)}."
        elif not names:
            known = {name.casefold(): name for name in self._names.values()}
            wording = pattern.casefold().strip("*/")
            nearest = [known[one] for one in get_close_matches(wording, known, cutoff=0.5)]
            yield f"{option} matches no project." + (f" Nearest: {', '.join(nearest)}." if nearest else "")

    def _is_wanted(self, folder: str) -> bool:
        return folder in self._admitted or folders.matches(folder, self._wanted)

    def _is_excluded(self, folder: str) -> bool:
        return folders.matches(folder, self._excluded)

    def _is_own_remote(self, remote: str, repository: str) -> bool:
        """Return whether a remote is the project's.

        For a project with no known remote, one will do that it has sent work to, or that bears its folder's name and
        is no other project's.
        """
        key, sent = owner_and_name(remote), self._checkouts.remotes.get(repository, ())
        own = self._checkouts.remotes_of(repository) or set(map(owner_and_name, sent))
        if not own and key.rpartition("/")[2] == folders.basename(repository).casefold():
            return not any(key in self._checkouts.remotes_of(other) for other in self._checkouts.projects)
        return key in own and key not in self._barred_remotes

    def _around(self, location: Location) -> set[str]:
        """Return the folders whose exclusion keeps a location out."""
        checkout = self._checkouts.of(location)
        inner = location.folder, folders.outside_worktree(location.folder), self._checkouts.repository(checkout)
        sources = self._checkouts.possible_sources(checkout)
        return {checkout, *(above for folder in (*inner, *sources) for above in folders.upwards(folder))}

    def _taken_by(self, pattern: str) -> set[str]:
        """Return the repositories of which `--project` takes all or a worktree."""
        matched = (one for one in self._checkouts.every if self._matches_checkout(one, pattern))
        return {*map(self._checkouts.repository, matched), *self._named(pattern, is_exclusion=False)}

    def _struck_by(self, pattern: str) -> set[str]:
        """Return the repositories that an exclusion names, or that lie below a folder that it names."""
        known = (one for one in self._checkouts.projects if not one.startswith(HIDDEN_FOLDER))
        below = (one for one in known if any(folders.matches(above, [pattern]) for above in folders.upwards(one)))
        return {*below, *self._named(pattern, is_exclusion=True)}

    def _matches_checkout(self, checkout: str, pattern: str) -> bool:
        spellings = () if checkout.startswith(HIDDEN_FOLDER) else (checkout, self._checkouts.repository(checkout))
        return any(folders.matches(one, [pattern]) for one in spellings)

    def _matches_a_folder(self, pattern: str, *, is_exclusion: bool) -> bool:
        if is_exclusion:
            return any(folders.matches(one, [pattern]) for one in self._excludable)
        return any(self._matches_checkout(one, pattern) for one in self._checkouts.every)

    @cached_property
    def _excludable(self) -> set[str]:
        known = (one for one in self._checkouts.locations if not one.folder.startswith(HIDDEN_FOLDER))
        return {folder for location in known for folder in self._around(location)}

    def _repositories_named(self, pattern: str, *, is_exclusion: bool) -> set[str]:
        """Return the repositories whose name in a report matches the pattern, or none if it matches some folder."""
        if self._matches_a_folder(pattern, is_exclusion=is_exclusion):
            return set()
        found: set[str] = set()
        in_range = _names_of(self._checkouts.projects[one] for one in self._in_range)
        for folder, name in self._names.items():
            # A name is as long as the other projects of its report make it, so any ending of the path may be one.
            path = folders.from_home(folder)
            endings = (path.split("/", at)[-1] for at in range(1, path.count("/")))
            if any(folders.is_like(one, pattern) for one in (name, in_range.get(folder, name), *endings)):
                clones = self._checkouts.projects[folder].repositories
                found.update(one for one in clones if folders.from_home(one) == path)
        return {one for one in found if not one.startswith(HIDDEN_FOLDER)}

    @cached_property
    def _names(self) -> dict[str, str]:
        return _names_of(self._checkouts.projects.values())

    def _with_clones(self, repositories: set[str]) -> set[str]:
        """Add the other clones of the repositories. A folder inside a clone stands for itself alone."""
        by_project = defaultdict(set)
        for one in repositories:
            by_project[self._checkouts.projects[one]].add(one)
        whole = (
            group for group, own in by_project.items() if not own.isdisjoint(self._outermost(set(group.repositories)))
        )
        return repositories.union(*(group.repositories for group in whole))

    @staticmethod
    def _outermost(paths: set[str]) -> list[str]:
        return [path for path in paths if paths.isdisjoint(list(folders.upwards(path))[1:])]


def _names_of(groups: Iterable[Group]) -> dict[str, str]:
    return project_names({group.folder: group.remote for group in sorted(set(groups), key=lambda one: one.age)}, {})


def _listed(names: Iterable[str]) -> str:
    names = sorted(set(names))
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
