"""Normalises text, so that a query matches it whatever its case, accents and quotes."""

import re
import unicodedata

_IGNORED = re.compile("[\"“”„‟«»＂'‘’‚‛‹›ʼ´＇`*\u0300-\u036f]")  # noqa: RUF001
_LETTERS = {"ς": "σ", "ø": "o", "ł": "l", "đ": "d", "ß": "ss"}  # noqa: RUF001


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
