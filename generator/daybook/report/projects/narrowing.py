"""Narrows a card to some of its portions: one project's, or those that pass the project filter."""

from collections.abc import Mapping, Sequence

from daybook.model.active_time import joined_spans, uncovered, union_ms
from daybook.model.headlines import Clues
from daybook.model.places import HIDDEN_FOLDER, Location, Placement
from daybook.model.reports import Portion, Session, Share, total_portion, total_shares
from daybook.model.spend import by_name
from daybook.model.work import BY_LINES, UNKNOWN, PullRow, Work
from daybook.report.projects.remotes import owner_and_name, remote_of_pull


def locations_of(portion: Portion) -> list[Location]:
    """List the locations that a stored card still records for one of its portions."""
    below = (name if name == HIDDEN_FOLDER else f"{portion.folder.rstrip('/')}/{name}" for name in portion.visited)
    return [Location(folder, portion.folder) for folder in (portion.folder, *below)]


def placed(portions: Sequence[Portion], places: Mapping[Location, Placement]) -> list[Portion]:
    """Give a stored card's portions this report's project names. Drop any that lies partly outside the filter."""
    kept = []
    for portion in portions:
        if all(location in places for location in locations_of(portion)):
            place = places[Location(portion.folder, portion.folder)]
            portion = portion._replace(project=place.project)
            if place.is_aliased:
                hidden = HIDDEN_FOLDER + place.project
                portion = portion._replace(folder=hidden, repository="", remote="", work=without_links(portion.work))
            kept.append(portion)
    return kept


def without_links(work: Work) -> Work:
    """Remove the commits' web addresses, which would name what an alias hides."""
    return work._replace(commits=[commit._replace(url="") for commit in work.commits])


def with_only(session: Session, portions: Sequence[Portion]) -> Session:
    """Return the card with the times, figures and work of these portions alone, and the rest as it was."""
    total = total_portion(portions)
    start, end = (total.active[0][0], total.active[-1][1]) if total.active else (session.start, session.start)
    return session._replace(
        start=start,
        end=end,
        figures=total.figures,
        active=total.active,
        models=total.models,
        work=total.work,
        shares=total.shares,
        money=total.money,
        portions=portions,
    )


def in_project(session: Session, project: str) -> Session:
    """Narrow a card to one project. Tasks have no folder, so they go with the session's main project."""
    portions = [portion for portion in session.portions if portion.project == project]
    if len(portions) == len(session.portions):
        return session
    part = with_only(session, portions)
    return part._replace(work=part.work._replace(tasks=session.work.tasks if project == session.project else ()))


def withheld(session: Session) -> Session:
    """Return a card that has only what its portions hold, for a session that also worked outside the filter.

    It is built up from nothing, so that a new field cannot slip through.
    """
    main = session.portions[0]
    bare = Session(
        session.id,
        session.days,
        session.start,
        session.start,
        sources=session.sources,
        is_withheld=True,
        agent=session.agent,
        started_by=session.started_by,
    )
    opened = {pull.identity for portion in session.portions for pull in portion.work.pull_requests}
    bare = with_only(bare, [_with_own_links(portion, opened) for portion in session.portions])
    subjects = (commit.subject for commit in bare.work.commits if commit.subject and commit.evidence != BY_LINES)
    return bare._replace(
        project=main.project,
        branch=main.branch,
        agent_types=by_name([bare.figures.spend._replace(name="withheld")]),
        clues=Clues(gist=next(subjects, f"Work in {main.project}")),
    )


def _with_own_links(portion: Portion, opened: set[object]) -> Portion:
    """Keep only the linked pull requests that are on the portion's own remote, and in shares also the opened ones.

    A fork may carry on a link to a pull request that its parent worked on elsewhere.
    """

    def is_own(pull: PullRow) -> bool:
        return bool(portion.remote) and owner_and_name(remote_of_pull(pull.url)) == owner_and_name(portion.remote)

    work = portion.work._replace(linked_pull_requests=list(filter(is_own, portion.work.linked_pull_requests)))
    shares = (
        one if not one.pull or one.pull.identity in opened or is_own(one.pull) else one._replace(pull=None)
        for one in portion.shares
    )
    return portion._replace(work=work, shares=total_shares(shares))


def with_all_shares(session: Session) -> Session:
    """Make a card's shares, which divide it by outcome and pull request, add up to its spend and active time.

    A card from an earlier release has none, and active time changes where portions are left out or joined.
    """
    portions, missing = [], session.figures.active_ms
    for portion in session.portions:
        if not portion.shares and (portion.models or portion.figures.active_ms):
            portion = portion._replace(shares=[Share(UNKNOWN, None, portion.figures.spend, portion.figures.active_ms)])
        portions.append(portion)
        missing -= sum(share.active_ms for share in portion.shares)
    for at, portion in enumerate(portions if missing else ()):
        fitted = []
        for share in portion.shares:
            change = max(missing, -share.active_ms)
            fitted.append(share._replace(active_ms=share.active_ms + change))
            missing -= change
        portions[at] = portion._replace(shares=fitted)
    shares = portions[0].shares if len(portions) == 1 else total_shares(s for one in portions for s in one.shares)
    return session._replace(portions=portions, shares=shares)


def with_all_time(session: Session) -> Session:
    """Give the busiest portion the active time that no portion has, so that a week adds up to its days.

    A record that is no message, on a branch or in a folder of its own, makes no portion but still counts as activity.
    """
    covered = joined_spans(span for portion in session.portions for span in portion.active)
    if not session.portions or not (missing := list(uncovered(session.active, covered))):
        return session
    main, *others = session.portions
    active = joined_spans([*main.active, *missing])
    main = main._replace(active=active, figures=main.figures._replace(active_ms=union_ms(active)))
    return session._replace(portions=[main, *others])
