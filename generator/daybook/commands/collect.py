"""Implements `collect`, which gives programs a range's sessions without redaction."""

from collections.abc import Iterable, Sequence

from daybook.model.collected import Collection, SessionEvent
from daybook.model.headlines import title_of
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.notices import warnings_of
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.privacy.gate import PROMPT_LIMIT

_COUNTS = ("user_messages", "assistant_messages", "sidechain_messages")


def collect_events(catalog: Catalog) -> Collection:
    selection = Selection(catalog)
    with_cards = catalog.ledger.cards.sessions() | catalog.ledger.shared.sessions()
    events = [
        _event_from_cards(catalog, selection, session)
        if session in selection.withheld or session in with_cards
        else _event(catalog, session, [day.date for day in days])
        for session, days in selection.shown.items()
    ]
    return Collection(events, warnings_of(selection))


def _event(catalog: Catalog, session: str, days: Sequence[str]) -> SessionEvent:
    history = catalog.history(session)
    place, (start, end) = history.place(days), map(catalog.clock.local, history.span(days))
    prompt = history.first_prompt(days)[:PROMPT_LIMIT] if catalog.options.privacy.prompts else ""
    meta = _meta(history.reader, history.messages(days), place.branch, place.version)
    title = title_of(session, history.title, prompt, history.reader)
    return SessionEvent(session, title, place.cwd, start, end, meta)


def _event_from_cards(catalog: Catalog, selection: Selection, session: str) -> SessionEvent:
    """Describe a session from its cards, which hold only what is inside the filter or is known without the logs."""
    selected = selection.selected(session)
    whole, _ = SessionCards(Toolkit(catalog.options), catalog.ledger, selected).whole()
    counts = [getattr(whole.figures, name) for name in _COUNTS]
    meta = _meta(str(whole.agent), counts, str(whole.branch), str(whole.version))
    folder = min((place for _, place in selected.places), key=lambda place: place.project != whole.project).folder
    start, end = map(catalog.clock.local, (whole.start, whole.end))
    return SessionEvent(session, whole.title, folder, start, end, meta)


def _meta(agent: str, counts: Iterable[int], branch: str, version: str) -> dict[str, str | int]:
    """Return an event's metadata. Empty texts are left out, and counts are always there."""
    meta: dict[str, str | int] = {"agent": agent, **dict(zip(_COUNTS, counts, strict=True))}
    if branch:
        meta["git_branch"] = branch
    if version:
        meta["cli_version"] = version
    return meta
