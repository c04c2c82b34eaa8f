"""The table that `daybook totals` prints."""

from collections.abc import Sequence
from typing import NamedTuple

from daybook.model.reports import Session
from daybook.model.slices import Total
from daybook.model.text import Date


class TotalsRow(NamedTuple):
    names: Sequence[str]  # one for each key
    total: Total
    session: Session | None = None  # when that is a key


class Totals(NamedTuple):
    keys: Sequence[str]
    rows: Sequence[TotalsRow]
    total: Total
    dates: Sequence[Date]  # the range's first and last day
    is_filtered: bool
