"""Finds the pull request that each of a session's commits belongs to."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from daybook.model.places import UNPLACED, Location
from daybook.model.work import MERGED, UNKNOWN, PullRow

NO_BRANCH = ("", "HEAD")  # A log has one of these outside a repository, or when no branch is checked out.
USUAL_BRANCHES = (*NO_BRANCH, "main", "master")


class Purpose(NamedTuple):
    """What a stretch of a session's work went into."""

    outcome: str
    pull: PullRow | None = None
    locations: tuple[Location, ...] = ()  # These are its commit's and its pull request's, for the filter to test.

    @classmethod
    def from_parsed(cls, row: Sequence[Any]) -> "Purpose":
        """Rebuild a purpose from the lists that an outline stores."""
        outcome, pull, locations = row
        return cls(outcome, pull and PullRow(*pull), tuple(Location(*one) for one in locations))


class KnownPull(NamedTuple):
    """A pull request, as a session's log first names it."""

    row: PullRow
    location: Location
    branch: str = ""
    time: int = 0
    is_opened: bool = False
    merged_at: int = 0  # It is 0 unless the log shows the merge.

    @classmethod
    def from_parsed(cls, row: Sequence[Any]) -> "KnownPull":
        """Rebuild a pull request from the lists that an outline stores."""
        return cls(PullRow(*row[0]), Location(*row[1]), *row[2:])

    @property
    def purpose(self) -> Purpose:
        """Return the purpose of work on the pull request that is no commit's, such as a review."""
        return Purpose(self.row.state if self.row.as_of else UNKNOWN, self.row, (self.location,))

    @property
    def names(self) -> list[str]:
        """List the names by which another session may know it: its number, and the branch it was opened from."""
        has_branch = self.is_opened and self.branch not in USUAL_BRANCHES
        return [f"#{self.row.number}", *([self.branch] if has_branch else [])] if self.row.number else []


def with_mention(known: KnownPull, row: PullRow, time: int) -> KnownPull:
    """Add what a later mention says of a pull request."""
    merged_at = known.merged_at or (time if row.state == MERGED else 0)
    row = known.row._replace(title=known.row.title or row.title, state=known.row.state or row.state)
    return known._replace(row=row, merged_at=merged_at)


def pull_by_branch(pulls: Iterable[KnownPull], location: Location, branch: str, time: int) -> KnownPull | None:
    """Return the pull request of a commit: the next that was opened from its branch, or else the last before it."""
    if location.outside == UNPLACED:
        return None
    near = [
        pull
        for pull in pulls
        if pull.location.checkout == location.checkout
        and pull.location.outside == location.outside
        and not 0 < pull.merged_at < time
    ]
    if branch not in USUAL_BRANCHES:
        same = [pull for pull in near if pull.branch == branch]
        # A link is repeated on whichever branch the session is on, so it counts only where none was opened.
        same = [pull for pull in same if pull.is_opened] or [pull for pull in same if pull.merged_at != pull.time]
        if same:
            return next((pull for pull in same if pull.time >= time), same[-1])
    following = next((pull for pull in near if pull.is_opened and pull.time >= time), None)
    is_unnamed = branch in NO_BRANCH or (following and not following.branch and branch not in USUAL_BRANCHES)
    return following if is_unnamed else None
