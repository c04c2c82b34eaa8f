"""Adds slices up under any keys, for the table that `daybook totals` prints."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.periods import month_of, week_of
from daybook.model.reports import Figures, Session
from daybook.model.spend import total_spend
from daybook.model.text import Date
from daybook.model.work import Work
from daybook.summary.slices import Slice, Total, sessions_of, total_of, without_idle_projects


class TotalsRow(NamedTuple):
    names: Sequence[str]  # one for each key
    total: Total
    session: Session | None = None  # when that is a key


class Totals(NamedTuple):
    keys: Sequence[str]
    rows: Sequence[TotalsRow]
    total: Total
    dates: Sequence[Date]  # the range's first and last day
    is_filtered: bool


_NAME_BY: dict[str, Callable[[Slice], str]] = {
    "day": lambda one: one.date,
    "week": lambda one: week_of(one.date),
    "month": lambda one: month_of(one.date),
    "project": lambda one: one.project,
    "branch": lambda one: one.branch,
    "source": lambda one: one.person,
    "agent": lambda one: one.agent,
    "model": lambda one: one.models[0].name,
    "session": lambda one: one.session,
}
_PERIODS = ("day", "week", "month")


def rows_by(slices: Sequence[Slice], keys: Sequence[str]) -> list[TotalsRow]:
    """Make a row for each combination of the keys' values.

    Rows are in order of the first key, and within that of the next. Periods go oldest first, all else dearest first.
    """
    sessions = {session.id: session for session in sessions_of(slices)} if "session" in keys else {}
    slices = without_idle_projects(slices) if "project" in keys and "session" not in keys else slices
    parts = list(_for_each_model(slices)) if "model" in keys else slices
    return [TotalsRow(names, total_of(own), sessions.get(own[0].session)) for names, own in _groups(parts, keys)]


def _for_each_model(slices: Sequence[Slice]) -> Iterator[Slice]:
    """Split slices by model, keeping only tokens and their cost, since nothing else belongs to a model."""
    for one in slices:
        for spend in one.models:
            yield one._replace(figures=Figures(spend=spend), models=[spend], active=(), work=Work())


def _groups(slices: Sequence[Slice], keys: Sequence[str]) -> Iterator[tuple[list[str], Sequence[Slice]]]:
    if not keys:
        yield [], slices
        return
    groups = grouped(slices, _NAME_BY[keys[0]])
    names = sorted(groups)
    if keys[0] not in _PERIODS:
        names.sort(key=lambda name: -total_spend(one.figures.spend for one in groups[name]).usd)
    for name in names:
        for inner, own in _groups(groups[name], keys[1:]):
            yield [name, *inner], own
