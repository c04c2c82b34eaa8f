"""Finds the task folder that a session used when that is not named after it. No record names such a folder."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from daybook.model.files import StoredFile
from daybook.report.history import History

Folders = Mapping[str, Sequence[StoredFile]]


def uses_tasks(history: History) -> bool:
    return bool(_teams(history)) or any(log.facts.task_changes or log.facts.task_names for log in history.logs)


def shared_list(
    history: History, folders: Folders, neighbours: Callable[[], Iterable[StoredFile]]
) -> Sequence[StoredFile]:
    """The files of the one folder that the evidence fits. `neighbours` are the logs of the same project folder."""
    changes = history.dated(lambda facts: facts.task_changes)
    named = {found.fact.id: found.fact.subject for found in history.dated(lambda facts: facts.task_names)}
    named |= {found.fact.id: found.fact.subject for found in changes if found.fact.subject}
    held = {name: {t.id: t.subject for file in files for t in file.facts.tasks} for name, files in folders.items()}
    possible = {name: tasks for name, tasks in held.items() if all(tasks.get(i, s) == s for i, s in named.items())}
    fitting = list(possible.keys() & _teams(history))
    fitting = fitting or [name for name, tasks in possible.items() if tasks.keys() & named.keys()]
    if not fitting and changes and not named and not history.fork:
        # It changed tasks that it did not create, so another session did: one that worked here, and earlier.
        changed = {found.fact.id for found in changes}
        if holding := {name: tasks for name, tasks in possible.items() if changed <= tasks.keys()}:
            created = _created(neighbours(), before=max(found.time for found in changes))
            fitting = [name for name, tasks in holding.items() if all((i, tasks[i]) in created for i in changed)]
    return folders[fitting[0]] if len(fitting) == 1 else ()


def _teams(history: History) -> set[str]:
    teams = {found.fact.team for found in history.dated(lambda facts: facts.spawns)}
    return (teams | {meta.team for stored in history.files for meta in stored.facts.metas}) - {""}


def _created(logs: Iterable[StoredFile], before: int) -> set[tuple[str, str]]:
    return {
        (change.id, change.subject)
        for log in logs
        for change in log.facts.task_changes
        if change.is_new and log.facts.records[change.at].time <= before
    }
