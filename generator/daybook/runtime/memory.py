"""Sets how often Python looks for reference cycles."""

import gc

# The youngest generation is searched after this many new objects. The older ones follow sooner than is usual, since
# what a large page was drawn from lives long enough to reach them.
_THRESHOLDS = 250_000, 1, 2


def collect_rarely() -> None:
    """Make garbage collections rare in this process.

    Records, facts and reports are very many and hold no cycles, so searching them is wasted time. The cycles that do
    arise come from Jinja's macros, and keep whatever was given to their template in memory until the next collection.
    """
    gc.set_threshold(*_THRESHOLDS)
