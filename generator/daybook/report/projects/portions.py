"""Divides a session's day among checkouts and branches, each record by its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from daybook.model import facts as f
from daybook.model.active_time import active_spans, union_ms
from daybook.model.places import ELSEWHERE, HIDDEN_FOLDER, UNPLACED, Location, Placement
from daybook.model.reports import Figures, Portion
from daybook.model.spend import Spend, by_name, total_spend
from daybook.model.work import CommitRow, FileRow, PullRow, Work, total_work
from daybook.report.cost.usage import ThreadUsage
from daybook.report.history import History, count_flagged, count_messages
from daybook.report.projects.folders import home_of, is_root, lies_in
from daybook.report.projects.locations import Locations
from daybook.report.projects.remotes import commit_url, owner_and_name
from daybook.report.work.changes import Done, Row, WorkHistory, relative_file


@dataclass(slots=True)
class _Part:
    flags: Counter[int] = field(default_factory=Counter)
    times: list[int] = field(default_factory=list)
    tool_calls: int = 0
    denials: int = 0
    models: list[Spend] = field(default_factory=list)
    commits: list[CommitRow] = field(default_factory=list)
    opened: list[PullRow] = field(default_factory=list)
    linked: list[PullRow] = field(default_factory=list)
    files: list[FileRow] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)
    keys: set[int] = field(default_factory=set)


class Division:
    """Collects one day's records, usage and work into portions.

    `places` has the locations that pass the project filter. What was done at any other is left out.
    """

    def __init__(self, locations: Locations, places: Mapping[Location, Placement]) -> None:
        self._locations, self._places = locations, places
        self._parts: dict[tuple[Placement, str, bool], _Part] = defaultdict(_Part)
        self._by_place: dict[f.Place, _Part] = {}

    def add_records(self, history: History, day: str) -> None:
        for log in history.logs:
            if day not in log.days:
                continue
            parts: dict[int, _Part] = {}
            columns = log.keys, log.times, log.flags
            for on, place, key, time, flags in zip(log.days, log.places, *columns, strict=True):
                if on == day:
                    part = parts.get(place) or parts.setdefault(place, self._at(log.facts.places[place]))
                    part.flags[flags] += 1
                    part.times.append(time)
                    part.keys.add(key)

    def add_usage(self, usages: Iterable[ThreadUsage], denied_at: Iterable[f.Place]) -> None:
        for used in usages:
            for place, spend in used.spend_by_place:
                self._at(place).models.append(spend)
            for place, calls in used.calls_by_place.items():
                self._at(place).tool_calls += calls
        for place in denied_at:
            self._at(place).denials += 1

    def add_work(self, work: WorkHistory, day: str) -> None:
        for commit in work.commits[day]:
            part = self._of(commit._replace(branch=commit.row.branch or commit.branch))
            part.commits.append(commit.row._replace(url=commit_url(self._remote_at(commit.location), commit.row.sha)))
        for pull in work.opened[day]:
            self._of(pull).opened.append(pull.row)
        for pull in work.linked[day]:
            self._of(pull).linked.append(pull.row)
        for file in work.files[day]:
            self._of(file).files.append(file.row)

    def portions(self) -> list[Portion]:
        """List the portions in which anything was said, spent or done, the busiest first."""
        portions = [_portion(place, branch, part) for (place, branch, _), part in self._parts.items()]
        used = (one for one in portions if one.figures.messages or one.models or any(one.work))
        return sorted(used, key=lambda one: (-one.figures.messages, one.folder, one.branch, one.visited))

    def keys(self) -> set[int]:
        """Return the keys of the records that the portions were made from."""
        return set[int]().union(*(part.keys for part in self._parts.values()))

    def _remote_at(self, location: Location) -> str:
        """Return the remote to link a commit to. One in a temporary folder needs a known origin for that."""
        place = self._places.get(location)
        if place is None or place.is_aliased or _is_doubtful(location, place):
            return ""
        return (
            "" if location.outside and not (location.remote or lies_in(location.folder, place.folder)) else place.remote
        )

    def _at(self, place: f.Place) -> _Part:
        if place not in self._by_place:
            self._by_place[place] = self._part(self._locations.of_folder(place.cwd), place.branch)
        return self._by_place[place]

    def _of(self, done: Done[Row]) -> _Part:
        part = self._part(done.location, done.branch)
        part.keys.add(done.record)
        return part

    def _part(self, location: Location, branch: str) -> _Part:
        place = self._places.get(location)
        if place is None:
            return _Part()
        is_inside = lies_in(location.folder, place.folder)
        if location.outside and is_inside:  # another session has shown whose it is, and the branch was not this one's
            branch = "" if place.folder != location.checkout else branch
        # A card does not name the folder of a file outside every project, so no later filter can let it through.
        # The same goes for work that may be another project's.
        is_hidden = (location.outside == ELSEWHERE and not is_inside) or _is_doubtful(location, place)
        part = self._parts[place, branch, is_hidden]
        if is_hidden or (is_inside and is_root(place.folder) and home_of(location.folder)):
            part.visited.add(HIDDEN_FOLDER)
        elif is_inside:
            part.visited.add(location.folder[len(place.folder) :].lstrip("/"))
        return part


def _is_doubtful(location: Location, place: Placement) -> bool:
    """Return whether work counts for a project only because the session was there."""
    is_foreign = location.remote and owner_and_name(location.remote) != owner_and_name(place.remote)
    return location.outside == UNPLACED or bool(is_foreign)


def _portion(place: Placement, branch: str, part: _Part) -> Portion:
    remote = "" if place.is_aliased else place.remote
    active, models = active_spans(part.times), by_name(part.models)
    counts = *count_messages([part.flags]), count_flagged(part.flags, f.PROMPT)
    files = [relative_file(file, place.folder) for file in part.files]
    return Portion(
        place.project,
        HIDDEN_FOLDER + place.project if place.is_aliased else place.folder,
        branch,
        Figures(*counts, part.tool_calls, part.denials, union_ms(active), total_spend(models)),
        active,
        models,
        total_work([Work(part.commits, part.opened, (), files, part.linked)]),
        sorted(part.visited - {""}),
        "" if place.is_aliased else place.repository,
        remote,
    )
