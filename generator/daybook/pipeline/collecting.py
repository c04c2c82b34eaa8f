"""Raw answers for programs: a range's sessions, and a session's task files."""

import os
from collections.abc import Sequence
from contextlib import suppress

from daybook.claude.discovery import Discovery
from daybook.claude.scan import scan
from daybook.model.clock import Clock
from daybook.model.events import Collection, SessionEvent, SessionTasks
from daybook.model.files import StoredFile
from daybook.model.reports import title_of
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.selection import Selection
from daybook.privacy.gate import PROMPT_LIMIT
from daybook.report.history import History
from daybook.report.plans import Plans


def collect_events(catalog: Catalog) -> Collection:
    selection = Selection(catalog)
    events = [_event(catalog, session, [day.date for day in days]) for session, days in selection.shown.items()]
    return Collection(events, selection.warnings())


def _event(catalog: Catalog, session: str, days: Sequence[str]) -> SessionEvent:
    history = catalog.history(session)
    place, (start, end) = history.place(days), map(catalog.clock.local, history.span(days))
    prompt = history.first_prompt(days)[:PROMPT_LIMIT] if catalog.options.privacy.prompts else ""
    counts = dict(
        zip(("user_messages", "assistant_messages", "sidechain_messages"), history.messages(days), strict=True)
    )
    named = {name: value for name, value in (("git_branch", place.branch), ("cli_version", place.version)) if value}
    title = title_of(session, history.title, prompt)
    return SessionEvent(session, title, place.cwd, start, end, {"agent": "claude-code", **counts, **named})


def tasks_on_disk(home: str, session: str) -> SessionTasks:
    discovery = Discovery(home)
    is_a_name = session not in ("", ".", "..") and not set(session) & set("/\\\0")
    listed = list(discovery.under("todos"))
    if is_a_name and not os.path.islink(f"{home}/tasks/{session}"):
        listed += discovery.under(f"tasks/{session}")
    stored = []
    for file in (file for file in listed if file.owner == session):
        with suppress(OSError):  # task files come and go while a session runs
            stored.append(StoredFile(0, 0, home, file, False, "", scan(home, file)))
    lists = {found.thread: found for found in Plans(History(session, stored, Clock("UTC"))).present}
    own = lists.pop("", None)
    watermark = max((file.facts.watermark for file in stored), default=0)
    return SessionTasks(
        session, own.tasks if own else [], watermark, {name: found.tasks for name, found in lists.items()}
    )
