"""Data that a page loads on demand. It is script and not JSON, since pages opened from disk cannot fetch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from daybook.model.reports import Day, Session
from daybook.model.text import gated_only
from daybook.render.paths import page_name
from daybook.render.search_entries import card_texts, turn_texts
from daybook.render.turns import Turn

SearchEntry = tuple[str, str, str]  # kind, text, and the link from the site's root
Group = tuple[str, Sequence[SearchEntry]]  # where the entries are from, for the reader


def call(function: str, *arguments: object) -> bytes:
    return b"/* generator: daybook */\ndaybook.%s(...%s);\n" % (function.encode(), orjson.dumps(arguments))


def arguments_of(script: str) -> Any:
    """The reverse of `call`."""
    return orjson.loads(script.partition("(...")[2].rpartition(");")[0])


def search_file(groups: Iterable[Group], further: Sequence[str] = (), filters: object = None) -> bytes:
    """`further` names the search files to read after this one.

    `filters` are a day's by session, or a month's by day. In the index they are the names of the months' files.
    """
    return call("found", list(groups), further, *([filters] if filters else []))


@gated_only
def day_groups(day: Day) -> Iterator[Group]:
    for session in day.sessions:
        link = f"sessions/{page_name(session.id)}.html"
        entries = [(kind, text, link) for kind, text in card_texts(session)]
        yield place(session, day.date), entries


def place(session: Session, date: str) -> str:
    return f"{date} · {session.project} · {session.headline}"


def turn_entries(turn: Turn, page: str, drawn: Mapping[str, str]) -> Iterator[SearchEntry]:
    link = f"{page}.html#{turn.anchor}"
    return ((kind, text, link) for kind, text in turn_texts(turn, drawn))
