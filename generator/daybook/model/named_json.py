"""Stores named tuples as JSON objects, leaving out each field that has its default value.

A field can therefore be added anywhere if it has a default, which is None where older data must not read as zero.
Reading checks every value, since a stored file may have been edited, or have come from someone else.
"""

from collections.abc import Callable
from datetime import date
from functools import cache
from operator import call
from typing import Any, TypeVar

import orjson

from daybook.model.shapes import Fixed, Many, Named, Nullable, Scalar, Shape, shape_of
from daybook.model.text import DATE, OwnWords

Row = TypeVar("Row")
_Parser = Callable[[Any], Any]
_LARGEST = 10**13  # above any count, and as milliseconds a time that every platform can spell
_YEARS = range(1969, 2300)  # those that such times fall in, in any zone
_NO_DEFAULT, _UNKNOWN = object(), object()
_MISFIT = "a value has the wrong type or size"


class NewerDataError(Exception):
    """The data has a version or a field that this daybook does not know, and would lose."""


def to_json(row: object) -> bytes:
    """Encode a row as one line. Appending the line end also trims the spare memory of orjson's result."""
    return orjson.dumps(row, default=as_object) + b"\n"


def as_object(row: Any) -> dict[str, Any]:
    """Turn a named tuple into a dict of the fields that do not have their default values."""
    fields = zip(row._fields, row, _defaults(row.__class__), strict=True)
    return {
        name: value
        for name, value, default in fields
        if value != default and not (isinstance(default, tuple) and _is_alike(value, default))
    }


def _is_alike(value: Any, default: tuple[Any, ...]) -> bool:
    """Return whether a value differs from its default only in having an empty list for an empty tuple."""
    if len(value) != len(default):
        return False
    return all(one == other or (one == [] and other == ()) for one, other in zip(value, default, strict=True))


@cache
def _defaults(kind: Any) -> list[object]:
    return [kind._field_defaults.get(name, _NO_DEFAULT) for name in kind._fields]


def from_json(kind: type[Row], value: object) -> Row:
    """Make a row of parsed JSON. Raise ValueError if it does not fit, and NewerDataError at an unknown field."""
    row: Row = _parser_of(kind)(value)  # type: ignore[arg-type]
    return row


@cache
def _parser_of(kind: type) -> _Parser:
    return _parser(shape_of(kind))


def _parser(shape: Shape) -> _Parser:
    match shape:
        case Scalar(kind, role):
            return _date if role == "date" else _key if role == "key" else _SCALARS[kind]
        case Nullable(inner):
            parse = _parser(inner)
            return lambda value: None if value is None else parse(value)
        case Many(item):
            parse = _parser(item)
            return lambda value: tuple(map(parse, _checked(value, type(value) is list)))
        case Fixed(items):
            parsers, size = list(map(_parser, items)), len(items)
            return lambda value: tuple(map(call, parsers, _checked(value, type(value) is list and len(value) == size)))
        case Named(kind, fields):
            return _row_parser(kind, dict(zip(kind._fields, map(_parser, fields), strict=True)))


def _row_parser(kind: Any, parsers: dict[str, _Parser]) -> _Parser:
    defaults, required = _defaults(kind), parsers.keys() - kind._field_defaults.keys()
    fields = {name: (at, parse_field) for at, (name, parse_field) in enumerate(parsers.items())}

    def parse(value: Any) -> Any:
        row = defaults.copy()
        for name, item in _checked(value, type(value) is dict).items():
            if name not in fields:
                raise NewerDataError
            at, parse_field = fields[name]
            row[at] = parse_field(item)
        if not required <= value.keys():
            raise ValueError("a field is missing")
        return tuple.__new__(kind, row)

    return parse


def _checked(value: Any, is_right: bool) -> Any:
    if not is_right:
        raise ValueError(_MISFIT)
    return value


def _date(value: Any) -> Any:
    if value != "":
        _checked(value, type(value) is str and bool(DATE.fullmatch(value)))
        _checked(value, date.fromisoformat(value).year in _YEARS)
    return value


def _key(value: Any) -> Any:
    return _checked(value, type(value) is int and -(2**63) <= value < 2**63)


def _text(value: Any) -> Any:
    if type(value) is not str:
        raise ValueError(_MISFIT)
    return value


def _count(value: Any) -> Any:
    if type(value) is not int or not 0 <= value < _LARGEST:
        raise ValueError(_MISFIT)
    return value


_SCALARS: dict[type, _Parser] = {
    str: _text,
    int: _count,
    bool: lambda value: _checked(value, type(value) is bool),
    float: lambda value: float(_checked(value, type(value) in (int, float) and 0 <= value < _LARGEST)),
}


def known_part(kind: type, value: Any) -> Any:
    """Return parsed JSON without the fields and words that this daybook does not know, ready for `from_json`.

    A row that cannot do without an unknown word is left out of its list. Damage stays, for `from_json` to find.
    """
    return _known(shape_of(kind), value)


def _known(shape: Shape, value: Any) -> Any:
    match shape:
        case Scalar(role=OwnWords(words, is_open=False)) if type(value) is str and value and value not in words:
            return _UNKNOWN
        case Nullable(inner):
            return _known(inner, value)
        case Many(item) if type(value) is list and not isinstance(item, Fixed):
            return [known for one in value if (known := _known(item, one)) is not _UNKNOWN]
        case Named(kind, shapes) if type(value) is dict:
            fields = dict(zip(kind._fields, shapes, strict=True))
            row = {name: _known(fields[name], item) for name, item in value.items() if name in fields}
            if any(item is _UNKNOWN and kind._field_defaults.get(name) != "" for name, item in row.items()):
                return _UNKNOWN
            return {name: item for name, item in row.items() if item is not _UNKNOWN}
    return value
