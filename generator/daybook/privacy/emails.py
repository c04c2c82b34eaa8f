"""Finds e-mail addresses, and leaves the many other things that are written with an at sign."""

import re

from daybook.privacy.scan import Span

TRIGGERS = ("@", "%40")

_DOMAIN = re.compile(r"(?:@|%40)(?:[^\W_][\w-]{0,62}+\.){1,8}(?P<top>[^\W\d_]{2,24}+)(?![\w(])")
_LOCAL_BACKWARDS = re.compile(r"(?:\]tob\[)?[\w.+%-]+(?:'[A-Za-z](?![A-Za-z])(?=[ .<]|$))?")
_NOT_A_DOMAIN = re.compile(
    r"png|jpe?g|gif|svg|webp|avif|ico|[cm]?[jt]sx?|json|css|html|ya?ml|txt|lock|patch|tgz|gz|zip|service|socket|timer"
)
# An account on a machine: git@host:org/repo, scp user@host:/path.
_REMOTE_PATH = re.compile(r":(?:[~/]|[\w.-]{1,100}/)")


def find_email(text: str, at: int) -> Span | None:
    """The address whose at sign is at this position."""
    domain = _DOMAIN.match(text, at)
    if not domain or _NOT_A_DOMAIN.fullmatch(domain["top"]) or _REMOTE_PATH.match(text, domain.end()):
        return None
    backwards = _LOCAL_BACKWARDS.match(text[max(0, at - 64) : at][::-1])
    if not backwards:
        return None
    start = at - backwards.end()
    if text[start - 1 : start] == "\\" and text[start] in "nrt":
        start += 1  # the n of \n
    local = text[start:at].lstrip(".+-")
    if local in ("", "git") or text[max(0, start - 3) : start] == "://":
        return None
    if text[start - 1 : start] == ":" and re.search(r"://[^\s/]*$", text[max(0, start - 140) : start]):
        return None  # a password in a URL, which has a rule of its own that keeps the host
    return Span(at - len(local), domain.end(), "email")
