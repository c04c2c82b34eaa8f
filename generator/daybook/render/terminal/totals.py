"""Formats totals as a table for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence

from daybook.model.text import require_gated
from daybook.render import human
from daybook.render.statement_words import decimal_hours
from daybook.render.terminal.listing import id_label
from daybook.render.wording import pull_words
from daybook.summary.slices import Total
from daybook.summary.totals import Totals, TotalsRow

_LONGEST_NAME = 120
_LONGEST_HEADLINE = 44


def totals_table(table: Totals) -> str:
    require_gated([table.rows, table.total, table.dates, table.client])
    if not table.rows:
        return ""
    count = len(table.keys)
    total = _figures(table.total, table.hundredths, table)
    head = [*("Pull request" if key == "pr" else key.capitalize() for key in table.keys), *total]
    body = [[*_names(row, table.keys), *_figures(row.total, row.hundredths, table).values()] for row in table.rows]
    foot = ["Total", *[""] * (count - 1), *total.values()]
    widths = [max(map(_width, column)) for column in zip(head, *body, foot, strict=True)]
    rule = ["-" * width for width in widths]
    lines = (_line(cells, widths, count) for cells in (head, rule, *body, rule, foot))
    scope = f", for {table.client}" if table.client else ", filtered by project" if table.is_filtered else ""
    title = human.date_range(table.dates) + scope
    return "\n".join([title, "", *lines, "", *_notes(table), ""])


def _names(row: TotalsRow, keys: Sequence[str]) -> Iterator[str]:
    for key, name in zip(keys, row.names, strict=True):
        if key == "session" and row.session:
            yield f"{id_label(name):<8}  {human.brief(row.session.headline, _LONGEST_HEADLINE)}"
        elif key == "pr" and row.pull:
            words = row.pull._replace(title=human.brief(row.pull.title, _LONGEST_HEADLINE))
            yield " ".join([human.brief(name, _LONGEST_NAME), *pull_words(words)])
        else:
            yield human.brief(name, _LONGEST_NAME) or ("(no label)" if key == "source" else "(none)")


def _figures(total: Total, hundredths: int, table: Totals) -> dict[str, str]:
    figures, spend = total.figures, total.figures.spend
    if "model" in table.keys:
        kinds = spend.tokens._asdict().items()
        middle = {kind.replace("_", " ").capitalize(): human.compact(count) for kind, count in kinds}
    else:
        middle = {
            **({} if table.is_by_share else {"Prompts": human.number(figures.prompts)}),
            "Active": _hours(figures.active_ms),
            **({"Hours": decimal_hours(hundredths)} if table.client else {}),
            "Commits": human.number(total.commits),
            "Tokens": human.compact(spend.tokens.total),
        }
    return {"Sessions": human.number(total.sessions), **middle, "Cost": human.cost(spend) or "-"}


def _hours(ms: int) -> str:
    """Format a time as hours:minutes, so that all the rows of a column are easy to compare."""
    hours, minutes = divmod(round(ms / 60_000), 60)
    return f"{hours:,}:{minutes:02}"


def _notes(table: Totals) -> Iterator[str]:
    totals, spend = [row.total for row in table.rows], table.total.figures.spend
    has_time = "model" not in table.keys
    yield "Costs are estimates at API list prices." + (" Active time is hours:minutes." if has_time else "")
    if table.client and has_time:
        yield "Hours is that time as a decimal. Its total is the statement's: the sum of the days, each rounded."
    if spend.unpriced:
        yield f"They leave out {human.plural(spend.unpriced, 'token')} with no known price; the config can set one."
    if "outcome" in table.keys and not table.has_outcomes:
        yield "What came of the work is known only with --git, or --repo PATH."
    if sum(total.sessions for total in totals) > table.total.sessions:
        yield "A session that is in several rows counts once in the total."
    gap = sum(total.figures.active_ms for total in totals) - table.total.figures.active_ms
    if abs(gap) >= 60_000 and has_time:
        yield (
            "Time that several rows share counts once in the total."
            if gap > 0
            else "The total includes the time that a session took between one row's work and another's."
        )


def _line(cells: Sequence[str], widths: Sequence[int], names: int) -> str:
    """Pad a row's cells, aligning the first `names` of them to the left and the figures to the right."""
    gaps = (" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True))
    return "  ".join(
        cell + gap if at < names else gap + cell for at, (cell, gap) in enumerate(zip(cells, gaps, strict=True))
    )


def _width(text: str) -> int:
    """Return how many columns the text takes in a terminal."""
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
