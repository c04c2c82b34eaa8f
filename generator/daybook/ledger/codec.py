"""Facts as stored bytes.

A payload is zlib over one line of JSON followed by the packed tables. The JSON maps each non-empty field of
`Facts` to its value, with tuples as arrays, and each table to its size in bytes. Tables are little-endian
64-bit integers, row by row.
"""

import sys
import zlib
from array import array
from dataclasses import fields
from typing import Any, get_args

import orjson

from daybook.model.facts import Facts
from daybook.model.keys import digest_of

_TABLES = ("records", "usage", "calls")
_PLAIN = [field.name for field in fields(Facts) if field.name not in _TABLES]
ROW_TYPES: dict[str, Any] = {
    field.name: row
    for field in fields(Facts)
    for row in get_args(field.type)
    if field.name in _PLAIN and issubclass(row, tuple)
}


def encode(facts: Facts) -> tuple[bytes, str]:
    """The payload, and a digest that does not depend on the zlib in use."""
    tables = [_little_endian(getattr(facts, name).cells).tobytes() for name in _TABLES]
    header = {name: value for name in _PLAIN if (value := getattr(facts, name))}
    header.update(zip(_TABLES, map(len, tables), strict=True))
    data = b"".join([orjson.dumps(header, default=list), b"\n", *tables])
    return zlib.compress(data, 1), digest_of(data)


def decode(payload: bytes) -> Facts:
    data = zlib.decompress(payload)
    start = data.index(b"\n") + 1
    facts = Facts()
    for name, value in orjson.loads(data[:start]).items():
        if name in _TABLES:
            table = getattr(facts, name)
            table.cells.frombytes(memoryview(data)[start : start + value])
            table.cells = _little_endian(table.cells)
            start += value
        else:
            row = ROW_TYPES.get(name)
            setattr(facts, name, [row(*values) for values in value] if row else value)
    return facts


def _little_endian(cells: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        cells = cells[:]
        cells.byteswap()
    return cells
