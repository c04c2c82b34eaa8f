"""Finds private keys: whole, or cut off at either end, and however their lines are quoted or prefixed."""

import re

from daybook.privacy.scan import Span, compiled

TRIGGERS = ("private",)

_LABEL = re.compile(r"PRIVATE KEY(?: BLOCK)?(?: ?-{3,5})?")
_OPENING = re.compile(r"(?:-{3,5} ?)?(BEGIN|END) (?:[A-Z0-9]{2,12} ){0,2}$")
_CLOSING = re.compile(r"-{3,5} ?END (?:[A-Z0-9]{2,12} ){0,2}$")
_LONGEST_KEY = 20_000
_LINE = r"[A-Za-z0-9+/=]{16,}+"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}+"
# Between two lines: breaks, escaped or not, grep's prefix, diff and quote marks, line numbers, and a string's quotes.
_GAP = r"(?:(?>(?:\n|\\{1,8}n)[\w./-]{1,80}?[:-]\d{1,6}[:-])|\\{1,8}+[nr]|[^A-Za-z\\]|\\(?![nr\\])){1,60}?"
_SHORT_LINE = r"""[A-Za-z0-9+/=]{1,15}+(?=\Z|\.\.\.|[…\n\\"'])"""
_BODY = rf"(?:(?:{_GAP})?(?:{_HEADER}|{_LINE}))++(?:{_GAP}{_SHORT_LINE})?"
_CUT_BODY = rf"{_GAP}(?:MI|MH|MC4|b3Bl)[A-Za-z0-9+/=]*"
# Read from the footer upwards: up to two short lines (the last, and PGP's checksum), then the full ones.
_GAP_BACKWARDS = r"(?:(?>[:-]\d{1,6}[:-][\w./-]{1,80}(?:\n|n\\{1,8}))|[nr]\\{1,8}+|[^A-Za-z]){1,60}?"
_BODY_BACKWARDS = (
    rf"(?:{_GAP_BACKWARDS}[A-Za-z][A-Za-z0-9+/=]{{0,14}}+){{0,2}}?(?:(?:{_GAP_BACKWARDS})?{_LINE})++"
    rf"(?:{_GAP_BACKWARDS}[A-Za-z0-9+/=]{{1,15}}+(?=\Z|\.\.\.|…))?"
)


def find_private_key(text: str, at: int) -> Span | None:
    """The key whose header or footer has the word PRIVATE at this position."""
    label = _LABEL.match(text, at)
    opening = label and _OPENING.search(text, max(0, at - 40), at)
    if not label or not opening:
        return None
    if opening[1] == "END":
        # Stopping at the label before this one keeps the scan linear.
        floor = max(text.rfind("PRIVATE KEY", 0, at), 0)
        body = compiled(_BODY_BACKWARDS).match(text[floor : opening.start()][::-1])
        return Span(opening.start() - body.end(), label.end(), "private-key") if body else None
    next_label = _LABEL.search(text, label.end(), label.end() + _LONGEST_KEY)
    closing = next_label and _CLOSING.search(text, max(label.end(), next_label.start() - 40), next_label.start())
    if next_label and closing and _is_key(text[label.end() : closing.start()]):
        return Span(opening.start(), next_label.end(), "private-key")
    body = compiled(_BODY).match(text, label.end()) or compiled(_CUT_BODY).match(text, label.end())
    return Span(opening.start(), body.end(), "private-key") if body else None


def _is_key(between: str) -> bool:
    """Code that parses keys names both header and footer too, but has quotes and no base64 between them."""
    if re.search(r"[A-Za-z0-9+/]{40}", between):
        return True
    return bool(re.search(r"[A-Za-z0-9]{4}", between)) and not re.search(r"""["'`(){}]""", between)
