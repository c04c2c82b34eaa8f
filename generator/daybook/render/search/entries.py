"""Collects the texts that can be searched for: those that a session's pages show, as they show them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from daybook.model.reports import Session, pulls_named
from daybook.model.work import total_pulls
from daybook.render.human import brief

if TYPE_CHECKING:  # Most runs draw no conversation.
    from daybook.render.transcripts.excerpts import Excerpt
    from daybook.render.transcripts.turns import Step, Turn

Text = tuple[str, str]  # Holds the kind of text, and the text.

_TAG = re.compile(r"<[^>]*>")


def card_texts(session: Session) -> list[Text]:
    """Return the searchable texts of a session's card, each with its kind. The caller checks that it is gated."""
    return [(kind, str(text)) for kind, text in dict.fromkeys(_of_card(session)) if text]


def turn_texts(turn: Turn, drawn: Mapping[str, str] = {}) -> list[Text]:
    """Return a turn's searchable texts. `drawn` maps Markdown to its HTML, where a page has already rendered it."""
    texts = [("prompt", piece) for piece in _pieces(turn.prompt)]
    texts += (text for step in turn.steps for text in _of_step(step, drawn))
    return [(kind, str(text)) for kind, text in dict.fromkeys(texts) if text]


def _of_card(session: Session) -> Iterator[Text]:
    work = session.work
    yield from (("session", brief(session.headline, 200)), ("project", session.project), ("branch", session.branch))
    yield from (("task", brief(task.subject, 300)) for tasks in session.task_lists for task in tasks.tasks)
    yield from (("task", brief(subject, 200)) for subject in work.tasks)
    yield from (("agent", brief(agent.label, 160)) for agent in session.agents)
    yield from (("workflow", run.name) for run in session.workflows)
    yield from (("commit", f"{commit.sha[:7]} {brief(commit.subject, 200)}".strip()) for commit in work.commits)
    opened = {pull.identity for pull in work.pull_requests}
    for pull in total_pulls(pulls_named(session)):
        kind = "pull request" if pull.identity in opened else "worked on"
        yield kind, f"{pull.label} {brief(pull.title, 200)}".strip()
    yield from (("file", file.path) for file in work.files)
    yield "id", session.id
    yield from (("date", day) for day in session.days)


def _of_step(step: Step, drawn: Mapping[str, str]) -> Iterator[Text]:
    if step.kind == "text":
        yield from (("answer", _as_read(piece, drawn)) for piece in _pieces(step.text))
    elif step.tool_kind == "command":
        yield from (("command", piece) for piece in _pieces(step.source))
    elif step.tool_kind == "plan":
        yield from (("plan", _as_read(piece, drawn)) for piece in _pieces(step.prose))
    for asked, options in step.questions:
        yield from (("question", text) for text in (asked, *options, step.answers.get(asked, "")))
    if step.note and step.text:
        yield from (("denial", piece) for piece in _shown_of(step.note, step.text))


def _shown_of(note: str, result: Excerpt) -> list[str]:
    """Return the parts of a denial's note that a page shows. The note ends its call's result, and is cut with it."""
    if not result.tail:
        return [note]
    return [note[: max(0, len(note) - len(result.tail) - result.characters_cut)], result.tail[-len(note) :]]


def _pieces(text: Excerpt | None) -> list[str]:
    """Return the two sides of a cut text separately, so that no phrase is found across the cut."""
    return [piece for piece in (text.head, text.tail) if piece] if text else []


def _as_read(markdown: str, drawn: Mapping[str, str]) -> str:
    """Return Markdown as a reader sees it, without the marks and link addresses that a page does not show."""
    from html import unescape

    from daybook.render.transcripts.prose import Prose  # brings in markdown-it and Pygments

    html = drawn[markdown] if markdown in drawn else Prose(budget=0).markdown(markdown)
    return unescape(_TAG.sub("", str(html))).strip()
