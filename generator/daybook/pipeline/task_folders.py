"""Fetches the task folder of a session that has none under its own id."""

from collections.abc import Sequence

from daybook.ledger.queries import Ledger
from daybook.model.files import TASK, StoredFile
from daybook.model.tasks import short_folder
from daybook.report.history import History
from daybook.report.shared_tasks import shared_list, uses_tasks


def shared_tasks(ledger: Ledger, history: History) -> Sequence[StoredFile]:
    if not history.logs or any(stored.file.kind == TASK for stored in history.files):
        return ()
    log = history.logs[0].stored
    if own := [stored for stored in ledger.files_of(short_folder(history.id)) if stored.source == log.source]:
        return own
    if uses_tasks(history) and (folders := ledger.shared_task_folders(log.source)):
        return shared_list(history, folders, lambda: ledger.logs_beside(log))
    return ()
