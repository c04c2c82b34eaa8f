"""Implements the statement that `export` and `digest` write for `--client`."""

from typing import Literal

from daybook.model import periods
from daybook.model.clients import Client
from daybook.options.settings import Options
from daybook.pipeline.cards import cards_in
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.notices import notes_of, warnings_of
from daybook.pipeline.ranges import Document
from daybook.pipeline.selection import Selection
from daybook.pipeline.toolkit import Toolkit
from daybook.render.statement_words import mixed_session_lines, money
from daybook.runtime.workers import Progress
from daybook.summary.slices import oldest_first, slices_of
from daybook.summary.statements import amount_for, statement_of


def statement(options: Options, client: Client, extension: Literal["html", "md"], progress: Progress) -> Document:
    """Write a client's statement. Warnings, and the sessions that also did other work, are for the sender alone."""
    with open_catalog(options, progress) as catalog:
        tools, selection = Toolkit(catalog.options), Selection(catalog)
        gate = tools.gate
        cards = [gate.report(card.session)[0] for card in cards_in(catalog, selection)]
        warnings, notes = gate.report(warnings_of(selection))[0], notes_of(selection)
    slices = oldest_first(one for card in cards for one in slices_of(card))
    mixed = {card.id for card in cards if card.is_withheld}
    days = [one.date for one in slices]
    ends = options.range.since or min(days, default=""), options.range.until or max(days, default="")
    made = statement_of(client.name, periods.named(*options.range), list(filter(None, ends)), slices, mixed)
    if client.hourly_rate is not None:
        amount = amount_for(made.hundredths, client.hourly_rate)
        made = made._replace(rate=money(client.hourly_rate, client.currency), amount=money(amount, client.currency))
    made, redactions = gate.report(made)
    embedded = {"embedded": tools.theme.embedded()} if extension == "html" else {}
    text = tools.theme.render(f"statement.{extension}", statement=made, **embedded)
    notes += mixed_session_lines([one for one in slices if one.session in mixed])
    return Document(text, len(selection.shown), redactions, warnings, notes)
