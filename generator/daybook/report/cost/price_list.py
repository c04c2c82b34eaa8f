"""Looks up list prices in the offline data of genai-prices."""

import functools
from datetime import UTC, date, datetime, time
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from daybook.model.keys import digest_of
from daybook.runtime.cache import CacheFolder

_EPOCH = date(1970, 1, 1)
_RATE_FIELDS = ("input_mtok", "output_mtok", "cache_write_mtok", "cache_write_1h_mtok", "cache_read_mtok")
_FAST = {"speed": "fast", "service_tier": "priority"}  # Anthropic's word, and OpenAI's
# Fast mode cost six times the list price on these, which genai-prices does not record.
_FAST_FACTORS = {"claude-opus-4-6": 6.0, "claude-opus-4-7": 6.0}


class Rates(NamedTuple):
    """A model's prices, in dollars per million tokens and per thousand web searches."""

    input: float
    output: float
    cache_write: float
    cache_write_1h: float
    cache_read: float
    searches: float = 0.0


# These models came out before any release of genai-prices listed them. Its price wins once it has one.
_UNLISTED = {"claude-opus-5-6": Rates(4, 20, 5, 8, 0.2, 10)}

Tiers = list[tuple[int, Rates]]  # rates for calls whose context is over a size, largest first


@functools.cache
def price_list_digest() -> str:
    """Return a hash that changes whenever the prices may have.

    Hashing the data is quicker than importing it, or than asking for its version.
    """
    spec = find_spec("genai_prices")
    data = Path(spec.origin).with_name("data.py").read_bytes() if spec and spec.origin else b""
    return digest_of(digest_of(data), digest_of(Path(__file__).read_bytes()))


def listed(model: str, fast: bool, day: int, cache: CacheFolder) -> Tiers:
    """Return a model's rates on a day, or an empty list if they are unknown. `day` counts UTC days from 1970."""
    name = f"price {model} {fast}"
    kept = cache.get(name, price_list_digest())
    if kept is None:
        kept = orjson.dumps(_schedule(model, fast), default=list)
        cache.put(name, price_list_digest(), kept)
    tiers: list[Any] = next((tiers for since, tiers in reversed(orjson.loads(kept)) if since <= day), [])
    return [(start, Rates(*rates)) for start, rates in tiers]


def _schedule(model: str, fast: bool) -> list[tuple[int, Tiers]]:
    """List the model's rates from each day on which they changed."""
    info = _model_info(model)
    if info is None:
        return [(0, [(-1, _UNLISTED[model])])] if model in _UNLISTED and not fast else []
    dated = [*(info.prices if isinstance(info.prices, list) else ()), *(info.price_variants or ())]
    changes = sorted({_EPOCH, *(getattr(price.constraint, "start_date", _EPOCH) for price in dated)})
    return [((day - _EPOCH).days, _tiers(info, fast, datetime.combine(day, time(), UTC))) for day in changes]


def _model_info(model: str) -> Any:
    """Look a model up at its maker's own price, whichever gateway served it. Return None if it is not listed."""
    from genai_prices.data_snapshot import get_snapshot  # It is slow to import, and seldom needed.

    try:
        return get_snapshot().find_provider_model(model.rpartition("/")[2], None, None, None)[1]
    except LookupError:
        return None


def _tiers(info: Any, fast: bool, when: datetime) -> Tiers:
    prices, factor = info.get_prices(when), 1.0
    if fast:
        standard, prices = prices, info.get_prices(when, _FAST)
        if prices == standard and not (factor := _FAST_FACTORS.get(info.id) or _first_priority_factor(info)):
            return []
    rates = [getattr(prices, name) for name in _RATE_FIELDS]
    if rates[0] is None or rates[1] is None:
        return []
    rates = [rates[0] if price is None else price for price in rates]
    starts = sorted({-1, *(tier.start for price in rates for tier in getattr(price, "tiers", ()))}, reverse=True)
    searches = float(prices.web_searches_kcount or 0)
    return [(start, Rates._make([*(_rate(price, start) * factor for price in rates), searches])) for start in starts]


def _first_priority_factor(info: Any) -> float:
    """Return the multiple of the standard price at which the priority tier was first listed, or 0.

    The tier was sold before genai-prices listed it, and that multiple is used for the time before.
    """
    variants = (one for one in info.price_variants or () if one.when == {"service_tier": "priority"})
    if not (days := [one.constraint.start_date for one in variants if hasattr(one.constraint, "start_date")]):
        return 0.0
    when = datetime.combine(min(days), time(), UTC)
    standard, priority = (_rate(info.get_prices(when, tier).output_mtok or 0, -1) for tier in (None, _FAST))
    return priority / standard if standard else 0.0


def _rate(price: Any, start: int) -> float:
    if not hasattr(price, "tiers"):
        return float(price)
    return float(next((tier.price for tier in reversed(price.tiers) if tier.start <= start), price.base))
