"""Projects: which folder a session's work belongs to, and what to call it. Paths may come from any platform."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from daybook.model.cards import HIDDEN_FOLDER

NO_PROJECT = "no project"
_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]*")
_HOME = re.compile(r"(?:(?:[a-z]:|(?:/mnt)?/[a-z])?/Users|(?:/var)?/home)/[^/]+|/root(?=/|$)", re.IGNORECASE)
_ROOT = re.compile(r"(?:[a-z]:)?/?(?:Users|home)?", re.IGNORECASE)
_DRIVE = re.compile(r"[a-zA-Z]:")


def normal(path: str) -> str:
    path = path.replace("\\", "/")
    if _DRIVE.match(path):  # Windows spells the drive in either case
        path = path[0].upper() + path[1:]
    return path.rstrip("/") or path[:1]


def project_folder(cwd: str, started_in: str) -> str:
    folder, start = (_WORKTREE.split(normal(path), 1)[0] for path in (cwd, started_in))
    is_broad = _HOME.fullmatch(start) or _ROOT.fullmatch(start)
    return start if folder.startswith(f"{start}/") and not is_broad else folder


def matches(folder: str, globs: Iterable[str]) -> bool:
    folder = _comparable(folder)
    spellings = folder, folder.rpartition("/")[2], from_home(folder)
    if folder.startswith("~"):  # on a card, where a home folder has lost its name
        globs = [spelling for glob in globs for spelling in (glob, from_home(normal(glob)))]
    return any(fnmatchcase(spelling, _comparable(normal(glob))) for glob in globs for spelling in spellings)


def _comparable(path: str) -> str:
    """macOS writes an accent apart from its letter; a keyboard and the privacy gate join them."""
    return unicodedata.normalize("NFC", path.casefold())


def project_names(folders: Iterable[str], aliases: Mapping[str, str]) -> dict[str, str]:
    """The last part of each path, lengthened only to tell two projects apart."""
    names, parts = {}, {}
    for folder in folders:
        if folder.startswith(HIDDEN_FOLDER):
            names[folder] = folder.removeprefix(HIDDEN_FOLDER)
        elif alias := next((alias for glob, alias in aliases.items() if matches(folder, [glob])), ""):
            names[folder] = alias
        else:
            parts[folder] = tuple(from_home(folder).split("/"))
    length = 1
    while parts:
        endings = defaultdict(set)
        for path in parts.values():
            endings[path[-length:]].add(path)
        for folder, path in list(parts.items()):
            if len(endings[path[-length:]]) == 1:
                names[folder] = "/".join(parts.pop(folder)[-length:]) or folder or NO_PROJECT
        length += 1
    return names


def from_home(folder: str) -> str:
    home = _HOME.match(folder)
    return "~" + folder[home.end() :] if home else folder
