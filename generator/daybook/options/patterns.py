"""Checks the user's regular expressions. No message quotes one, since it spells what is to be hidden."""

import re
import warnings

from daybook.model.errors import UsageError, caution

NOT_A_PATTERN = (re.error, OverflowError, RecursionError, ValueError)
_POSIX_CLASS = re.compile(
    r"(?<!\\)\[:\^?(?:alnum|alpha|blank|digit|graph|lower|print|punct|space|upper|word|xdigit):\]"
)


def check_pattern(pattern: str, name: str) -> None:
    if _POSIX_CLASS.search(pattern):
        raise UsageError(rf"{name} has a POSIX class, which Python lacks: write \d or [A-Za-z] and the like")
    re.purge()  # a cached pattern does not warn again
    with warnings.catch_warnings(record=True, action="always") as doubts:
        try:
            re.compile(pattern)
        except NOT_A_PATTERN as error:
            raise UsageError(f"{name} is not a regular expression: {error}") from None
    if doubts:
        caution(f"{name} may not mean what it seems to ({doubts[0].message}); escape [, --, &&, ~~ and || in a set")
