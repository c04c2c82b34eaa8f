"""Matches and ranks texts against a query. `search_rules.js` in the theme does the same, and one table tests both."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from daybook.render.search.folding import fold
from daybook.render.search.terms import Term, term_of

EXACT, CHANCE, TOGETHER, APART = range(4)
"""These are the ranks, best first.

They are the whole words as typed or the very thing pasted, a part of a longer word or a mere mention, all the terms in
one text, and the terms spread over a session.
"""

_TERM = re.compile(
    r'["“”„«»]([^"“”„«»]*)["“”„«»]?|((?:pr|pull\s+request)\s+#?[0-9]+[,.;:)]*(?!\S)|[^\s"“”„«»]+)', re.IGNORECASE
)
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
    matches: Sequence[Match]  # These are all of them, best first.
    shown: int  # This many are enough to say why the session was found.


class Query:
    """What the user typed, split into terms: words, phrases in quotes, and pasted things."""

    def __init__(self, typed: str) -> None:
        self.whole = fold(typed)
        terms = (term_of(fold(word)) if word else Term(fold(phrase)) for phrase, word in _TERM.findall(typed))
        self.terms = list(dict.fromkeys(term for term in terms if term.text or term.pattern))
        self._pasted = [term.itself for term in self.terms if term.itself]
        before = "(?<![a-z0-9])" if re.match("[a-z0-9]", self.whole) else ""
        after = "(?![a-z0-9])" if re.match("[a-z0-9]", self.whole[-1:]) else ""
        self._as_words = re.compile(before + re.escape(self.whole) + after)

    def test(self, kind: str, text: str) -> tuple[int, set[Term]]:
        """Return how well a text matches, as a rank, and the terms that it holds."""
        folded = fold(text)
        holds = folded.startswith if kind in _FROM_START else folded.__contains__
        held = {term for term in self.terms if holds(term.text) and (not term.pattern or term.pattern.search(folded))}
        if len(held) < len(self.terms):
            return APART, held
        if self._pasted:
            return (EXACT if any(itself.match(f"{kind}: {folded}") for itself in self._pasted) else CHANCE), held
        if not holds(self.whole):
            return TOGETHER, held
        return (EXACT if self._as_words.search(folded) else CHANCE), held

    def is_in_any(self, texts: Iterable[str]) -> bool:
        """Return whether any term may be in one of the texts. This is a quick test that rules out most cards."""
        folded = fold("\n".join(texts))
        return any(term.text in folded for term in self.terms)

    def snippet(self, text: str) -> str:
        """Return one line of the text around the first match."""
        words = text.split()
        pieces = [f"{folded} " if (folded := fold(word)) else "" for word in words]
        folded = "".join(pieces)
        places = [folded.find(self.whole)] if self.whole in folded else [_place(term, folded) for term in self.terms]
        at = min((place for place in places if place >= 0), default=0)
        starts = [0, *accumulate(map(len, pieces))]
        word = bisect_right(starts, at) - 1
        start = max(0, sum(len(one) + 1 for one in words[:word]) + at - starts[word] - _BEFORE)
        line = " ".join(words)
        if start:  # Begin at a word's start, if one is near.
            start = line.find(" ", start - 1, start + _BEFORE // 2) + 1 or start
        end = start + _LENGTH
        return ("…" if start else "") + line[start:end] + ("…" if end < len(line) else "")


def _place(term: Term, folded: str) -> int:
    found = term.pattern and term.pattern.search(folded)
    return found.start() if found else folded.find(term.text)


def ranked(query: Query, sessions: Iterable[tuple[str, Iterable[Match]]]) -> list[Result]:
    """Return the sessions that hold every term, sorted by rank and then by the day of the match, latest first."""
    results = [result for name, texts in sessions if (result := _result(query, name, texts))]
    results.sort(key=lambda result: result.id)
    results.sort(key=lambda result: (-result.rank, result.matches[0].date), reverse=True)
    return results


def _result(query: Query, name: str, texts: Iterable[Match]) -> Result | None:
    """Return a session's rank and matches, or None if it lacks a term. A text that is repeated counts once."""
    latest: dict[tuple[str, str], Match] = {}
    for text in sorted(texts, key=lambda text: text.date, reverse=True):
        latest.setdefault((text.kind, text.text), text)
    tested = sorted(((*query.test(text.kind, text.text), text) for text in latest.values()), key=lambda one: one[0])
    if whole := [text for rank, _, text in tested if rank < APART]:
        return Result(name, tested[0][0], whole, _MOST_MATCHES)
    missing, needed, rest = set(query.terms), list[Match](), list[Match]()
    for _, held, text in tested:
        if held:
            (needed if held & missing else rest).append(text)
            missing -= held
    return None if missing else Result(name, APART, needed + rest, len(needed))
