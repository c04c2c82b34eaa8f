"""Cuts a session's time into stretches, each of which went into one commit, or into edits that are in none."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from daybook.model.active_time import Interval
from daybook.model.combining import grouped
from daybook.model.facts import MAIN
from daybook.model.places import SCRATCH, Location
from daybook.model.work import NO_EDITS, UNCOMMITTED, UNKNOWN, CommitRow, FileChange
from daybook.report.history import Dated, History
from daybook.report.projects.locations import Locations
from daybook.report.work.changes import Done, WorkHistory
from daybook.report.work.pulls import NO_BRANCH, Purpose

Target = tuple[tuple[Purpose, int], ...]
"""The purposes of one stretch, each with a weight. Only commits that were made together share a stretch."""

IDLE: Target = ((Purpose(NO_EDITS), 1),)
_UNKNOWN: Target = ((Purpose(UNKNOWN), 1),)
_UNCOMMITTED: Target = ((Purpose(UNCOMMITTED), 1),)
_EDIT, _COMMIT, _PULL = range(3)


class _Event(NamedTuple):
    time: int
    kind: int
    thread: str
    target: Target
    has_tail: bool  # What follows it, such as a push or a review, goes to the same target.


class Timeline(NamedTuple):
    """Holds the times at which the target changes. `targets` has one more item, for the time before the first."""

    cuts: Sequence[int]
    targets: Sequence[Target]

    def at(self, time: int) -> Target:
        return self.targets[bisect_right(self.cuts, time)]

    def pieces(self, span: Interval) -> Iterator[tuple[Target, int]]:
        """Cut an interval, and yield the target and the length of each piece."""
        inner = self.cuts[bisect_right(self.cuts, span[0]) : bisect_left(self.cuts, span[1])]
        return ((self.at(start), end - start) for start, end in pairwise([span[0], *inner, span[1]]))


class Purposes:
    """Tells what each moment of a session went into."""

    def __init__(self, history: History, locations: Locations, work: WorkHistory) -> None:
        self._history, self._locations, self._work = history, locations, work
        self.uncommitted: list[tuple[Dated[FileChange], str, Location]] = []
        self._own: dict[str, Timeline] = {}
        if not (work.every_commit or work.pulls or locations.findings.is_asked):
            has_edits = any(location.outside != SCRATCH for _, _, location in locations.changed_files)
            self.main = Timeline((), [_UNKNOWN if has_edits else IDLE])
            return
        targets = self._commit_targets()
        events = [*self._edits(targets), *self._commits(targets), *self._pulls(targets)]
        events.sort(key=attrgetter("time", "kind"))
        self.main = self._timeline(events, MAIN)
        # Agents that commit for themselves may work side by side.
        for thread, own in grouped(events, attrgetter("thread")).items():
            if thread != MAIN and any(event.kind == _COMMIT for event in own):
                self._own[thread] = self._timeline(own, thread)

    @property
    def is_divided(self) -> bool:
        return bool(self.main.cuts or self._own or len(self.main.targets[0]) > 1)

    def at(self, time: int, thread: str = MAIN) -> Target:
        """Return what an API call went into."""
        return self._own.get(thread, self.main).at(time)

    @cached_property
    def _call_times(self) -> dict[str, list[int]]:
        times: dict[str, list[int]] = {}
        for log in self._history.logs:
            for at in log.facts.usage.column("at"):
                if log.days[at]:
                    times.setdefault(log.facts.names[log.threads[at]], []).append(log.times[at])
        return {thread: sorted(own) for thread, own in times.items()}

    def _last_call(self, time: int, thread: str) -> int:
        """Return the time of the API call that a record answers."""
        times = self._call_times.get(thread, [])
        return times[at - 1] if (at := bisect_right(times, time)) else time

    def _commit_targets(self) -> list[Target]:
        """Return the target of each commit. Logged commits with no spend between them share one, by their lines."""
        targets: list[Target] = []

        def call_of(done: Done[CommitRow]) -> object:
            return (done.thread, self._last_call(done.time, done.thread)) if done.made_at else id(done)

        for _, run in groupby(self._work.every_commit, call_of):
            shared = tuple((_purpose(done), max(1, done.found.lines if done.found else 1)) for done in run)
            targets += [shared] * len(shared)
        return targets

    def _commits(self, targets: Sequence[Target]) -> Iterator[_Event]:
        for done, target in zip(self._work.every_commit, targets, strict=True):
            yield from (_Event(time, _COMMIT, done.thread, target, True) for time in done.made_at)

    def _pulls(self, targets: Sequence[Target]) -> Iterator[_Event]:
        """Yield the opening of each pull request, which goes with its last commit if the session has one."""
        commits = grouped(
            zip(self._work.every_commit, targets, strict=True), lambda pair: pair[0].pull and pair[0].pull.row.identity
        )
        for pull in (pull for pull in self._work.pulls if pull.is_opened):
            own = commits.get(pull.row.identity, [])
            before = [target for done, target in own if done.time <= pull.time] or [target for _, target in own[:1]]
            yield _Event(pull.time, _PULL, MAIN, before[-1] if before else ((pull.purpose, 1),), True)

    def _edits(self, targets: Sequence[Target]) -> Iterator[_Event]:
        """Yield the edits, latest first, each with the commit that has its lines or that it led up to."""
        pairs = list(zip(self._work.every_commit, targets, strict=True))
        holders = {key: pair for pair in reversed(pairs) if pair[0].found for key in pair[0].found.edits}
        made = sorted(((time, at) for at, (done, _) in enumerate(pairs) for time in done.made_at))
        edits = sorted(self._locations.changed_files, key=lambda edit: edit[0].time, reverse=True)
        by_file: dict[str, tuple[Done[CommitRow], Target]] = {}
        seen: set[int] = set()
        for edit in edits:
            found, path, location = edit
            pair = holders.get(found.record)
            if not pair and location.outside == SCRATCH:  # Plans and notes are not the project's.
                continue
            if not pair:
                later = (pairs[at] for _, at in made[bisect_left(made, (found.time, 0)) :])
                pair = next((one for one in later if one[0].location.checkout == location.checkout), None)
                # A later edit may have replaced this one's lines.
                pair = pair or by_file.get(path) or self._without_lines(found, location, pairs)
            if pair:
                by_file[path] = done, target = pair
                yield _Event(found.time, _EDIT, found.thread, target, not done.made_at and id(done) not in seen)
                seen.add(id(done))
                continue
            is_open = bool(found.fact.lines and self._locations.findings.as_of(location))
            self.uncommitted += [edit] if is_open else []
            yield _Event(found.time, _EDIT, found.thread, _UNCOMMITTED if is_open else _UNKNOWN, False)

    @staticmethod
    def _without_lines(
        edit: Dated[FileChange], location: Location, pairs: Sequence[tuple[Done[CommitRow], Target]]
    ) -> tuple[Done[CommitRow], Target] | None:
        """Return the next commit to an edit's folder, for an edit that no line can trace, such as a deletion."""
        if edit.fact.lines:
            return None
        later = (pair for pair in pairs if pair[0].found and pair[0].found.author_time >= edit.time)
        return next((pair for pair in later if location in pair[0].folders), None)

    def _timeline(self, events: Sequence[_Event], thread: str) -> Timeline:
        """Give each event the time that led up to it, and a commit what follows until an edit or a change of branch."""
        if not events:
            return Timeline((), [IDLE])
        switches = self._switches(thread)
        cuts, targets = [], [events[0].target]
        for event, following in zip(events, [*events[1:], None], strict=True):
            at = bisect_right(switches, event.time)
            switch = switches[at] if at < len(switches) else 0
            if following is None:
                cut, target = switch if event.has_tail else 0, IDLE
            elif event.has_tail and (following.kind == _EDIT or 0 < switch <= following.time):
                start = self._last_call(following.time, following.thread)
                cut, target = max(event.time + 1, min(start, switch or start)), following.target
            else:
                cut, target = event.time + 1, following.target
            if cut and target != targets[-1]:
                cuts.append(cut)
                targets.append(target)
        return Timeline(cuts, targets)

    def _switches(self, thread: str) -> list[int]:
        """List the times at which a thread left a branch for one that its last commit was not made on."""
        named = sorted(
            (time, branch)
            for log in self._history.logs
            if len({place.branch for place in log.facts.places}) > 1
            for day, time, at, place in zip(log.days, log.times, log.threads, log.places, strict=True)
            if day and log.facts.names[at] == thread and (branch := log.facts.places[place].branch) not in NO_BRANCH
        )
        # A record's branch may lag behind the switch that came just before a commit.
        made = sorted((time, done.row.branch) for done in self._work.every_commit for time in done.made_at)
        return [
            time
            for (_, before), (time, branch) in pairwise(named)
            if branch != before and not ((at := bisect_left(made, (time + 1, ""))) and made[at - 1][1] == branch)
        ]


def _purpose(done: Done[CommitRow]) -> Purpose:
    is_listed = not done.found or done.found.counts_here
    locations = (done.location, *(done.folders if is_listed else ()), *([done.pull.location] if done.pull else []))
    return Purpose(done.row.state or UNKNOWN, done.pull and done.pull.row, locations)


def split(amount: int, target: Target) -> list[int]:
    """Divide a whole number by a target's weights into whole numbers that add up to it."""
    parts, weight_left = [], sum(weight for _, weight in target)
    for _, weight in target:
        parts.append(amount * weight // weight_left)
        amount, weight_left = amount - parts[-1], weight_left - weight
    return parts
