"""Rolls a project's month up, so that the page of a long history need not read all of it for each new day."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from daybook.model.keys import key_of
from daybook.model.periods import month_of, week_of
from daybook.model.project_pages import Branch, FileHistory, ProjectHistory, ProjectMonth, Rollup, Subtotal
from daybook.model.slices import Slice, Total
from daybook.model.work import Work
from daybook.report.friction import total_friction
from daybook.report.project_history import most_changed, total_project_friction
from daybook.report.slices import dearest_first, grouped, total_of
from daybook.report.sums import by_name, total_days
from daybook.report.work_totals import total_files, total_work


def rollup_of(slices: Sequence[Slice]) -> Rollup:
    touched: dict[tuple[str, int], set[int]] = defaultdict(set)
    for one in slices:
        for file in one.work.files:
            touched[file.identity].add(key_of(one.session))
    files = total_files(file for one in slices for file in one.work.files)
    return Rollup(
        _subtotal(slices, month_of(slices[0].date)),
        sorted({one.date for one in slices}),
        by_name(spend for one in slices for spend in one.models),
        total_project_friction(slices),
        _subtotals(slices, lambda one: week_of(one.date)),
        _subtotals(slices, lambda one: one.branch),
        _subtotals((one for one in slices if one.folder), lambda one: one.folder),
        _subtotals((one for one in slices if one.session), lambda one: one.person),
        [(file, sorted(touched[file.identity])) for file in files],
    )


def _subtotals(slices: Iterable[Slice], key: Callable[[Slice], str]) -> list[Subtotal]:
    return [_subtotal(own, name) for name, own in grouped(slices, key).items()]


def _subtotal(slices: Sequence[Slice], name: str) -> Subtotal:
    work = total_work([one.work._replace(commits=(), files=(), tasks=()) for one in slices])
    keys = sorted({key_of(one.session) for one in slices if one.session})
    return Subtotal(total_of(slices, name), keys, work.pull_requests, work.linked_pull_requests)


def with_archive(recent: ProjectHistory, own: Rollup, archived: Sequence[Rollup]) -> ProjectHistory:
    """`own` is the rollup of the recent days, and `archived` are the months before them, oldest first."""
    every = [*archived, own]
    people = dearest_first(one.total for one in _sums_by_name(row for rollup in every for row in rollup.people))
    months = (ProjectMonth(rollup.whole.total, (), is_archived=True) for rollup in reversed(archived))
    return recent._replace(
        total=_sum([rollup.whole for rollup in every]).total._replace(name=recent.name),
        days=[day for rollup in every for day in rollup.days],
        models=by_name(spend for rollup in every for spend in rollup.models),
        friction=total_friction([rollup.friction for rollup in every]),
        weeks=sorted(row.total for row in _sums_by_name(row for rollup in every for row in rollup.weeks)),
        branches=_branches(recent, own, archived),
        files=_files(recent, own, archived),
        folders=dearest_first(one.total for one in _sums_by_name(row for rollup in every for row in rollup.folders)),
        people=people if len(people) > 1 else [],
        months=[*recent.months, *months],
    )


def _branches(recent: ProjectHistory, own: Rollup, archived: Sequence[Rollup]) -> list[Branch]:
    sessions, months = {branch.total.name: branch.sessions for branch in recent.branches}, defaultdict(list)
    for rollup in reversed(archived):
        for row in rollup.branches:
            months[row.total.name].append(rollup.whole.total.name)
    rows = _sums_by_name(row for rollup in (*archived, own) for row in rollup.branches)
    opened = {pull.identity for row in rows for pull in row.opened}
    branches = []
    for total, _, pulls, linked in sorted(rows, key=lambda row: (bool(row.total.name), row.total.last_day))[::-1]:
        elsewhere = [pull for pull in linked if pull.identity not in opened]
        branches.append(Branch(total, pulls, elsewhere, sessions.get(total.name, ()), months[total.name]))
    return branches


def _files(recent: ProjectHistory, own: Rollup, archived: Sequence[Rollup]) -> list[FileHistory]:
    sessions = {one.file.identity: one.sessions for one in recent.files}
    months, earlier = defaultdict(list), defaultdict[tuple[str, int], set[int]](set)
    for rollup in reversed(archived):
        for file, keys in rollup.files:
            months[file.identity].append(rollup.whole.total.name)
            earlier[file.identity].update(keys)
    for file, keys in own.files:
        earlier[file.identity].difference_update(keys)
    files = {one.identity: one for one in total_files(f for rollup in (*archived, own) for f, _ in rollup.files)}
    return most_changed(
        FileHistory(file, sessions.get(key, ()), months[key], len(earlier[key])) for key, file in files.items()
    )


def _sums_by_name(rows: Iterable[Subtotal]) -> list[Subtotal]:
    """One for each name."""
    named = defaultdict(list)
    for row in rows:
        named[row.total.name].append(row)
    return list(map(_sum, named.values()))


def _sum(rows: Sequence[Subtotal]) -> Subtotal:
    """They are of different days, oldest first."""
    if len(rows) == 1:
        return rows[0]
    totals, keys = [row.total for row in rows], sorted({key for row in rows for key in row.sessions})
    figures = total_days([one.figures for one in totals])
    work = total_work([Work(pull_requests=row.opened, linked_pull_requests=row.linked) for row in rows])
    commits, first, last = sum(one.commits for one in totals), totals[0], totals[-1]
    total = Total(first.name, len(keys), figures, commits, first.first_day, last.last_day)
    return Subtotal(total, keys, work.pull_requests, work.linked_pull_requests)
