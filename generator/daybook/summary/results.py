"""Sorts a project's pull requests and commits by what came of them, with what each outcome and pull request cost."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

from daybook.model.combining import JOINED, LATEST, SUM, Rule, combinable, combined, each_by, grouped, over_items
from daybook.model.reports import Share
from daybook.model.spend import Spend, total_spend
from daybook.model.text import Date, Id, composed
from daybook.model.work import (
    MERGED,
    NO_EDITS,
    OUTCOMES,
    REVERTED,
    UNKNOWN,
    UNMERGED,
    CommitRow,
    PullRow,
    total_commits,
    total_pulls,
)
from daybook.summary.slices import Slice

_SETTLED_FIRST = (MERGED, UNMERGED, REVERTED, UNKNOWN)
_Ids = Annotated[Sequence[Id], over_items(lambda ids: list(dict.fromkeys(ids)))]
_Names = Annotated[Sequence[str], over_items(lambda names: list(dict.fromkeys(names)))]


@combinable
class Piece(NamedTuple):
    """A piece of work: a pull request with its commits, or a commit that stands alone."""

    date: Annotated[Date, LATEST]  # This is the last day on which it was worked on.
    pull: Annotated[PullRow | None, Rule(lambda pulls: total_pulls(pulls)[0])] = None
    commits: Annotated[Sequence[CommitRow], JOINED] = ()
    sessions: _Ids = ()  # The earliest is first. Those that only reviewed are under `reviews` instead.
    reviews: _Ids = ()
    spend: Annotated[Spend, Rule(total_spend)] = Spend()  # Only a pull request has a cost and a time.
    active_ms: Annotated[int, SUM] = 0
    authors: _Names = ()  # These are the labels of the sources of `sessions`, as `reviewers` are of `reviews`.
    reviewers: _Names = ()

    @property
    def people(self) -> Sequence[str]:
        """Say whose work it is. Reviewers are named only where nobody else worked on it."""
        return self.authors if self.sessions else self.reviewers

    @property
    def state(self) -> str:
        return (self.pull or self.commits[0]).state


class Group(NamedTuple):
    """The pieces of work that are in one state."""

    state: str  # It is empty where git was not asked, and all the work is in one group.
    pieces: Sequence[Piece]  # Pull requests come first, and each kind newest first.
    spend: Spend = Spend()


class Results(NamedTuple):
    """What came of the work in one project."""

    groups: Sequence[Group] = ()
    outcomes: Sequence[Share] = ()  # These add up to the whole cost. There are none unless git told something.
    as_of: Date = ""

    @property
    def pulls(self) -> list[Piece]:
        return [piece for group in self.groups for piece in group.pieces if piece.pull]

    @property
    def has_costs(self) -> bool:
        """Return whether it is known what any outcome or pull request cost."""
        return bool(self.outcomes) or any(any(piece.spend.tokens) for piece in self.pulls)

    @property
    def commits(self) -> int:
        return sum(len(piece.commits) for group in self.groups for piece in group.pieces)

    @property
    def other_outcomes(self) -> list[Share]:
        """List the outcomes that cost something, but have no group to say so."""
        states = {group.state for group in self.groups}
        return [share for share in self.outcomes if share.outcome not in states and any(share.spend.tokens)]


def shares_of(slices: Iterable[Slice]) -> list[Share]:
    """Add slices up by outcome. The outcome of a slice that has no shares is unknown."""
    unknown = composed("unknown")
    return _summed(
        share
        for one in slices
        for share in one.shares or [Share(unknown, None, one.figures.spend, one.figures.active_ms)]
    )


def _summed(shares: Iterable[Share]) -> list[Share]:
    sums = each_by("outcome").combine([[share._replace(pull=None) if share.pull else share for share in shares]])
    return sorted(sums, key=lambda share: OUTCOMES.index(share.outcome if share.outcome in OUTCOMES else UNKNOWN))


def is_from_git(shares: Iterable[Share]) -> bool:
    """Return whether git told any of these outcomes. The logs alone tell only which work had no edits."""
    return any(share.outcome not in (UNKNOWN, NO_EDITS) for share in shares)


def known_outcomes(shares: Sequence[Share]) -> list[Share]:
    """Add shares up by outcome, in the order of `OUTCOMES`. Return nothing if git told none of them."""
    return _summed(shares) if is_from_git(shares) else []


def outcomes_of(slices: Sequence[Slice]) -> list[Share]:
    """Add slices up by outcome. Return nothing if git told none of them."""
    return shares_of(slices) if is_from_git(share for one in slices for share in one.shares) else []


def pull_of(commit: CommitRow, pulls: Iterable[PullRow]) -> PullRow | None:
    """Find the pull request to list a commit under: the one that it is known to be in, or that has its very words.

    A commit that ended otherwise than its pull request, such as one that was reverted, stands alone.
    """
    for pull in pulls:
        if pull.number == commit.pull if commit.pull else pull.title and pull.title == commit.subject:
            return pull if len({commit.state, pull.state} - {"", UNKNOWN}) < 2 else None
    return None


def dated_commits(slices: Sequence[Slice]) -> Iterator[tuple[Slice, CommitRow]]:
    """Yield the commits as each day's page lists them: an amend takes the place of the commit that it replaces."""
    for own in grouped((one for one in slices if one.session and one.work.commits), lambda one: one.date).values():
        makers = {_unamended(commit): one for one in own for commit in one.work.commits}
        for commit in total_commits(commit for one in own for commit in one.work.commits):
            yield makers[_unamended(commit)], commit


def _unamended(commit: CommitRow) -> CommitRow:
    return commit._replace(amends=False) if commit.amends else commit


def pieces_of(slices: Sequence[Slice]) -> list[Piece]:
    """List the project's pull requests that these slices opened or spent on, and their commits, oldest first."""
    parts, spent_on = [], {share.pull for one in slices for share in one.shares if share.pull}
    ours = _own_pulls(spent_on, slices) if spent_on else ()
    for one in slices:
        if one.session:
            parts += [_part(one, pull) for pull in one.work.pull_requests]
            parts += [_part(one, share.pull, share) for share in one.shares if share.pull in ours]
    # A later day, or another session, may know of a pull request's merge.
    links = [pull for one in slices for pull in one.work.linked_pull_requests]
    known = total_pulls([*(part.pull for part in parts if part.pull), *links])
    by_name = {(pull.repository, pull.number): pull for pull in known}
    by_identity = {pull.identity: pull for pull in known}
    for at, part in enumerate(parts):
        if pull := part.pull:
            parts[at] = part._replace(pull=by_identity.get(pull.identity) or by_name[pull.repository, pull.number])
    pulls = list(dict.fromkeys(part.pull for part in parts if part.pull))
    by_number, by_title = grouped(pulls, lambda pull: pull.number), grouped(pulls, lambda pull: pull.title)
    for one, commit in dated_commits(slices):
        candidates = by_number.get(commit.pull, ()) if commit.pull else by_title.get(commit.subject, ())
        parts.append(_part(one, pull_of(commit, candidates), commits=[commit]))
    return total_pieces(parts)


def _own_pulls(pulls: Iterable[PullRow], slices: Sequence[Slice]) -> set[PullRow]:
    """Return the pull requests that belong to these slices' project, by its name, its commits or those it opened.

    A session may spend time in one project on its way to a pull request in another, which is listed only there.
    """
    commits = [commit for one in slices for commit in one.work.commits]
    numbers = {commit.pull for commit in commits if commit.pull}
    names = {
        "",
        *(one.project for one in slices),
        *(pull.repository for one in slices for pull in one.work.pull_requests),
    }
    names = {name.rpartition("/")[2].casefold() for name in names}
    return {
        pull
        for pull in pulls
        if pull.repository.rpartition("/")[2].casefold() in names
        or pull.number in numbers
        or any(f"/{pull.repository}/" in commit.url for commit in commits)
    }


def _part(one: Slice, pull: PullRow | None, share: Share | None = None, commits: Sequence[CommitRow] = ()) -> Piece:
    sessions, reviews = ((), [one.session]) if one.is_review else ([one.session], ())
    amounts = (share.spend, share.active_ms) if share else (Spend(), 0)
    person = [one.person] if one.person else ()
    people = ((), person) if one.is_review else (person, ())
    return Piece(one.date, pull, commits, sessions, reviews, *amounts, *people)


def total_pieces(parts: Iterable[Piece]) -> list[Piece]:
    """Add up the parts of each pull request, and keep each commit that stands alone. The oldest comes first."""
    in_order = sorted(parts, key=lambda part: part.date)
    pulls = grouped(in_order, lambda part: part.pull and part.pull.identity)
    alone = pulls.pop(None, [])
    return [*alone, *(combined(Piece, own) if own[1:] else own[0] for own in pulls.values())]


def results_of(pieces: Sequence[Piece], outcomes: Sequence[Share]) -> Results:
    """Group pieces of work by their state."""
    as_of = latest_as_of(row for piece in pieces for row in (piece.pull, *piece.commits) if row)
    in_order = sorted(pieces, key=lambda one: (bool(one.pull), one.date, one.pull.number if one.pull else 0))[::-1]
    if not (as_of or outcomes):
        return Results([Group("", in_order)] if pieces else [])
    by_state = grouped(in_order, lambda piece: piece.state if piece.state in _SETTLED_FIRST else composed("unknown"))
    spends = {share.outcome: share.spend for share in outcomes}
    states = sorted(by_state, key=_SETTLED_FIRST.index)
    return Results([Group(state, by_state[state], spends.get(state, Spend())) for state in states], outcomes, as_of)


def latest_as_of(rows: Iterable[CommitRow | PullRow]) -> str:
    """Return the latest day that the states of these commits and pull requests are as of, or an empty string."""
    return max((row.as_of for row in rows), default="")
