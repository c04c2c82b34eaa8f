"""Divides a session's day among checkouts and branches, each record by its own."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from daybook.model import facts as f
from daybook.model.active_time import IDLE_MS, Interval, active_spans, union_ms
from daybook.model.money import Money, total_money
from daybook.model.places import ELSEWHERE, HIDDEN_FOLDER, UNPLACED, Location, Placement
from daybook.model.reports import Figures, Portion, Share, total_shares
from daybook.model.spend import Spend, by_name, total_spend
from daybook.model.work import NO_EDITS, UNKNOWN, CommitRow, FileRow, PullRow, Work, total_work
from daybook.report.cost.purposes import Purposes, split
from daybook.report.cost.usage import ThreadUsage
from daybook.report.history import History, count_flagged, count_messages
from daybook.report.projects.folders import home_of, is_root, lies_in
from daybook.report.projects.locations import Locations
from daybook.report.projects.remotes import commit_url, owner_and_name, pull_url
from daybook.report.relations import Related
from daybook.report.work.changes import Done, Row, WorkHistory, relative_file
from daybook.report.work.pulls import Purpose


@dataclass(slots=True, eq=False, repr=False)
class _Part:
    """Gathers what a session did in one checkout and on one branch, to make a portion of."""

    flags: Counter[int] = field(default_factory=Counter)
    times: "array[int]" = field(default_factory=lambda: array("q"))
    tool_calls: int = 0
    denials: int = 0
    models: list[Spend] = field(default_factory=list)
    money: list[Money] = field(default_factory=list)
    spent_on: list[tuple[Purpose, Spend]] = field(default_factory=list)
    commits: list[CommitRow] = field(default_factory=list)
    opened: list[PullRow] = field(default_factory=list)
    linked: list[PullRow] = field(default_factory=list)
    files: list[FileRow] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)
    keys: "array[int]" = field(default_factory=lambda: array("q"))


class Division:
    """Collects one day's records, usage and work into portions.

    `places` has the locations that pass the project filter. What was done at any other is left out.
    """

    def __init__(
        self,
        locations: Locations,
        places: Mapping[Location, Placement],
        purposes: Purposes,
        related: Related,
        later_pulls: Container[object],
    ) -> None:
        """Prepare a division. `later_pulls` identifies the pull requests that come after the report's last day."""
        self._later_pulls = later_pulls
        self._locations, self._places, self._purposes = locations, places, purposes
        self._errand, self._outside = related.errand, frozenset(related.outside)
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
                    part.keys.append(key)

    def add_usage(self, usages: Iterable[ThreadUsage], denied_at: Iterable[f.Place]) -> None:
        for used in usages:
            for place, spend in used.spend_by_place:
                self._at(place).models.append(spend)
            for place, money in used.money_by_place:
                self._at(place).money.append(money)
            for place, purpose, spend in used.spend_by_purpose:
                self._at(place).spent_on.append((purpose, spend))
            for place, calls in used.calls_by_place.items():
                self._at(place).tool_calls += calls
        for place in denied_at:
            self._at(place).denials += 1

    def add_work(self, work: WorkHistory, day: str) -> None:
        for commit in work.commits[day]:
            commit = commit._replace(branch=commit.row.branch or commit.branch)
            part = self._of(commit) if commit.made_at else self._around(commit)
            part.commits.append(commit.row._replace(url=commit_url(self._remote_at(commit.location), commit.row.sha)))
        for pull in work.opened[day]:
            self._of(pull).opened.append(pull.row)
        for pull in work.linked[day]:
            self._of(pull).linked.append(pull.row)
        for file in work.files[day]:
            self._of(file).files.append(file.row)

    def portions(self) -> list[Portion]:
        """List the portions in which anything was said, spent or done, the busiest first."""
        portions, turns = [], _turns(list(self._parts.values())) if len(self._parts) > 1 else None
        for at, ((place, branch, _), part) in enumerate(self._parts.items()):
            portion = _portion(place, branch, part)
            portions.append(self._with_shares(portion, place, part, turns[at] if turns else portion.active))
        used = (one for one in portions if one.figures.messages or one.models or any(one.work))
        return sorted(used, key=lambda one: (-one.figures.messages, one.folder, one.branch, one.visited))

    def keys(self) -> Iterator[int]:
        """Yield the keys of the records that the portions were made from. A key may come more than once."""
        return chain.from_iterable(part.keys for part in self._parts.values())

    def _with_shares(self, portion: Portion, place: Placement, part: _Part, active: Sequence[Interval]) -> Portion:
        """Divide a portion's spend, and the active time that it alone has, by outcome and pull request."""
        timeline, figures = self._purposes.main, portion.figures
        if not (portion.models or active):
            return portion
        if not self._purposes.is_divided:
            share = self._share(timeline.targets[0][0][0], place)
            return portion._replace(shares=[Share(share.outcome, share.pull, figures.spend, union_ms(active))])
        shares = [self._share(purpose, place)._replace(spend=spend) for purpose, spend in part.spent_on]
        for target, length in (piece for span in active for piece in timeline.pieces(span)):
            for (purpose, _), active_ms in zip(target, split(length, target), strict=True):
                shares.append(self._share(purpose, place)._replace(active_ms=active_ms))
        used = (one for one in shares if one.active_ms or one.spend.usd or any(one.spend.tokens))
        return portion._replace(shares=total_shares(used))

    def _share(self, purpose: Purpose, place: Placement) -> Share:
        """Return an empty share for a purpose. Nothing is said of one that lies outside the filter."""
        findings, own = self._locations.findings, place
        if self._errand and not purpose.locations:
            purpose = self._errand
        elif purpose.outcome == NO_EDITS and findings.is_asked:
            return Share(NO_EDITS if findings.as_of(Location(place.folder, place.folder)) else UNKNOWN)
        elif purpose.locations:
            own = self._places.get(purpose.locations[0], place)
        pull = None if purpose.pull and purpose.pull.identity in self._later_pulls else purpose.pull
        if not self._outside.isdisjoint(purpose.locations):
            return Share(UNKNOWN)
        if pull and pull.from_git == "all" and not pull.repository:  # Git gave only its number.
            remote = "" if own.is_aliased else own.remote
            pull = pull._replace(url=pull_url(remote, pull.number), repository=remote.partition("/")[2] or own.project)
        return Share(purpose.outcome, pull)

    def _around(self, commit: Done[CommitRow]) -> _Part:
        """Return the part for a commit that was found by its lines, which lies in the folders of all its files."""
        if not all(location in self._places for location in (commit.location, *commit.folders)):
            return _Part()
        place = self._places[commit.location]
        if any(one.outside == ELSEWHERE or self._places[one] != place for one in commit.folders):
            part = self._parts[place, commit.branch, True]
            part.visited.add(HIDDEN_FOLDER)
            return part
        for location in commit.folders:
            self._part(location, commit.branch)
        return self._part(commit.location, commit.branch)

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
        part.keys.append(done.record)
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


def _turns(parts: Sequence[_Part]) -> list[list[Interval]]:
    """Give each active moment to the part that has the next record, so that no moment is counted twice."""
    turns: list[list[Interval]] = [[] for _ in parts]
    for (start, _), (end, at) in pairwise(sorted((time, at) for at, part in enumerate(parts) for time in part.times)):
        if end - start <= IDLE_MS:
            own = turns[at]
            own.append((own.pop()[0] if own and own[-1][1] == start else start, end))
    return turns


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
        money=total_money(part.money),
    )
