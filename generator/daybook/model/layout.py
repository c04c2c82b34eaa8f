"""Reads the facts' fields and columns from their classes, so that storing a new one takes no further code."""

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
    """Describe each stored field of the facts: which type of row it holds, and whether in a packed table."""
    found = {}
    for field in fields(facts_type):
        if field.name != "unknown":  # That field only describes the others.
            row = next((held for held in get_args(field.type) if hasattr(held, "_fields")), None)
            found[field.name] = FactField(row, get_origin(field.type) is Rows)
    return found


def layout_of(facts_type: Any) -> Layout:
    """Return the names of the columns of each stored field of the facts."""
    return {name: field.row._fields if field.row else () for name, field in fields_of(facts_type).items()}


def names_in(layout: Layout) -> Iterator[str]:
    """Yield the name of every field and column in a layout, such as `usage` and `usage.output`."""
    for name, columns in layout.items():
        yield name
        yield from (f"{name}.{column}" for column in columns)
