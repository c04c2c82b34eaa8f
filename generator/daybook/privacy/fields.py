"""Takes every text in a report to the gate, each with the role that its field's type gives it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from daybook.model.shapes import Fixed, Many, Named, Nullable, Scalar, Shape, shape_of

OnText = Callable[[str, object], str]  # a text and its role
_Mapper = Callable[[Any, OnText], Any]


def map_texts(value: Any, on_text: OnText) -> Any:
    """`value` is a report, None, or a list or tuple of these. Anything else in it raises TypeError."""
    if value is None:
        return None
    if type(value) in (list, tuple):
        return tuple([map_texts(item, on_text) for item in value])
    return _mapper_of(type(value))(value, on_text)  # type: ignore[arg-type]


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
            return lambda value, on_text: tuple([mapper(one, on_text) for one in _sequence(value)])
        case Fixed(items):
            return _each(tuple, list(map(_mapper, items)))
        case Named(kind, fields):
            return _each(kind._make, list(map(_mapper, fields)))


def _each(make: Callable[[list[Any]], Any], mappers: list[_Mapper]) -> _Mapper:
    def mapped(row: Any, on_text: OnText) -> Any:
        pairs = zip(mappers, _sequence(row), strict=True)
        return make([item if not item or type(item) is int else mapper(item, on_text) for mapper, item in pairs])

    return mapped


def _number(value: Any, _: OnText) -> Any:
    if not isinstance(value, int | float):
        raise TypeError(f"a {type(value).__name__} stands where a report has a number")
    return value


def _sequence(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        raise TypeError(f"a {type(value).__name__} stands where a report has a sequence")
    return value
