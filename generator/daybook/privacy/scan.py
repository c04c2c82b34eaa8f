"""Runs detectors only where one of their trigger literals occurs.

Searching a text for each of some 200 literals, or for one pattern of them all, is too slow for gigabytes of logs.
Logs repeat their vocabulary, though, so a text is split into words and each word is looked into only once.
"""

import re
import string
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple


class Span(NamedTuple):
    """A stretch of text to hide."""

    start: int
    end: int
    kind: str


# Given a text and the position of a trigger in it. To keep a scan linear, a detector that finds nothing may look
# only a bounded way, or no further than its next trigger.
Detector = Callable[[str, int], Span | None]

_WORD_BYTES = (string.ascii_lowercase + string.digits + "_.-@").encode()
_SPACE_OUT = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(256))
_SHORT_TEXT = 64
_LONGEST_KEPT_WORD = 80
_MOST_KEPT_WORDS = 100_000


def _any_of(literals: list[bytes]) -> bytes:
    """A pattern for sorted literals, nested by shared prefix because `re` tries alternatives one by one."""
    if not literals[0]:
        return b""
    branches = [
        re.escape(first) + _any_of([literal[1:] for literal in group])
        for first, group in groupby(literals, lambda literal: literal[:1])
    ]
    return branches[0] if len(branches) == 1 else b"(?:" + b"|".join(branches) + b")"


class Scanner:
    """Finds spans with detectors, each given with its lower-case triggers."""

    def __init__(self, detectors: Iterable[tuple[Iterable[str], Detector]]) -> None:
        self._detectors: dict[bytes, list[tuple[int, Detector]]] = {}
        for rank, (triggers, detector) in enumerate(detectors):
            for trigger in triggers:
                self._detectors.setdefault(trigger.encode(), []).append((rank, detector))
        self._search = re.compile(_any_of(sorted(self._detectors))).search
        self._by_start: dict[bytes, list[bytes]] = {}
        for literal in self._detectors:
            self._by_start.setdefault(literal[:1], []).append(literal)
        self._across_words = [literal for literal in self._detectors if literal.translate(None, _WORD_BYTES)]
        self._plain_words: set[bytes] = set()
        self._trigger_words: dict[bytes, set[bytes]] = {}

    def scan(self, text: str) -> list[Span]:
        """Every span found, in the order of the detectors. Spans may overlap."""
        # One byte per character, so that positions hold for the text too.
        folded = text.encode("ascii", "replace").lower()
        triggers = self._triggers_in(folded) if len(folded) <= _SHORT_TEXT else self._triggers_by_word(folded)
        if not triggers:
            return []
        found = [
            (rank, span)
            for trigger in triggers
            for rank, detector in self._detectors[trigger]
            for span in _run(detector, trigger, text, folded)
        ]
        return [span for _, span in sorted(found)]

    def _triggers_in(self, folded: bytes) -> set[bytes]:
        triggers: set[bytes] = set()
        hit = self._search(folded)
        while hit:
            at = hit.start()
            triggers.update([each for each in self._by_start[hit[0][:1]] if folded.startswith(each, at)])
            hit = self._search(folded, at + 1)
        return triggers

    def _triggers_by_word(self, folded: bytes) -> set[bytes]:
        if len(self._plain_words) + len(self._trigger_words) > _MOST_KEPT_WORDS:
            self._plain_words, self._trigger_words = set(), {}
        triggers = {trigger for trigger in self._across_words if trigger in folded}
        for word in set(folded.translate(_SPACE_OUT).split()) - self._plain_words:
            inside = self._trigger_words.get(word) or self._triggers_in(word)
            triggers |= inside
            if len(word) > _LONGEST_KEPT_WORD:
                continue
            if inside:
                self._trigger_words[word] = inside
            else:
                self._plain_words.add(word)
        return triggers


def _run(detector: Detector, trigger: bytes, text: str, folded: bytes) -> Iterator[Span]:
    at = folded.find(trigger)
    while at >= 0:
        if span := detector(text, at):
            yield span
            at = max(at, span.end - 1)
        at = folded.find(trigger, at + 1)
