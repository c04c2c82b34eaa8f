"""Arranges a report so that a page says each thing once."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from daybook.model.reports import Project, Session
from daybook.model.work import CommitRow
from daybook.report.merging import merged


def whole_sessions(project: Project) -> list[Session]:
    """Each session once, with only its share of the project's work: a commit that another amended is the other's."""
    cards = defaultdict(list)
    for card in project.contributions:
        cards[card.id].append(card)
    commits_left, pulls_left = Counter(map(_sha_and_subject, project.work.commits)), set(project.work.pull_requests)
    sessions = []
    for session in map(merged, cards.values()):
        commits = []
        for commit in session.work.commits:
            if commits_left[_sha_and_subject(commit)]:
                commits_left[_sha_and_subject(commit)] -= 1
                commits.append(commit)
        pulls = [pull for pull in session.work.pull_requests if pull in pulls_left]
        pulls_left.difference_update(pulls)
        sessions.append(session._replace(work=session.work._replace(commits=commits, pull_requests=pulls)))
    return sessions


def chains_once(projects: Iterable[Project]) -> dict[str, Session]:
    """A day's cards by id. A card has no chain if an earlier card's chain shows its session."""
    cards, drawn = {}, set[str]()
    for card in (card for project in projects for card in project.sessions if not card.is_housekeeping):
        cards[card.id] = card._replace(kin=card.kin._replace(chain=())) if card.id in drawn else card
        drawn.update(node.id for node in cards[card.id].kin.chain)
    return cards


def gist(session: Session) -> str:
    """For templates copied from 0.1.0, which head a card by its title and not its headline."""
    return "" if session.stored_title or session.prompt else session.clues.gist


def _sha_and_subject(commit: CommitRow) -> tuple[str, str]:
    return commit.sha, commit.subject
