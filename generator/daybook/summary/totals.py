"""Adds slices up under any keys, for the table that `daybook totals` prints."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.periods import month_of, week_of
from daybook.model.reports import Figures, Session, Share, total_shares
from daybook.model.spend import total_spend
from daybook.model.text import Date, composed
from daybook.model.work import UNKNOWN, PullRow, Work, total_pulls
from daybook.summary.slices import Slice, Total, sessions_of, total_of, without_idle_projects
from daybook.summary.statements import billed_hundredths, hundredths_in


class TotalsRow(NamedTuple):
    names: Sequence[str]  # one for each key
    total: Total
    session: Session | None = None  # when that is a key
    pull: PullRow | None = None  # likewise
    hundredths: int = 0  # For a client, these are its hours as a statement rounds them.


class Totals(NamedTuple):
    keys: Sequence[str]
    rows: Sequence[TotalsRow]
    total: Total
    dates: Sequence[Date]  # the range's first and last day
    is_filtered: bool
    has_outcomes: bool  # Git has told what came of some of the work.
    client: str = ""
    hundredths: int = 0  # This is the total of that client's statement.

    @property
    def is_by_share(self) -> bool:
        """Return whether the rows divide sessions by what came of their work, to which prompts do not belong."""
        return _is_by_share(self.keys)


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
    "outcome": lambda one: one.shares[0].outcome if one.shares else composed("unknown"),
    "pr": lambda one: _pull_name(one.shares[0].pull if one.shares else None),
}
_PERIODS = ("day", "week", "month")


def rows_by(slices: Sequence[Slice], keys: Sequence[str], *, is_billed: bool = False) -> list[TotalsRow]:
    """Make a row for each combination of the keys' values.

    Rows are in order of the first key, and within that of the next. Periods go oldest first, all else dearest first.
    """
    sessions = {session.id: session for session in sessions_of(slices)} if "session" in keys else {}
    slices = without_idle_projects(slices) if "project" in keys and "session" not in keys else slices
    if _is_by_share(keys):
        pulls = {(one.project, share.pull.number): share.pull for one in slices for share in one.shares if share.pull}
        groups = _groups([part for one in slices for part in _for_each_share(one, pulls)], keys)
        return [_share_row(names, own, sessions.get(own[0].session), keys) for names, own in groups]
    parts = list(_for_each_model(slices)) if "model" in keys else slices
    return [
        TotalsRow(names, total_of(own), sessions.get(own[0].session), None, billed_hundredths(own) if is_billed else 0)
        for names, own in _groups(parts, keys)
    ]


def _is_by_share(keys: Sequence[str]) -> bool:
    return "outcome" in keys or "pr" in keys


def _pull_name(pull: PullRow | None) -> str:
    return composed("{}#{}", pull.repository, pull.number) if pull else ""


def _for_each_share(one: Slice, pulls: Mapping[tuple[str, int], PullRow]) -> Iterator[Slice]:
    """Split a slice into one for each of its shares, with the commits that had the same outcome and pull request."""
    if not one.shares:
        yield one
        return
    commits = grouped(one.work.commits, lambda commit: (commit.state or UNKNOWN, commit.pull))
    bare = one._replace(figures=Figures(), models=(), active=())
    for share in one.shares:
        own = commits.pop((share.outcome, share.pull.number if share.pull else 0), [])
        yield bare._replace(figures=Figures(spend=share.spend), work=Work(own), shares=[share])
    # A commit has no share here if all that led up to it was spent on another day or branch.
    for (_, number), own in commits.items():
        share = Share(own[0].state or composed("unknown"), pulls.get((one.project, number)) if number else None)
        yield bare._replace(work=Work(own), shares=[share])


def _share_row(names: Sequence[str], parts: Sequence[Slice], session: Session | None, keys: Sequence[str]) -> TotalsRow:
    """Make a row of slices that were split by share. A share has a length of time but no place in the day."""
    total, shares = total_of(parts), total_shares(share for one in parts for share in one.shares)
    active_ms = total.figures.active_ms + sum(share.active_ms for share in shares)
    pulls = total_pulls(share.pull for share in shares if share.pull) if "pr" in keys else []
    total = total._replace(figures=total.figures._replace(active_ms=active_ms))
    return TotalsRow(names, total, session, pulls[0] if pulls else None, hundredths_in(active_ms))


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
