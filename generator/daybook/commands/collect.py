"""`collect`: a range's sessions, raw, for programs."""

from collections.abc import Sequence

from daybook.model.events import Collection, SessionEvent
from daybook.model.headlines import title_of
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.selection import Selection
from daybook.privacy.gate import PROMPT_LIMIT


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
    return SessionEvent(session, title, place.cwd, start, end, {"agent": history.reader, **counts, **named})
