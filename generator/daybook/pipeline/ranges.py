"""Makes one report of a range's cards, for a digest, an export or a stand-up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from daybook.model import periods
from daybook.model.clock import now_ms
from daybook.model.errors import BuildWarning
from daybook.options.dates import Range
from daybook.options.settings import Options
from daybook.pipeline.cards import cards_in
from daybook.pipeline.catalog import Catalog, open_catalog
from daybook.pipeline.notices import warnings_of
from daybook.pipeline.selection import Selection
from daybook.privacy.gate import Gate
from daybook.runtime.workers import Progress
from daybook.summary.days import Day, Project, day_of, in_order, projects_of, totals_of
from daybook.summary.index import Overview, overview_of
from daybook.summary.reviews import Extent, Review, coverage_of, period_review, range_review
from daybook.summary.slices import Slice, slices_of


class RangeReport(NamedTuple):
    """Holds the report of a range of days. Its fields are the names that a template sees."""

    days: Sequence[Day]
    dates: Sequence[str]  # These are its first and last day.
    is_one_day: bool
    overview: Overview
    projects: Sequence[Project]
    warnings: Sequence[BuildWarning]
    redactions: int
    review: Review


class Document(NamedTuple):
    """Holds the text that a command prints or writes, with what the user should be told about it."""

    text: str
    sessions: int
    redactions: int
    warnings: Sequence[BuildWarning]
    notes: Sequence[str]


@contextmanager
def open_range(options: Options, progress: Progress) -> Iterator[Catalog]:
    """Open the catalog for a range. For a week or a month, also read the period before, to compare the two."""
    period = periods.named(*options.range)
    since = periods.bounds(periods.previous(period))[0] if period else options.range.since
    with open_catalog(options._replace(range=options.range._replace(since=since)), progress) as catalog:
        yield catalog.within(options.range)


def range_report(catalog: Catalog, selection: Selection, gate: Gate) -> RangeReport:
    """Make the cards of the selected sessions, and add them up by day, by project and as a whole."""
    by_date, redactions = defaultdict(list), 0
    for card in cards_in(catalog, selection):
        session, count = gate.report(card.session)
        by_date[card.date].append(session)
        redactions += count
    days = [day_of(date, by_date[date]) for date in sorted(by_date)]
    cards = [card for date in sorted(by_date) for card in in_order(by_date[date])]
    since, until = catalog.options.range
    ends = (since or min(by_date, default=""), until or max(by_date, default=""))
    return RangeReport(
        days,
        list(filter(None, ends)),
        bool(since) and since == until,
        overview_of([totals_of(day) for day in days], len(selection.shown)),
        projects_of(cards),
        gate.report(warnings_of(selection))[0],
        redactions,
        _review(catalog, selection, gate, ends, [one for card in cards for one in slices_of(card)]),
    )


def _review(
    catalog: Catalog, selection: Selection, gate: Gate, ends: tuple[str, str], slices: Sequence[Slice]
) -> Review:
    """Add up a range's slices. If the range is a week or a month, also compare it with the one before."""
    period = periods.named(*catalog.options.range)
    if not (period and slices):
        return range_review(*ends, slices)._replace(name=period)
    before = catalog.within(Range(*periods.bounds(periods.previous(period))))
    earlier = [one for card in cards_in(before, Selection(before)) for one in slices_of(gate.report(card.session)[0])]
    first = "" if catalog.refreshed.unread else min(selection.active_days())
    today = catalog.clock.day(now_ms())
    extent = Extent(first, today, catalog.ledger.shared.days_after_ends(), catalog.lapses)
    days = sorted({one.date for one in slices} | ({today} if catalog.options.range.holds(today) else set()))
    coverage = gate.report(coverage_of(period, days, extent))[0]
    return period_review(period, slices, earlier, coverage, catalog.options.plans)
