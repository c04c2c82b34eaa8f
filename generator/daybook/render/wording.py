"""What is open and what went wrong, in words. Pages, digests and the terminal say these alike."""

from collections.abc import Sequence

from daybook.model.outcomes import RATE_LIMIT, Friction, OpenItem
from daybook.render.human import brief, dollars, plural

_SHOWN = 3


def open_label(item: OpenItem) -> str:
    """For a line that has no room for `open_words`."""
    labels = {"error": "API error", "checks": "failing tests", "question": item.reason or "question"}
    return labels.get(item.kind) or plural(item.size, "failed agent" if item.kind == "agents" else "task")


def open_words(item: OpenItem, shown: int = _SHOWN) -> str:
    match item.kind:
        case "error":
            return "Ended on a rate or usage limit" if item.reason == RATE_LIMIT else "Ended on an API error"
        case "checks":
            return "The last test run failed"
        case "question":
            return "A plan awaits approval" if item.reason == "plan" else "A question awaits an answer"
        case "agents":
            return f"Failed: {some(item.names, shown=shown)}"
    if item.reason == "in_progress":
        return f"Left in progress: {some(item.names, shown=shown)}"
    return f"{plural(item.size, 'task')} pending: {some(item.names, shown=shown)}"


def friction_words(friction: Friction) -> list[str]:
    """A phrase for each count that is not zero."""
    tools = some(
        [f"{name} {count:,}" if len(friction.failing_tools) > 1 else name for name, count in friction.failing_tools],
        ", ",
    )
    other_errors = friction.api_errors - friction.rate_limits
    extra = f" ({dollars(friction.rebuild_usd)} extra)" if friction.rebuild_usd else ""
    phrases = [
        (friction.rate_limits, plural(friction.rate_limits, "rate limit")),
        (other_errors, plural(other_errors, "other API error" if friction.rate_limits else "API error")),
        (friction.tool_errors, f"{plural(friction.tool_errors, 'failed tool call')} ({tools})"),
        (friction.interruptions, plural(friction.interruptions, "interruption")),
        (friction.compactions, plural(friction.compactions, "compaction")),
        (friction.cache_rebuilds, plural(friction.cache_rebuilds, "cache rebuild") + extra),
    ]
    return [phrase for count, phrase in phrases if count]


def some(names: Sequence[str], separator: str = "; ", shown: int = _SHOWN) -> str:
    """The first few, and a count of the rest."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - shown:,} more" if len(distinct) > shown else ""
    return separator.join(brief(name, 80) for name in distinct[:shown]) + more
