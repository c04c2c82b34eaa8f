"""Finds what is still open over a range of days: what sessions left open, less what later work settled."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.keys import key_of
from daybook.model.outcomes import LANDING_KINDS, OPEN_KINDS, OpenItem
from daybook.model.reports import Session
from daybook.model.text import Date, RecapText, composed
from daybook.summary.slices import Slice, oldest_first, sessions_of

_OF_ONE_DAY = ("error", "question", "agents")  # A later card does not repeat these, as it does the other kinds.


class LeftOpen(NamedTuple):
    """Something that a session's last card in a range left open."""

    date: Date  # This is the day of that card.
    session: Session
    item: OpenItem


class OpenSince(NamedTuple):
    item: OpenItem
    since: Date  # It has been open on each of the session's days in the range since this one.


class OpenSession(NamedTuple):
    """A session to pick up, with what it still has open, the worst first."""

    session: Session
    project: str
    items: Sequence[OpenSince]
    recap: RecapText = ""


def open_sessions(slices: Sequence[Slice]) -> list[OpenSession]:
    """List the sessions that still have something open, by their worst item and then the newest first."""
    remaining = unsettled(slices)
    cards = grouped((one for one in oldest_first(slices) if one.open), lambda one: one.session)
    projects = {one.session: one.project for one in remaining}
    sessions = {session.id: session for session in sessions_of(one for one in slices if one.session in projects)}
    found = []
    for name, own in grouped(left_open(remaining, sessions), lambda left: left.session.id).items():
        items = [OpenSince(left.item, _since(left, cards[name])) for left in own]
        worked = [one for one in cards[name] if one.recap or not one.is_housekeeping] or cards[name]
        found.append(OpenSession(sessions[name], projects[name], items, worked[-1].recap))
    return found


def _since(left: LeftOpen, cards: Sequence[Slice]) -> Date:
    """Go back through a session's days for as long as they had the same item open."""
    item, by_date, since = left.item, {one.date: one.open for one in cards}, left.date
    for date in reversed([date for date in left.session.days if date < left.date]):
        earlier = [one for one in by_date.get(date, ()) if one.kind == item.kind]
        if item.kind in _OF_ONE_DAY or not any(not item.names or set(one.names) & set(item.names) for one in earlier):
            break
        since = date
    return since


def left_open(last_cards: Sequence[Slice], sessions: Mapping[str, Session]) -> list[LeftOpen]:
    """List what sessions left open, the worst kind first and then the newest."""
    found: dict[object, LeftOpen] = {}
    for one in last_cards:
        for item in one.open:
            if not (item.is_under_way or sessions[one.session].is_housekeeping):
                is_shared = item.names and item.kind in ("tasks", *LANDING_KINDS)
                key = item.kind, one.project, one.person, tuple(item.names) if is_shared else one.session
                found[key] = LeftOpen(one.date, sessions[one.session], item)
    newest_first = sorted(found.values(), key=lambda left: (left.date, left.session.end), reverse=True)
    return sorted(newest_first, key=lambda left: OPEN_KINDS.index(left.item.kind))


def unsettled(slices: Sequence[Slice]) -> list[Slice]:
    """Return the slices of sessions' last cards that have open items, without the items that later work settled."""
    slices = oldest_first(one for one in slices if one.session)
    if not (last_cards := list(_last_cards(slices))):
        return []
    later = _LaterWork(slices)
    trimmed = (one._replace(open=list(later.still_open(one))) for one in last_cards)
    return [one for one in trimmed if one.open]


def _last_cards(slices: Sequence[Slice]) -> Iterator[Slice]:
    """Yield the slices that say how each session was left.

    If its last days were only housekeeping, the errors, questions and agents of its last day of work are still open.
    """
    last_days = {one.session: one.date for one in slices}
    last_worked = {one.session: one.date for one in slices if not one.is_housekeeping}
    for one in (one for one in slices if one.open):
        if one.date == last_days[one.session]:
            yield one
        elif one.date == last_worked.get(one.session):
            yield one._replace(open=[item for item in one.open if item.kind in _OF_ONE_DAY])


class _LaterWork:
    """Tells which open items a fork or another session went on to settle. Those that come from git stay open."""

    def __init__(self, slices: Sequence[Slice]) -> None:
        self._slices = grouped(slices, lambda one: one.session)
        self._forks = grouped((own[-1] for own in self._slices.values()), lambda one: one.parent)
        self._ends: dict[tuple[str, str], int] = {}
        for one in (one for one in slices if not one.is_housekeeping):
            card = one.session, one.date
            self._ends[card] = max(self._ends.get(card, 0), one.active[-1][1] if one.active else one.start)
        # Each of these holds the latest time at which something was done.
        self._tasks: dict[tuple[str, str], int] = {}
        self._jobs: dict[tuple[str, int], int] = {}
        self._runs: dict[tuple[str, ...], int] = {}
        for one in sorted(slices, key=self._end):
            end, checkout = self._end(one), _checkout(one)
            for task in one.work.tasks:
                self._tasks[one.project, task] = end
            for job in one.jobs_done:
                self._jobs[one.project, job] = end
            self._runs[checkout] = max(self._runs.get(checkout, 0), one.tested_at)

    def still_open(self, one: Slice) -> Iterator[OpenItem]:
        """Yield what remains of each of a slice's open items."""
        forks = list(self._in_forks(one.session))
        left_at = max(map(self._end, self._slices[one.session]))
        for item in one.open:
            since = item.time or left_at
            after = [fork for fork in forks if fork.forked_at >= since and not fork.is_housekeeping]
            if item.kind == "tasks":
                taken = {name for fork in after for own in fork.open if own.kind == "tasks" for name in own.names}
                done = {name for name in item.names if self._tasks.get((one.project, name), 0) > left_at}
                yield from _without(item, taken | done)
            elif item.kind == "agents":
                done = {name for name in item.names if self._jobs.get((one.project, key_of(name)), 0) > left_at}
                yield from _without(item, done)
            elif item.kind == "checks":
                # A later run that failed too is the open item of the session that made it.
                if max([self._runs[_checkout(one)], *(fork.tested_at for fork in after)]) <= since:
                    yield item
            elif item.kind in LANDING_KINDS or not after:
                yield item

    def _end(self, one: Slice) -> int:
        return self._ends.get((one.session, one.date), 0)

    def _in_forks(self, session: str) -> Iterator[Slice]:
        """Yield the slices of all a session's descendants. `forked_at` is when their line split from this session."""
        waiting, seen = [(fork.session, fork.forked_at) for fork in self._forks.get(session, ())], {session}
        while waiting:
            name, forked_at = waiting.pop()
            if name not in seen:
                seen.add(name)
                yield from (one._replace(forked_at=forked_at) for one in self._slices[name])
                waiting += [(fork.session, forked_at) for fork in self._forks.get(name, ())]


def _checkout(one: Slice) -> tuple[str, ...]:
    return one.person, one.project, one.folder, one.branch


def _without(item: OpenItem, settled: set[str]) -> Iterator[OpenItem]:
    """Yield an item without some of its tasks or agents, unless none is left."""
    names = [name for name in item.names if name not in settled]
    size = item.size - (len(item.names) - len(names))
    if len(names) == len(item.names):
        yield item
    elif size > 0:
        yield item._replace(names=names, size=size, reason=item.reason if names else composed(""))
