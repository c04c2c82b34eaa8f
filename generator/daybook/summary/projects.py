"""What a project's page shows. Every figure is of the work done in that project alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from daybook.model.combining import by_name, total_days
from daybook.model.headlines import short_id
from daybook.model.keys import Key, key_of
from daybook.model.outcomes import Friction, OpenItem
from daybook.model.periods import month_of, week_of
from daybook.model.reports import Session
from daybook.model.spend import Spend
from daybook.model.text import Date, Id
from daybook.model.work import FileRow, PullRow, Work, total_files, total_work
from daybook.report.work.friction import total_friction
from daybook.summary.slices import Slice, Total, dearest_first, grouped, oldest_first, sessions_of, total_of, totals_by


class Branch(NamedTuple):
    total: Total  # without a name, for work on no known branch
    opened: Sequence[PullRow]
    linked: Sequence[PullRow]  # worked on here, and opened on no branch of the project
    sessions: Sequence[Total]  # named by id, the latest first
    months: Sequence[str] = ()  # the archived ones that have its earlier sessions, the latest first


class FileHistory(NamedTuple):
    file: FileRow
    sessions: Sequence[tuple[Id, Date]]  # each with the last day on which it changed the file, the latest first
    months: Sequence[str] = ()  # as for a branch
    earlier: int = 0  # the sessions that only those months name

    @property
    def size(self) -> int:
        return len(self.sessions) + self.earlier


class OpenTasks(NamedTuple):
    session: Id
    date: Date
    item: OpenItem


class ProjectMonth(NamedTuple):
    total: Total
    sessions: Sequence[Total]  # named by id, the latest first, each with its figures in this month
    is_archived: bool = False  # its sessions are on a page of its own


class Subtotal(NamedTuple):
    """A row of a month, with the keys of its sessions, since one may also be in the next month's."""

    total: Total
    sessions: Sequence[Key]
    opened: Sequence[PullRow] = ()
    linked: Sequence[PullRow] = ()


class Rollup(NamedTuple):
    """All that a project's page needs of a month whose sessions it does not list."""

    whole: Subtotal
    days: Sequence[Date]
    models: Sequence[Spend]
    friction: Friction
    weeks: Sequence[Subtotal]
    branches: Sequence[Subtotal]
    folders: Sequence[Subtotal]
    people: Sequence[Subtotal]
    files: Sequence[tuple[FileRow, Sequence[Key]]]


class ProjectHistory(NamedTuple):
    total: Total
    days: Sequence[Date]
    models: Sequence[Spend]
    friction: Friction  # of the cards that stand under it
    weeks: Sequence[Total]  # oldest first
    branches: Sequence[Branch]  # the latest first
    files: Sequence[FileHistory]  # the most changed first
    open_tasks: Sequence[OpenTasks]  # the latest first
    folders: Sequence[Total]
    people: Sequence[Total]  # empty unless there are several
    months: Sequence[ProjectMonth]  # the latest first
    sessions: Mapping[Id, Session]  # without their work, which is under branches and files
    month: str = ""  # on an archived month's page

    @property
    def name(self) -> str:
        return self.total.name

    @property
    def short_ids(self) -> dict[str, str]:
        """Their starts, if those tell its sessions apart."""
        short = {session: short_id(session) for session in self.sessions}
        return short if len(set(short.values())) == len(short) else {session: session for session in short}


def project_history(name: str, slices: Sequence[Slice], is_last_card: Callable[[Slice], bool]) -> ProjectHistory:
    """A session's last card may be in another project, so these slices cannot tell which it is."""
    slices = oldest_first(slices)
    people = totals_by((one for one in slices if one.session), lambda one: one.person)
    months = grouped(slices, lambda one: month_of(one.date))
    return ProjectHistory(
        total_of(slices, name),
        list(dict.fromkeys(one.date for one in slices)),
        by_name(spend for one in slices for spend in one.models),
        total_project_friction(slices),
        [total_of(own, week) for week, own in grouped(slices, lambda one: week_of(one.date)).items()],
        _branches(slices),
        _files(slices),
        _open_tasks(one for one in reversed(slices) if one.open and is_last_card(one)),
        totals_by((one for one in slices if one.folder), lambda one: one.folder),
        people if len(people) > 1 else [],
        [ProjectMonth(total_of(own, month), _by_session(own)) for month, own in reversed(months.items())],
        {session.id: session for session in sessions_of(one._replace(work=Work()) for one in slices)},
    )


def total_project_friction(slices: Sequence[Slice]) -> Friction:
    friction = total_friction([one.friction for one in slices])
    return friction if all(one.session for one in slices) else friction._replace(is_partial=True)


def most_changed(files: Iterable[FileHistory]) -> list[FileHistory]:
    """By the number of sessions, and then of lines."""
    return sorted(files, key=lambda one: (-one.size, -one.file.added - one.file.removed, one.file))


def _latest_first(slices: Sequence[Slice], key: Callable[[Slice], str]) -> Iterable[tuple[str, list[Slice]]]:
    return ((name, own[::-1]) for name, own in grouped(reversed(slices), key).items())


def _by_session(slices: Sequence[Slice]) -> list[Total]:
    return [total_of(own, session) for session, own in _latest_first(slices, lambda one: one.session) if session]


def _branches(slices: Sequence[Slice]) -> list[Branch]:
    # A session names its pull request again after it has left that branch.
    opened = {pull.identity for one in slices for pull in one.work.pull_requests}
    branches = []
    for name, own in _latest_first(slices, lambda one: one.branch):
        work = total_work([one.work._replace(commits=(), files=(), tasks=()) for one in own])
        linked = [pull for pull in work.linked_pull_requests if pull.identity not in opened]
        branches.append(Branch(total_of(own, name), work.pull_requests, linked, _by_session(own)))
    return sorted(branches, key=lambda branch: not branch.total.name)


def _open_tasks(last_cards: Iterable[Slice]) -> list[OpenTasks]:
    """Sessions that share a list leave the same tasks, which the latest of them stands for."""
    found: dict[tuple[str, ...], OpenTasks] = {}
    for one in last_cards:
        for item in one.open:
            if item.kind == "tasks":
                found.setdefault(tuple(item.names), OpenTasks(one.session, one.date, item))
    return list(found.values())


def _files(slices: Sequence[Slice]) -> list[FileHistory]:
    rows: dict[tuple[str, int], list[FileRow]] = defaultdict(list)
    sessions: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for one in reversed(slices):
        for file in one.work.files:
            key = file.identity
            rows[key].append(file)
            sessions[key].setdefault(one.session, one.date)
    return most_changed(
        FileHistory(
            own[0]._replace(added=sum(row.added for row in own), removed=sum(row.removed for row in own)),
            list(sessions[key].items()),
        )
        for key, own in rows.items()
    )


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
        branches=_all_branches(recent, own, archived),
        files=_all_files(recent, own, archived),
        folders=dearest_first(one.total for one in _sums_by_name(row for rollup in every for row in rollup.folders)),
        people=people if len(people) > 1 else [],
        months=[*recent.months, *months],
    )


def _all_branches(recent: ProjectHistory, own: Rollup, archived: Sequence[Rollup]) -> list[Branch]:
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


def _all_files(recent: ProjectHistory, own: Rollup, archived: Sequence[Rollup]) -> list[FileHistory]:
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
