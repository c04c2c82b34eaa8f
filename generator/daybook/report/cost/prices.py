"""Prices API calls."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from math import fsum

from daybook.model.facts import StatedCost, Usage
from daybook.model.money import LOCAL_PROVIDERS
from daybook.report.cost.price_list import FAST, Rates, Tiers, listed
from daybook.runtime.cache import CacheFolder

_DAY_MS = 86_400_000
_USUAL_RATIOS = Rates(input=1, output=5, cache_write=1.25, cache_write_1h=2, cache_read=0.1, searches=10)
_FREE: Tiers = [(-1, Rates(0, 0, 0, 0, 0))]
_REGIONAL = 1.1
_REGION = re.compile(r"(?:^|/)(?!global\.)[a-z-]+\.anthropic\.")
_ONE_PRICE = re.compile(r"(?!claude)|claude-(?:3|[a-z]+-4(?:-[01])?$)")  # The premium began with Sonnet 4.5.
_SPELLING = re.compile(r"^(?:.*/)?(?:[a-z-]+\.)?(?:anthropic\.)?(claude-.*?)(?:-v\d+(?::\d+)?)?(?:@.*)?(?:\[1m\])?$")


@lru_cache(1000)
def model_name(spelled: str) -> str:
    """Return one name, without a date, for a model's API, Bedrock, Vertex, gateway and `[1m]` spellings."""
    match = _SPELLING.match(spelled.lower()) if len(spelled) < 300 else None
    return re.sub(r"-20\d{6}$", "", match[1]).replace(".", "-") if match else spelled.removesuffix("[1m]")


@lru_cache(1000)
def is_regional(spelled: str) -> bool:
    """Return whether a model's name is one of Bedrock's ids for a region."""
    return bool(_REGION.search(spelled.lower()))


class Prices:
    """Prices API calls at the rates that the user configured, or else at list prices."""

    def __init__(self, configured: Mapping[str, Rates], cache: CacheFolder) -> None:
        self._cache = cache
        self._configured = {model_name(name).lower(): rates for name, rates in configured.items()}
        self._tiers: dict[tuple[str, str, int], Tiers] = {}

    def fill_cache(self, models: Iterable[str]) -> None:
        """Look up the standard prices of models, spelled as in a log, so that other processes find them cached."""
        for model in map(model_name, models):
            if model.lower() not in self._configured:
                self._list_prices(model, "", 0)

    def rates(self, model: str, usage: Usage, time: int, service: str = "") -> Rates | None:
        """Return the rates that an API call paid, or None if they are unknown. `model` is as `model_name` spells it.

        `service` names the call's service tier. A call with none is standard, unless it is marked as fast.
        """
        if self._configured and (rates := self._configured.get(model.lower())):
            return rates
        key = model, service or (FAST if usage.fast else ""), time // _DAY_MS
        tiers = self._tiers.get(key)
        if tiers is None:
            tiers = self._tiers[key] = self._list_prices(*key)
        context = usage.context
        for start, rates in tiers:
            if context > start:
                return _regional(rates) if usage.regional and not _ONE_PRICE.match(model) else rates
        return None

    def _list_prices(self, model: str, service: str, day: int) -> Tiers:
        is_local = "/" in model and model.partition("/")[0] in LOCAL_PROVIDERS and not model.endswith("cloud")
        return _FREE if is_local else listed(model, service, day, self._cache)


@lru_cache(100)
def _regional(rates: Rates) -> Rates:
    """Add the premium for a chosen region, which is paid on tokens but not on searches."""
    return Rates._make(rate * _REGIONAL for rate in rates)._replace(searches=rates.searches)


def at_rates(usage: Usage | StatedCost, rates: Rates) -> float:
    """Return the cost in dollars of tokens and searches."""
    return (
        usage.input * rates.input
        + usage.output * rates.output
        + (usage.cache_write - usage.cache_write_1h) * rates.cache_write
        + usage.cache_write_1h * rates.cache_write_1h
        + usage.cache_read * rates.cache_read
    ) / 1e6 + usage.searches * rates.searches / 1e3


def blended_rates(stated: Iterable[StatedCost]) -> dict[str, Rates]:
    """Estimate each model's rates from the total cost that the agent itself stated.

    The usual ratios between kinds of token are scaled until they give that total.
    """
    spent: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for cost in stated:
        tokens = at_rates(cost, _USUAL_RATIOS._replace(searches=0))
        if tokens and (usd := cost.usd - cost.searches * _USUAL_RATIOS.searches / 1e3) > 0:
            spent[model_name(cost.model)].append((usd, tokens))
    scales = {model: fsum(usd for usd, _ in sums) / fsum(tokens for _, tokens in sums) for model, sums in spent.items()}
    return {
        model: Rates._make(ratio * scale for ratio in _USUAL_RATIOS)._replace(searches=_USUAL_RATIOS.searches)
        for model, scale in scales.items()
    }
