"""Gathers a session's evidence of the remotes that its checkouts have."""

from collections import Counter
from collections.abc import Sequence

from daybook.model.facts import Facts
from daybook.model.work import PullRequest
from daybook.report.history import History
from daybook.report.projects.locations import Locations
from daybook.report.projects.remotes import remote_of_pull


def remote_counts(history: History, locations: Locations) -> list[tuple[str, str, int]]:
    """Count the pushes and the newly opened pull requests that went from each checkout to each remote."""
    sent = [(locations.of_command(push), push.fact.remote) for push in history.dated(lambda facts: facts.pushes)]
    sent += [(locations.of_command(pull), remote_of_pull(pull.fact.url)) for pull in history.dated(_opened)]
    counts = Counter((location.checkout, remote) for location, remote in sent if remote and not location.outside)
    return sorted((checkout, remote, count) for (checkout, remote), count in counts.items())


def _opened(facts: Facts) -> Sequence[PullRequest]:
    """List the pull requests that a log proves were opened on their folder's remote. A link or `-R` may name any."""
    return (
        [pull for pull in facts.pull_requests if not (pull.is_link or pull.is_directed)]
        if facts.knows("pull_requests.is_link")
        else ()
    )
