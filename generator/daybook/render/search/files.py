"""Writes the data that pages load on demand. It is script and not JSON, since pages opened from disk cannot fetch."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

import orjson

from daybook.model.reports import Session
from daybook.model.text import gated_only
from daybook.render.paths import page_name
from daybook.render.search.entries import card_texts, turn_texts
from daybook.render.search.folding import fold
from daybook.summary.days import Day

if TYPE_CHECKING:  # Most runs draw no conversation.
    from daybook.render.transcripts.turns import Turn

SearchEntry = tuple[str, str, str]  # Holds the kind, the text and a link from the site's root.
Group = tuple[str, Sequence[SearchEntry]]  # The string tells the reader where the entries are from.

_WORD = re.compile(r"[a-z0-9]{4,}")
_LONGEST_CACHED = 24


def call(function: str, *arguments: object) -> bytes:
    """Return a script that calls a function of the page's `daybook` object with these arguments."""
    return b"/* generator: daybook */\ndaybook.%s(...%s);\n" % (function.encode(), orjson.dumps(arguments))


def arguments_of(script: str) -> Any:
    """Read the arguments back from a script that `call` wrote."""
    return orjson.loads(script.partition("(...")[2].rpartition(");")[0])


def search_file(groups: Iterable[Group], further: Sequence[str] = (), filters: object = None) -> bytes:
    """Return a script that hands search entries to the page.

    `further` names the search files to read after this one. `filters` are a day's by session, or a month's by day. In
    the index they are the names of the months' files.
    """
    return call("found", list(groups), further, *([filters] if filters else []))


@gated_only
def day_groups(day: Day) -> Iterator[Group]:
    """Yield the search entries of each of a day's cards."""
    for session in day.sessions:
        link = f"sessions/{page_name(session.id)}.html"
        entries = [(kind, text, link) for kind, text in card_texts(session)]
        yield place(session, day.date), entries


def place(session: Session, date: str) -> str:
    """Return the line under a search result that says where it is from."""
    return f"{date} · {session.project} · {session.headline}"


def turn_entries(turn: Turn, page: str, drawn: Mapping[str, str]) -> Iterator[SearchEntry]:
    """Return a turn's search entries, which link to it on its transcript page."""
    link = f"{page}.html#{turn.anchor}"
    return ((kind, text, link) for kind, text in turn_texts(turn, drawn))


def filters_of(groups: Iterable[Group]) -> dict[str, str]:
    """Return a filter of each session's words, by page name, which lets a search skip days that cannot match."""
    texts = defaultdict(list)
    for _, entries in groups:
        for _, text, link in entries:
            texts[re.split(r"[/.]", link)[1]].append(text)
    return {name: _filter(" ".join(texts[name])) for name in sorted(texts)}


def _filter(text: str) -> str:
    """Return a Bloom filter, in base64, with a bit set for each run of four letters or digits in the text."""
    words = set(_WORD.findall(fold(" ".join(set(text.split())))))
    by_word = (_cached_runs(word) if len(word) <= _LONGEST_CACHED else _runs(word) for word in words)
    runs = set(chain.from_iterable(by_word))
    bits = bytearray(3 * (len(runs) // 3 + 1))
    size = 8 * len(bits) - 1  # it shares no factor with 36, so that every letter counts
    for run in runs:
        byte, bit = divmod(run % size, 8)
        bits[byte] |= 1 << bit
    return b64encode(bits).decode()


def _runs(word: str) -> list[int]:
    """Return each run of four characters in a word, read as a number in base 36."""
    return [int(word[at : at + 4], 36) for at in range(len(word) - 3)]


_cached_runs = lru_cache(10_000)(_runs)  # Sessions share most of their words.
