"""A range's cards as one report, for the documents that stand alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.errors import BuildWarning
from daybook.model.reports import Day, Overview, Project
from daybook.pipeline.cards import cards_in
from daybook.pipeline.catalog import Catalog
from daybook.pipeline.selection import Selection
from daybook.privacy.gate import Gate
from daybook.report.days import day_of, overview_of, projects_of, totals_of


class RangeReport(NamedTuple):
    """Its fields are the names that a template sees."""

    days: Sequence[Day]
    dates: Sequence[str]  # its first and last day
    is_one_day: bool
    overview: Overview
    projects: Sequence[Project]
    warnings: Sequence[BuildWarning]
    redactions: int


class Document(NamedTuple):
    text: str
    sessions: int
    redactions: int
    warnings: Sequence[BuildWarning]
    notes: Sequence[str]


def range_report(catalog: Catalog, selection: Selection, gate: Gate) -> RangeReport:
    by_date, redactions = defaultdict(list), 0
    for card in cards_in(catalog, selection):
        session, count = gate.report(card.session)
        by_date[card.date].append(session)
        redactions += count
    days = [day_of(date, by_date[date]) for date in sorted(by_date)]
    since, until = catalog.options.range
    ends = (since or min(by_date, default=""), until or max(by_date, default=""))
    return RangeReport(
        days,
        list(filter(None, ends)),
        bool(since) and since == until,
        overview_of([totals_of(day) for day in days], len(selection.shown)),
        projects_of(session for day in days for session in day.sessions),
        gate.report(selection.warnings())[0],
        redactions,
    )
