"""Task folders whose session has no transcript."""

import os
from pathlib import Path

from daybook.model.errors import DaybookError
from daybook.model.files import LOGS, SourceFile
from daybook.readers.claude.discovery import Discovery
from daybook.readers.claude.walk import Walk
from daybook.readers.fields import UUID


def orphans_in(home: Path) -> list[Path]:
    """Return the task folders whose session has no log. Raises DaybookError if the logs cannot all be read."""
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
    unclaimed -= {session.lower() for session in discovery.compressed_sessions}
    for file in found:
        if unclaimed and file.kind in LOGS and "/" not in file.name:
            unclaimed.discard(_session_inside(home, file).lower())
    return [home / "tasks" / name for name in sorted(names) if name.lower() in unclaimed]


def _session_inside(home: Path, file: SourceFile) -> str:
    """Return the session that a log's records name, which may differ from the one in its file name."""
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
