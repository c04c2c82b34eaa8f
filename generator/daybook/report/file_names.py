"""What a report calls a changed file."""

import posixpath
import zlib

from daybook.report.folders import from_home, is_absolute, is_root, lies_in, normal, outside_worktree


def relative_path(path: str, project: str) -> str:
    """A file outside the project is only its name."""
    path = posixpath.normpath(normal(path))
    if not path.startswith(("../", f"{project}/")) and not is_absolute(path):
        return path
    if is_root(project) and from_home(path) != path:  # relative to a root, the path would name its user
        return from_home(outside_worktree(path))
    # The file may be in a worktree below the project, or the one may be a sibling worktree of the other.
    plain = outside_worktree(path)
    for whole, folder in ((plain, outside_worktree(project)), (path, project)):
        if folder and lies_in(whole, folder):
            return whole[len(folder) + 1 :]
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
