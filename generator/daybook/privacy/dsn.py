"""Finds the password in a data source name with no scheme: user:password@tcp(host)/db, user/password@host:1521/db."""

import re

from daybook.privacy.scan import Span
from daybook.privacy.values import is_placeholder

TRIGGERS = ("@",)

_ADDRESS = re.compile(r"@(?:(?:tcp[46]?|unix|cloudsql[\w-]{0,12})\(|\([\w.-]{1,100}:\d|/\w{1,64}(?:\?\w|[\"`]))")
_ORACLE_ADDRESS = re.compile(r"@(?:(?://)?[\w.-]{1,100}+:152\d[/:]\w|\((?i:description) ?=)")
_ORACLE_USER = re.compile(r"[^/]*\w/(?=[^/]+\Z)")
_WORD_BACKWARDS = re.compile(r"""[^\s"'`]*""")
# A scheme or a setting's name may come first. The password may hold anything, colons and at signs too.
_USER = re.compile(r"(?:[^:]*://)?[^:]*[\w}]:(?!//)")


def find_password(text: str, at: int) -> Span | None:
    """The password that ends at this at sign."""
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
