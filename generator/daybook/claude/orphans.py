"""Task folders whose session has no transcript. Moving them is the only write that daybook makes in a source."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from daybook.claude.discovery import Discovery
from daybook.claude.fields import UUID
from daybook.claude.walk import Walk
from daybook.model.errors import DaybookError
from daybook.model.files import LOGS, SourceFile


def find_orphans(homes: Iterable[str]) -> list[Path]:
    return [folder for home in homes for folder in _orphans_in(Path(home))]


def _orphans_in(home: Path) -> list[Path]:
    discovery = Discovery(str(home))
    found = list(discovery.under("projects"))
    if not discovery.is_complete or any(file.kind in LOGS for file in discovery.skipped):
        raise _unsure(home)
    try:
        with os.scandir(home / "tasks") as listing:
            # A folder with any other name belongs to a team or a shared list.
            names = [e.name for e in listing if UUID.fullmatch(e.name) and e.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    unclaimed = {name.lower() for name in names} - {file.owner.lower() for file in found if file.kind in LOGS}
    for file in found:
        if unclaimed and file.kind in LOGS and "/" not in file.name:
            unclaimed.discard(_session_inside(home, file).lower())
    return [home / "tasks" / name for name in sorted(names) if name.lower() in unclaimed]


def move_orphans(homes: Iterable[str]) -> list[Path]:
    """Returns where the folders now are. Every home is listed before anything is moved."""
    moved = []
    for folder in find_orphans(homes):
        backup = folder.parent / ".bak"
        if backup.is_symlink():
            raise DaybookError("tasks/.bak is a symbolic link; nothing was moved into it")
        backup.mkdir(exist_ok=True)
        names = (f"{folder.name}.{number}" if number else folder.name for number in count())
        moved.append(folder.rename(next(backup / name for name in names if not os.path.lexists(backup / name))))
    return moved


def _session_inside(home: Path, file: SourceFile) -> str:
    """A log's records may name another session than its file name does."""
    walk = Walk(str(home), file)
    try:
        for _ in walk:
            pass
    except OSError:
        raise _unsure(home) from None
    return walk.session


def _unsure(home: Path) -> DaybookError:
    return DaybookError(
        f"the projects folder of {home.name} is missing, holds a symbolic link or cannot be read in full, "
        "so live task folders would look orphaned"
    )
