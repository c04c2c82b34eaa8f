"""Passes many values to one query."""

from collections.abc import Collection, Iterable

import orjson


def json_array(numbers: Iterable[int]) -> str:
    """For `json_each`, which takes any number of them."""
    return orjson.dumps(list(numbers)).decode()


def placeholders(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
