"""Makes a term of each word of a query, and recognises what people paste: hashes, pull requests and paths.

`search_pasted.js` in the theme does the same.
"""

import re
from typing import NamedTuple

_PULL_PATH = "(?:pulls?|pull-requests|(?:-/)?merge_requests)"
_PULL_ADDRESS = re.compile(rf"(?:https?://)?[^/]+\.[^/]+/(.+?)/{_PULL_PATH}/([0-9]+)(?:[/?#].*)?")
_PULL = re.compile(r"(?:(?:pr|pull request) ?#?|([^ #]+/[^ #]+)?#)([0-9]+)")
_HASH = re.compile(r"(?:https?://.+/commits?/)?((?=[a-f]*[0-9])[0-9a-f]{7,64})(?:[?#].*)?")
_PATH = re.compile(r"((?:\.\.?/)*)(.+?)(:[0-9]+(?:[:-][0-9]+)?|#l[0-9]+(?:-l[0-9]+)?)?")
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]*$")
_ROOTED = re.compile(r"[/~]|[ab]/|[a-z]:/|https?://")


class Term(NamedTuple):
    """A word or a phrase, or something pasted, which has patterns."""

    text: str  # Every text that matches holds this.
    pattern: re.Pattern[str] | None = None  # This finds any mention of what was pasted.
    itself: re.Pattern[str] | None = None  # This matches the start of `kind: text` if that is the very thing.


def term_of(word: str) -> Term:
    """Return the term for a folded word that was not in quotes."""
    bare = word.lstrip("(<[").rstrip(")>],.;:")
    if found := _PULL_ADDRESS.fullmatch(bare) or _PULL.fullmatch(bare):
        return _pull(re.escape(found[1] or ""), found[2])
    if found := _HASH.fullmatch(bare):
        return _hash(found[1])
    if found := _PATH.fullmatch(bare.replace("\\", "/")):
        dots, path, line = found.groups()
        if dots or _EXTENSION.search(path) or (line and re.search("[a-z]", path) and "/" in path):
            return _path(path, word, is_from_root=dots == "./")
    return Term(word)


def _pull(repository: str, number: str) -> Term:
    end = f"{number}(?![0-9a-z])"
    if repository:
        # A merge often names no repository, so its entry may or may not be the one meant.
        mention = f"(?:(?<![a-z0-9_-]){repository}(?:#|/{_PULL_PATH}/)|^#){end}"
    else:
        mention = f"(?:#|(?<![a-z0-9])(?:pr ?|pr [a-z]+ |pull request |{_PULL_PATH}/)){end}"
    return Term(number, re.compile(mention), re.compile(f"pull request: {repository or '[^ ]*'}#{end}"))


def _hash(full: str) -> Term:
    starts = "|".join(full[:length] for length in range(len(full), 6, -1))
    mention = f"{full}|(?<![0-9a-z])(?:{starts})(?![0-9a-z])"
    return Term(full[:7], re.compile(mention), re.compile(f"commit: {full[:7]}|id: {full}"))


def _path(path: str, typed: str, *, is_from_root: bool) -> Term:
    """Match a path. Files are listed from their project's root, which may be any folder of an absolute path."""
    parts = path.split("/")
    ends = [re.escape("/".join(parts[at:])) for at in range(1, len(parts))] if _ROOTED.match(path) else []
    whole = re.escape(path)
    mention = "|".join([re.escape(typed), whole, *(f"^{end}$" for end in ends)])
    itself = "|".join([whole if is_from_root else f"(?:.*/)?{whole}", *(ends[:-1] or ends)])
    return Term(parts[-1], re.compile(mention), re.compile(f"file: (?:{itself})$"))
