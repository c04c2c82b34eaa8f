"""Prices API calls."""

import re
from collections.abc import Mapping
from functools import lru_cache

from daybook.model.facts import Usage
from daybook.model.running import Cache
from daybook.report.price_list import Rates, Tiers, listed

_DAY_MS = 86_400_000
_SPELLING = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)?(?:anthropic\.)?(claude-.*?)(?:-v\d+(?::\d+)?)?(?:@.*)?(?:\[1m\])?$")


@lru_cache(1000)
def model_name(spelled: str) -> str:
    """One name for a model's API, Bedrock, Vertex, gateway and `[1m]` spellings, without its date."""
    match = _SPELLING.match(spelled.lower()) if len(spelled) < 300 else None
    return re.sub(r"-20\d{6}$", "", match[1]).replace(".", "-") if match else spelled.removesuffix("[1m]")


class Prices:
    def __init__(self, configured: Mapping[str, Rates], cache: Cache) -> None:
        self._cache = cache
        self._configured = {model_name(name).lower(): rates for name, rates in configured.items()}
        self._tiers: dict[tuple[str, int, int], Tiers] = {}

    def usd(self, model: str, usage: Usage, time: int) -> float | None:
        """None when the price is unknown. `model` is as `model_name` spells it."""
        key = model, usage.fast, time // _DAY_MS
        tiers = self._tiers.get(key)
        if tiers is None:
            configured = self._configured.get(model.lower())
            tiers = [(-1, configured)] if configured else listed(model, bool(usage.fast), key[2], self._cache)
            self._tiers[key] = tiers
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
