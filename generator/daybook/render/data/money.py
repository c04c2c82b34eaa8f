"""Builds the JSON of cost by kind and of savings. Its keys are a contract: add, never rename."""

from typing import Any

from daybook.model.money import SAVINGS, Money
from daybook.model.spend import Spend
from daybook.summary.money import Spending, is_known, notable_savings


def money_data(money: Money, spend: Spend) -> dict[str, Any]:
    """Return the keys `cost_by_kind` and `savings`. Both are null if part of the cost is on cards that lack them."""
    if money.untold(spend) or (spend.unpriced and not spend.usd):
        return {"cost_by_kind": None, "savings": None}
    kinds = {kind: round(usd, 6) for kind, usd in money.kinds.items()}
    largest = max(kinds, key=kinds.__getitem__)  # It takes up the rounding, so that the kinds add up to `cost_usd`.
    kinds[largest] = round(kinds[largest] + round(spend.usd, 6) - sum(kinds.values()), 6)
    amounts: dict[str, float | None] = {one.kind: round(one.usd, 6) for one in notable_savings(money, spend)}
    if money.cache_unknown:
        amounts |= {kind: None for kind in SAVINGS if kind not in amounts and not is_known(kind, money, spend)}
    return {"cost_by_kind": kinds, "savings": [{"kind": kind, "usd": usd} for kind, usd in amounts.items()]}


def causes_data(spending: Spending) -> dict[str, Any]:
    """Return the key `saving_sessions`, which names the sessions that caused most of each saving that a page shows."""
    return {
        "saving_sessions": {
            saving.kind: [{"id": cause.session.id, "usd": round(cause.usd, 6)} for cause in saving.causes]
            for saving in spending.savings
        }
    }
