"""Writes out a statement's hours and amounts, its title, and what its reader and its sender are told."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from operator import attrgetter

from daybook.model.combining import grouped
from daybook.model.headlines import short_id
from daybook.model.periods import is_week
from daybook.render import human
from daybook.summary.slices import Slice
from daybook.summary.statements import Statement, billed_hundredths


def decimal_hours(hundredths: int) -> str:
    return f"{hundredths // 100:,}.{hundredths % 100:02}"


def money(value: Decimal, currency: str) -> str:
    """Format a sum as in `EUR 1,250.00` or `€87.125`, with two decimals unless it has more."""
    digits = f"{value:,.2f}" if value == round(value, 2) else f"{value:,f}"
    return f"{currency} {digits}" if currency[-1:].isalpha() or currency.endswith(".") else currency + digits


def statement_period(statement: Statement) -> str:
    """Name the period as in `June 2026` or `1 Jun – 7 Jun 2026`. Return "" if it has no known day."""
    if statement.period and not is_week(statement.period):
        return human.period_title(statement.period)
    return human.date_range(statement.dates) if statement.dates else ""


def statement_notes(statement: Statement, zone: str) -> Iterator[str]:
    """Yield the sentences that tell a client how the hours are measured."""
    yield (
        "Hours are the time spent in sessions with an AI coding agent on this work, taken from the sessions’ logs. "
        "They include time in which the agent worked by itself, and leave out every pause of more than five minutes."
    )
    each = " Each person’s time counts separately." if statement.people > 1 else ""
    yield f"Sessions that ran at the same time count once.{each}"
    yield (
        "Hours are decimal: 0.50 is 30 minutes. Each day is rounded to two decimals, and the total is the sum of the "
        f"days. Days run from midnight to midnight, {zone} time."
    )
    if statement.mixed_hundredths:
        yield (
            f"Of the {decimal_hours(statement.hundredths)} hours, {decimal_hours(statement.mixed_hundredths)} come "
            "from sessions that also worked on other projects. "
            "Such a session counts only while it was in the folders of the "
            "projects above, so these hours may include some of that other work."
        )
    else:
        yield "None of these hours come from sessions that also worked on other projects."


def mixed_session_lines(slices: Sequence[Slice]) -> Iterator[str]:
    """List the sessions that also did other work, each with its hours on the statement, for the sender to check."""
    sessions = grouped(slices, attrgetter("session"))
    if sessions:
        yield (
            f"Check before you send: {human.plural(len(sessions), 'session')} also did other work, or forked from one "
            "that did. `daybook show ID` shows all of a session."
        )
    for session, own in sessions.items():
        hours, dates = decimal_hours(billed_hundredths(own)), human.date_range(sorted(one.date for one in own))
        projects = ", ".join(sorted({one.project for one in own}))
        yield f"- {short_id(session)}: {hours} hours on the statement, {dates}, in {projects}"
