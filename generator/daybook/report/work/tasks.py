"""Works out how task lists and checklists stood at the end of each day, and what was completed on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from daybook.model import files
from daybook.model.combining import overlaid
from daybook.model.facts import MAIN
from daybook.model.files import StoredFile
from daybook.model.tasks import Checklist, Task, TaskChange, TaskList, TaskListing, carries_on, short_folder
from daybook.report.history import History

_UNNAMED = "Task {}"
_PROGRESS = {"pending": 0, "in_progress": 1, "completed": 2, "deleted": 3}
_Change = TaskChange | TaskListing | Checklist


class TaskHistory:
    """Replays a session's task calls. Task files have no history, so they apply only to its last day."""

    def __init__(self, history: History) -> None:
        self._lists: dict[str, list[TaskList]] = {}
        self.completed: dict[str, list[str]] = defaultdict(list)
        self._tasks: dict[str, Task] = {}
        self._checklists: dict[str, list[Task]] = {}
        self._is_fork = history.fork is not None
        self._is_shared = bool(history.shared_tasks)
        self._has_begun = False  # This becomes true with the session's first change or listing of a task.
        self._inherited = _inherited(history)
        self._names = _names(history, self._inherited) if any(log.facts.task_changes for log in history.logs) else {}
        changes: dict[str, list[tuple[str, _Change]]] = defaultdict(list)
        for day, thread, change in _in_order(history):
            changes[day].append((thread, change))
        for day in history.tallies:
            self._replay(day, changes[day])
            self._lists[day] = self._snapshot(0)
        days = list(history.tallies)
        self.present = self._with_files([*history.files, *_shared_as_left(history)], history.id, days)
        if days:
            self._lists[days[-1]] = self.present

    def at_end_of(self, day: str) -> list[TaskList]:
        return self._lists[day]

    def _replay(self, day: str, changes: Iterable[tuple[str, _Change]]) -> None:
        """Apply one day's changes, and record which tasks they completed."""
        done: dict[tuple[str, str], str] = {}
        changed: set[str] = set()
        for thread, change in changes:
            if isinstance(change, Checklist):
                tasks = _as_tasks(change)
                # A fork's first checklist carries on its parent's, so what is ticked in it may be the parent's work.
                earlier = self._checklists.get(thread, tasks if self._is_fork and thread == MAIN else ())
                before = {task.subject for task in earlier if task.status == "completed"}
                self._checklists[thread] = tasks
                for task in tasks:
                    if task.status != "completed":
                        done.pop((thread, task.subject), None)
                    elif task.subject not in before:
                        done[thread, task.subject] = task.subject
                continue
            if isinstance(change, TaskListing):
                for task in self._correct(change, is_own=thread == MAIN):
                    if task.status != "completed":
                        done.pop(("", task.id), None)
                    elif task.id in changed and not self._is_shared:  # It cannot be another day's or session's work.
                        done["", task.id] = task.subject
                continue
            if not self._has_begun and carries_on(self._inherited, change):
                self._tasks |= self._inherited
            self._has_begun = True
            changed.add(change.id)
            was = None if change.is_new else self._tasks.get(change.id) or self._inherited.get(change.id)
            task = self._apply(change)
            if change.status == "completed" and not (was and was.status == "completed"):
                done["", task.id] = task.subject
            elif change.status in ("pending", "in_progress"):
                done.pop(("", task.id), None)
        self.completed[day] = list(dict.fromkeys(done.values()))

    def _correct(self, listing: TaskListing, *, is_own: bool) -> list[Task]:
        """Bring the tasks into line with a listing, and return those whose status it changed.

        An agent may be looking at another list, so only the session's own listing adds or removes a task.
        """
        corrected = []
        for name, subject, status in zip(listing.ids, listing.subjects, listing.statuses, strict=True):
            known = self._tasks.get(name) or (self._inherited.get(name) if is_own else None)
            # A listing in plain text puts the owner after the subject.
            if known and (not subject or subject.startswith(known.subject)):
                self._tasks[name] = known._replace(status=status or known.status)
                if status not in ("", known.status):
                    corrected.append(self._tasks[name])
            elif is_own:
                self._tasks[name] = Task(name, subject or _UNNAMED.format(name), status=status or "pending")
        if is_own:
            self._has_begun = True
            for name in self._tasks.keys() - set(listing.ids):
                if self._tasks[name].status != "completed":  # Claude Code clears finished tasks away, which stay done.
                    self._tasks[name] = self._tasks[name]._replace(status="deleted")
        return corrected

    def _apply(self, change: TaskChange) -> Task:
        # A session may update tasks that its parent, or another on the same list, created.
        fresh = Task(change.id, _UNNAMED.format(change.id))
        old = fresh if change.is_new else self._tasks.get(change.id) or self._names.get(change.id, fresh)
        self._tasks[change.id] = Task(
            change.id,
            change.subject or old.subject,
            change.description or old.description,
            change.status or old.status,
            change.owner or old.owner,
            _joined(old.blocks, change.blocks),
            _joined(old.blocked_by, change.blocked_by),
        )
        for other in filter(None, map(self._tasks.get, change.blocks)):
            self._tasks[other.id] = other._replace(blocked_by=_joined(other.blocked_by, [change.id]))
        for other in filter(None, map(self._tasks.get, change.blocked_by)):
            self._tasks[other.id] = other._replace(blocks=_joined(other.blocks, [change.id]))
        return self._tasks[change.id]

    def _with_files(self, stored_files: Sequence[StoredFile], session: str, days: Sequence[str]) -> list[TaskList]:
        """Update the replayed tasks from the task files, and return the lists as they now stand."""
        for stored in stored_files:
            # On a shared list, another session may have done the work.
            is_only_day = len(days) == 1 and stored.file.owner in (session, short_folder(session))
            for task in stored.facts.tasks:
                logged = self._tasks.get(task.id)
                if stored.is_gone and logged and _PROGRESS[logged.status] > _PROGRESS[task.status]:
                    # It moved on between the last reading and its deletion. The file still fills the log's gaps.
                    named = logged._replace(subject="") if logged.subject == _UNNAMED.format(task.id) else logged
                    task = overlaid(named, task)
                elif task.status == "completed" and is_only_day and not self._was_completed(task.id):
                    self.completed[days[0]].append(task.subject)  # It cannot have been on any other day.
                self._tasks[task.id] = task
            if stored.file.kind != files.TODOS:
                continue
            for checklist in stored.facts.checklists:
                thread = MAIN if stored.file.agent == session else stored.file.agent
                # Claude Code empties the file once everything is done.
                if checklist.texts and not (stored.is_gone and thread in self._checklists):
                    self._checklists[thread] = _as_tasks(checklist)
        return self._snapshot(max((stored.facts.watermark for stored in stored_files), default=0))

    def _was_completed(self, task: str) -> bool:
        known = self._tasks.get(task) or self._inherited.get(task)
        return known is not None and known.status == "completed"

    def _snapshot(self, watermark: int) -> list[TaskList]:
        """Return the task list and each thread's checklist as they stand at this point of the replay."""
        if not (self._tasks or self._checklists or watermark):
            return []
        tasks = sorted((task for task in self._tasks.values() if task.status != "deleted"), key=_numeric)
        given_out = (int(name) for name in self._tasks if name.isdecimal() and len(name) < 16)
        lists = [TaskList("", tasks, watermark or max(given_out, default=0))] if self._tasks or watermark else []
        threads = sorted(self._checklists, key=lambda thread: thread != MAIN)
        return lists + [TaskList(thread, self._checklists[thread]) for thread in threads if self._checklists[thread]]


def own_tasks(lists: Iterable[TaskList]) -> list[Task]:
    """List the tasks of the session's task list and its own checklist, without those of its agents' checklists."""
    return [task for found in lists if found.thread in ("", MAIN) for task in found.tasks]


def _inherited(history: History) -> dict[str, Task]:
    """Return the tasks as they were left by the records that count for another session, such as a fork's parent."""
    tasks: dict[str, Task] = {}
    for log in history.logs:
        for name in log.facts.task_names:
            if name.status:
                tasks[name.id] = Task(name.id, name.subject, name.description, name.status)
        changes: list[TaskChange | TaskListing] = [*log.facts.task_changes, *log.facts.task_listings]
        for change in sorted((one for one in changes if not log.days[one.at]), key=lambda one: one.at):
            if isinstance(change, TaskListing):
                states = dict(zip(change.ids, change.statuses, strict=True))
                kept = (task for task in tasks.values() if task.id in states)
                tasks = {task.id: task._replace(status=states[task.id] or task.status) for task in kept}
            elif change.is_new or change.id in tasks:
                if change.is_new and change.id in tasks:  # The ids have restarted, so this is another list.
                    tasks.clear()
                old = Task(change.id, "") if change.is_new else tasks[change.id]
                subject, description = change.subject or old.subject, change.description or old.description
                tasks[change.id] = Task(change.id, subject, description, change.status or old.status)
    return tasks


def _names(history: History, inherited: dict[str, Task]) -> dict[str, Task]:
    """Return the subjects and descriptions of the tasks that the session did not create, from wherever it has them.

    Each source that is read here overrides those before it.
    """
    changes = history.dated(lambda facts: facts.task_changes)
    # Ids restart, so what is said of an id after the session created it is said of another task.
    created = {found.fact.id: found.time for found in reversed(changes) if found.fact.is_new}
    filed = (task for stored in (*history.shared_tasks, *history.files) for task in stored.facts.tasks)
    names = {task.id: Task(task.id, task.subject, task.description) for task in filed if task.id not in created}
    for said in (changes, history.dated(lambda facts: facts.task_names)):
        for fact, _, time, *_ in said[::-1]:
            if fact.subject and (fact.id not in created or time < created[fact.id]):
                names[fact.id] = Task(fact.id, fact.subject, fact.description)
    return names | {task.id: task for task in inherited.values() if task.subject}


def _shared_as_left(history: History) -> list[StoredFile]:
    """Return the files of a shared task list that still show it as this session left it.

    Other sessions go on writing a shared list, and what they write on a later day says nothing of this one.
    """
    clock, own = history.clock, short_folder(history.id)
    written = max((log.stored.file.mtime_ns for log in history.logs), default=0) // 1_000_000
    return [
        stored
        for stored in history.shared_tasks
        if stored.file.owner == own or stored.file.mtime_ns // 1_000_000 < clock.end_of(clock.day(written))
    ]


def _in_order(history: History) -> list[tuple[str, str, _Change]]:
    """List the task and checklist changes of all logs, each with its day and thread.

    Each log keeps its own order, though its clock may step back. The logs are merged by time.
    """
    timed = []
    for log in history.logs:
        latest = 0
        changes: list[_Change] = [*log.facts.task_changes, *log.facts.task_listings, *log.facts.checklists]
        for found in log.dated(sorted(changes, key=lambda change: change.at)):
            latest = max(latest, found.time)
            timed.append((latest, (found.day, found.thread, found.fact)))
    return [change for _, change in sorted(timed, key=lambda pair: pair[0])]


def _as_tasks(checklist: Checklist) -> list[Task]:
    items = zip(checklist.texts, checklist.statuses, strict=True)
    return [Task(str(number), text, status=status) for number, (text, status) in enumerate(items, 1)]


def _joined(old: Sequence[str], new: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*old, *new]))


def _numeric(task: Task) -> tuple[bool, int, str]:
    """Sort tasks with numeric ids first, by their number, and the rest by id."""
    digits = task.id.lstrip("0")
    return (False, len(digits), digits) if task.id.isdecimal() else (True, 0, task.id)


Folders = Mapping[str, Sequence[StoredFile]]


def uses_tasks(history: History) -> bool:
    """Return whether the session is in a team, or changed or listed any task."""
    return any(log.facts.task_changes or log.facts.task_names for log in history.logs) or bool(_teams(history))


def shared_list(
    history: History, folders: Folders, neighbours: Callable[[], Iterable[StoredFile]]
) -> Sequence[StoredFile]:
    """Return the files of the shared task list that a session used, if the evidence fits just one task folder.

    `neighbours` gives the logs of the same project folder.
    """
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
    """Return the id and the subject of each task that the logs had created by that time."""
    return {
        (change.id, change.subject)
        for log in logs
        for change in log.facts.task_changes
        if change.is_new and log.facts.records[change.at].time <= before
    }
