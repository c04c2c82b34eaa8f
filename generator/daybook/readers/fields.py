"""Reads typed values from JSON records. Any field may hold any type; one of the wrong type counts as absent."""

import re
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_NOTHING: Json = {}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LARGEST_COUNT = 10**13  # above any time in milliseconds, and safe to sum in 64 bits
_LAST_TIME = 7_258_118_400_000  # the year 2200


def text(holder: Json, name: str) -> str:
    value = holder.get(name)
    return value if type(value) is str else ""


def ident(holder: Json, name: str) -> str:
    """Return an id as text, although some versions of an agent write it as a number."""
    return as_ident(holder.get(name))


def as_ident(value: object) -> str:
    return str(value) if type(value) in (str, int) else ""


def count(holder: Json, name: str) -> int:
    """Return a field as a positive whole number, or 0 if it is absent or implausibly large."""
    value = holder.get(name)
    if type(value) is float:
        value = int(value)
    return value if type(value) is int and 0 < value < _LARGEST_COUNT else 0


def mapping(holder: Json, name: str) -> Json:
    value = holder.get(name)
    return value if type(value) is dict else _NOTHING


def items(holder: Json, name: str) -> list[Any]:
    value = holder.get(name)
    return value if type(value) is list else []


def mappings(holder: Json, name: str) -> list[Json]:
    """Return the JSON objects in a field that holds a list."""
    return [item for item in items(holder, name) if type(item) is dict]


def blocks(holder: Json, name: str = "content") -> list[Json]:
    """Return a message's content as blocks, whether it was written as blocks or as one string."""
    value = holder.get(name)
    if type(value) is list and len(value) == 1 and type(value[0]) is dict:  # as nearly always
        return value
    return [{"type": "text", "text": value}] if type(value) is str else mappings(holder, name)


def texts(content: list[Json]) -> list[str]:
    """Return the text of each text block."""
    return [text(block, "text") for block in content if block.get("type") == "text"]


def timestamp(record: Json) -> int:
    """Return a record's time in UTC milliseconds, or 0 if it has no valid one."""
    value = record.get("timestamp")
    return parse_time(value) if type(value) is str else 0


def parse_time(spelled: str) -> int:
    """Return an ISO 8601 time in UTC milliseconds, or 0 if it is invalid. One with no offset is taken as UTC."""
    try:
        moment = datetime.fromisoformat(spelled.upper())
    except ValueError:
        return 0
    since = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH
    ms = (since.days * 86_400 + since.seconds) * 1000 + since.microseconds // 1000
    return ms if 0 < ms < _LAST_TIME else 0


def epoch_ms(holder: Json, name: str) -> int:
    """Return a field that holds seconds since 1970 as UTC milliseconds, or 0 if it is no valid time."""
    ms = count(holder, name) * 1000
    return ms if ms < _LAST_TIME else 0


def milliseconds(holder: Json, name: str) -> int:
    """Return a field that holds milliseconds since 1970, or 0 if it is no valid time."""
    ms = count(holder, name)
    return ms if ms < _LAST_TIME else 0


def tagged(source: str, tag: str) -> str:
    """Return what stands between `<tag>` and `</tag>` in a text."""
    return source.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
