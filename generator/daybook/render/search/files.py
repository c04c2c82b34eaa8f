"""Data that a page loads on demand. It is script and not JSON, since pages opened from disk cannot fetch."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from daybook.model.reports import Session
from daybook.model.text import gated_only
from daybook.render.paths import page_name
from daybook.render.search.entries import card_texts, turn_texts
from daybook.render.search.rules import fold
from daybook.render.transcripts.turns import Turn
from daybook.summary.days import Day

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


_WORD = re.compile(r"[a-z0-9]{4,}")


def filters_of(groups: Iterable[Group]) -> dict[str, str]:
    """By the name of each session's page."""
    texts = defaultdict(list)
    for _, entries in groups:
        for _, text, link in entries:
            texts[re.split(r"[/.]", link)[1]].append(text)
    return {name: _filter(" ".join(texts[name])) for name in sorted(texts)}


def _filter(text: str) -> str:
    words = set(_WORD.findall(fold(" ".join(set(text.split())))))
    runs = {word[at : at + 4] for word in words for at in range(len(word) - 3)}
    bits = bytearray(3 * (len(runs) // 3 + 1))
    size = 8 * len(bits) - 1  # it shares no factor with 36, so that every letter counts
    for run in runs:
        byte, bit = divmod(int(run, 36) % size, 8)
        bits[byte] |= 1 << bit
    return b64encode(bits).decode()
