"""Adds one project's slices up by week, branch, file, folder, person and session, for the project's page.

The page of a long history lists only its latest months in full. It takes the earlier ones from their rollups, so
that a daily build need not read every slice again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, NamedTuple

from daybook.model.combining import JOINED, UNION, combinable, combined, each_by, grouped, over_items
from daybook.model.headlines import short_id
from daybook.model.keys import Key, key_of
from daybook.model.outcomes import LANDING_KINDS, Friction, OpenItem
from daybook.model.periods import month_of, week_of
from daybook.model.reports import Session, Share, Shares
from daybook.model.spend import Spend
from daybook.model.text import Date, Id, composed
from daybook.model.work import REVERTED, UNMERGED, FileRow, PullRow, opened_and_linked, total_pulls
from daybook.summary.money import Spending, spending_of
from daybook.summary.open_work import LeftOpen, left_open
from daybook.summary.results import Piece, Results, known_outcomes, pieces_of, results_of, shares_of, total_pieces
from daybook.summary.slices import (
    Breakdown,
    Slice,
    Total,
    breakdown_of,
    dearest_first,
    in_name_order,
    oldest_first,
    sessions_of,
    total_of,
    totals_by,
)


@combinable
class Branch(NamedTuple):
    total: Total  # It has no name for work on no known branch.
    opened: Annotated[Sequence[PullRow], over_items(total_pulls)] = ()
    linked: Annotated[Sequence[PullRow], over_items(total_pulls)] = ()  # These were opened on none of the branches.
    sessions: Annotated[Sequence[Total], JOINED] = ()  # They are named by id, the latest first.
    months: Annotated[Sequence[str], JOINED] = ()  # These archived months have its earlier sessions, the latest first.


@combinable
class ChangedFile(NamedTuple):
    file: FileRow
    session_keys: Annotated[Sequence[Key], UNION]


@combinable
class Rollup(NamedTuple):
    """All that a project's page needs of some days, apart from their sessions' names."""

    total: Total
    breakdown: Breakdown
    weeks: Annotated[Sequence[Total], each_by("name")] = ()
    folders: Annotated[Sequence[Total], each_by("name")] = ()
    people: Annotated[Sequence[Total], each_by("name")] = ()
    branches: Annotated[Sequence[Branch], each_by("total.name")] = ()
    files: Annotated[Sequence[ChangedFile], each_by("file.identity")] = ()
    # Of the commits that stand alone, only those that are unmerged or reverted are here: the rest are too many.
    pieces: Annotated[Sequence[Piece], over_items(total_pieces)] = ()
    outcomes: Shares = ()


class FileHistory(NamedTuple):
    file: FileRow
    sessions: Sequence[tuple[Id, Date]]  # Each has the last day on which it changed the file, the latest first.
    months: Sequence[str] = ()  # These archived months have its earlier sessions, the latest first.
    earlier: int = 0  # This counts the sessions that only those months name.

    @property
    def size(self) -> int:
        return len(self.sessions) + self.earlier


class OpenTasks(NamedTuple):
    session: Id
    date: Date
    item: OpenItem


class ProjectMonth(NamedTuple):
    total: Total
    sessions: Sequence[Total]  # They are named by id, the latest first, each with its figures in this month.
    is_archived: bool = False  # Its sessions are on a page of its own.


class ProjectHistory(NamedTuple):
    """What a project's page shows. Every figure is of the work done in that project alone."""

    total: Total
    breakdown: Breakdown
    weeks: Sequence[Total]  # The oldest is first.
    branches: Sequence[Branch]  # The latest is first, as in `open_tasks` and `months`.
    files: Sequence[FileHistory]  # The most changed is first.
    open_tasks: Sequence[OpenTasks]
    folders: Sequence[Total]
    people: Sequence[Total]  # It is empty unless there are several.
    months: Sequence[ProjectMonth]
    sessions: Mapping[Id, Session]  # They lack their work, which is under branches and files.
    month: str = ""  # It is set on the page of an archived month.
    results: Results = Results()  # It is empty where it would only repeat the branches.
    open: Sequence[LeftOpen] = ()  # These are the edits in no commit, and the unmerged branches.

    @property
    def name(self) -> str:
        return self.total.name

    @property
    def days(self) -> Sequence[Date]:
        return self.total.days

    @property
    def models(self) -> Sequence[Spend]:
        return self.breakdown.models

    @property
    def friction(self) -> Friction:
        return self.breakdown.friction

    @property
    def spending(self) -> Spending:
        """Say where the money went. A project has no period before it, so its last two months are compared."""
        months = [month.total for month in self.months[:2]] if self.months[1:] else []
        return spending_of(self.total, self.sessions.values(), months)

    @property
    def people_spending(self) -> list[Spending]:
        by_person = grouped(self.sessions.values(), lambda session: session.person)
        return [spending_of(person, by_person.get(person.name, ())) for person in self.people]

    @property
    def short_ids(self) -> dict[str, str]:
        """Map each session's id to its start, or to itself if the starts do not tell the sessions apart."""
        short = {session: short_id(session) for session in self.sessions}
        return short if len(set(short.values())) == len(short) else {session: session for session in short}


def rollup_of(slices: Sequence[Slice]) -> Rollup:
    """Add up a project's slices of some days. The total is named after the month of the first day."""
    slices = oldest_first(slices)
    changes = [ChangedFile(file, [key_of(one.session)]) for one in slices for file in one.work.files]
    total, has_shares = total_of(slices, month_of(slices[0].date)), any(one.shares for one in slices)
    pieces, branches = pieces_of(slices) if has_shares else [], _latest_first(slices, lambda one: one.branch)
    return Rollup(
        total,
        breakdown_of(slices),
        totals_by(slices, lambda one: week_of(one.date)),
        totals_by((one for one in slices if one.folder), lambda one: one.folder),
        totals_by((one for one in slices if one.session), lambda one: one.person),
        [_branch(total_of(own, name), own) for name, own in branches.items()],
        each_by("file.identity").combine([changes]),
        [piece for piece in pieces if piece.pull or piece.state in (UNMERGED, REVERTED)],
        shares_of(slices) if has_shares else [Share(composed("unknown"), None, total.figures.spend)],
    )


def project_history(
    name: str, slices: Sequence[Slice], archived: Sequence[Rollup], is_last_card: Callable[[Slice], bool]
) -> ProjectHistory:
    """Make a project's page from the slices of its recent days and the rollups of the months before, oldest first.

    A session's last card may be in another project, so `is_last_card` tells which slices come from one.
    """
    slices, recent = oldest_first(slices), rollup_of(slices)
    whole = combined(Rollup, [*archived, recent]) if archived else recent
    months = _latest_first(slices, lambda one: month_of(one.date))
    sessions = {session.id: session for session in sessions_of(slices, with_work=False)}
    last_cards = [one for one in slices if one.open and is_last_card(one)]
    results = results_of(whole.pieces, known_outcomes(whole.outcomes))
    return ProjectHistory(
        whole.total._replace(name=name),
        whole.breakdown,
        whole.weeks,
        _branches(whole, slices, archived),
        _files(whole, slices, archived),
        _open_tasks(reversed(last_cards)),
        dearest_first(whole.folders),
        in_name_order(whole.people) if len(whole.people) > 1 else [],
        [
            *(ProjectMonth(total_of(own, month), _by_caller(own)) for month, own in months.items()),
            *(ProjectMonth(rollup.total, (), is_archived=True) for rollup in reversed(archived)),
        ],
        sessions,
        results=results if results.has_costs or results.as_of else Results(),
        open=[left for left in left_open(last_cards, sessions) if left.item.kind in LANDING_KINDS],
    )


def _latest_first(slices: Sequence[Slice], key: Callable[[Slice], str]) -> dict[str, list[Slice]]:
    """Group slices that come oldest first, and put the group with the latest slice first."""
    return {name: own[::-1] for name, own in grouped(reversed(slices), key).items()}


def _by_session(slices: Sequence[Slice]) -> list[Total]:
    return [total_of(own, name) for name, own in _latest_first(slices, lambda one: one.session).items() if name]


def _by_caller(slices: Sequence[Slice]) -> list[Total]:
    """Add slices up by session, with each helper run in its caller's row if that has one."""
    present = {one.session for one in slices}
    rows = _latest_first(
        slices, lambda one: one.started_by if one.started_by and one.started_by in present else one.session
    )
    return [total_of(own, name) for name, own in rows.items() if name]


def _branch(total: Total, slices: Sequence[Slice]) -> Branch:
    opened = total_pulls(pull for one in slices for pull in one.work.pull_requests)
    linked = total_pulls(pull for one in slices for pull in one.work.linked_pull_requests)
    return Branch(total, opened, linked)


def _branches(whole: Rollup, slices: Sequence[Slice], archived: Sequence[Rollup]) -> list[Branch]:
    recent = grouped(slices, lambda one: one.branch)
    months = defaultdict(list)
    for rollup in reversed(archived):
        for branch in rollup.branches:
            months[branch.total.name].append(rollup.total.name)
    # A pull request may be named again on another branch, and a merge there often gives no address for it.
    every = [[pull for branch in whole.branches for pull in getattr(branch, name)] for name in ("opened", "linked")]
    opened = {pull.identity: pull for pull in opened_and_linked(*every)[0]}
    known = {*opened, *((pull.repository, pull.number) for pull in opened.values() if pull.repository)}
    branches = [
        branch._replace(
            opened=[opened[pull.identity] for pull in branch.opened],
            linked=[pull for pull in branch.linked if pull.identity not in known],
            sessions=_by_session(recent.get(branch.total.name, [])),
            months=months[branch.total.name],
        )
        for branch in whole.branches
    ]
    return sorted(branches, key=lambda branch: (bool(branch.total.name), branch.total.last_day), reverse=True)


def _files(whole: Rollup, slices: Sequence[Slice], archived: Sequence[Rollup]) -> list[FileHistory]:
    """List the files that most sessions changed first, and among equals those with the most changed lines."""
    sessions: dict[object, dict[str, str]] = defaultdict(dict)
    for one in reversed(slices):
        for file in one.work.files:
            sessions[file.identity].setdefault(one.session, one.date)
    months = defaultdict(list)
    for rollup in reversed(archived):
        for file, _ in rollup.files:
            months[file.identity].append(rollup.total.name)
    files = []
    for file, keys in whole.files:
        named = list(sessions[file.identity].items())
        files.append(FileHistory(file, named, months[file.identity], len(keys) - len(named)))
    return sorted(files, key=lambda one: (-one.size, -one.file.added - one.file.removed, one.file))


def _open_tasks(last_cards: Iterable[Slice]) -> list[OpenTasks]:
    """List the tasks that sessions left open. Of sessions that share a list, the latest stands for all."""
    found: dict[tuple[str, ...], OpenTasks] = {}
    for one in last_cards:
        for item in one.open:
            if item.kind == "tasks":
                found.setdefault(tuple(item.names), OpenTasks(one.session, one.date, item))
    return list(found.values())
