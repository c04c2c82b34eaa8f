"""Replaces secrets and e-mail addresses with markers, and home folders with a tilde."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from daybook.privacy import named
from daybook.privacy.credentials import DSN_TRIGGERS, PRIVATE_KEY_TRIGGERS, find_dsn_password, find_private_key
from daybook.privacy.escapes import ESC, find_escaped
from daybook.privacy.personal import (
    EMAIL_TRIGGERS,
    HOME,
    HOME_TRIGGERS,
    find_email,
    find_home,
    literal_home,
    names_an_agent,
)
from daybook.privacy.rules import RULES
from daybook.privacy.sanitize import nfc, nfc_pattern
from daybook.privacy.scan import Scanner, Span

_MARKER = re.compile(r"\[redacted:[a-z0-9-]{1,30}\]")
_ID = re.compile(r"[0-9a-f-]*|(?:toolu|msg|req)_[A-Za-z0-9]+")  # ids are frequent, and not worth a scan
# These may split a secret and leave it readable: a backslash that rendering Markdown would drop, or a colour
# or an invisible character written as an escape.
_SPLITTER = re.compile(
    rf"\\(?:(?=[_@])|\\{{0,3}}(?:{ESC}\[[0-9;]{{0,20}}[A-Za-z]|u200[b-fB-F]|u2060|u[fF][eE][fF]{{2}}|u00[aA][dD]))"
)
_LONGEST_ID = 200
_MOST_PASSES = 4


@cache
def _scanner(literal_homes: tuple[str, ...]) -> Scanner:
    """Build the scanner of all built-in detectors. Where two find the same text, the earlier one names it."""
    return Scanner(
        [
            (PRIVATE_KEY_TRIGGERS, find_private_key),
            *((rule.triggers, rule.find) for rule in RULES),
            (DSN_TRIGGERS, find_dsn_password),
            (named.TRIGGERS, named.find_named),
            (EMAIL_TRIGGERS, find_email),
            (HOME_TRIGGERS, find_home),
            *map(literal_home, literal_homes),
        ]
    )


class Redactor:
    """Applies the built-in rules, with a user's patterns, words, allowed values and home folders.

    A pattern that is not a regular expression raises `re.error`.
    """

    def __init__(
        self,
        *,
        patterns: Sequence[str] = (),
        words: Sequence[str] = (),
        allow: Sequence[str] = (),
        homes: Sequence[str] = (),
    ) -> None:
        words, allow = list(map(nfc, words)), list(map(nfc, allow))
        self._extra = [(re.compile(nfc_pattern(pattern)), "custom") for pattern in patterns]
        self._extra += [(re.compile(re.escape(word), re.IGNORECASE), "word") for word in words if word.strip()]
        self._homes = tuple(map(nfc, homes))
        self._allow = frozenset(allow)
        self._kept = [_MARKER, *(re.compile(re.escape(value)) for value in allow if value)]

    def redact(self, text: str) -> tuple[str, int]:
        """Redact a text that is already sanitised. Return it in Unicode NFC, with the number of markers made."""
        if not self._extra and len(text) <= _LONGEST_ID and _ID.fullmatch(text):
            return text, 0
        text, count = self._replace_all(nfc(text))
        if "\\" in text and (unsplit := _SPLITTER.sub("", text)) != text:
            joined, more = self._replace_all(nfc(unsplit))
            if more:
                return joined, count + more
        return text, count

    def redact_named(self, name: str, value: str) -> tuple[str, int]:
        """Redact a value found under the key `name`. A key that names a secret hides the whole value."""
        meaning = named.meaning_of(name)
        if meaning and nfc(value) not in self._allow and named.is_secret(meaning, value):
            return f"[redacted:{meaning.kind}]", 1
        if names_an_agent(name, value):  # the agent's own name may still hold something to hide
            text, count = self.redact(value[1:])
            return f"/{text}", count
        return self.redact(value)

    def _replace_all(self, text: str) -> tuple[str, int]:
        total = 0
        for _ in range(_MOST_PASSES):
            spans = self._find(text)
            if not spans:
                break
            # A replacement changes what the text next to it looks like, which can expose another secret. A home
            # folder that starts a word cannot, and is too frequent to pay a second pass for.
            settled = all(kind == HOME and text[start - 1 : start] in " \n\t\"'`" for start, _, kind in spans)
            text, count = _replace(text, spans)
            total += count
            if settled:
                break
        return text, total

    def _find(self, text: str) -> list[Span]:
        spans = self._find_plain(text)
        spans += find_escaped(text, self._find_plain)
        return self._without_kept(text, spans) if spans else spans

    def _find_plain(self, text: str) -> list[Span]:
        spans = _scanner(self._homes).scan(text)
        if len(spans) > 1:  # in user/password@db.example.com, the host is no part of an address
            passwords = {start for start, end, kind in spans if kind == "password" and text.startswith("@", end)}
            spans = [span for span in spans if span.kind != "email" or span.start not in passwords]
        for pattern, kind in self._extra:
            spans += [Span(*match.span(), kind) for match in pattern.finditer(text) if match[0]]
        return spans

    def _without_kept(self, text: str, spans: list[Span]) -> list[Span]:
        """Drop the spans that lie inside a marker or an allowed value."""
        if not self._allow and "[redacted:" not in text:
            return spans
        kept = sorted(match.span() for pattern in self._kept for match in pattern.finditer(text))
        starts = [start for start, _ in kept]
        reach = [0, *accumulate((end for _, end in kept), max)]
        return [span for span in spans if span.end > reach[bisect_right(starts, span.start)]]


def _replace(text: str, spans: list[Span]) -> tuple[str, int]:
    """Replace spans with markers, and count them. Overlapping spans become one, named after the first."""
    parts: list[str] = []
    done = count = 0
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        if end <= done:
            continue
        if start >= done or (parts[-1] == HOME and kind != HOME):
            parts += [text[done:start], HOME if kind == HOME else f"[redacted:{kind}]"]
            count += kind != HOME
        done = end
    parts.append(text[done:])
    return "".join(parts), count
