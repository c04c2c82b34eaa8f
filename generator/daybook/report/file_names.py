"""What a report calls a changed file. Paths may come from any platform."""

import posixpath
import re
import zlib

from daybook.report.projects import from_home, normal

_WORKTREE = re.compile(r"/\.claude/worktrees/[^/]*")
_ROOT = re.compile(r"(?:[a-z]:)?/?(?:Users|home)?", re.IGNORECASE)
_DRIVE = re.compile(r"[a-zA-Z]:")


def relative_path(path: str, project: str) -> str:
    """A file outside the project is only its name."""
    path = posixpath.normpath(normal(path))
    if not path.startswith(("/", "../", f"{project}/")) and not _DRIVE.match(path):
        return path
    path = _WORKTREE.sub("", path)
    if _ROOT.fullmatch(project) and from_home(path) != path:  # relative to a root, the path would name its user
        return from_home(path)
    if project and path.startswith(f"{project}/"):
        return path[len(project) + 1 :]
    return "…/" + path.rpartition("/")[2]


def outside_mark(path: str, shown: str) -> int:
    """Tells apart outside files of one name. It is too short to tell anyone which folder it stands for."""
    if not shown.startswith("…/"):
        return 0
    return 1 + zlib.crc32(from_home(posixpath.normpath(normal(path))).encode(errors="replace")) % 9973


def same_checkout(one: str, other: str) -> bool:
    """Whether one folder is the other or lies in it, and not in a worktree of its own."""
    outer, inner = sorted((f"{normal(one)}/", f"{normal(other)}/"), key=len)
    return inner.startswith(outer) and "worktrees/" not in inner[len(outer) :]
