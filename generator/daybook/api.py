"""Defines the public functions. Their arguments are named after the command line's flags, and mean the same."""

from collections.abc import Iterator, Sequence
from datetime import date
from os import PathLike
from pathlib import Path

from daybook.commands.build import BuildResult, build_site
from daybook.commands.collect import collect_events
from daybook.commands.replay import replay
from daybook.commands.tasks import find_orphans, move_orphans, tasks_on_disk
from daybook.model.collected import Collection, SessionTasks
from daybook.model.events import ReplayEvent
from daybook.model.files import Source
from daybook.options.settings import options_from, settings_from
from daybook.pipeline.catalog import open_catalog
from daybook.runtime.workers import Progress

AnyPath = str | PathLike[str]
Sources = AnyPath | Sequence[AnyPath] | None
Day = str | date | None
Words = str | Sequence[str] | None


def build(
    out: AnyPath | None = None,
    *,
    source: Sources = None,
    day: Day = None,
    since: Day = None,
    until: Day = None,
    week: Day = None,
    month: Day = None,
    all: bool = False,
    tz: str | None = None,
    project: Words = None,
    exclude_project: Words = None,
    client: str | None = None,
    include_prompts: bool | None = None,
    transcripts: bool | None = None,
    images: bool | None = None,
    no_redact: bool | None = None,
    format: Words = None,
    theme: AnyPath | None = None,
    clean: bool = False,
    jobs: int | None = None,
    ledger: AnyPath | None = None,
    config: AnyPath | None = None,
    recaps: bool | None = None,
    git: bool | None = None,
    repo: AnyPath | Sequence[AnyPath] | None = None,
) -> BuildResult:
    """Write or extend a site."""
    return build_site(settings_from(locals()), Progress())


def collect(
    source: Sources = None,
    *,
    day: Day = None,
    since: Day = None,
    until: Day = None,
    week: Day = None,
    month: Day = None,
    all: bool = False,
    tz: str | None = None,
    project: Words = None,
    exclude_project: Words = None,
    client: str | None = None,
    include_prompts: bool = False,
    jobs: int | None = None,
    ledger: AnyPath | None = None,
    config: AnyPath | None = None,
) -> Collection:
    """Return one event for each session in the range, and the warnings. The text is raw: nothing is redacted."""
    options = options_from(settings_from(locals()))
    with open_catalog(options, Progress()) as catalog:
        return collect_events(catalog)


def iter_replay_events(session_id: str, source: Sources = None) -> Iterator[ReplayEvent]:
    """Yield the raw events of a session or an agent, lazily and in file order. Any unique prefix of an id will do."""
    return replay(_sources(source), session_id)


def find_session_tasks(session_id: str, source: Sources = None) -> SessionTasks:
    """Return what the session's task files and checklist files hold now. Invalid ones are skipped."""
    found = [tasks_on_disk(one, session_id) for one in _sources(source)]
    return max(
        found, key=lambda tasks: (tasks.has_tasks, tasks.high_watermark), default=SessionTasks(session_id, [], 0, {})
    )


def session_has_tasks(session_id: str, source: Sources = None) -> bool:
    return find_session_tasks(session_id, source).has_tasks


def find_orphan_task_dirs(source: Sources = None) -> list[Path]:
    """Return the task folders named by a UUID that no log has. Raise if the logs cannot all be listed."""
    return find_orphans(_sources(source))


def move_orphan_task_dirs(source: Sources = None) -> list[Path]:
    """Move the orphaned task folders into `tasks/.bak/`, and return where they now are."""
    return move_orphans(_sources(source))


def _sources(source: Sources) -> Sequence[Source]:
    return options_from(settings_from({"source": source, "tz": "UTC"})).sources
