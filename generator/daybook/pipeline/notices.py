"""Collects the warnings and notes that go with a report. No warning names what the project filter keeps out."""

import re
from collections.abc import Iterable
from datetime import date

from daybook.ledger.refresh import UNNAMED_FOLDER
from daybook.model.errors import FILE_SKIPPED, LINE_REFUSED, MALFORMED_LINES, NO_TIME, UNKNOWN_FORMAT, BuildWarning
from daybook.model.places import HIDDEN_FOLDER
from daybook.pipeline.selection import Selection

_ABOUT_LOGS = (FILE_SKIPPED, LINE_REFUSED, MALFORMED_LINES, NO_TIME, UNKNOWN_FORMAT)
_ROLLOUT = re.compile(r"rollout-[0-9T-]{19}-([0-9a-f-]{36})")


def warnings_of(selection: Selection) -> list[BuildWarning]:
    """Return this run's warnings, and those about the logs of sessions in the date range."""
    holds = selection.catalog.options.range.holds
    flawed = [
        warning
        for session, warning in selection.catalog.flawed_files()
        if any(holds(day.date) for day in selection.shown.get(session, ()))
    ]
    return sorted({*loose_warnings(selection), *flawed, *selection.git_warnings()})


def loose_warnings(selection: Selection) -> list[BuildWarning]:
    """Return the warnings that belong to no session's days."""
    catalog, outlines = selection.catalog, selection.catalog.outlines
    dayless = (w for session, w in catalog.flawed_files() if not (session in outlines and outlines[session].days))
    return within_filter(selection, {*catalog.refreshed.warnings, *dayless})


def within_filter(selection: Selection, warnings: Iterable[BuildWarning]) -> list[BuildWarning]:
    """Sort the warnings, leaving out those about sessions that the project filter keeps out.

    Under a filter, a log whose project is not known loses its name.
    """
    if not selection.filter:
        return sorted(warnings)
    kept = set()
    for warning in warnings:
        outline = selection.catalog.outlines.get(_session_named(warning.file))
        if not (outline and outline.days):
            is_nameless = warning.code in _ABOUT_LOGS and warning.file != UNNAMED_FOLDER
            kept.add(warning._replace(file="a log") if is_nameless else warning)
        elif any(map(selection.admits, outline.days)):
            kept.add(warning)
    return sorted(kept)


def _session_named(file: str) -> str:
    """Return the session that a log's name would stand for. Codex puts a time before the id."""
    rollout = _ROLLOUT.match(file)
    return rollout[1] if rollout else file.partition(".jsonl")[0]


def notes_of(selection: Selection) -> list[str]:
    """Return notes that tell the user what the report lacks, and why. They are for stderr alone."""
    catalog, wanted = selection.catalog, selection.catalog.options.range
    wanted_by = "The client's project" if catalog.options.client else "--project"
    notes = list(selection.filter.notes(wanted_by)) if selection.filter else []
    if not any(wanted.holds(day.date) for days in selection.shown.values() for day in days):
        notes.append(_nearest_activity(selection))
    days = (day for outline in catalog.outlines.values() for day in outline.days if wanted.holds(day.date))
    if any(day.project.startswith(HIDDEN_FOLDER) and not selection.admits(day) for day in days):
        notes.append("Some cards are left out: an alias or a redaction hid their folder, so no new filter can test it.")
    if unread := catalog.refreshed.unread:
        logs = "1 older log is" if unread == 1 else f"{unread:,} older logs are"
        notes.append(f"{logs} not yet in the ledger; --all archives {'it' if unread == 1 else 'them'}.")
    return notes


def _nearest_activity(selection: Selection) -> str:
    """Return the note for a range with no activity, which names the nearest day that has some."""
    catalog, wanted = selection.catalog, selection.catalog.options.range
    outlines, unread = catalog.outlines.values(), catalog.refreshed.newest_unread
    dates = selection.active_days()
    # A log that was too old to open may still be nearer than any that the ledger has.
    candidates = dates | {catalog.clock.day(unread)} if unread else dates
    if not candidates:
        return "No activity in the chosen projects." if any(o.days for o in outlines) else "No activity found."
    nearest = min(sorted(candidates), key=lambda day: _distance(day, *wanted))
    known = "was" if nearest in dates else "log was last written"
    return f"No activity in this range; the nearest {known} on {nearest}."


def _distance(day: str, *ends: str) -> int:
    return min((abs((date.fromisoformat(day) - date.fromisoformat(end)).days) for end in ends if end), default=0)
