"""The boundaries of a report: which sessions it may speak of, and on which days."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from daybook.model.keys import digest_of
from daybook.model.places import HIDDEN_FOLDER, Location, Placement
from daybook.model.reports import Kin
from daybook.pipeline.catalog import Catalog
from daybook.report.chains import Chains
from daybook.report.outlines import Outline, OutlineDay
from daybook.report.projects.folders import matches
from daybook.report.projects.folding import Checkouts, ProjectFilter, placements

_DayLocations = tuple[tuple[Location, ...], str]  # a day's spots, and the digest of the filter that its card passed


class SelectedSession(NamedTuple):
    """What a session's report takes from the report around it."""

    session: str
    days: Sequence[str]  # those that are shown
    places: Sequence[tuple[Location, Placement]]  # the spots that pass the project filter
    is_withheld: bool  # it has others too
    names_agent: bool
    kin: Kin
    kin_by_day: Mapping[str, Kin]  # as it stood then


class Selection:
    def __init__(self, catalog: Catalog, has_day: Callable[[str], bool] | None = None) -> None:
        options, outlines = catalog.options, sorted(catalog.outlines.values(), key=_by_start)
        self.catalog, self._checkouts = catalog, Checkouts(outlines)
        self._filter = ProjectFilter(options.projects, options.excluded, options.filter_digest)
        self._passes, self._inside = cache(self._passes_filter), cache(self._locations_inside)
        has_day = has_day or options.range.holds
        self.shown: dict[str, Sequence[OutlineDay]] = {}
        self._surroundings = cache(self._digest_around)
        self._detours: dict[str, bool] = {}
        self.withheld: set[str] = set()
        allowed: dict[tuple[Location, ...], bool] = {}  # oldest first, and whether each is on a day that is shown
        for outline in outlines:
            days = []
            for day in outline.days:
                inside = self._inside(day.locations, day.filter)
                allowed[inside] = (is_shown := bool(inside) and has_day(day.date)) or allowed.get(inside, False)
                if is_shown:
                    days.append(day)
            if days:
                self.shown[outline.id] = outline.days if len(days) == len(outline.days) else days
                if self._filter.digest and self._has_detour(outline):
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

    def selected(self, session: str) -> SelectedSession:
        days = self.shown.get(session, ())
        places = self._places_on((day.locations, day.filter) for day in days)
        by_day = {day.date: self.chains.kin(session, day=day.date) for day in days}
        return SelectedSession(
            session,
            list(by_day),
            places,
            session in self.withheld,
            self._has_several_agents,
            self.chains.kin(session),
            by_day,
        )

    def digest(self, session: str) -> str:
        """Of all that a session's cards are made from, but for the settings and its relatives."""
        outline, days = self.catalog.outlines[session], self.shown[session]
        around = self._surroundings(tuple(outline.sources), tuple([(day.locations, day.filter) for day in days]))
        dates = "" if days is outline.days else " ".join(day.date for day in days)
        return f"{outline.digest} {around} {session in self.withheld} {dates}"

    def _digest_around(self, sources: tuple[int, ...], days: tuple[_DayLocations, ...]) -> str:
        """Years of sessions share a few of these."""
        labels = sorted(self.catalog.options.labels[self.catalog.ledger.homes[source]] for source in sources)
        return digest_of(labels, self._places_on(days), self._has_several_agents)

    def _places_on(self, days: Iterable[_DayLocations]) -> list[tuple[Location, Placement]]:
        locations = sorted({location for day in days for location in self._inside(*day)})
        return [(location, self.places[self._checkouts.of(location)]) for location in locations]

    def project_of(self, day: OutlineDay) -> str:
        """The main project's name, on a day that is shown whole."""
        return self.places[self._checkouts.of(Location(day.project, day.project))].project

    def is_only_in_worktrees(self, session: str) -> bool:
        """Whether `--project` lets it in through its repository alone."""
        folders = {day.project for day in self.shown[session]}
        is_through = all(
            self._checkouts.repository(one) != one and not matches(one, self._filter.wanted) for one in folders
        )
        return bool(self._filter.wanted) and is_through

    def active_days(self) -> set[str]:
        """Every day on which the chosen projects were active, in range or not."""
        days = (day for outline in self.catalog.outlines.values() for day in outline.days)
        return {day.date for day in days if self.admits(day)}

    def admits(self, day: OutlineDay) -> bool:
        """Whether any of it passes the project filter."""
        return bool(self._inside(day.locations, day.filter))

    def _locations_inside(self, locations: tuple[Location, ...], passed: str) -> tuple[Location, ...]:
        return tuple(location for location in locations if self._passes(location, passed))

    def _passes_filter(self, location: Location, passed: str) -> bool:
        # A hidden folder cannot be tested again, so only the filter that its card passed will do.
        if location.folder.startswith(HIDDEN_FOLDER):
            return self._filter.digest in ("", passed)
        return not self._filter.digest or self._checkouts.passes(location, self._filter)

    def _has_detour(self, outline: Outline) -> bool:
        """Its own, or an ancestor's, whose title and tasks it may carry on."""
        line: dict[str, None] = {}
        while outline.id not in line and outline.id not in self._detours:
            line[outline.id] = None
            passes = [self._passes(location, day.filter) for day in outline.days for location in day.locations]
            if any(passes) and not all(passes):
                self._detours[outline.id] = True
            elif outline.fork:
                outline = self.catalog.outlines.get(outline.fork.parent, outline)
        found = self._detours.get(outline.id, False)
        self._detours.update(dict.fromkeys(line, found))
        return found


def _by_start(outline: Outline) -> tuple[int, str]:
    return outline.days[0].start if outline.days else 0, outline.id
