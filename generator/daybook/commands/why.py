"""Implements `why`, which finds the sessions behind a commit, a pull request, a file or a line."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from daybook.git.repository import Repository
from daybook.model.authors import Author, Edit, Target
from daybook.model.errors import (
    GIT_MISSING,
    GIT_NO_REPOSITORY,
    BuildWarning,
    DaybookError,
    GitError,
    UsageError,
    caution,
)
from daybook.model.facts import MAIN
from daybook.options.settings import options_from, settings_from, site_folder
from daybook.pipeline.authors import authors_of
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.conversations import holders_of, log_groups, turns_of
from daybook.pipeline.extracts import texts_in
from daybook.pipeline.notices import notes_of, warnings_of
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.readers.shell.forges import remote_of
from daybook.render.paths import transcript_path
from daybook.report.projects.folders import lies_in, normal, relative_path
from daybook.report.projects.remotes import owner_and_name, remote_of_pull
from daybook.runtime.workers import Progress
from daybook.site.last_build import all_builds

_HASH = re.compile(r"[0-9a-fA-F]{1,64}")
_NUMBER = re.compile(r"([\w.-]+/[\w./-]+)?[#!]([0-9]{1,9})")
_PULL_URL = re.compile(r"https?://.*?/(?:pull|merge_requests)/([0-9]{1,9})(?:[/?#].*)?")
_MERGE_OF = re.compile(r"^Merge pull request #([0-9]{1,9})\b|\(#([0-9]{1,9})\)$")
_MERGE_REQUEST = re.compile(r"^See merge request \S*!([0-9]{1,9})$", re.MULTILINE)
_LINE = re.compile(r"(.+):([0-9]{1,9})")


class Question(NamedTuple):
    """What was typed: a hash, a pull request's number and repository, or a file and perhaps a line of it."""

    sha: str = ""
    pull: int = 0
    repository: str = ""
    file: str = ""
    line: int = 0


class Answer(NamedTuple):
    authors: Sequence[Author]
    is_pull: bool
    zone: str
    warnings: Sequence[BuildWarning]
    notes: Sequence[str]


def why(flags: Mapping[str, Any], typed: str, progress: Progress) -> Answer:
    question, given = _parsed(typed), settings_from(flags)
    options = options_from(given, days=None)
    repositories = [one for path in options.repos if (one := _named_repository(path))]
    if not flags.get("repo") and given.get("git", True) and (here := _repository_here(question)):
        repositories.insert(0, here)
        options = options._replace(git=True, repos=tuple(dict.fromkeys((Path(here.folder), *options.repos))))
    with open_catalog(options, progress, mentions_absent=False) as catalog:
        tools, selection = Toolkit(catalog.options), Selection(catalog)
        target = _from_git(question, repositories, selection) or _from_logs(question, selection)
        authors = []
        for author, cards in authors_of(target, selection, tools):
            if author.edit and options.privacy.transcripts and not author.session.is_withheld:
                sites = [site_folder(given), *(Path(build.out) for build in all_builds(options.ledger))]
                author = author._replace(edit=_with_turn(author.edit, tools, cards, sites))
            authors.append(author)
        catalog.git_problems = _related_problems(target, authors, selection)
        warnings, notes = warnings_of(selection), notes_of(selection)
    gated = tools.gate.report(authors)[0]
    return Answer(gated, bool(question.pull), options.zone, tools.gate.report(warnings)[0], notes)


def _related_problems(target: Target, authors: Sequence[Author], selection: Selection) -> Sequence[tuple[str, str]]:
    """Return git's problems with the repositories that were named, or that belong to the question or its answer.

    While nothing ties the question to a project, any of them may be why it has no answer.
    """
    problems, named = selection.catalog.git_problems, selection.catalog.options.repos
    if target.projects is None and not authors:
        return problems
    projects = {*(target.projects or ()), *(one.project for author in authors for one in author.session.portions)}
    folders = {folder for folder, place in selection.places.items() if place.project in projects}
    return [(folder, code) for folder, code in problems if folder in folders or Path(folder) in named]


def _parsed(typed: str) -> Question:
    """Tell what kind of thing was typed. A file that exists wins over a hash or a line of the same spelling."""
    word = typed.strip()
    if not word:
        raise UsageError("give a hash, '#65' or a pull request's URL, FILE, or FILE:LINE")
    if os.path.isfile(typed):
        return Question(file=typed)
    if match := _PULL_URL.fullmatch(word):
        return Question(pull=int(match[1]), repository=owner_and_name(remote_of_pull(word)))
    if match := _NUMBER.fullmatch(word):
        return Question(pull=int(match[2]), repository=owner_and_name(match[1] or ""))
    if _HASH.fullmatch(word):
        return Question(sha=word.lower())
    if match := _LINE.fullmatch(word):
        if not int(match[2]):
            raise UsageError("lines are counted from 1")
        return Question(file=match[1], line=int(match[2]))
    return Question(file=word)


def _named_repository(path: Path) -> Repository | None:
    """Open a `--repo`, or return None if it cannot be read. Opening the catalog then says why, as a build does."""
    with suppress(GitError):
        return Repository(path, is_named=True)
    return None


def _repository_here(question: Question) -> Repository | None:
    """Open the repository that holds the file, or else the current folder. With none, the logs alone answer."""
    folder = os.path.dirname(_whole(question.file)) if question.file else os.curdir
    try:
        return Repository(folder if os.path.isdir(folder) else os.curdir)
    except GitError as error:
        if error.code not in (GIT_NO_REPOSITORY, GIT_MISSING):
            caution(f"{error}; only the logs are asked")
        return None


def _from_git(question: Question, repositories: Sequence[Repository], selection: Selection) -> Target | None:
    """Make a target from the first repository that has the commit or the file, or return None if none has."""
    if question.pull and repositories and not question.repository:
        return _within(repositories, selection)._replace(pull=question.pull)
    for repository in repositories if question.sha else ():
        if sha := repository.resolve(question.sha):
            return _with_commit(_within([repository], selection), repository, sha)
    holders = [(one, path) for one in repositories if question.file and (path := _path_in(one, question.file))]
    holders.sort(key=lambda pair: len(holders) > 1 and not pair[0].blame(pair[1], 1))
    for repository, path in holders[:1]:
        target = _within([repository], selection)._replace(paths=[path])
        return _with_line(target, repository, question.line) if question.line else target
    return None


def _within(repositories: Sequence[Repository], selection: Selection) -> Target:
    """Return an empty target in the repositories' projects, which are known by folder or remote, else by hashes."""
    folders = {normal(one.folder) for one in repositories}
    remotes = {owner_and_name(remote_of(url)) for one in repositories for url in one.remotes.values()} - {""}
    places = selection.places.values()
    projects = {
        place.project
        for place in places
        if {place.folder, place.repository} & folders or owner_and_name(place.remote) in remotes
    }
    if not projects:
        hashes = {sha: card.id for card in texts_in(selection.catalog, selection) for sha in card.hashes}
        sessions = {hashes[sha] for one in repositories for sha in one.resolve_all(hashes)} - selection.withheld
        shown = (days for session, days in selection.shown.items() if session in sessions)
        projects = {selection.project_of(days[-1]) for days in shown}
    remotes |= {owner_and_name(place.remote) for place in places if place.remote and place.project in projects}
    return Target(repositories=sorted(remotes), projects=sorted(projects))


def _path_in(repository: Repository, typed: str) -> str:
    """Return a file's path in a repository. Typed from outside it, a relative path starts at the repository's top."""
    whole = normal(os.path.realpath(_whole(typed)))
    if not repository.is_bare and lies_in(whole, top := normal(repository.folder)):
        return whole[len(top) + 1 :]
    return "" if os.path.isabs(os.path.expanduser(typed)) else normal(os.path.normpath(typed))


def _with_commit(target: Target, repository: Repository, sha: str) -> Target:
    """Add a commit to a target, and the pull request that it is the merge or the squash of."""
    for commit in repository.commits([sha]):
        named = _MERGE_OF.search(commit.subject) or _MERGE_REQUEST.search(commit.body)
        return target._replace(sha=sha, pull=int(named[named.lastindex or 0]) if named else 0, before=commit.committed)
    return target._replace(sha=sha)


def _with_line(target: Target, repository: Repository, number: int) -> Target:
    """Add a line to a file's target, with the commit that HEAD blames for it.

    Where the file on disk has another line at that place, the user means that one, so only its text is looked for.
    """
    (path,) = target.paths
    blame, on_disk = repository.blame(path, number), os.path.join(repository.folder, path)
    if blame and (repository.is_bare or not os.path.isfile(on_disk)):
        line = blame.text
    else:
        line = _line_on_disk(on_disk, number)
    if blame and blame.text.removeprefix("\ufeff").split() == line.removeprefix("\ufeff").split():
        return _with_commit(target._replace(paths=[path, blame.path], line=line), repository, blame.sha)
    caution(f"HEAD does not have this line as line {number}, so only the logs' edits are searched for it")
    return target._replace(line=line)


def _whole(typed: str) -> str:
    return os.path.abspath(os.path.expanduser(typed))


def _from_logs(question: Question, selection: Selection) -> Target:
    """Make a target with no repository. A file belongs to the project that it lies in, or else to any."""
    if not question.file:
        return Target(question.sha, question.pull, [question.repository] if question.repository else ())
    whole = normal(_whole(question.file))
    above = [checkout for checkout in selection.places if lies_in(whole, checkout)]
    checkout = max(above, key=len, default="")
    path = relative_path(whole, checkout) if checkout else normal(os.path.normpath(question.file))
    projects = [selection.places[checkout].project] if checkout else None
    return Target(paths=[path], line=_line_on_disk(whole, question.line) if question.line else None, projects=projects)


def _line_on_disk(path: str, number: int) -> str:
    name = os.path.basename(path)
    if not os.path.isfile(path):
        raise DaybookError(f"cannot read {name}: there is no such file here or in the repository")
    with open(path, "rb") as file:
        line = next(islice(file, number - 1, None), None)
    if line is None:
        raise DaybookError(f"{name} has no line {number}")
    return line.decode("utf-8-sig", "replace")


def _with_turn(edit: Edit, tools: Toolkit, cards: SessionCards, sites: Iterable[Path]) -> Edit:
    """Add the first line of the prompt that led to an edit, even a subagent's, and that turn's page."""
    wanted = {place: logs for place, logs in holders_of(cards.report).items() if place[0] == MAIN}
    turns = (turn for group in log_groups(wanted) for _, turn in turns_of(tools, cards.report, group))
    last = None
    for turn in turns:
        if turn.prompt and (last.time if last else 0) <= turn.time <= edit.time:
            last = turn
    if not (last and last.prompt):
        return edit
    path = transcript_path(tools.gate.ident(cards.report.history.id), MAIN, last.day, 1)
    return Edit(edit.time, last.prompt.head.strip().partition("\n")[0], _page_with(last.anchor, path, sites))


def _page_with(anchor: str, path: str, sites: Iterable[Path]) -> str:
    """Return the page of a day's transcript that has the anchor, from the first site that has one."""
    for start in (site / path for site in sites):
        for page in sorted(start.parent.glob(f"{start.name}*.html")):
            with suppress(OSError):
                if f'id="{anchor}"'.encode() in page.read_bytes():
                    return f"{page}#{anchor}"
    return ""
