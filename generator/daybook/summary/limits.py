"""Puts the cards' readings and refusals together for each account, and sets plans beside the value of the work."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.limits import FULL, WEEK, Reading, Refusal, thinned_readings
from daybook.model.reports import Session
from daybook.model.spend import Spend, total_spend
from daybook.model.text import Date
from daybook.summary.slices import Slice, sessions_of

_MINUTE_MS = 60_000
_DRIFT_MS = 10 * _MINUTE_MS  # Two statements of one reset may differ a little.
_SPENDERS = 3


class Spent(NamedTuple):
    """What an account spent from the start of a window until its limit was reached, at list prices."""

    usd: float
    sessions: Sequence[tuple[Session, float]]  # These and the projects are the few that spent most.
    projects: Sequence[tuple[str, float]]


class Reached(NamedTuple):
    """The first time that a window was full or refused a call."""

    time: int
    date: Date
    session: Session
    resets_at: int = 0
    refused_at: int = 0  # A window may be full with no call refused.
    resumed_at: int = 0  # This is the account's first successful call after the refusal, if the report has one.
    spent: Spent | None = None

    @property
    def lost_ms(self) -> int | None:
        """Return the time from the refusal to the next successful call or the reset, or None if neither is known."""
        ends = [end for end in (self.resumed_at, self.resets_at) if end]
        return 0 if not self.refused_at else max(0, min(ends) - self.refused_at) if ends else None


class Limit(NamedTuple):
    """One limit of one account, such as the five-hour one."""

    agent: str
    source: str
    limit_id: str
    minutes: int  # It is 0 if the logs do not say which limit refused.
    windows: Sequence[Sequence[Reading]]  # Each has the readings from one reset to the next.
    reached: Sequence[Reached]

    @property
    def peak(self) -> float | None:
        return max((one.percent for window in self.windows for one in window), default=None)


class Plan(NamedTuple):
    """A month of one account's plan."""

    agent: str
    source: str
    price: float
    value: Spend
    reached: int
    is_partial: bool  # Some cards cannot tell of limits, so there may have been more.


class _Event(NamedTuple):
    stated: Reading | Refusal
    card: Slice


def limits_of(slices: Sequence[Slice], earlier: Sequence[Slice] = ()) -> list[Limit] | None:
    """List each account's limits, or return None if no card can tell of them.

    `earlier` has the period before, in which a window may have begun.
    """
    if not any(one.limits.readings or one.limits.refusals for one in slices):
        firsts = {(one.date, one.session): one for one in reversed(slices)}.values()  # A card's first slice has them.
        is_known = any(one.limits.is_left_out or (one.session and not one.limits.is_partial) for one in firsts)
        return [] if is_known or not slices else None
    since, before = min(one.date for one in slices), grouped(earlier, _account)
    accounts = sorted(grouped(slices, _account).items())
    return [limit for account, own in accounts for limit in _of_account([*before.get(account, ()), *own], since)]


def _account(one: Slice) -> tuple[str, str]:
    return one.agent, one.person


def _of_account(slices: Sequence[Slice], since: str) -> Iterator[Limit]:
    readings = [_Event(reading, one) for one in slices for reading in one.limits.readings]
    full = [reading for one in slices for reading in one.limits.readings if reading.percent >= FULL]
    refusals = [_Event(_named(refusal, full), one) for one in slices for refusal in one.limits.refusals]
    events = sorted([*readings, *refusals], key=lambda event: (event.stated.time, event.card.session))
    by_limit = grouped(events, lambda event: (event.stated.minutes, event.stated.limit_id))
    for (minutes, limit_id), own in sorted(by_limit.items()):
        windows, reached = [], []
        for window in _windows(own, slices):
            shown = [one.stated for one in window if isinstance(one.stated, Reading) and one.card.date >= since]
            if shown:
                windows.append(thinned_readings(shown))
            hits = [one for one in window if isinstance(one.stated, Refusal) or one.stated.percent >= FULL]
            # A limit that was reached in the period before counts again only if it first refused a call in this one.
            refused = [one for one in hits if isinstance(one.stated, Refusal)]
            if first := next((one for one in (*hits[:1], *refused[:1]) if one.card.date >= since), None):
                reached.append(_reached(first, refused[0].stated.time if refused else 0, slices))
        if windows or reached:
            yield Limit(*_account(slices[0]), limit_id, minutes, windows, sorted(reached, key=lambda one: one.time))


def _named(refusal: Refusal, full: Sequence[Reading]) -> Refusal:
    """Give a refusal that names no limit to the window that was full then, or to the last to reset of several."""
    in_force = [one for one in full if one.time - _MINUTE_MS <= refusal.time < one.resets_at]
    if refusal.minutes or refusal.resets_at or not in_force:
        return refusal
    window = max(in_force, key=lambda one: one.resets_at)
    return Refusal(refusal.time, window.limit_id, window.minutes, window.resets_at)


def _windows(events: Sequence[_Event], slices: Sequence[Slice]) -> list[list[_Event]]:
    """Sort one limit's events, which come in order of time, into the windows between its resets."""
    windows: list[list[_Event]] = []
    for event in events:
        same = next(
            (own for own in reversed(windows[-8:]) if _is_same_window(own[-1].stated, event.stated, slices)), None
        )
        if same:
            same.append(event)
        else:
            windows.append([event])
    return windows


def _is_same_window(last: Reading | Refusal, new: Reading | Refusal, slices: Sequence[Slice]) -> bool:
    if last.resets_at and new.resets_at:
        return abs(last.resets_at - new.resets_at) <= _DRIFT_MS
    if new.time >= (last.resets_at or last.time + (last.minutes or WEEK) * _MINUTE_MS):
        return False
    # With no time of reset, one shows as a fall in use, or as a call that succeeded between two refusals.
    if isinstance(last, Reading):
        return not isinstance(new, Reading) or new.percent >= last.percent
    return not 0 < _next_call(last.time, slices) < new.time


def _next_call(time: int, slices: Sequence[Slice]) -> int:
    """Return when a call next succeeded, or 0. Of a quarter of an hour, only the first and last call are known."""
    calls = (call for one in slices for first, last, _ in one.limits.spending for call in (first, last))
    return min((call for call in calls if call > time), default=0)


def _reached(first: _Event, refused_at: int, slices: Sequence[Slice]) -> Reached:
    stated, card = first
    spent = None
    if stated.minutes and stated.resets_at:
        spent = _spent(stated.resets_at - stated.minutes * _MINUTE_MS, stated.time, slices)
    resumed_at = refused_at and _next_call(refused_at, slices)
    return Reached(
        stated.time, card.date, _session(card.session, slices), stated.resets_at, refused_at, resumed_at, spent
    )


def _session(name: str, slices: Sequence[Slice]) -> Session:
    return sessions_of(one for one in slices if one.session == name)[0]


def _spent(start: int, end: int, slices: Sequence[Slice]) -> Spent | None:
    by_session, by_project = defaultdict(list), defaultdict(list)
    for one in slices:
        for first, last, usd in one.limits.spending:
            if usd and start <= last and first <= end:
                by_session[one.session].append(usd)
                by_project[one.project].append(usd)
    if not by_session:
        return None
    sessions = [(_session(name, slices), usd) for name, usd in _largest(by_session)]
    return Spent(fsum(usd for own in by_session.values() for usd in own), sessions, _largest(by_project))


def _largest(amounts: Mapping[str, Sequence[float]]) -> list[tuple[str, float]]:
    sums = [(name, fsum(own)) for name, own in amounts.items()]
    return sorted(sums, key=lambda pair: (-pair[1], pair[0]))[:_SPENDERS]


def times_reached(limits: Sequence[Limit] | None) -> list[tuple[Limit, Reached]]:
    """List each time that one of the limits was reached, the earliest first."""
    return sorted(((limit, one) for limit in limits or () for one in limit.reached), key=lambda pair: pair[1].time)


def plans_of(prices: Mapping[str, float], slices: Sequence[Slice], limits: Sequence[Limit] | None) -> list[Plan]:
    """Set each account's monthly price beside what a month's slices would have cost at list prices."""
    return [
        Plan(
            agent,
            source,
            prices[agent],
            total_spend(one.figures.spend for one in own),
            sum(len(limit.reached) for limit in limits or () if (limit.agent, limit.source) == (agent, source)),
            any(one.limits.is_partial for one in own),
        )
        for (agent, source), own in sorted(grouped((one for one in slices if one.session), _account).items())
        if agent in prices
    ]
