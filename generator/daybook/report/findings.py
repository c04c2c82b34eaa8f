"""Looks up what git has said of a session's commits, pull requests and checkouts, or takes it off a card."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from daybook.model.findings import Findings, FoundCommit
from daybook.model.outcomes import LANDING_KINDS
from daybook.model.places import UNPLACED, Location
from daybook.model.reports import Session, Share, total_shares
from daybook.model.work import BY_LINES, NO_EDITS, UNKNOWN, Commit, PullRow, Work
from daybook.report.history import Dated, History
from daybook.report.projects.folders import lies_in, normal


class SessionFindings:
    """Matches a session's findings to the facts of its logs. Without git it matches nothing."""

    def __init__(self, history: History) -> None:
        self._history, self.is_asked = history, history.findings is not None
        self._repositories, self.commits, self._pulls = (history.findings or Findings())[:3]

    def commit_of(self, logged: Dated[Commit]) -> FoundCommit | None:
        """Return the commit in the repository that a logged commit has become."""
        if not self.commits:
            return None
        sha, made_here = logged.fact.sha, self._by_record.get(logged.record, [])
        if sha:
            for found in (*made_here, *self.commits):
                if any(one and (one.startswith(sha) or sha.startswith(one)) for one in (found.sha, *found.made_as)):
                    return found
        # One command may make several commits, of which the repository need not have all.
        is_alone = self._logged_at[logged.record] == 1
        return next((found for found in made_here if is_alone or found.subject == logged.fact.subject), None)

    def as_of(self, location: Location) -> str:
        """Return the day of the newest commit in a location's repository, or an empty string if none was read."""
        if location.outside == UNPLACED:
            return ""
        read = [
            (len(checkout), time)
            for checkout, time in self._repositories
            if lies_in(location.folder, normal(checkout))
            or (not location.outside and location.checkout == normal(checkout))
        ]
        return self._history.clock.day(max(read)[1]) if read else ""

    def pull(self, row: PullRow, location: Location) -> PullRow:
        """Return a pull request with its state, and with git's title if the log has none."""
        for found in self._pulls:
            checkout = normal(found.checkout)
            is_near = found.number == row.number and location.checkout == checkout
            if found.url == row.url if found.url and row.url else is_near:
                if found.title and not row.title:
                    row = row._replace(title=found.title, from_git=row.from_git or "title")
                if found.state == UNKNOWN and row.state:  # A clone that is behind does not undo a logged merge.
                    return row
                return row._replace(state=found.state, as_of=self.as_of(Location(checkout, checkout)))
        return row

    @cached_property
    def _by_record(self) -> dict[int, list[FoundCommit]]:
        commits = defaultdict(list)
        for found in self.commits:
            for record in found.made:
                commits[record].append(found)
        return commits

    @cached_property
    def _logged_at(self) -> Counter[int]:
        return Counter(found.record for found in self._history.dated(lambda facts: facts.commits))


def without_findings(card: Session) -> Session:
    """Return a stored card without what git said, for a run that does not ask git."""
    shares = _logged_shares(card.shares)
    numbers = {share.pull.number for share in shares if share.pull}
    portions = [
        one._replace(work=_logged_work(one.work, numbers), shares=_logged_shares(one.shares)) for one in card.portions
    ]
    return card._replace(
        work=_logged_work(card.work, numbers),
        shares=shares,
        portions=[one for one in portions if one.figures.messages or one.models or any(one.work)] or portions,
        open=[item for item in card.open if item.kind not in LANDING_KINDS],
    )


def _logged_work(work: Work, pull_numbers: set[int]) -> Work:
    commits = [
        one._replace(evidence="", state="", as_of="", pull=one.pull if one.pull in pull_numbers else 0)
        if one.evidence
        else one
        for one in work.commits
        if one.evidence != BY_LINES
    ]
    return work._replace(
        commits=commits,
        pull_requests=list(map(_logged_pull, work.pull_requests)),
        linked_pull_requests=list(map(_logged_pull, work.linked_pull_requests)),
    )


def _logged_pull(pull: PullRow) -> PullRow:
    title, state = "" if pull.from_git else pull.title, "" if pull.as_of else pull.state
    return PullRow(pull.number, pull.url, pull.repository, title, state)


def _logged_shares(shares: Iterable[Share]) -> list[Share]:
    return total_shares(
        one._replace(
            outcome=NO_EDITS if one.outcome == NO_EDITS else UNKNOWN,
            pull=_logged_pull(one.pull) if one.pull and one.pull.from_git != "all" else None,
        )
        for one in shares
    )
