"""Runs detectors only where one of their trigger literals occurs.

Searching a text for each of some 200 literals, or for one pattern of them all, is too slow for gigabytes of logs.
Logs repeat their vocabulary, though, so a text is split into words and each word is looked into only once.
"""

import re
import string
from collections.abc import Callable, Iterable
from functools import cache
from itertools import filterfalse, groupby
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of text to hide, with the kind of thing that it holds."""

    start: int
    end: int
    kind: str


# A detector is given a text and the position of a trigger in it. To keep a scan linear, one that finds nothing
# may look only a bounded way, or no further than its next trigger.
Detector = Callable[[str, int], Span | None]

# Patterns that are slow to compile go through this cache, so that a run pays only for those that it uses.
compiled: Callable[..., re.Pattern[str]] = cache(re.compile)

_WORD_BYTES = (string.ascii_letters + string.digits + "_.-@:/\\%~").encode()
_FOLD = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256)).lower()
_LONGEST_KEPT_WORD = 160
_MOST_KEPT_WORDS = 100_000


def _fold(text: str) -> bytes:
    """Return the text as lower-case words between spaces, at one byte a character so that positions still hold."""
    return text.encode("ascii", "replace").translate(_FOLD)


def _any_of(literals: list[bytes]) -> bytes:
    """Return a pattern for any of the sorted literals, nested by prefix because `re` tries alternatives one by one."""
    if len(literals) == 1 or not literals[0]:
        return re.escape(literals[0])
    branches = [
        re.escape(first) + _any_of([literal[1:] for literal in group])
        for first, group in groupby(literals, lambda literal: literal[:1])
    ]
    return branches[0] if len(branches) == 1 else b"(?:" + b"|".join(branches) + b")"


class Scanner:
    """Finds spans with detectors, each given with its triggers.

    Case does not matter in a trigger, and only its first word counts. A space after that word means "the word ends".
    """

    def __init__(self, detectors: Iterable[tuple[Iterable[str], Detector]]) -> None:
        self._detectors: dict[bytes, list[tuple[int, Detector]]] = {}
        for rank, (triggers, detector) in enumerate(detectors):
            for trigger in triggers:
                word, space, _ = _fold(trigger).partition(b" ")
                self._detectors.setdefault(word + space, []).append((rank, detector))
        self._search = re.compile(_any_of(sorted(self._detectors))).search
        # The search finds the shortest trigger at a position, and longer ones may start with it.
        self._starting_with = cache(lambda start: [each for each in self._detectors if each.startswith(start)])
        self._plain_words: set[bytes] = set()
        self._trigger_words: dict[bytes, set[bytes]] = {}

    def scan(self, text: str) -> list[Span]:
        """Return every span that the detectors find, in the order of the detectors. Spans may overlap."""
        folded = _fold(text) + b" "
        triggers: set[bytes] = set()
        for word in set(filterfalse(self._plain_words.__contains__, folded.split())):
            triggers.update(self._trigger_words.get(word) or self._learn(word))
        if not triggers:
            return []
        found = []
        for trigger in triggers:
            for rank, detector in self._detectors[trigger]:
                at = folded.find(trigger)
                while at >= 0:
                    if span := detector(text, at):
                        found.append((rank, span))
                        at = max(at, span.end - 1)
                    at = folded.find(trigger, at + 1)
        return [span for _, span in sorted(found)]

    def _learn(self, word: bytes) -> set[bytes]:
        """Return the triggers in a word that has not been seen before, and remember them."""
        triggers: set[bytes] = set()
        spaced = word + b" "
        hit = self._search(spaced)
        while hit:
            at = hit.start()
            triggers.update([each for each in self._starting_with(hit[0]) if spaced.startswith(each, at)])
            hit = self._search(spaced, at + 1)
        if len(word) <= _LONGEST_KEPT_WORD:
            if len(self._plain_words) + len(self._trigger_words) > _MOST_KEPT_WORDS:
                self._plain_words.clear()
                self._trigger_words.clear()
            if triggers:
                self._trigger_words[word] = triggers
            else:
                self._plain_words.add(word)
        return triggers
