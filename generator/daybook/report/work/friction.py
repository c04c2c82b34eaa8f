"""Counts what got in a session's way, and which extensions it used."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import fsum

from daybook.model import outcomes as o
from daybook.model.combining import total_counts
from daybook.report.cost.context import Rebuild


def friction_of(incidents: Sequence[o.Incident], rebuilds: Sequence[Rebuild], *, is_partial: bool) -> o.Friction:
    """Count a day's errors, interruptions, compactions and cache rebuilds."""
    kinds = Counter(incident.kind for incident in incidents)
    return o.Friction(
        tool_errors=kinds[o.TOOL_ERROR],
        api_errors=kinds[o.API_ERROR] + kinds[o.RATE_LIMIT],
        rate_limits=kinds[o.RATE_LIMIT],
        interruptions=kinds[o.INTERRUPTION],
        compactions=kinds[o.COMPACTION],
        cache_rebuilds=len(rebuilds),
        rebuild_usd=round(fsum(rebuild.usd for rebuild in rebuilds), 8),
        failing_tools=_names(incidents, o.TOOL_ERROR),
        is_partial=is_partial,
    )


def extensions_of(incidents: Sequence[o.Incident], tools: Iterable[tuple[str, int]]) -> o.Extensions:
    """Count the uses of each skill, slash command and MCP server. A server's tools are `mcp__<server>__<tool>`."""
    servers = total_counts((name.split("__")[1], count) for name, count in tools if name.startswith("mcp__"))
    return o.Extensions(_names(incidents, o.SKILL), _names(incidents, o.COMMAND), servers)


def _names(incidents: Sequence[o.Incident], kind: str) -> list[tuple[str, int]]:
    return total_counts((incident.name, 1) for incident in incidents if incident.kind == kind)
