"""Sets how often Python looks for reference cycles."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 250_000


def collect_rarely() -> None:
    """Make garbage collections rare in this process.

    Records, facts and reports are very many and hold no cycles, so searching them is wasted time. The cycles that do
    arise come from Jinja's macros, and keep whatever was given to their template in memory until the next collection.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
