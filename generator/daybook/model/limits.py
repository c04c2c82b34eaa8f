"""Defines what is known of a plan's limits and of model fallbacks, as a log states it and as a card keeps it."""

from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from daybook.model.clock import SLOT_MS
from daybook.model.combining import ANY, JOINED, combinable, grouped

FIVE_HOURS, WEEK = 300, 10_080
FULL = 100.0


class Reading(NamedTuple):
    """How much of a window an agent said was used at some time."""

    time: int
    limit_id: str
    minutes: int  # This is the length of the window.
    resets_at: int  # It is 0 if the log does not say.
    percent: float


class Refusal(NamedTuple):
    """A call that was refused because a plan's limit was reached. What the log does not say is empty."""

    time: int
    limit_id: str = ""
    minutes: int = 0
    resets_at: int = 0


class LimitFact(NamedTuple):
    """A reading or a refusal, as the ledger stores it."""

    at: int
    time: int
    limit_id: str = ""
    minutes: int = 0
    resets_at: int = 0
    percent: float = 0.0
    is_refusal: bool = False


class FallbackFact(NamedTuple):
    at: int
    original: str
    fallback: str
    trigger: str


class Fallback(NamedTuple):
    """The agent went on with another model than the one that was chosen."""

    time: int
    original: str
    fallback: str
    trigger: str = ""


@combinable
class Limits(NamedTuple):
    """What one card knows of its account's limits."""

    readings: Annotated[Sequence[Reading], JOINED] = ()
    refusals: Annotated[Sequence[Refusal], JOINED] = ()
    # Each has the times of the first and last successful call in a quarter of an hour, and their cost in dollars.
    # Every card has these, since any session may have used up the window that another was refused in.
    spending: Annotated[Sequence[tuple[int, int, float]], JOINED] = ()
    is_partial: Annotated[bool, ANY] = False  # Some of its logs were gone before daybook read such things.
    is_left_out: Annotated[bool, ANY] = False  # Limits belong to an account, so a project filter removes them.


UNKNOWN_LIMITS = Limits(is_partial=True)
NO_LIMITS = Limits(is_partial=True, is_left_out=True)


def thinned_readings(readings: Iterable[Reading]) -> list[Reading]:
    """Keep each window's first and highest reading in a quarter of an hour, and its first one at the limit."""
    kept = set()
    for own in grouped(sorted(readings), lambda one: (one.limit_id, one.minutes, one.time // SLOT_MS)).values():
        kept |= {own[0], max(own, key=lambda one: one.percent), *[one for one in own if one.percent >= FULL][:1]}
    return sorted(kept)
