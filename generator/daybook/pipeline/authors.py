"""Finds the sessions behind a commit, a pull request, a file or a line, among those that a report may show."""

from collections.abc import Iterator, Mapping, Sequence

from daybook.model import authors as a
from daybook.model.authors import Author, Edit, Target
from daybook.model.findings import FoundCommit, line_hashes, unpacked_lines
from daybook.model.places import Location, Placement
from daybook.model.reports import Session, pulls_named
from daybook.model.spend import total_spend
from daybook.model.work import BY_LINES, BY_LOG, CommitRow, FileRow, PullRow, total_commits, total_pulls
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.extracts import texts_in
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.report.projects.folders import relative_path
from daybook.report.projects.remotes import owner_and_name, remote_of_pull


def authors_of(target: Target, selection: Selection, tools: Toolkit) -> list[tuple[Author, SessionCards]]:
    """List the sessions behind a target, best first, each with its cards. They have yet to pass the gate."""
    found = []
    for session in _candidates(target, selection, tools):
        selected = selection.selected(session)
        cards = SessionCards(tools, selection.catalog.ledger, selected)
        if author := _author(target, cards, dict(selected.places)):
            found.append((author, cards))
    return sorted(found, key=lambda pair: _rank(pair[0]))


def is_same_commit(one: str, other: str) -> bool:
    """Return whether two hashes agree as far as the shorter goes."""
    return bool(one and other) and (one.startswith(other) or other.startswith(one))


def _candidates(target: Target, selection: Selection, tools: Toolkit) -> set[str]:
    """Narrow the sessions down by their extracts and findings, since making every card would be slow."""
    catalog = selection.catalog
    ids = {
        card.id
        for card in texts_in(catalog, selection)
        if target.pull in card.pulls
        or any(is_same_commit(sha, target.sha) for sha in card.hashes)
        or (target.paths and any(kind == "file" and text in target.paths for kind, text in card.texts))
    }
    return {
        session
        for session in selection.shown
        if tools.gate.ident(session) in ids
        or (
            (target.sha or target.pull)
            and (findings := catalog.ledger.findings.of(session))
            and any(_is_wanted(target, commit) or 0 < target.pull == commit.pull for commit in findings.commits)
        )
    }


def _author(target: Target, cards: SessionCards, places: Mapping[Location, Placement]) -> Author | None:
    """Say what part a session had in the target, or return None if it had none."""
    session, findings = cards.whole()[0], cards.report.history.findings
    # Findings know no range or filter, so one counts only if a record behind it is on a card.
    keys = {key for card in cards.cards for key in card.keys}
    checkouts = {location.checkout for location in places}
    found = [
        commit
        for commit in (findings.commits if findings else ())
        if commit.checkout in checkouts and not keys.isdisjoint([*commit.made, *commit.edits])
    ]
    pull = _pull(target, session, found)
    hashes = [target.sha, *(commit.sha for commit in found if _is_wanted(target, commit))]
    commits = [row for row in session.work.commits if any(is_same_commit(row.sha, sha) for sha in hashes)]
    if pull:
        commits = total_commits([*commits, *_commits_of(pull, session)])
    helped = [
        CommitRow(commit.sha, commit.branch, commit.subject, evidence=commit.evidence, state=commit.state)
        for commit in found
        if (_is_wanted(target, commit) or (pull and commit.pull == pull.number))
        and not any(is_same_commit(commit.sha, row.sha) for row in session.work.commits)
    ]
    file = _file(target, session)
    edit = _edit(target, cards, keys, places) if file else None
    is_opener = bool(pull) and any(_is_pull(target, one) for one in session.work.pull_requests)
    parts = {
        a.WROTE_LINE: edit,
        a.OPENED: is_opener,
        a.COMMITTED: any(row.evidence != BY_LINES for row in commits),
        a.WROTE: any(row.evidence == BY_LINES for row in commits),
        a.GAVE_LINES: helped,
        a.EDITED: file and target.line is None,
        a.REVIEWED: pull and session.is_review,
    }
    roles = [role for role, applies in parts.items() if applies] or [a.WORKED_ON] * bool(pull)
    if not roles:
        return None
    shares = [share for share in session.shares if pull and share.pull and _is_pull(target, share.pull)]
    is_by_lines = {a.WROTE_LINE, a.WROTE, a.GAVE_LINES}.issuperset(roles)
    return Author(
        session,
        roles,
        BY_LINES if is_by_lines else BY_LOG,
        [*commits, *helped],
        pull,
        file,
        total_spend(share.spend for share in shares) if shares else None,
        sum(share.active_ms for share in shares),
        edit,
        any(not (log.stored.is_gone or log.stored.file.agent) for log in cards.report.history.logs),
    )


def _rank(author: Author) -> tuple[int, int, str]:
    """Put the strongest part first, and of equals the latest session."""
    return a.ROLES.index(author.roles[0]), -(author.edit.time if author.edit else author.session.end), author.session.id


def _is_wanted(target: Target, commit: FoundCommit) -> bool:
    return any(is_same_commit(sha, target.sha) for sha in (commit.sha, commit.merged_as, *commit.made_as) if sha)


def _is_pull(target: Target, pull: PullRow) -> bool:
    named = owner_and_name(remote_of_pull(pull.url) or pull.repository)
    return 0 < target.pull == pull.number and (not (named and target.repositories) or named in target.repositories)


def _pull(target: Target, session: Session, found: Sequence[FoundCommit]) -> PullRow | None:
    """Return the target's pull request as the session knows it, be it only by the number that a merge gave."""
    is_near = any(_is_in(target, portion.project) for portion in session.portions)
    if not target.pull or not (is_near or target.repositories):
        return None
    named = pulls_named(session)
    if pulls := total_pulls(pull for pull in named if _is_pull(target, pull) and (is_near or pull.repository)):
        return pulls[0]
    numbers = {*(row.pull for row in session.work.commits), *(commit.pull for commit in found)}
    remotes = (owner_and_name(portion.remote) for portion in session.portions)
    unnamed = (PullRow(target.pull, "", remote) for remote in remotes if is_near and target.pull in numbers)
    return next((pull for pull in unnamed if _is_pull(target, pull)), None)


def _commits_of(pull: PullRow, session: Session) -> Iterator[CommitRow]:
    """Yield a pull request's commits: those that name it, and else those of the branch that it was opened from."""
    for portion in session.portions:
        is_its_branch = [one.number for one in portion.work.pull_requests] == [pull.number]
        yield from (row for row in portion.work.commits if row.pull == pull.number or (is_its_branch and not row.pull))


def _is_in(target: Target, project: str) -> bool:
    return target.projects is None or project in target.projects


def _file(target: Target, session: Session) -> FileRow | None:
    portions = (portion for portion in session.portions if _is_in(target, portion.project))
    rows = [row for portion in portions for row in portion.work.files if row.path in target.paths]
    return FileRow(rows[0].path, sum(row.added for row in rows), sum(row.removed for row in rows)) if rows else None


def _edit(target: Target, cards: SessionCards, keys: set[int], places: Mapping[Location, Placement]) -> Edit | None:
    """Find the session's last edit of the file that added the line, unless the line is too short to tell."""
    wanted = set(line_hashes([target.line or ""]))
    times = [
        found.time
        for found, path, location in (cards.report.locations.changed_files if wanted else ())
        if found.record in keys
        and found.time <= (target.before or found.time)
        and location in places
        and _is_in(target, places[location].project)
        and relative_path(path, location.checkout) in target.paths
        and not wanted.isdisjoint(unpacked_lines(found.fact.lines))
    ]
    return Edit(max(times)) if times else None
