"""Implements `why`, which finds the sessions behind a commit, a pull request, a file or a line."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from daybook.model.authors import Author, Edit, Target
from daybook.model.errors import BuildWarning, DaybookError, UsageError
from daybook.model.facts import MAIN
from daybook.options.settings import options_from, settings_from, site_folder
from daybook.pipeline.authors import authors_of
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.conversations import holders_of, log_groups, turns_of
from daybook.pipeline.notices import notes_of, warnings_of
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.paths import transcript_path
from daybook.report.projects.folders import lies_in, normal, relative_path
from daybook.report.projects.remotes import owner_and_name, remote_of_pull
from daybook.runtime.workers import Progress
from daybook.site.last_build import all_builds

_HASH = re.compile(r"[0-9a-fA-F]{1,64}")
_NUMBER = re.compile(r"([\w.-]+/[\w./-]+)?[#!]([0-9]{1,9})")
_PULL_URL = re.compile(r"https?://.*?/(?:pull|merge_requests)/([0-9]{1,9})(?:[/?#].*)?")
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
    with open_catalog(options, progress) as catalog:
        tools, selection = Toolkit(catalog.options), Selection(catalog)
        target = _from_logs(question, selection)
        authors = []
        for author, cards in authors_of(target, selection, tools):
            if author.edit and options.privacy.transcripts and not author.session.is_withheld:
                sites = [site_folder(given), *(Path(build.out) for build in all_builds(options.ledger))]
                author = author._replace(edit=_with_turn(author.edit, tools, cards, sites))
            authors.append(author)
        warnings, notes = warnings_of(selection), notes_of(selection)
    gated = tools.gate.report(authors)[0]
    return Answer(gated, bool(question.pull), options.zone, tools.gate.report(warnings)[0], notes)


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


def _from_logs(question: Question, selection: Selection) -> Target:
    """Make a target with no repository. A file belongs to the project that it lies in, or else to any."""
    if not question.file:
        return Target(question.sha, question.pull, [question.repository] if question.repository else ())
    whole = normal(os.path.abspath(os.path.expanduser(question.file)))
    above = [checkout for checkout in selection.places if lies_in(whole, checkout)]
    checkout = max(above, key=len, default="")
    path = relative_path(whole, checkout) if checkout else normal(os.path.normpath(question.file))
    projects = [selection.places[checkout].project] if checkout else None
    return Target(paths=[path], line=_line_on_disk(whole, question.line) if question.line else None, projects=projects)


def _line_on_disk(path: str, number: int) -> str:
    name = os.path.basename(path)
    if not os.path.isfile(path):
        raise DaybookError(f"cannot read {name}: there is no such file; run this in its repository, or give --repo")
    with open(path, "rb") as file:
        line = next(islice(file, number - 1, None), None)
    if line is None:
        raise DaybookError(f"{name} has no line {number}")
    return line.decode("utf-8-sig", "replace")


def _with_turn(edit: Edit, tools: Toolkit, cards: SessionCards, sites: Iterable[Path]) -> Edit:
    """Add the first line of the prompt that led to an edit, and that turn's page. A subagent's edit has its caller's."""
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
