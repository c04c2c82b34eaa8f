"""Defines where work was done, as one session's logs have it and as a report places it among its projects."""

import re
from functools import lru_cache
from typing import NamedTuple

from daybook.model.keys import digest_of

HIDDEN_FOLDER = "?"
"""It stands for a folder that a card may not name. For a project's own folder, the project's name follows."""

# These are the values of `Location.outside`.
SCRATCH = 1  # a temporary folder or the agent's own home: a visit there is no detour
ELSEWHERE = 2  # any other folder in which a file was edited
UNPLACED = 3  # a commit or pull request whose folder the log does not establish: `folder` is where the session was

TEMPORARY = re.compile(
    r"(?:(?:/private)?(?:(?:/var)?/tmp|/var/folders(?:/[^/]+/[^/]+/T)?)|/dev/shm|.*/AppData/Local/Temp"
    r"|[a-z]:/(?:Windows/)?Te?mp)(?:/[^/]*|$)",
    re.IGNORECASE,
)
"""This matches the start of a path in a system's temporary folder, up to and including the first name below that."""

_RESERVED = re.compile(r"con|prn|aux|nul|com[0-9]|lpt[0-9]")


class Location(NamedTuple):
    """A folder in which work was done, and the checkout that it counts for."""

    folder: str  # a record's working folder, a commit's, or an edited file's
    checkout: str  # what it folds into, by its session's logs alone
    outside: int = 0  # if set, it lies in no checkout of its session, and `checkout` is only where the session was
    remote: str = ""  # host/owner/name, for a pull request's own remote or the origin of a clone in a temporary folder


class Placement(NamedTuple):
    """The project that a report puts a checkout in."""

    project: str  # the name
    folder: str  # the checkout
    repository: str = ""  # what that is a worktree of
    remote: str = ""  # the project's: host/owner/name
    is_aliased: bool = False


@lru_cache(1024)
def slug_of(project: str) -> str:
    """Return the name of a project's page. Where letters are lost, a hash tells it from others."""
    plain = project.lower().replace("~", "home")
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))
    if slug and len(slug) <= 60 and re.fullmatch(r"[a-z0-9 ./_()-]+", plain) and not _RESERVED.fullmatch(slug):
        return slug
    return f"{slug[:60] or 'project'}-{digest_of(project)[:6]}"
