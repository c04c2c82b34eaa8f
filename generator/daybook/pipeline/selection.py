"""Sets the boundaries of a report: which sessions it may speak of, and on which days."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from daybook.model.errors import BuildWarning
from daybook.model.keys import digest_of
from daybook.model.places import HIDDEN_FOLDER, Location, Placement
from daybook.model.reports import Kin
from daybook.pipeline.catalog import Catalog
from daybook.report.chains import Chains
from daybook.report.outlines import Outline, OutlineDay
from daybook.report.projects.filtering import ProjectFilter
from daybook.report.projects.folders import identity, matches
from daybook.report.projects.folding import Checkouts, placements
from daybook.report.relations import UNRELATED, Related, relations_of

# This pairs a day's locations with the digest of the filter that its card passed.
_DayLocations = tuple[tuple[Location, ...], str]


class SelectedSession(NamedTuple):
    """This holds what one session's report needs to know about the larger report that it is part of."""

    session: str
    days: Sequence[str]  # Only the days that are shown are listed.
    places: Sequence[tuple[Location, Placement]]  # These locations pass the project filter.
    is_withheld: bool  # If so, the session or an ancestor also worked outside the filter.
    names_agent: bool  # If so, the report has sessions of several agents, and each card says which is its own.
    kin: Kin
    kin_by_day: Sequence[Kin]  # These are its relatives as they stood on each of `days`.
    related: Related = UNRELATED
    helpers: "Sequence[SelectedSession]" = ()  # These are its helper runs that the report may mention.
    is_caller_shown: bool = False


class Selection:
    """Applies the date range and the project filter to a catalog, and names the projects that remain."""

    def __init__(self, catalog: Catalog, has_day: Callable[[str], bool] | None = None) -> None:
        options, outlines = catalog.options, sorted(catalog.outlines.values(), key=_by_start)
        known = catalog.ledger.findings.checkouts()
        clones = [(folder, one.project) for folder, one in known.items() if folder != one.project]
        remotes = {folder: one.remote for folder, one in known.items() if one.remote}
        self.catalog, self._checkouts = catalog, Checkouts(outlines, clones, remotes)
        self._passes, self._inside = cache(self._passes_filter), cache(self._locations_inside)
        has_day = has_day or options.range.holds
        self._filter_digest, self.filter = options.filter_digest, None
        if self._filter_digest:
            in_range = {
                one for outline in outlines for day in outline.days if has_day(day.date) for one in day.locations
            }
            self.filter = ProjectFilter(
                self._checkouts, options.projects, options.excluded, in_range, with_clones=bool(options.client)
            )
        self.shown: dict[str, Sequence[OutlineDay]] = {}
        self._surroundings, self._places_on = cache(self._digest_around), cache(self._placed_locations)
        self._detours: dict[str, bool] = {}
        self.withheld: set[str] = set()
        # This lists the locations inside the filter, oldest first, and whether each is on a day that is shown.
        allowed: dict[tuple[Location, ...], bool] = {}
        for outline in outlines:
            days = []
            for day in outline.days:
                inside = self._inside(day.locations, day.filter)
                allowed[inside] = (is_shown := bool(inside) and has_day(day.date)) or allowed.get(inside, False)
                if is_shown:
                    days.append(day)
            if days:
                self.shown[outline.id] = outline.days if len(days) == len(outline.days) else days
                if self.filter and self._has_detour(outline):
                    self.withheld.add(outline.id)
        every = dict.fromkeys(self._checkouts.of(location) for locations in allowed for location in locations)
        shown = {
            self._checkouts.of(location)
            for locations, is_shown in allowed.items()
            if is_shown
            for location in locations
        }
        self.places = placements(self._checkouts, every, shown, dict(options.privacy.aliases))
        self._has_several_agents = len({catalog.outlines[session].agent for session in self.shown}) > 1
        self.chains = Chains(catalog.outlines, self.shown, self.withheld)
        self._related = relations_of(outlines, self._person_of, self._project_key)

    def selected(self, session: str) -> SelectedSession:
        """Return a session's shown days, projects and relatives, which a worker needs to report on it."""
        days = self.shown.get(session, ())
        dates = tuple(day.date for day in days)
        return SelectedSession(
            session,
            dates,
            self._places_on(_locations_by_day(days)),
            session in self.withheld,
            self._has_several_agents,
            self.chains.kin(session),
            tuple(self.chains.kin(session, day=date) for date in dates),
            self.related(session),
            tuple(self.selected(helper)._replace(helpers=()) for helper in self._shown_helpers(session)),
            self.caller_of(session) in self.shown,
        )

    def related(self, session: str) -> Related:
        """Return what a session takes from others, without any pull request that lies outside the filter."""
        related = self._related.get(session, UNRELATED)
        if not self.filter:
            return related
        days = self.catalog.outlines[session].days
        named = {*(one for day in days for one in day.locations), *(related.errand.locations if related.errand else ())}
        return related._replace(
            pulls=tuple(pair for pair in related.pulls if self._passes(pair[1].location, "")),
            outside=tuple(sorted(one for one in named if not self._passes(one, ""))),
        )

    def caller_of(self, session: str) -> str:
        """Return the id of the session that started a helper run, by the logs or else by a stored card."""
        return self.related(session).caller or self.catalog.outlines[session].started_by

    def _shown_helpers(self, session: str) -> list[str]:
        return [helper for helper in self.related(session).helpers if helper in self.shown]

    def _person_of(self, outline: Outline) -> str:
        """Return the label of a session's source, which is empty for one's own."""
        homes, labels = self.catalog.ledger.homes, self.catalog.options.labels
        return min((labels[homes[source]] for source in outline.sources), default="")

    def _project_key(self, checkout: str) -> str:
        """Return the same value for a repository and all its worktrees, whatever the report shows."""
        return identity(self._checkouts.repository(self._checkouts.of(Location(checkout, checkout))))

    def digest(self, session: str) -> str:
        """Return a key for all that a session's cards are made from, except the settings and its relatives."""
        related = session in self._related and self.related(session)
        others = related and digest_of(related, [self._own_digest(one) for one in self._shown_helpers(session)])
        return f"{self._own_digest(session)} {others} {self.caller_of(session) in self.shown}"

    def _own_digest(self, session: str) -> str:
        outline, days = self.catalog.outlines[session], self.shown[session]
        around = self._surroundings(tuple(outline.sources), _locations_by_day(days))
        dates = "" if days is outline.days else " ".join(day.date for day in days)
        return f"{outline.digest} {around} {session in self.withheld} {dates}"

    def _digest_around(self, sources: tuple[int, ...], days: tuple[_DayLocations, ...]) -> str:
        """Hash the source labels and projects. Cached, because years of sessions share only a few combinations."""
        labels = sorted(self.catalog.options.labels[self.catalog.ledger.homes[source]] for source in sources)
        return digest_of(labels, self._places_on(days), self._has_several_agents)

    def _placed_locations(self, days: tuple[_DayLocations, ...]) -> tuple[tuple[Location, Placement], ...]:
        """Pair each location inside the filter with its project. Cached, so that sessions share the result."""
        locations = sorted({location for day in days for location in self._inside(*day)})
        return tuple((location, self.places[self._checkouts.of(location)]) for location in locations)

    def project_of(self, day: OutlineDay) -> str:
        """Return the name of a day's main project. The day must be one that is shown whole."""
        return self.places[self._checkouts.of(Location(day.project, day.project))].project

    def is_only_in_worktrees(self, session: str) -> bool:
        """Return whether `--project` admits a session only through the repository that its worktrees belong to."""
        folders, wanted = {day.project for day in self.shown[session]}, self.catalog.options.projects
        is_through = all(self._checkouts.repository(one) != one and not matches(one, wanted) for one in folders)
        return bool(wanted) and is_through

    def git_warnings(self) -> set[BuildWarning]:
        """Return the warnings about the repositories of the projects that are shown, each under its project's name."""
        options, warnings = self.catalog.options, set()
        for folder, code in self.catalog.git_problems:
            if Path(folder) in options.repos:
                warnings.add(
                    BuildWarning(code, "a --repo" if self.filter or options.privacy.aliases else Path(folder).name)
                )
            elif place := self.places.get(self._checkouts.of(Location(folder, folder))):
                warnings.add(BuildWarning(code, place.project))
        return warnings

    def active_days(self) -> set[str]:
        """Return every day on which the chosen projects were active, in the date range or not."""
        days = (day for outline in self.catalog.outlines.values() for day in outline.days)
        return {day.date for day in days if self.admits(day)}

    def admits(self, day: OutlineDay) -> bool:
        """Return whether any of a session's work on this day passes the project filter."""
        return bool(self._inside(day.locations, day.filter))

    def _locations_inside(self, locations: tuple[Location, ...], passed: str) -> tuple[Location, ...]:
        return tuple(location for location in locations if self._passes(location, passed))

    def _passes_filter(self, location: Location, passed: str) -> bool:
        # A hidden folder cannot be tested again, so only the filter that its card passed will do.
        if location.folder.startswith(HIDDEN_FOLDER):
            return self._filter_digest in ("", passed)
        return not self.filter or self.filter.passes(location)

    def _has_detour(self, outline: Outline) -> bool:
        """Return whether this session or an ancestor worked outside the filter.

        Ancestors count because a fork may carry on their title and tasks.
        """
        line: dict[str, None] = {}
        while outline.id not in line and outline.id not in self._detours:
            line[outline.id] = None
            passes = [self._passes(location, day.filter) for day in outline.days for location in day.locations]
            if not all(passes):
                self._detours[outline.id] = True
            elif outline.fork:
                outline = self.catalog.outlines.get(outline.fork.parent, outline)
        found = self._detours.get(outline.id, False)
        self._detours.update(dict.fromkeys(line, found))
        return found


def _locations_by_day(days: Iterable[OutlineDay]) -> tuple[_DayLocations, ...]:
    return tuple([(day.locations, day.filter) for day in days])


def _by_start(outline: Outline) -> tuple[int, str]:
    return outline.days[0].start if outline.days else 0, outline.id
