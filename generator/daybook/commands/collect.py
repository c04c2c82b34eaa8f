"""`collect`: a range's sessions, raw, for programs."""

from collections.abc import Sequence

from daybook.model.events import Collection, SessionEvent
from daybook.model.headlines import title_of
from daybook.pipeline.cards import SessionCards
from daybook.pipeline.catalog import Catalog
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
    return Collection(events, selection.warnings())


def _event(catalog: Catalog, session: str, days: Sequence[str]) -> SessionEvent:
    history = catalog.history(session)
    place, (start, end) = history.place(days), map(catalog.clock.local, history.span(days))
    prompt = history.first_prompt(days)[:PROMPT_LIMIT] if catalog.options.privacy.prompts else ""
    counts = dict(zip(_COUNTS, history.messages(days), strict=True))
    named = {name: value for name, value in (("git_branch", place.branch), ("cli_version", place.version)) if value}
    title = title_of(session, history.title, prompt, history.reader)
    return SessionEvent(session, title, place.cwd, start, end, {"agent": history.reader, **counts, **named})


def _event_from_cards(catalog: Catalog, selection: Selection, session: str) -> SessionEvent:
    """Only what lies inside the filter, or what is known without the logs."""
    scope = selection.scope(session)
    whole, _ = SessionCards(Toolkit(catalog.options), catalog.ledger, scope).whole()
    counts: dict[str, int] = {name: getattr(whole.figures, name) for name in _COUNTS}
    meta: dict[str, str | int] = {
        "agent": str(whole.agent),
        **counts,
        **{name: str(value) for name, value in (("git_branch", whole.branch), ("cli_version", whole.version)) if value},
    }
    folder = min((place for _, place in scope.places), key=lambda place: place.project != whole.project).folder
    start, end = map(catalog.clock.local, (whole.start, whole.end))
    return SessionEvent(session, whole.title, folder, start, end, meta)
