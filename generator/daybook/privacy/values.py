"""Judges whether a value in a secret's place is one, or only stands for one."""

import re

_PLACEHOLDER = re.compile(
    r"""
      [\W_]{0,8} | [*•.…x_-]+ | \[redacted:[\w-]+\] | \[?(?:redacted|filtered|hidden|masked)\]?
    | (?:(?:bearer|basic|token)\ )?
      (?: \$\{.* | \$\(.* | \{\{.* | \#?\{[\w.\[\]'"()]*\}? | <[^<>]*>(?::<[^<>]*>)? | %\w+% | %(?:\(\w+\))?[sv](?::%s)?
        | \$env:\w+ | (?-i:\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d))
        | (?:your|insert|enter)[-_ ][a-z_ -]+ )
    | true|false|null|nil|none|undefined|yes|no|on|off|required|optional|string\??|include|omit|same-origin|inherit
    | bearer\ ?|basic\ ?|token|(?:api[-_ ]?)?key|value|(?:op|vault)://.*|arn:aws:.*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MASK = re.compile(r"[A-Za-z_-]{1,12}[_-][xX]{8,}")
_PATH = re.compile(r"(?:~|\.{1,2}|/\.?[a-z]{3,}|/Users|/Volumes)/.*|/[a-z]+|~|[A-Za-z]:[\\/].*|https?://[^@]*")
_TOKEN = re.compile(r"[\w+/=.~:|%$!@#^&*-]{16,}", re.ASCII)
_CHANGE = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}")
_ID = re.compile(r"(?:toolu|srvtoolu|msg|req|wf)_\w+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def is_placeholder(value: str) -> bool:
    """True for a variable, a template, a mask or a word that names a type or a scope."""
    return _PLACEHOLDER.fullmatch(value) is not None or is_mask(value)


def is_mask(value: str) -> bool:
    """True for a token as documentation shows one: its prefix, and then only x."""
    return _MASK.fullmatch(value) is not None


def is_location(value: str) -> bool:
    """True for a path or a URL, which says where a secret is kept."""
    return _PATH.fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """True for one long word that keeps changing between letters and digits, ids aside."""
    return bool(_TOKEN.fullmatch(value)) and len(_CHANGE.findall(value)) >= 3 and not _ID.fullmatch(value)
