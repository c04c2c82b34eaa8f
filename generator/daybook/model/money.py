"""Defines what a cost was paid for, and what a change of habit would have saved of it."""

from collections.abc import Iterable
from math import fsum
from typing import Annotated, NamedTuple

from daybook.model.combining import DOLLARS, SUM, combinable, combined
from daybook.model.spend import Spend

KINDS = ("input", "output", "cache_write", "cache_read", "other")
SAVINGS = ("premium_tier", "cache_after_break", "cache_after_change", "long_context")
"""The habits, in the order in which their dollars are taken, so that none counts twice."""

LOCAL_PROVIDERS = ("ollama", "lmstudio", "llama.cpp", "llamacpp", "local")
"""These run a model on the user's own machine. A model named as in `ollama/qwen3` therefore costs nothing."""

LONG_CONTEXT, SUMMARY = 200_000, 20_000  # These are in tokens.
ROUNDING_USD = 1e-6


@combinable
class Money(NamedTuple):
    """Dollars by kind, which add up to the cost, and the dollars that each habit would have saved.

    A card from before these were kept has none, so a sum can fall short of its cost. `untold` says by how much.
    """

    input: Annotated[float, DOLLARS] = 0.0
    output: Annotated[float, DOLLARS] = 0.0
    cache_write: Annotated[float, DOLLARS] = 0.0
    cache_read: Annotated[float, DOLLARS] = 0.0
    other: Annotated[float, DOLLARS] = 0.0  # This pays for web searches.
    premium_tier: Annotated[float, DOLLARS] = 0.0
    cache_after_break: Annotated[float, DOLLARS] = 0.0
    cache_after_change: Annotated[float, DOLLARS] = 0.0
    long_context: Annotated[float, DOLLARS] = 0.0
    # This input was sent again in a log that never shows a cache, so nobody can tell whether one was lost.
    cache_unknown: Annotated[float, DOLLARS] = 0.0
    calls: Annotated[int, SUM] = 0  # These are the calls to a model that have a price.
    context: Annotated[int, SUM] = 0  # These are the tokens that those calls sent.

    @property
    def kinds(self) -> dict[str, float]:
        return {kind: getattr(self, kind) for kind in KINDS}

    @property
    def savings(self) -> dict[str, float]:
        return {kind: getattr(self, kind) for kind in SAVINGS}

    @property
    def usd(self) -> float:
        return fsum(self[: len(KINDS)])

    def untold(self, spend: Spend) -> float:
        """Return the dollars of a spend that these amounts do not cover."""
        rest = spend.usd - self.usd
        return rest if rest > ROUNDING_USD * max(1, spend.usd) else 0.0


def total_money(parts: Iterable[Money]) -> Money:
    listed = list(parts)
    return listed[0] if len(listed) == 1 else combined(Money, listed)
