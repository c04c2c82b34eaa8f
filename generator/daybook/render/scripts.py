"""Data that a page loads on demand. It is script and not JSON, since pages opened from disk cannot fetch."""

from collections.abc import Iterable, Iterator, Sequence

import orjson

from daybook.model.reports import Day, Session
from daybook.model.text import gated_only
from daybook.render.paths import page_name
from daybook.render.turns import Turn

SearchEntry = tuple[str, str, str]  # kind, text, and the link from the site's root
Group = tuple[str, Sequence[SearchEntry]]  # where the entries are from, for the reader


def call(function: str, *arguments: object) -> bytes:
    return b"/* generator: daybook */\ndaybook.%s(...%s);\n" % (function.encode(), orjson.dumps(arguments))


def search_file(groups: Iterable[Group], further: Sequence[str] = ()) -> bytes:
    """`further` names the search files to read after this one."""
    return call("found", list(groups), further)


@gated_only
def day_groups(day: Day) -> Iterator[Group]:
    for session in day.sessions:
        link = f"sessions/{page_name(session.id)}.html"
        entries = [(kind, str(text), link) for kind, text in dict.fromkeys(_searchable(session)) if text]
        yield place(session, day.date), entries


def place(session: Session, date: str) -> str:
    return f"{date} · {session.project} · {session.headline}"


def turn_entries(turn: Turn, page: str) -> Iterator[SearchEntry]:
    link = f"{page}.html#{turn.anchor}"
    if turn.prompt and turn.prompt.head:
        yield "prompt", f"{turn.prompt.head} {turn.prompt.tail}", link
    for step in turn.steps:
        if step.kind == "text" and step.text:
            yield "answer", f"{step.text.head} {step.text.tail}", link


def _searchable(session: Session) -> Iterator[tuple[str, str]]:
    work = session.work
    yield from (("session", session.headline), ("project", session.project), ("branch", session.branch))
    yield from (("task", task.subject) for tasks in session.task_lists for task in tasks.tasks)
    yield from (("task", subject) for subject in work.tasks)
    yield from (("agent", agent.label) for agent in session.agents)
    yield from (("workflow", run.name) for run in session.workflows)
    yield from (("commit", f"{commit.sha[:7]} {commit.subject}") for commit in work.commits)
    yield from (("pull request", f"{pull.repository}#{pull.number}") for pull in work.pull_requests)
    yield from (("file", file.path) for file in work.files)
