"""Implements `tasks`, which reads a session's task files and finds the task folders whose session is gone."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from daybook.model.clock import Clock
from daybook.model.collected import SessionTasks
from daybook.model.errors import DaybookError
from daybook.model.files import Source, StoredFile
from daybook.readers import reader_named
from daybook.report.history import History
from daybook.report.work.tasks import TaskHistory


def tasks_on_disk(source: Source, session: str) -> SessionTasks:
    reader, stored = reader_named(source.reader), []
    for file in reader.task_files(source.home, session):
        with suppress(OSError):  # task files come and go while a session runs
            stored.append(StoredFile(0, 0, source.home, file, False, "", reader.scan(source.home, file)))
    lists = {found.thread: found for found in TaskHistory(History(session, stored, Clock("UTC"))).present}
    own = lists.pop("", None)
    watermark = max((file.facts.watermark for file in stored), default=0)
    return SessionTasks(
        session, own.tasks if own else [], watermark, {name: found.tasks for name, found in lists.items()}
    )


def find_orphans(sources: Iterable[Source]) -> list[Path]:
    return [folder for source in sources for folder in reader_named(source.reader).orphan_task_dirs(source.home)]


def move_orphans(sources: Iterable[Source]) -> list[Path]:
    """Move orphaned task folders into `.bak` and return their new paths. No other write is made in a source."""
    moved = []
    for folder in find_orphans(sources):
        backup = folder.parent / ".bak"
        if backup.is_symlink():
            raise DaybookError("tasks/.bak is a symbolic link; nothing was moved into it")
        backup.mkdir(exist_ok=True)
        names = (f"{folder.name}.{number}" if number else folder.name for number in count())
        moved.append(folder.rename(next(backup / name for name in names if not os.path.lexists(backup / name))))
    return moved
