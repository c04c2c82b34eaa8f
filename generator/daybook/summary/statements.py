"""Works out a client's statement: the hours of each day with the work done, the pull requests and the amount.

Hours are whole hundredths. Each day is rounded once and all else is a sum of days, so the figures add up as printed.
"""

from collections.abc import Collection, Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal
from operator import attrgetter
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.text import Date, composed
from daybook.model.work import MERGED, PullRow
from daybook.summary.results import Piece, pieces_of
from daybook.summary.slices import Slice, oldest_first, total_of

_HUNDREDTH_MS = 36_000


class Item(NamedTuple):
    """One line of the work done."""

    project: str
    text: str
    pull: PullRow | None = None


class StatementDay(NamedTuple):
    date: Date
    hundredths: int
    items: Sequence[Item]


class Statement(NamedTuple):
    """All that a client is shown. It has no field for a cost, a model or a failure, so no theme can show one."""

    client: str
    period: str  # This names the week or the month, if the range is exactly one.
    dates: Sequence[Date]  # These are the range's first and last day, as far as they are known.
    days: Sequence[StatementDay]
    pulls: Sequence[Item]
    mixed_hundredths: int  # This much of the total comes from sessions that also did other work.
    people: int
    rate: str = ""  # The rate and the amount are written out, with their currency.
    amount: str = ""

    @property
    def hundredths(self) -> int:
        return sum(day.hundredths for day in self.days)

    @property
    def projects(self) -> list[str]:
        return sorted({item.project for day in self.days for item in day.items})


def statement_of(
    client: str, period: str, dates: Sequence[str], slices: Sequence[Slice], mixed: Collection[str]
) -> Statement:
    """Make a statement without a price. `mixed` has the ids of the sessions that also did other work."""
    slices = oldest_first(slices)
    pulls = [
        Item(project, _title(piece, own), _merged_or_not(piece.pull))
        for project, own in grouped(slices, attrgetter("project")).items()
        for piece in pieces_of(own)
        if piece.pull
    ]
    known = {item.pull.identity: item for item in pulls if item.pull}
    days = []
    for date, own in grouped(slices, attrgetter("date")).items():
        hundredths = billed_hundredths(own)
        if hundredths or any(one.work.commits or one.work.pull_requests for one in own):
            days.append(StatementDay(date, hundredths, _work_done(own, known)))
    mixed_hundredths = billed_hundredths([one for one in slices if one.session in mixed])
    return Statement(client, period, dates, days, pulls, mixed_hundredths, len({one.person for one in slices}))


def billed_hundredths(slices: Sequence[Slice]) -> int:
    """Return the active time in hundredths of an hour, with each day rounded by itself."""
    return sum(hundredths_in(total_of(own).figures.active_ms) for own in grouped(slices, attrgetter("date")).values())


def hundredths_in(ms: int) -> int:
    """Round a time to the nearest hundredth of an hour. A half is rounded up."""
    return (ms + _HUNDREDTH_MS // 2) // _HUNDREDTH_MS


def amount_for(hundredths: int, rate: Decimal) -> Decimal:
    return (rate * hundredths / 100).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _work_done(day: Sequence[Slice], pulls: dict[object, Item]) -> list[Item]:
    """List a day's work by project. A project with nothing to name gets a line in general words, if it took time."""
    items = []
    for project, own in grouped(day, attrgetter("project")).items():
        named = list(dict.fromkeys(_named_work(project, own, pulls)))
        items += named or ([Item(project, _general_words(own))] if billed_hundredths(own) else [])
    return items or [Item(day[0].project, _general_words(day))]


def _named_work(project: str, slices: Sequence[Slice], pulls: dict[object, Item]) -> Iterator[Item]:
    """Yield the pull requests, the commits outside them, and the titles of the sessions that made neither."""
    pieces = pieces_of(slices)
    for piece in sorted(pieces, key=lambda piece: not piece.pull):
        if piece.pull:
            yield pulls.get(piece.pull.identity) or Item(project, _title(piece, slices), _merged_or_not(piece.pull))
        elif subject := piece.commits[0].subject:
            yield Item(project, subject)
    told = {one for piece in pieces if piece.pull or piece.commits[0].subject for one in piece.sessions}
    for one in slices:
        if one.session not in told and one.stored_title and not (one.is_housekeeping or one.started_by):
            yield Item(project, one.stored_title)


def _title(piece: Piece, slices: Sequence[Slice]) -> str:
    """Return a pull request's title, or else its first commit's subject, or else the title of its session."""
    titles = (one.stored_title for one in slices if one.session in piece.sessions)
    candidates = (piece.pull.title if piece.pull else "", *(commit.subject for commit in piece.commits), *titles)
    return next(filter(None, candidates), "")


def _merged_or_not(pull: PullRow) -> PullRow:
    return pull if pull.state == MERGED else pull._replace(state="")


def _general_words(slices: Sequence[Slice]) -> str:
    if files := len({file.identity for one in slices for file in one.work.files}):
        return composed("Changes to 1 file") if files == 1 else composed("Changes to {:,} files", files)
    if all(one.is_review for one in slices):
        return composed("Code review")
    return composed("Work on {}", slices[0].project)
