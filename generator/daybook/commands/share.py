"""Implements `share`, which writes the user's own cards for a range as one file that a teammate names as a source."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from daybook.model.cards import Card
from daybook.model.clock import Clock, now_ms
from daybook.model.combining import grouped
from daybook.model.errors import SHARE_CARD_LEFT_OUT, BuildWarning, DaybookError, UsageError
from daybook.model.named_json import to_json
from daybook.model.sharing import FORMAT, FORMAT_VERSION, LINE_LIMIT, SIZE_LIMIT, SIZE_LIMIT_MB, ShareHeader
from daybook.options.settings import Options, options_from, settings_from
from daybook.pipeline.cards import cards_in
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.notices import notes_of, warnings_of
from daybook.pipeline.selection import Selection
from daybook.pipeline.shared_files import Reading
from daybook.privacy.gate import Gate
from daybook.report.chains import Chains
from daybook.runtime.workers import Progress

_LEVEL_FLAGS = ("recaps", "include_prompts", "transcripts", "images", "no_redact")


class Share(NamedTuple):
    header: ShareHeader
    text: str
    sessions: int
    redactions: int
    warnings: Sequence[BuildWarning]
    notes: Sequence[str]


def share_options(flags: Mapping[str, Any]) -> Options:
    """Return the options for sharing. Only flags set the detail level, since the config's is for one's own site."""
    if flags.get("transcripts") or flags.get("images"):
        raise UsageError("a shared file never holds transcripts or images; --recaps and --include-prompts add text")
    options = options_from({**settings_from(flags), **{name: flags.get(name) for name in _LEVEL_FLAGS}})
    if not options.sources:
        raise UsageError("share writes only your own sessions, and every source is a shared file")
    return options


def share(options: Options, progress: Progress) -> Share:
    gate, header = Gate(options.privacy), _header(options)
    with open_catalog(options, progress, with_shared=False) as catalog:
        selection, described = Selection(catalog), set[str]()
        own = sorted(cards_in(catalog, selection), key=lambda card: (card.date, card.session.id))
        cards = [_for_others(card, selection.chains, gate, described) for card in own]
        warnings, notes = warnings_of(selection), notes_of(selection)
    cards, refused = _readable_cards(cards, header)
    header = header._replace(cards=len(cards))
    data = to_json(header) + b"".join(card.to_bytes() for card in cards)
    if len(data) > SIZE_LIMIT:
        raise DaybookError(f"the file would be over {SIZE_LIMIT_MB} MB, which no daybook reads; share a shorter range")
    redactions = sum(gate.report(card.session)[1] for card in cards)
    warnings += [BuildWarning(SHARE_CARD_LEFT_OUT, f"{session}.jsonl") for session in sorted(refused)]
    sessions = len(selection.shown) - len(refused - {card.session.id for card in cards})
    return Share(header, data.decode(), sessions, redactions, gate.report(warnings)[0], notes)


def _header(options: Options) -> ShareHeader:
    """Return the header of a file that has no cards yet. A file does not speak for days that are yet to come."""
    today = Clock(options.zone).today().isoformat()
    since, until = options.range.since, min(options.range.until or today, today)
    if since > today:
        raise UsageError(f"the range begins on {since}, which is yet to come")
    if until < "1970":
        raise UsageError("the range ends before any log can begin")
    if options.zone not in available_timezones():
        raise UsageError(f"others cannot read days in '{options.zone}'; give --tz a name such as Europe/Lisbon")
    since = since if since > "1970" else ""
    return ShareHeader(FORMAT, FORMAT_VERSION, since, until, options.zone, now_ms(), int(options.privacy.level), 0)


def _readable_cards(cards: Sequence[Card], header: ShareHeader) -> tuple[list[Card], set[str]]:
    """Return the cards that a reader accepts, and the sessions of the rest, for which it would skip the whole file."""
    reading, clock = Reading(), Clock(header.timezone)

    def is_accepted(line: bytes) -> bool:
        try:
            return len(line) <= LINE_LIMIT and bool(reading.card(line, header, clock))
        except ValueError:
            return False

    verdicts = grouped(cards, lambda card: is_accepted(card.to_bytes()))
    return verdicts.get(True, []), {card.session.id for card in verdicts.get(False, [])}


def _for_others(card: Card, chains: Chains, gate: Gate, described: set[str]) -> Card:
    """Prepare a card for sharing: drop the source labels, and the filter's hash, which could confirm a guessed glob.

    Each card gets its near relatives, and the first of a chain gets them all. `described` gathers the sessions of
    the chains that have been given in full.
    """
    session = card.session.id
    relatives = chains.relatives(session, card.date, is_whole=session not in described)
    described.update(relative.id for relative in relatives)
    card = card._replace(session=card.session._replace(sources=()), filter="", relatives=gate.report(relatives)[0])
    return card.without_chain()
