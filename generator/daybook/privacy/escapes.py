"""Reads text through its escapes, so that a secret is found however the characters around it are spelt.

The decoded text is only searched. What a report shows keeps its escapes.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache

from daybook.privacy.scan import Span, compiled

# Some escapes are too frequent or too doubtful to decode, so patterns look behind for them instead: \n and its like,
# PowerShell's `n, ^M, a spreadsheet's _x000D_, and what is left of a terminal's code that has lost its first character.
AFTER_ESCAPE = (
    r"(?<=\\[abefnrtv0-9])|(?<=`[nrt])|(?<=\^[@-Z])|(?<=_x00[0-9A-F]{2}_)"
    r"|(?<=[\[;\d]\dm)|(?<=\[[mK])|(?<=\[\d[A-Za-z])|(?<=[\[;]\d\d[A-K])|(?<=;\dH)|(?<=\[\?25[hl])"
)
# This is the escape character as text spells it, after a backslash.
ESC = r"(?:u001[bB]|x1[bB]|0?33|[eE]|u\{1[bB]\})"

_HEX = "[0-9A-Fa-f]"
_TERMINAL = r"(?:\[[0-9;:?]{0,40}+[A-Za-z]|\(B)"
_HIGH_BYTE = rf"(?:x[89A-Fa-f]{_HEX}|[23][0-7]{{2}})"
# Each pattern opens with one literal, which is far quicker to search for than any of several. A run of bytes beyond
# ASCII is one escape, because it spells its characters together.
_ESCAPES = {
    "\\": rf"\\\\{{0,7}}+(?=[uUxeE0-7])(?:{ESC}{_TERMINAL}|{_HIGH_BYTE}(?:\\{{1,8}}+{_HIGH_BYTE}){{0,63}}"
    rf"|u{_HEX}{{4}}|U00{_HEX}{{6}}|[ux]\{{{_HEX}{{1,6}}\}}|x{_HEX}{{2}}|[01][0-7]{{2}}|[1-7][0-7])",
    "%": rf"%(?:[89A-Fa-f]{_HEX}(?:%[89ABab]{_HEX}){{0,3}}|{_HEX}{{2}}|u{_HEX}{{4}})",
    "&": rf"&(?:#[0-9]{{1,7}}+;?|#[xX]{_HEX}{{1,6}}+;?|[A-Za-z][A-Za-z0-9]{{1,30}}+;)",
    # Quoted-printable has no need to escape a letter or a digit, and x=42 is an assignment.
    "=": r"=(?=[02-7C-F])(?:[C-F][0-9A-F](?:=[89AB][0-9A-F]){1,3}|0[9AD]|2[0-9A-F]|3[A-F]|[46]0|[57][B-F])(?![,)\n])",
    "^": rf"\^\[{_TERMINAL}",
    "␛": rf"␛{_TERMINAL}",
}
_ESCAPE = "|".join(_ESCAPES.values())
_TERMINAL_CODE = re.compile(rf"(?:\\+{ESC}|\^\[|␛){_TERMINAL}")
_NUMBER = re.compile(rf"(?:[uUxX%=]\{{?)({_HEX}+)|#([0-9]+)|\\([0-7]+)")
_MOST_LAYERS = 3


def find_escaped(text: str, find: Callable[[str], list[Span]], layers: int = _MOST_LAYERS) -> list[Span]:
    """Return what `find` sees in the text's lines once their escapes are decoded, at its place in the text.

    An escape may itself be escaped, as in %2522 and &amp;quot;.
    """
    spans = []
    for start, end in _escaped_lines(text):
        line = text[start:end]
        decoded = compiled(_ESCAPE).sub(lambda match: _decoded(match[0]), line)
        if decoded == line:
            continue
        found = find(decoded) + (find_escaped(decoded, find, layers - 1) if layers > 1 else [])
        if found:
            place = _places(line)
            spans += [Span(start + place(span.start), start + place(span.end), span.kind) for span in found]
    return spans


def _escaped_lines(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each line that holds an escape."""
    lines = set()
    for first, pattern in _ESCAPES.items():
        if first not in text:
            continue
        search = compiled(pattern).search
        match = search(text)
        while match:
            end = text.find("\n", match.end())
            end = len(text) if end < 0 else end
            lines.add((text.rfind("\n", 0, match.start()) + 1, end))
            match = search(text, end)
    return sorted(lines) if lines else []


def _places(line: str) -> Callable[[int], int]:
    """Return a function from a position in the decoded line to the same position in the line."""
    ends, shifts = [0], [0]
    for match in compiled(_ESCAPE).finditer(line):
        shifts.append(shifts[-1] + len(match[0]) - len(_decoded(match[0])))
        ends.append(match.end() - shifts[-1])
    return lambda at: at + shifts[bisect_right(ends, at) - 1]


@lru_cache(4096)
def _decoded(escape: str) -> str:
    """Return what an escape stands for. A terminal's code, or a character that cannot be shown, reads as a space."""
    if _TERMINAL_CODE.fullmatch(escape):
        return " "
    if escape[0] == "&" and escape[1] != "#":
        from html.entities import html5  # It is large, and seldom needed.

        return html5.get(escape[1:], escape)
    numbers = [
        int(sixteens, 16) if sixteens else int(tens) if tens else int(eights, 8)
        for sixteens, tens, eights in _NUMBER.findall(escape)
    ]
    text = bytes(numbers).decode(errors="replace") if len(numbers) > 1 else chr(min(numbers[0], 0x10FFFF))
    return text if text.isprintable() or text == "\n" else " "
