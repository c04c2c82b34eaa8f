"""Adds one project's slices up by week, branch, file, folder, person and session."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from daybook.model.outcomes import Friction
from daybook.model.periods import month_of, week_of
from daybook.model.project_pages import Branch, FileHistory, OpenTasks, ProjectHistory, ProjectMonth
from daybook.model.slices import Slice, Total
from daybook.model.work import FileRow, Work
from daybook.report.friction import total_friction
from daybook.report.slices import grouped, oldest_first, sessions_of, total_of, totals_by
from daybook.report.sums import by_name
from daybook.report.work_totals import total_work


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
