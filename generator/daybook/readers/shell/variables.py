"""Follows the variables of one command line, as far as they plainly name folders."""

import re
from collections.abc import Iterable, Mapping

Variables = Mapping[str, str]

UNKNOWN = "$?"  # This is the value of a variable that was set to something that only the shell knew.
_MOST = 100
_LONGEST = 1000
_TOP_LEVEL = re.compile(r"(?:\$\(|`) ?git rev-parse --show-toplevel(?: 2>/dev/null)? ?[)`]")
_WORKING_FOLDER = re.compile(r"\$\(pwd\)|`pwd`|\$PWD\b|\$\{PWD\}")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)


def expanded(word: str, folder: str, variables: Variables) -> str:
    """Return a word with the values that are known. The working folder stands in for the top of its checkout."""
    if len(word) > _LONGEST:
        return UNKNOWN
    if "$" not in word and "`" not in word:
        return word
    for pattern in (_TOP_LEVEL, _WORKING_FOLDER):
        word = pattern.sub(lambda _: folder or UNKNOWN, word)
    word = _VARIABLE.sub(lambda match: variables.get(match[1] or match[2], match[0]), word)
    return word if len(word) <= _LONGEST else UNKNOWN


def assignments(words: Iterable[str], folder: str, variables: Variables) -> dict[str, str]:
    """Return the values that words such as `A=1` assign."""
    matches = filter(None, map(_ASSIGNMENT.fullmatch, words))
    return {match[1]: UNKNOWN if match[2] else expanded(match[3], folder, variables) for match in matches}


def updated(variables: Variables, values: Variables) -> Variables:
    """Return the variables with new values. Their number is limited, so that parsing stays linear."""
    if not values:
        return variables
    result = {**variables, **values}
    return result if len(result) <= _MOST else {"GIT_DIR": UNKNOWN}
