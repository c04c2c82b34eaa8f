"""The fields and columns of the facts, read from their classes, so that storing a new one takes no further code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple, get_args, get_origin

from daybook.model.rows import Rows

Layout = Mapping[str, Sequence[str]]
"""Each field's columns, in order. A plain value, or a list of them, has none."""


class FactField(NamedTuple):
    row: Any  # the named tuple that the field holds many of, or None
    is_table: bool


def fields_of(facts_type: Any) -> dict[str, FactField]:
    found = {}
    for field in fields(facts_type):
        if field.name != "unknown":  # it speaks of the other fields
            row = next((held for held in get_args(field.type) if hasattr(held, "_fields")), None)
            found[field.name] = FactField(row, get_origin(field.type) is Rows)
    return found


def layout_of(facts_type: Any) -> Layout:
    return {name: field.row._fields if field.row else () for name, field in fields_of(facts_type).items()}


def names_in(layout: Layout) -> Iterator[str]:
    """Such as `usage` and `usage.output`."""
    for name, columns in layout.items():
        yield name
        yield from (f"{name}.{column}" for column in columns)
