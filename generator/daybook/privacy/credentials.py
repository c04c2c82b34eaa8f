"""Finds the secrets that take more than one pattern: private keys, and passwords in data source names."""

import re

from daybook.privacy.named import is_placeholder
from daybook.privacy.scan import Span, compiled

PRIVATE_KEY_TRIGGERS = ("private",)

_LABEL = re.compile(r"PRIVATE KEY(?: BLOCK)?(?: ?-{3,5})?")
_OPENING = re.compile(r"(?:-{3,5} ?)?(BEGIN|END) (?:[A-Z0-9]{2,12} ){0,2}$")
_CLOSING = re.compile(r"-{3,5} ?END (?:[A-Z0-9]{2,12} ){0,2}$")
_LONGEST_KEY = 20_000
_LINE = r"[A-Za-z0-9+/=]{16,}+"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}+"
# Two lines may be parted by breaks (escaped or not), grep's prefix, diff and quote marks, line numbers or quotes.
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
    """Return the private key whose header or footer has the word PRIVATE at this position.

    The key may be whole or cut off at either end, and its lines may be quoted or prefixed.
    """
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
    """Return whether the text between a header and a footer is a key.

    Code that parses keys names both too, but has quotes and no base64 between them.
    """
    if re.search(r"[A-Za-z0-9+/]{40}", between):
        return True
    return bool(re.search(r"[A-Za-z0-9]{4}", between)) and not re.search(r"""["'`(){}]""", between)


DSN_TRIGGERS = ("@",)

_ADDRESS = re.compile(r"@(?:(?:tcp[46]?|unix|cloudsql[\w-]{0,12})\(|\([\w.-]{1,100}:\d|/\w{1,64}(?:\?\w|[\"`]))")
_ORACLE_ADDRESS = re.compile(r"@(?:(?://)?[\w.-]{1,100}+:152\d[/:]\w|\((?i:description) ?=)")
_ORACLE_USER = re.compile(r"[^/]*\w/(?=[^/]+\Z)")
_WORD_BACKWARDS = re.compile(r"""[^\s"'`]*""")
# A scheme or a setting's name may come first. The password may hold anything, colons and at signs too.
_USER = re.compile(r"(?:[^:]*://)?[^:]*[\w}]:(?!//)")


def find_dsn_password(text: str, at: int) -> Span | None:
    """Return the password that ends at this at sign, in a data source name with no scheme.

    Such names look like user:password@tcp(host)/db or user/password@host:1521/db.
    """
    if _ADDRESS.match(text, at):
        pattern = _USER
    elif _ORACLE_ADDRESS.match(text, at):
        pattern = _ORACLE_USER
    else:
        return None
    word = _WORD_BACKWARDS.match(text[max(0, at - 200) : at][::-1])
    user = word and pattern.match(text, at - word.end(), at)
    if not user or text.endswith("[redacted:", 0, user.end()) or is_placeholder(text[user.end() : at]):
        return None
    return Span(user.end(), at, "password")
