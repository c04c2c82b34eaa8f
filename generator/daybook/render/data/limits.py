"""Builds the JSON of limits, plans and model fallbacks. Its keys are a contract: add, never rename."""

from collections.abc import Sequence

from daybook.model.clock import Clock
from daybook.model.limits import Fallback
from daybook.render.data.parts import Json, timestamp, usd
from daybook.summary.limits import Limit, Plan, Reached


def limits_data(limits: Sequence[Limit] | None, clock: Clock, *, is_period: bool = False) -> list[Json] | None:
    """Return the limits as JSON. A window outlasts a day, so only a period tells what it cost and the time lost."""
    if limits is None:
        return None
    return [
        {
            "agent": limit.agent,
            "source": limit.source or None,
            "limit_id": limit.limit_id or None,
            "window_minutes": limit.minutes or None,
            "peak_percent": limit.peak,
            "samples": [
                {"ts": timestamp(one.time, clock), "percent": one.percent, "resets_at": timestamp(one.resets_at, clock)}
                for one in sorted(one for window in limit.windows for one in window)
            ],
            "reached": [_reached(one, clock) | (_effects(one) if is_period else {}) for one in limit.reached],
        }
        for limit in limits
    ]


def _reached(one: Reached, clock: Clock) -> Json:
    return {
        "ts": timestamp(one.time, clock),
        "resets_at": timestamp(one.resets_at, clock),
        "refused_at": timestamp(one.refused_at, clock),
        "session": one.session.id,
    }


def _effects(one: Reached) -> Json:
    spent = one.spent and {
        "cost_usd": round(one.spent.usd, 4),
        "sessions": [
            {"id": session.id, "headline": session.headline, "cost_usd": round(cost, 4)}
            for session, cost in one.spent.sessions
        ],
        "projects": [{"project": name, "cost_usd": round(cost, 4)} for name, cost in one.spent.projects],
    }
    return {"lost_seconds": None if one.lost_ms is None else round(one.lost_ms / 1000), "spent": spent}


def plans_data(plans: Sequence[Plan]) -> list[Json]:
    return [
        {
            "agent": plan.agent,
            "source": plan.source or None,
            "price_usd": plan.price,
            "cost_usd": usd(plan.value),
            "limits_reached": None if plan.is_partial and not plan.reached else plan.reached,
        }
        for plan in plans
    ]


def fallbacks_data(fallbacks: Sequence[Fallback], clock: Clock) -> list[Json]:
    return [
        {
            "ts": timestamp(one.time, clock),
            "from": one.original or None,
            "to": one.fallback,
            "trigger": one.trigger or None,
        }
        for one in fallbacks
    ]
