"""Walks a report and passes each text to a function, with the role that its field's type gives it."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, repeat
from typing import Any, TypeVar

from daybook.model.shapes import Fixed, Many, Named, Nullable, Scalar, Shape, shape_of

Row = TypeVar("Row")
OnText = Callable[[str, object], str]  # a text and its role
_Mapper = Callable[[Any, OnText], Any]
_SEQUENCES = list, tuple
_NUMBERS = frozenset({int, float, bool})


def map_texts(value: Any, on_text: OnText) -> Any:
    """Return a copy of a report with each text replaced by what `on_text` returns for it.

    `value` is a report, None, or a list or tuple of these. Anything else in it raises TypeError.
    """
    if value is None:
        return None
    if type(value) in _SEQUENCES:
        return tuple([map_texts(item, on_text) for item in value])
    return _mapper_of(type(value))(value, on_text)  # type: ignore[arg-type]


def rebuilt(kind: type[Row], values: Sequence[Any], on_text: OnText) -> Row:
    """Do as `map_texts` does for a report that was stored as nested lists, and return it as a `kind` again."""
    row: Row = _mapper_of(kind)(values, on_text)  # type: ignore[arg-type]
    return row


@cache
def _mapper_of(kind: type) -> _Mapper:
    return _mapper(shape_of(kind))


def _mapper(shape: Shape) -> _Mapper:
    match shape:
        case Scalar(kind, role) if kind is str:
            return lambda value, on_text: on_text(value, role)
        case Scalar():
            return _number
        case Nullable(inner):
            mapper = _mapper(inner)
            return lambda value, on_text: None if value is None else mapper(value, on_text)
        case Many(item):
            mapper = _mapper(item)
            return lambda value, on_text: tuple(map(mapper, _sequence(value), repeat(on_text)))
        case Fixed(items):
            return _row_mapper(tuple, items)
        case Named(kind, fields):
            return _row_mapper(kind, fields)


def _row_mapper(kind: type[tuple[Any, ...]], fields: tuple[Shape, ...]) -> _Mapper:
    """Return the mapper for a tuple or a named tuple. It skips empty and whole-number fields, which most are."""
    mappers, size, places = list(map(_mapper, fields)), len(fields), range(len(fields))
    holds_only_numbers = all(mapper is _number for mapper in mappers)

    def mapped(row: Any, on_text: OnText) -> Any:
        if len(row if type(row) is kind or type(row) is list else _sequence(row)) != size:
            raise ValueError(f"{len(row)} values stand where a report has {size}")
        if holds_only_numbers and _NUMBERS.issuperset(map(type, row)):
            return row if type(row) is kind else tuple.__new__(kind, row)
        items = list(row)
        for at in compress(places, row):
            if type(item := items[at]) is not int:
                items[at] = mappers[at](item, on_text)
        return tuple.__new__(kind, items)

    return mapped


def _number(value: Any, _: OnText) -> Any:
    if not isinstance(value, (int, float)):
        raise TypeError(f"a {type(value).__name__} stands where a report has a number")
    return value


def _sequence(value: Any) -> Any:
    if not isinstance(value, _SEQUENCES):
        raise TypeError(f"a {type(value).__name__} stands where a report has a sequence")
    return value
