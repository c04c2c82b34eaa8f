"""Prices API calls at list prices."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from daybook.model.facts import Usage

_DAY_MS = 86_400_000
_RATE_FIELDS = ("input_mtok", "output_mtok", "cache_write_mtok", "cache_write_1h_mtok", "cache_read_mtok")
# Fast mode cost six times the list price on these, which genai-prices does not record.
_FAST_FACTORS = {"claude-opus-4-6": 6.0, "claude-opus-4-7": 6.0}
_SPELLING = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)?(?:anthropic\.)?(claude-.*?)(?:-v\d+(?::\d+)?)?(?:@.*)?(?:\[1m\])?$")


class Rates(NamedTuple):
    """Dollars per million tokens, and per thousand web searches."""

    input: float
    output: float
    cache_write: float
    cache_write_1h: float
    cache_read: float
    searches: float = 0.0


Tiers = list[tuple[int, Rates]]  # rates for calls whose context is over a size, largest first


def model_name(spelled: str) -> str:
    """One name for a model's API, Bedrock, Vertex, gateway and `[1m]` spellings, without its date."""
    match = _SPELLING.match(spelled.lower()) if len(spelled) < 300 else None
    return re.sub(r"-20\d{6}$", "", match[1]).replace(".", "-") if match else spelled.removesuffix("[1m]")


class Prices:
    def __init__(self, configured: Mapping[str, Rates]) -> None:
        self._configured = {model_name(name).lower(): rates for name, rates in configured.items()}
        self._tiers: dict[tuple[str, int, int], Tiers] = {}

    def usd(self, model: str, usage: Usage, time: int) -> float | None:
        """None when the price is unknown. `model` is as `model_name` spells it."""
        key = model, usage.fast, time // _DAY_MS
        tiers = self._tiers.get(key)
        if tiers is None:
            configured = self._configured.get(model.lower())
            tiers = self._tiers[key] = [(-1, configured)] if configured else _listed(*key)
        context = usage.input + usage.cache_write + usage.cache_read
        for start, rates in tiers:
            if context > start:
                return (
                    usage.input * rates.input
                    + usage.output * rates.output
                    + (usage.cache_write - usage.cache_write_1h) * rates.cache_write
                    + usage.cache_write_1h * rates.cache_write_1h
                    + usage.cache_read * rates.cache_read
                ) / 1e6 + usage.searches * rates.searches / 1e3
        return None


def _listed(model: str, fast: int, day: int) -> Tiers:
    info = _find(model)
    if info is None:
        return []
    when = datetime.combine(date(1970, 1, 1) + timedelta(day), datetime.min.time(), UTC)
    prices, factor = info.get_prices(when), 1.0
    if fast:
        standard, prices = prices, info.get_prices(when, {"speed": "fast"})
        if prices == standard and not (factor := _FAST_FACTORS.get(info.id, 0.0)):
            return []
    listed = [getattr(prices, name) for name in _RATE_FIELDS]
    if listed[0] is None or listed[1] is None:
        return []
    listed = [listed[0] if price is None else price for price in listed]
    starts = sorted({-1, *(tier.start for price in listed for tier in getattr(price, "tiers", ()))}, reverse=True)
    searches = float(prices.web_searches_kcount or 0)
    return [(start, Rates._make([*(_rate(price, start) * factor for price in listed), searches])) for start in starts]


def _find(model: str) -> Any:
    from genai_prices.data import providers  # slow to import, and a build with nothing new never needs it

    anthropic = next(provider for provider in providers if provider.id == "anthropic")
    return anthropic.find_model(model)


def _rate(price: Any, start: int) -> float:
    if not hasattr(price, "tiers"):
        return float(price)
    return float(next((tier.price for tier in reversed(price.tiers) if tier.start <= start), price.base))
