"""Works out what a path says by itself, without looking at the disk. Paths may come from any platform."""

import posixpath
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache

from daybook.model.places import TEMPORARY

NO_PROJECT = "no project"

# On a card a home folder is `~`, and `~name` once the card has come from someone else.
_HOME = re.compile(
    r"(?:(?:[a-z]:|(?:/mnt)?/[a-z])?/Users|(?:/var)?/home)/[^/]+|/root(?=/|$)|~[^/]*",
    re.IGNORECASE,
)
_ROOT = re.compile(r"(?:[a-z]:)?/?(?:Users|home)?", re.IGNORECASE)
_DRIVE = re.compile(r"[a-zA-Z]:")
_AGENT_HOME = re.compile(
    r"~/(?:\.claude[\w.-]*|\.config/claude|(?:\.codex|\.copilot|\.local/share/opencode)(?!/worktrees?/))(?=/|$)"
)
_AGENT_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]*")
_WORKTREE = re.compile(r"(?:/\.claude/|/\.|(?<=[^/])[-.])worktrees(?:/[^/]*|$)|/\.conductor/[^/]+")
_MANAGED_WORKTREE = re.compile(r"(?:(/\.codex[\w.-]*)/worktrees/[^/]+/([^/]+)|(/conductor)/workspaces/([^/]+)/[^/]+)")
_CHAT = re.compile(r"(.*/Documents/Codex)/[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[-/]|$)")
_LONG_PATH = re.compile(r"\A//\?/(?:(?=[a-z]:)|UNC(/))", re.IGNORECASE)
_cached = lru_cache(4096)  # The same few paths come up again and again.


@_cached
def normal(path: str) -> str:
    """Spell a path with forward slashes, an upper-case drive and no trailing slash."""
    path = _LONG_PATH.sub(r"\1\1", path.replace("\\", "/"))  # Windows may put a prefix before a drive or a server.
    if _DRIVE.match(path):  # Windows spells the drive in either case.
        path = path[0].upper() + path[1:]
    return path.rstrip("/") or path[:1]


def is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_DRIVE.match(path))


def identity(folder: str) -> str:
    """Return a key that is the same for all spellings of one folder, since Windows ignores letter case."""
    return folder.lower() if _DRIVE.match(folder) else folder


@_cached
def lies_in(path: str, folder: str) -> bool:
    """Return whether a path is the folder itself or lies below it."""
    return f"{identity(path)}/".startswith(f"{identity(folder)}/")


def basename(folder: str) -> str:
    """Return the last part of a folder's path, or `~` for a home folder."""
    return from_home(folder).rpartition("/")[2]


def home_of(folder: str) -> str:
    """Return the home folder that a folder lies in, or an empty string."""
    home = _HOME.match(folder)
    return home[0] if home else ""


def from_home(folder: str) -> str:
    """Replace the home folder at the start of a path with `~`."""
    home = home_of(folder)
    return "~" + folder[len(home) :] if home else folder


def is_root(folder: str) -> bool:
    """Return whether a folder is the top of a disk, or the folder that holds all the homes."""
    return bool(_ROOT.fullmatch(folder))


def is_broad(folder: str) -> bool:
    """Return whether a folder is a home or a root, which is too broad for other folders to fold into."""
    return is_root(folder) or bool(_HOME.fullmatch(folder))


def is_scratch(folder: str) -> bool:
    """Return whether a folder lies in a temporary folder, among the devices or in an agent's usual home."""
    return bool(TEMPORARY.match(folder) or lies_in(folder, "/dev") or _AGENT_HOME.match(from_home(folder)))


def upwards(folder: str) -> Iterator[str]:
    """Yield a folder and those above it, stopping short of a home or root folder."""
    yield folder
    while not is_broad(folder) and not is_broad(folder := folder.rpartition("/")[0]):
        yield folder


@_cached
def worktree_of(path: str) -> tuple[str, str]:
    """Return the worktree that a path lies in and that worktree's repository, judging by folder names alone.

    Both are empty if the path lies in no worktree.
    """
    found = _WORKTREE.search(path)
    if not found or is_broad(path[: found.start()]):
        return managed_worktree(path)
    return path[: found.end()], path[: found.start()]


@_cached
def managed_worktree(path: str) -> tuple[str, str]:
    """Return the worktree of Codex's or Conductor's that a path lies in, and a stand-in for its repository.

    Such a path has the repository's name but not its place, so the stand-in is that name in the program's own folder.
    """
    if not (found := _MANAGED_WORKTREE.search(path)):
        return "", ""
    return path[: found.end()], f"{path[: found.start()]}{found[1] or found[3]}/{found[2] or found[4]}"


def chats_folder(path: str) -> str:
    """Return one stand-in for all the folders that Codex makes for chats with no project, or "" for any other path."""
    found = _CHAT.match(path)
    return f"{found[1]}/{NO_PROJECT}" if found else ""


def outside_worktree(path: str) -> str:
    """Return where a worktree's file or folder is in the repository itself."""
    while (found := worktree_of(path))[0]:
        path = found[1] + path[len(found[0]) :]
    return path


@_cached
def project_folder(cwd: str, started_in: str) -> str:
    """Return the checkout that a working folder counts for.

    A subfolder folds into the folder that the session started in, or into that folder's repository.
    """
    folder, start = (_AGENT_WORKTREE.split(normal(path), 1)[0] for path in (cwd, started_in))
    above = (one for one in (start, worktree_of(start)[1]) if lies_in(folder, one) and not is_broad(one))
    return next(above, "") or (folder if folder == start else worktree_of(folder)[0] or folder)


def matches(folder: str, globs: Iterable[str]) -> bool:
    """Return whether any glob matches the folder's path, its last part, or its path from `~`."""
    folder = _comparable(normal(folder))
    spellings = folder, folder.rpartition("/")[2], from_home(folder)
    if folder.startswith("~"):  # On a card, a home folder has lost its name.
        globs = [spelling for glob in globs for spelling in (glob, from_home(normal(glob)))]
    return any(is_like(spelling, glob) for glob in globs for spelling in spellings)


def is_like(name: str, glob: str) -> bool:
    """Return whether a glob matches a name, with its brackets taken either as a set of letters or as they stand."""
    name, glob = _comparable(name), _comparable(normal(glob))
    return fnmatchcase(name, glob) or ("[" in glob and fnmatchcase(name, glob.replace("[", "[[]")))


def _comparable(path: str) -> str:
    """Fold a path's case and join its accents to their letters.

    macOS writes an accent apart from its letter, whereas a keyboard and the privacy gate join them.
    """
    return unicodedata.normalize("NFC", path.casefold())


@_cached
def relative_path(path: str, project: str) -> str:
    """Return a file's path within its project, or `…/` and its name if it lies outside the project."""
    path = posixpath.normpath(normal(path))
    if not path.startswith(("../", f"{project}/")) and not is_absolute(path):
        return path
    if is_root(project) and from_home(path) != path:  # Relative to a root, the path would name its user.
        return from_home(outside_worktree(path))
    # The file may be in a worktree below the project, or the two may be in sibling worktrees.
    plain = outside_worktree(path)
    for whole, folder in ((plain, outside_worktree(project)), (path, project)):
        if folder and lies_in(whole, folder):
            return whole[len(folder) + 1 :]
    return "…/" + path.rpartition("/")[2]


def outside_mark(path: str, shown: str) -> int:
    """Return a number that tells apart files of one name outside the project, or 0 for a file inside it.

    The number is too short to tell anyone which folder it stands for.
    """
    if not shown.startswith("…/"):
        return 0
    return 1 + zlib.crc32(from_home(posixpath.normpath(normal(path))).encode(errors="replace")) % 9973


def same_checkout(one: str, other: str) -> bool:
    """Return whether either folder is the other or lies in it, and not in a worktree of its own."""
    outer, inner = sorted((f"{normal(one)}/", f"{normal(other)}/"), key=len)
    return inner.startswith(outer) and "worktrees/" not in inner[len(outer) :]
