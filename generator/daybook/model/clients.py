"""Defines a client, whose projects' hours are billed."""

from decimal import Decimal
from typing import NamedTuple


class Client(NamedTuple):
    """One `[clients.NAME]` table of the config."""

    name: str  # It is spelled as in the config, and heads the statement.
    projects: tuple[str, ...]  # These are globs, as for `--project`.
    hourly_rate: Decimal | None = None
    currency: str = ""  # This is a code such as EUR, or a sign such as €.
