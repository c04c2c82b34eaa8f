"""Whether a shell call ran tests, and whether they passed."""

from daybook.readers.claude.calls import Outcome


def verdict_of(outcome: Outcome) -> bool | None:
    """None when it ran no tests, or the log does not prove their result."""
    return None
