"""Joins two accounts of one thing, each of which may have gaps."""

from typing import NamedTuple, TypeVar

Row = TypeVar("Row", bound=NamedTuple)


def overlaid(new: Row, old: Row) -> Row:
    """`new`, with each of its empty fields taken from `old`."""
    return new._make(value or fallback for value, fallback in zip(new, old, strict=True))
