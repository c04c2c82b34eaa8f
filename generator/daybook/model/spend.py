"""Defines counts of tokens and what they cost, and adds them up."""

from collections.abc import Iterable, Sequence
from math import fsum
from operator import attrgetter
from typing import Annotated, NamedTuple

from daybook.model.combining import DOLLARS, GIVEN, SUM, combinable, grouped, over_items


@combinable
class Tokens(NamedTuple):
    input: Annotated[int, SUM] = 0
    output: Annotated[int, SUM] = 0
    cache_write: Annotated[int, SUM] = 0
    cache_read: Annotated[int, SUM] = 0

    @property
    def total(self) -> int:
        return sum(self)


@combinable
class Spend(NamedTuple):
    """Tokens and their price, for one model, project or agent type, or for everything."""

    name: Annotated[str, GIVEN] = ""
    tokens: Tokens = Tokens()
    usd: Annotated[float, DOLLARS] = 0.0
    unpriced: Annotated[int, SUM] = 0  # These tokens have no known price, so `usd` leaves them out.
    approximate: Annotated[int, SUM] = 0  # These tokens are priced at a rate derived from the agent's own total.


def total_spend(parts: Iterable[Spend], name: str = "") -> Spend:
    """Add spends up under one name."""
    listed = list(parts)
    if len(listed) == 1:
        return listed[0] if listed[0].name == name else Spend(name, *listed[0][1:])
    if not listed:
        return Spend(name)
    # This is what `combined` does, spelt out because two of every three sums in a build are of spends.
    _, tokens, usd, unpriced, approximate = zip(*listed, strict=True)
    return Spend(name, Tokens(*map(sum, zip(*tokens, strict=True))), fsum(usd), sum(unpriced), sum(approximate))


def by_name(parts: Iterable[Spend]) -> list[Spend]:
    """Add up the spends of each name, and list those that have any tokens, the dearest first."""
    sums = [total_spend(own, name) for name, own in grouped(parts, attrgetter("name")).items()]
    return sorted([spend for spend in sums if any(spend.tokens)], key=lambda spend: (-spend.usd, spend.name))


Spends = Annotated[Sequence[Spend], over_items(by_name)]
"""A spend for each model, project or agent type, the dearest first."""
