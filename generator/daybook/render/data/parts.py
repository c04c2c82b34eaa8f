"""Builds the parts that several JSON files share. Their keys are a contract: add, never rename."""

from collections.abc import Sequence
from typing import Any

from daybook.model.clock import Clock
from daybook.model.combining import total_counts
from daybook.model.outcomes import Friction, OpenItem
from daybook.model.reports import Figures, Share
from daybook.model.spend import Spend
from daybook.model.work import CommitRow, PullRow
from daybook.render.data.money import money_data
from daybook.summary.slices import Total

Json = dict[str, Any]
HEAD = {"schema": 1, "generator": "daybook"}


def timestamp(ms: int, clock: Clock) -> str | None:
    return clock.iso(ms) if ms else None


def usd(spend: Spend) -> float | None:
    """Return the cost in dollars, or None if none of it has a price, so that unknown is never shown as zero."""
    return None if spend.unpriced and not spend.usd else round(spend.usd, 6)


def messages_data(figures: Figures) -> Json:
    return {name: getattr(figures, name) for name in ("user_messages", "assistant_messages", "sidechain_messages")}


def spend_data(spend: Spend) -> Json:
    return {
        "cost_usd": usd(spend),
        "tokens": spend.tokens._asdict(),
        "unpriced_tokens": spend.unpriced,
        "approximate_tokens": spend.approximate,
    }


def open_item_data(item: OpenItem, clock: Clock) -> Json:
    more = {"ts": timestamp(item.time, clock), "reason": item.reason, "names": item.names, "count": item.size}
    return {"kind": item.kind, **{key: value for key, value in more.items() if value}}


def active_seconds(figures: Figures) -> int:
    return round(figures.active_ms / 1000)


def figures_data(figures: Figures) -> Json:
    return {
        "prompts": figures.prompts,
        "tool_calls": figures.tool_calls,
        "denials": figures.denials,
        "active_seconds": active_seconds(figures),
        **spend_data(figures.spend),
    }


def models_data(models: Sequence[Spend]) -> list[Json]:
    return [{"model": spend.name, **spend_data(spend)} for spend in models]


def counts_data(counts: Sequence[tuple[str, int]]) -> Json:
    """Return counts by name. Names that were redacted may have become the same, and are then added up."""
    return dict(total_counts(counts))


def friction_data(friction: Friction) -> Json:
    """Return the friction counts. All are null if some log's were not collected, since a partial count is wrong."""
    counts = {
        **friction.counts,
        "cache_rebuild_usd": round(friction.rebuild_usd, 6),
        "failing_tools": counts_data(friction.failing_tools),
    }
    return dict.fromkeys(counts) if friction.is_partial else counts


def commit_data(commit: CommitRow) -> Json:
    """Describe a commit. What only git can tell is left out unless it was asked."""
    named = {"sha": commit.sha, "branch": commit.branch, "subject": commit.subject}
    return {**named, **_given(evidence=commit.evidence), **_state(commit)}


def _state(row: CommitRow | PullRow) -> Json:
    return _given(state=row.state, as_of=row.as_of)


def _given(**values: object) -> Json:
    return {key: value for key, value in values.items() if value}


def outcomes_data(outcomes: Sequence[Share]) -> Json:
    """Return the key `cost_by_outcome`, or nothing if no outcome is known."""
    return _given(cost_by_outcome=[{"outcome": share.outcome, **spend_data(share.spend)} for share in outcomes])


def pull_data(pull: PullRow) -> Json:
    """Describe a pull request. Its title is null where the logs lack it, and its state is left out unless proved."""
    named = {"number": pull.number, "url": pull.url, "repository": pull.repository, "title": pull.title or None}
    return {**named, **_state(pull)}


def total_data(total: Total) -> Json:
    figures = total.figures
    return {
        "sessions": total.sessions,
        **messages_data(figures),
        "commits": total.commits,
        **figures_data(figures),
        **money_data(total.money, figures.spend),
    }


def summed_totals(total: Total, models: Sequence[Spend], friction: Friction) -> Json:
    """Return the `totals` of a week, month or project. Unlike a day's, they have no skills, commands or MCP servers."""
    return {**total_data(total), "models": models_data(models), "friction": friction_data(friction)}


def front_figures(figures: Figures, sessions: int) -> Json:
    """Return the figures for the front matter of a Markdown page or digest."""
    cost = usd(figures.spend)
    minutes = round(figures.active_ms / 60_000)
    return {
        "sessions": sessions,
        "prompts": figures.prompts,
        "active_minutes": minutes,
        "cost_usd": cost and round(cost, 2),
    }
