"""The boundaries of a report: which sessions it may speak of, and on which days."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from daybook.model.cards import HIDDEN_FOLDER
from daybook.model.errors import BuildWarning
from daybook.model.reports import Kin
from daybook.pipeline.catalog import Catalog
from daybook.report.chains import Chains
from daybook.report.outlines import Outline, OutlineDay
from daybook.report.projects import matches, project_names


class SessionScope(NamedTuple):
    """What a session's report takes from the report around it."""

    session: str
    projects: Mapping[str, tuple[str, str]]  # its folder and that project's name, on each of the days that are shown
    kin: Kin
    kin_by_day: Mapping[str, Kin]  # as it stood then


class Selection:
    def __init__(self, catalog: Catalog, has_day: Callable[[str], bool] | None = None) -> None:
        options = catalog.options
        self._catalog = catalog

        @cache
        def is_wanted(folder: str, passed: str) -> bool:
            if folder.startswith(HIDDEN_FOLDER):  # it cannot be tested again, so only the filter that it passed will do
                return options.filter_digest in ("", passed)
            return (not options.projects or matches(folder, options.projects)) and not matches(folder, options.excluded)

        self._is_wanted = is_wanted
        has_day = has_day or options.range.holds
        self.shown: dict[str, Sequence[OutlineDay]] = {}
        for outline in sorted(catalog.outlines.values(), key=_by_start):
            if days := [day for day in outline.days if has_day(day.date) and is_wanted(day.project, day.filter)]:
                self.shown[outline.id] = outline.days if len(days) == len(outline.days) else days
        folders = {day.project for days in self.shown.values() for day in days}
        self.names = project_names(folders, dict(options.privacy.aliases))
        self.chains = Chains(catalog.outlines, lambda outline: self.shown.get(outline.id, ()))

    def scope(self, session: str) -> SessionScope:
        projects = {day.date: (day.project, self.names[day.project]) for day in self.shown.get(session, ())}
        by_day = {day: self.chains.kin(session, day=day) for day in projects}
        return SessionScope(session, projects, self.chains.kin(session), by_day)

    def active_days(self) -> set[str]:
        """Every day on which the chosen projects were active, in range or not."""
        days = (day for outline in self._catalog.outlines.values() for day in outline.days)
        return {day.date for day in days if self._is_wanted(day.project, day.filter)}

    def warnings(self) -> list[BuildWarning]:
        """Those of this run, and those about the logs of sessions in range."""
        holds = self._catalog.options.range.holds
        flawed = [
            warning
            for session, warning in self._catalog.flawed_files()
            if any(holds(day.date) for day in self.shown.get(session, ()))
        ]
        return sorted({*self.loose_warnings(), *flawed})

    def loose_warnings(self) -> list[BuildWarning]:
        """Those that belong to no session's days."""
        outlines = self._catalog.outlines
        dayless = (
            w for session, w in self._catalog.flawed_files() if not (session in outlines and outlines[session].days)
        )
        return sorted({*self._catalog.refreshed.warnings, *dayless})

    def notes(self) -> list[str]:
        """What a user should know about what is not there."""
        catalog, wanted = self._catalog, self._catalog.options.range
        notes = []
        if not any(wanted.holds(day.date) for days in self.shown.values() for day in days):
            notes.append(self._nearest_activity())
        days = (day for outline in catalog.outlines.values() for day in outline.days if wanted.holds(day.date))
        if any(day.project.startswith(HIDDEN_FOLDER) and not self._is_wanted(day.project, day.filter) for day in days):
            notes.append(
                "Some cards are left out: an alias or a redaction hid their folder, so no new filter can test it."
            )
        if unread := catalog.refreshed.unread:
            logs = "1 older log is" if unread == 1 else f"{unread:,} older logs are"
            notes.append(f"{logs} not yet in the ledger; --all archives {'it' if unread == 1 else 'them'}.")
        return notes

    def _nearest_activity(self) -> str:
        catalog, wanted = self._catalog, self._catalog.options.range
        outlines, unread = catalog.outlines.values(), catalog.refreshed.newest_unread
        dates = self.active_days()
        # A log that was too old to open may still be nearer than any that the ledger has.
        candidates = dates | {catalog.clock.day(unread)} if unread else dates
        if not candidates:
            return "No activity in the chosen projects." if any(o.days for o in outlines) else "No activity found."
        nearest = min(sorted(candidates), key=lambda day: _distance(day, *wanted))
        known = "was" if nearest in dates else "log was last written"
        return f"No activity in this range; the nearest {known} on {nearest}."


def _by_start(outline: Outline) -> tuple[int, str]:
    return outline.days[0].start if outline.days else 0, outline.id


def _distance(day: str, *ends: str) -> int:
    return min((abs((date.fromisoformat(day) - date.fromisoformat(end)).days) for end in ends if end), default=0)
