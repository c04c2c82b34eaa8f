"""Finds e-mail addresses, and leaves the many other things that are written with an at sign."""

import re

from daybook.privacy.scan import Span, compiled
from daybook.privacy.writing import UNSPACED

TRIGGERS = ("@", "%40")

_ALNUM = rf"[^\W_{UNSPACED}]"
_LABELS = rf"(?:@|%40)(?:{_ALNUM}(?:{_ALNUM}|-){{0,62}}+\.){{1,8}}"
_USUAL_TOP = r"(?i:com|org|net|edu|gov|io|dev|ai|co|me|info|biz|app|example|uk|de|fr|nl|ch|ru|cn|jp|kr|tw|br|ca|au|eu)"
_FILE_TYPE = (
    r"png|jpe?g|gif|svg|webp|avif|ico|[cm]?[jt]sx?|json|css|html|ya?ml|txt|lock|patch|tgz|gz|zip|service|socket|timer"
)
_DOMAINS = (
    # Before a bracket or more of a name, only a usual ending tells an address from a product of matrices: a@b.dot(c).
    rf"{_LABELS}(?!(?:{_FILE_TYPE})\b)[^\W\d_{UNSPACED}]{{2,24}}+"
    rf"(?!{_ALNUM}|\((?![^\x00-\x7f])|_{_ALNUM}|\.(?:{_FILE_TYPE})\b)",
    rf"{_LABELS}{_USUAL_TOP}(?![A-Za-z])",
    rf"(?:@|%40)(?:[\w-]{{1,20}}+\.){{1,4}}(?:{_USUAL_TOP}(?![A-Za-z])|中国|公司|网络|台灣|香港|みんな|コム|한국|ไทย)",
)
_DOMAIN = "|".join(_DOMAINS)
# Nothing shows where a name in an unspaced script starts, so it is given a name's length.
_LOCAL_BACKWARDS = (
    rf"(?:\]tob\[)?(?:[{UNSPACED}]{{1,6}}|(?:[^\W{UNSPACED}]|[.+%-])+(?:'[A-Za-z](?![A-Za-z])(?=[ .<]|$))?)"
)
# An account on a machine: scp user@host:/path, and user@host:org/repo where something shows that it is a remote.
_FULL_PATH = re.compile(r":(?:~|/(?!/))")
_RELATIVE_PATH = re.compile(r":[\w.-]{1,100}/(?P<repository>[\w./-]{1,100}\.git\b)?", re.ASCII)
_COPIES = re.compile(r"\b(?:scp|rsync|sftp|sshfs|git (?:clone|remote|push|pull|fetch)) [^\n]*\Z")
_URL_USER = re.compile(r"://[\w.%+@:-]*:\Z", re.ASCII)


def find_email(text: str, at: int) -> Span | None:
    """The address whose at sign is at this position."""
    domain = compiled(_DOMAIN).match(text, at)
    if not domain or _is_remote(text, at, domain.end()):
        return None
    backwards = compiled(_LOCAL_BACKWARDS).match(text[max(0, at - 64) : at][::-1])
    if not backwards:
        return None
    start = at - backwards.end()
    if text[start - 1 : start] == "\\" and text[start] in "nrt":
        start += 1  # the n of \n
    local = text[start:at].lstrip(".+-_" if text.startswith("_", domain.end()) else ".+-")  # Markdown's emphasis
    if local in ("", "git") or (text.endswith("://", 0, start) and not text.endswith("mailto://", 0, start)):
        return None
    if text[start - 1 : start] == ":" and _URL_USER.search(text, max(0, start - 140), start):
        return None  # a password in a URL, which has a rule of its own that keeps the host
    return Span(at - len(local), domain.end(), "email")


def _is_remote(text: str, at: int, end: int) -> bool:
    if path := _RELATIVE_PATH.match(text, end):
        return bool(path["repository"] or _COPIES.search(text, max(0, at - 200), at))
    return bool(_FULL_PATH.match(text, end))
