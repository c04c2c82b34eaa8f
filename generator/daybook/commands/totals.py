"""Implements `totals`, which adds up a range's figures under any keys."""

from collections.abc import Callable, Sequence

from daybook.options.settings import Options
from daybook.pipeline.catalog import open_catalog
from daybook.pipeline.extracts import slices_in
from daybook.pipeline.notices import notes_of, warnings_of
from daybook.pipeline.ranges import Document
from daybook.pipeline.selection import Selection
from daybook.privacy.gate import Gate
from daybook.runtime.workers import Progress
from daybook.summary.results import is_from_git
from daybook.summary.slices import total_of
from daybook.summary.statements import billed_hundredths
from daybook.summary.totals import Totals, rows_by


def totals(options: Options, keys: Sequence[str], draw: Callable[[Totals], str], progress: Progress) -> Document:
    with open_catalog(options, progress) as catalog:
        gate, selection = Gate(catalog.options.privacy), Selection(catalog)
        slices, redactions = slices_in(catalog, selection, gate)
        warnings, _ = gate.report(warnings_of(selection))
    total = total_of(slices)
    dates = options.range.since or total.first_day, options.range.until or total.last_day
    rows = rows_by(slices, keys, is_billed=bool(options.client))
    has_outcomes = is_from_git(share for one in slices for share in one.shares)
    table = Totals(keys, rows, total, dates, options.privacy.is_filtered, has_outcomes)
    if options.client:
        table = table._replace(client=gate.report([options.client.name])[0][0], hundredths=billed_hundredths(slices))
    return Document(draw(table), total.sessions, redactions, warnings, notes_of(selection))
