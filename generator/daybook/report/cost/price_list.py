"""Looks up list prices in the offline data of genai-prices."""

import functools
import zlib
from datetime import UTC, date, datetime, time
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from daybook.model.keys import digest_of
from daybook.runtime.cache import CacheFolder

_EPOCH = date(1970, 1, 1)
_RATE_FIELDS = ("input_mtok", "output_mtok", "cache_write_mtok", "cache_write_1h_mtok", "cache_read_mtok")
FAST = "fast"
_FAST_NAMES = ("priority", FAST)  # OpenAI sells one tier under both names, and a model may be listed under either.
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
_UNLISTED = {
    "claude-opus-5-6": Rates(4, 20, 5, 8, 0.2, 10),
    # The cache rates of these two are those of the Fable model with the same number and the same price.
    "claude-mythos-5": Rates(10, 50, 12.5, 20, 1, 10),
    "claude-mythos-5-1": Rates(10, 50, 12.5, 20, 0.25, 10),
}

Tiers = list[tuple[int, Rates]]  # rates for calls whose context is over a size, largest first


@functools.cache
def price_list_digest() -> str:
    """Return a hash that changes whenever the prices may have.

    A checksum of the data is quicker than importing it, or than asking for its version.
    """
    spec = find_spec("genai_prices")
    data = Path(spec.origin).with_name("data.py").read_bytes() if spec and spec.origin else b""
    return digest_of(len(data), zlib.crc32(data), digest_of(Path(__file__).read_bytes()))


def listed(model: str, service: str, day: int, cache: CacheFolder) -> Tiers:
    """Return a model's rates on a day, or an empty list if they are unknown. `day` counts UTC days from 1970.

    `service` names the service tier, and is empty for the standard one.
    """
    schedule = _cached_schedule(model, service, cache)
    tiers: list[Any] = next((tiers for since, tiers in reversed(schedule) if since <= day), [])
    return [(start, Rates(*rates)) for start, rates in tiers]


@functools.cache
def _cached_schedule(model: str, service: str, cache: CacheFolder) -> Any:
    """Return a model's schedule as parsed JSON, from the cache folder if that has it."""
    name = f"price {model} {service}"
    kept = cache.get(name, price_list_digest())
    if kept is None:
        kept = orjson.dumps(_schedule(model, service), default=list)
        cache.put(name, price_list_digest(), kept)
    return orjson.loads(kept)


def _schedule(model: str, service: str) -> list[tuple[int, Tiers]]:
    """List the model's rates from each day on which they changed."""
    info = _model_info(model)
    if info is None:
        return [(0, [(-1, _UNLISTED[model])])] if model in _UNLISTED and not service else []
    dated = [*(info.prices if isinstance(info.prices, list) else ()), *(info.price_variants or ())]
    changes = sorted({_EPOCH, *(getattr(price.constraint, "start_date", _EPOCH) for price in dated)})
    return [((day - _EPOCH).days, _tiers(info, service, datetime.combine(day, time(), UTC))) for day in changes]


def _model_info(model: str) -> Any:
    """Look a model up at its maker's own price, whichever gateway served it. Return None if it is not listed."""
    from genai_prices.data_snapshot import get_snapshot  # It is slow to import, and seldom needed.

    try:
        return get_snapshot().find_provider_model(model.rpartition("/")[2], None, None, None)[1]
    except LookupError:
        return None


def _tiers(info: Any, service: str, when: datetime) -> Tiers:
    prices, factor = _service_prices(info, service, when) if service else (info.get_prices(when), 1.0)
    rates = [getattr(prices, name) for name in _RATE_FIELDS]
    if not factor or rates[0] is None or rates[1] is None:
        return []
    rates = [rates[0] if price is None else price for price in rates]
    starts = sorted({-1, *(tier.start for price in rates for tier in getattr(price, "tiers", ()))}, reverse=True)
    searches = float(prices.web_searches_kcount or 0)
    return [(start, Rates._make([*(_rate(price, start) * factor for price in rates), searches])) for start in starts]


def _service_prices(info: Any, service: str, when: datetime) -> tuple[Any, float]:
    """Return a model's prices on a service tier, and what to multiply them by. That is 0 if the tier has no price."""
    standard, is_fast = info.get_prices(when), service in _FAST_NAMES
    names = _FAST_NAMES if is_fast else (service,)
    speed = {"speed": FAST} if is_fast else {}  # This is Anthropic's word for it.
    for name in names:
        if (prices := info.get_prices(when, {"service_tier": name, **speed})) != standard:
            return prices, 1.0
    if is_fast and info.id in _FAST_FACTORS:
        return standard, _FAST_FACTORS[info.id]
    return standard, next(filter(None, (_first_factor(info, name) for name in names)), 0.0)


def _first_factor(info: Any, service: str) -> float:
    """Return the multiple of the standard price at which a service tier was first listed, or 0.

    The tier was sold before genai-prices listed it, and that multiple is used for the time before.
    """
    condition = {"service_tier": service}
    variants = (one for one in info.price_variants or () if one.when == condition)
    if not (days := [one.constraint.start_date for one in variants if hasattr(one.constraint, "start_date")]):
        return 0.0
    when = datetime.combine(min(days), time(), UTC)
    standard, served = (_rate(info.get_prices(when, tier).output_mtok or 0, -1) for tier in (None, condition))
    return served / standard if standard else 0.0


def _rate(price: Any, start: int) -> float:
    if not hasattr(price, "tiers"):
        return float(price)
    return float(next((tier.price for tier in reversed(price.tiers) if tier.start <= start), price.base))
