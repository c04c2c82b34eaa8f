"""Writes totals as JSON and CSV. The columns are a contract: add at the end, never rename."""

import csv
import io
import re
from decimal import Decimal

from daybook.model.text import require_gated
from daybook.model.work import PullRow
from daybook.render.data.parts import Json, active_seconds, usd
from daybook.render.data.sessions import dumps
from daybook.summary.slices import Total
from daybook.summary.totals import Totals

_NOT_OF_A_MODEL = ("prompts", "active_seconds", "commits")
# Matches where a cell may start with a formula. In many countries, spreadsheets split a line at semicolons.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def totals_json(table: Totals) -> str:
    return dumps(_records(table)).decode()


def totals_csv(table: Totals) -> str:
    out = io.StringIO()
    columns = [*table.keys, *_figures(Total())]
    if "session" in table.keys:
        columns.append("headline")
    if "pr" in table.keys:
        columns += _pull(None)
    if table.client:
        columns.append("hours")
    csv.writer(out).writerow(columns)
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row.values()) for row in _records(table))
    text = out.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # without the mark, Excel reads a local code page


def _records(table: Totals) -> list[Json]:
    require_gated(table.rows)
    unknown = dict.fromkeys(_NOT_OF_A_MODEL) if "model" in table.keys else {}
    unknown |= {"prompts": None} if table.is_by_share else {}
    return [
        {
            **dict(zip(table.keys, row.names, strict=True)),
            **_figures(row.total),
            **unknown,
            **({"headline": row.session.headline} if row.session else {}),
            **(_pull(row.pull) if "pr" in table.keys else {}),
            **({"hours": None if "model" in table.keys else row.hundredths / 100} if table.client else {}),
        }
        for row in table.rows
    ]


def _pull(pull: PullRow | None) -> Json:
    return {name: (pull and getattr(pull, name)) or None for name in ("number", "title", "state", "url")}


def _figures(total: Total) -> Json:
    spend = total.figures.spend
    return {
        "sessions": total.sessions,
        "prompts": total.figures.prompts,
        "active_seconds": active_seconds(total.figures),
        "commits": total.commits,
        **{f"{kind}_tokens": count for kind, count in spend.tokens._asdict().items()},
        "cost_usd": usd(spend),
        "unpriced_tokens": spend.unpriced,
        "approximate_tokens": spend.approximate,
    }


def _cell(value: object) -> object:
    """Prepare a value for CSV, so that a spreadsheet does not run text as a formula."""
    if isinstance(value, str):
        return _FORMULA.sub("'", " ".join(value.split()))
    return Decimal(f"{value:f}") if isinstance(value, float) else value  # a small float would have an exponent
