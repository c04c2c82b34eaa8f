"""Sums up what a session's logs say that git can check: where it worked, and its edits, commits and pull requests."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from daybook.model.places import Location
from daybook.model.work import MERGED
from daybook.report.history import History
from daybook.report.projects.locations import Locations
from daybook.report.work.changes import WorkHistory


class TracedEdit(NamedTuple):
    place: int  # This indexes the trace's places.
    record: int
    time: int
    path: str  # It is the full path.
    lines: str  # These are packed hashes.


class TracedCommit(NamedTuple):
    place: int
    record: int
    time: int
    sha: str
    subject: str
    branch: str
    amends: bool


class TracedPull(NamedTuple):
    place: int
    url: str
    number: int
    repository: str
    branch: str  # It is known only to the session that opened the pull request.
    is_merged: bool


class Trace(NamedTuple):
    """All that git needs to know of one session. The ledger caches it, so that no facts are loaded to ask git."""

    places: Sequence[Location]
    edits: Sequence[TracedEdit]
    commits: Sequence[TracedCommit]
    pulls: Sequence[TracedPull]

    def to_bytes(self) -> bytes:
        return orjson.dumps(self, default=list)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Trace":
        places, edits, commits, pulls = orjson.loads(data)
        return cls(
            [Location(*row) for row in places],
            [TracedEdit(*row) for row in edits],
            [TracedCommit(*row) for row in commits],
            [TracedPull(*row) for row in pulls],
        )


def trace_of(history: History) -> Trace:
    """Trace a session from its logs alone. The history must not yet have findings, which would move its work."""
    locations = Locations(history)
    places = {one: at for at, one in enumerate(sorted({one for day in locations.by_day.values() for one in day}))}

    def place(location: Location) -> int:
        return places.setdefault(location, len(places))

    edits = [
        TracedEdit(place(location), found.record, found.time, path, found.fact.lines)
        for found, path, location in locations.changed_files
    ]
    commits = []
    for found in sorted(history.dated(lambda facts: facts.commits), key=lambda found: found.time):
        fact, at = found.fact, place(locations.of_command(found))
        commits.append(TracedCommit(at, found.record, found.time, fact.sha, fact.subject, fact.branch, fact.amends))
    work = WorkHistory(history, locations)
    pulls = [
        TracedPull(
            place(done.location),
            done.row.url,
            done.row.number,
            done.row.repository,
            done.branch if by_day is work.opened else "",
            done.row.state == MERGED,
        )
        for by_day in (work.opened, work.linked)
        for day in by_day.values()
        for done in day
    ]
    return Trace(list(places), edits, commits, list(dict.fromkeys(pulls)))
