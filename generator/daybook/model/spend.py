"""Tokens and what they cost."""

from typing import NamedTuple


class Tokens(NamedTuple):
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def total(self) -> int:
        return sum(self)


class Spend(NamedTuple):
    """Tokens and their price, for one model, project or agent type, or for everything."""

    name: str = ""
    tokens: Tokens = Tokens()
    usd: float = 0.0
    unpriced: int = 0  # tokens that `usd` leaves out
    approximate: int = 0  # tokens priced at a rate derived from the agent's own total
