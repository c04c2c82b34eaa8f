"""Cleans and normalises text, so that redaction sees what the reader will.

It removes what a terminal would obey or a reader could not see, and joins accents to their letters.
"""

import re
import unicodedata

# Each alternative stops at the next introducer, which keeps the scan linear. A string sequence (OSC, DCS, SOS, PM,
# APC) must end on its own line: without a terminator only the introducer goes, and the text after it stays.
_ESCAPE = r"""\x1b(?:
      \[ [0-?]*+ [ -/]{0,2}+ [@-~]
    | [\]PX^_] [^\x07\x1b\n\x9c]*+ (?:\x07|\x1b\\|\x9c)
    | [!-/]{0,2}+ [0-~]
)"""
_SEVEN_BIT = {"\x90": "\x1bP", "\x98": "\x1bX", "\x9b": "\x1b[", "\x9d": "\x1b]", "\x9e": "\x1b^", "\x9f": "\x1b_"}
_HIDDEN = (
    r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f"  # controls
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidirectional marks, overrides and isolates
    r"\xad\u034f\u115f\u1160\u180e\u200b\u2060-\u2065\u206a-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb"  # no width
)
# Emoji and several scripts need joiners, variation selectors and tags; ASCII never does.
_JOINERS = r"\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef"
_NEEDLESS_JOINERS = rf"(?<![^\x00-\x7f])[{_JOINERS}]++(?![^\x00-\x7f])"
_BREAKS = r"\r\x85\u2028\u2029"
_SURROGATES = r"\ud800-\udfff"

_PLAIN_BYTES = bytes([9, 10, *range(32, 127)])
_SUSPECT = re.compile(f"[{_HIDDEN}{_JOINERS}{_BREAKS}{_SURROGATES}]")

# These ranges are Thai, Lao, Burmese, Khmer, kana, Han and Hangul. Their words touch a path or an address with
# no space between, so a change of script is the only boundary.
UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f"
    r"\U00020000-\U000323af"
)
_ESCAPED_ACCENT = re.compile(r"(?<=[^\W\d_])\\u(03[0-6][0-9A-Fa-f])")


def sanitize(text: str) -> str:
    """Return the text without escape sequences, controls (tab and newline aside) and invisible characters."""
    if len(text) < 100 and text.isascii() and text.isprintable():
        return text
    # Deleting plain ASCII as bytes is many times faster than a pattern's scan, and leaves little to look at.
    rest = text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_BYTES).decode("utf-8", "surrogatepass")
    if not rest:
        return text
    found = set(_SUSPECT.findall(rest))
    if not found:
        return text
    for char in found.intersection(_SEVEN_BIT):
        text = text.replace(char, _SEVEN_BIT[char])
        found.add("\x1b")
    if "\x1b" in found:
        text = re.sub(_ESCAPE, "", text, flags=re.VERBOSE)
    if "\r" in found:
        text = text.replace("\r\n", "\n")
    for char in found:
        if re.match(f"[{_HIDDEN}]", char):
            text = text.replace(char, "")
        elif re.match(f"[{_BREAKS}]", char):
            text = text.replace(char, "\n")
    if any("\ud800" <= char <= "\udfff" for char in found):
        text = re.sub(f"[{_SURROGATES}]", "\ufffd", text)
    # A pattern that starts with one literal is far quicker, and rules out the usual case: a joiner after an emoji.
    joiners = (char for char in found if re.match(f"[{_JOINERS}]", char))
    if any(re.search(rf"{char}(?<![^\x00-\x7f].)", text) for char in joiners):
        text = re.sub(_NEEDLESS_JOINERS, "", text)
    return text


def nfc(text: str) -> str:
    """Join each accent to its letter. macOS writes them apart in file names, and a keyboard together."""
    return unicodedata.normalize("NFC", text)


def nfc_pattern(pattern: str) -> str:
    """Adapt a regular expression to NFC text, also where it spells an accent as an escape."""
    return nfc(_ESCAPED_ACCENT.sub(lambda match: chr(int(match[1], 16)), pattern))
