"""What a report calls a changed file. Paths may come from any platform."""

import posixpath
import re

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
