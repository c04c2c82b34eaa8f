"""Matches and ranks texts against a query. `search_rules.js` in the theme does the same, and one table tests both."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

EXACT, TOGETHER, APART = range(3)
"""These are the ranks, best first: the words as typed, all of them in one text, or spread over a session."""

_IGNORED = re.compile("[\"“”„‟«»＂'‘’‚‛‹›ʼ´＇`*\u0300-\u036f]")  # noqa: RUF001
_LETTERS = {"ς": "σ", "ø": "o", "ł": "l", "đ": "d", "ß": "ss"}  # noqa: RUF001
_TERM = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')
_FROM_START = ("id", "date")  # These match only from their start, or a short word would match by chance.
_MOST_MATCHES = 3
_BEFORE, _LENGTH = 50, 160


class Match(NamedTuple):
    kind: str
    text: str
    date: str


class Result(NamedTuple):
    id: str
    rank: int
    matches: Sequence[Match]


def fold(text: str) -> str:
    """Normalise text for matching: lower case, single spaces, and no accents, quotes or Markdown marks."""
    return " ".join(_letters(text).split())


def _letters(text: str) -> str:
    text = _IGNORED.sub("", text)
    if text.isascii():
        return text.lower()
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", text)).lower()
    for letter, plain in _LETTERS.items():
        text = text.replace(letter, plain)
    return text


class Query:
    """What the user typed, split into terms: words, and phrases in quotes."""

    def __init__(self, typed: str) -> None:
        self.whole = fold(typed)
        self.terms = list(dict.fromkeys(filter(None, (fold(phrase or word) for phrase, word in _TERM.findall(typed)))))

    def test(self, kind: str, text: str) -> tuple[int, set[str]]:
        """Return how well a text matches, as a rank, and the terms that it holds."""
        folded = fold(text)
        holds = folded.startswith if kind in _FROM_START else folded.__contains__
        held = set(filter(holds, self.terms))
        if len(held) < len(self.terms):
            return APART, held
        return (EXACT if holds(self.whole) else TOGETHER), held

    def is_in_any(self, texts: Iterable[str]) -> bool:
        """Return whether any term may be in one of the texts. This is a quick test that rules out most cards."""
        folded = fold("\n".join(texts))
        return any(term in folded for term in self.terms)

    def snippet(self, text: str) -> str:
        """Return one line of the text around the first match."""
        words = text.split()
        pieces = [f"{folded} " if (folded := fold(word)) else "" for word in words]
        folded = "".join(pieces)
        places = [folded.find(term) for term in ([self.whole] if self.whole in folded else self.terms)]
        at = min((place for place in places if place >= 0), default=0)
        starts = [0, *accumulate(map(len, pieces))]
        word = bisect_right(starts, at) - 1
        start = max(0, sum(len(one) + 1 for one in words[:word]) + at - starts[word] - _BEFORE)
        line = " ".join(words)
        if start:  # Begin at a word's start, if one is near.
            start = line.find(" ", start - 1, start + _BEFORE // 2) + 1 or start
        end = start + _LENGTH
        return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def ranked(query: Query, sessions: Iterable[tuple[str, Iterable[Match]]]) -> list[Result]:
    """Return the sessions that hold every term, sorted by rank and then by the day of the match, latest first."""
    results = [result for name, texts in sessions if (result := _result(query, name, texts))]
    results.sort(key=lambda result: result.id)
    results.sort(key=lambda result: (-result.rank, result.matches[0].date), reverse=True)
    return results


def _result(query: Query, name: str, texts: Iterable[Match]) -> Result | None:
    """Return a session's rank and best matches, or None if it lacks a term."""
    best, missing, matches = APART, set(query.terms), list[Match]()
    for text in sorted(texts, key=lambda text: text.date, reverse=True):
        rank, held = query.test(text.kind, text.text)
        if rank < best:
            best, matches = rank, [text]
        elif rank == best:
            is_wanted = held & missing if rank == APART else len(matches) < _MOST_MATCHES
            if is_wanted and not any((text.kind, text.text) == (other.kind, other.text) for other in matches):
                matches.append(text)
        missing -= held
    return None if missing else Result(name, best, matches)
