"""Facts as stored bytes.

A payload is zlib over one line of JSON followed by the packed tables. The JSON maps each non-empty field of
`Facts` to its value, with tuples as arrays, and each table to its size in bytes. Tables are little-endian
64-bit integers, row by row.
"""

import sys
import zlib
from array import array
from dataclasses import fields
from hashlib import blake2b
from typing import Any, get_args

import orjson

from daybook.model.facts import Facts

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
    tables = [memoryview(_little_endian(getattr(facts, name).cells)) for name in _TABLES]
    header = {name: value for name in _PLAIN if (value := getattr(facts, name))}
    header.update((name, table.nbytes) for name, table in zip(_TABLES, tables, strict=True))
    packer, hashed, pieces = zlib.compressobj(1), blake2b(digest_size=10), []
    for part in (
        memoryview(orjson.dumps(header, default=list) + b"\n"),
        *tables,
    ):  # never joined: a giant log's tables are large
        hashed.update(part)
        pieces.append(packer.compress(part))
    return b"".join([*pieces, packer.flush()]), hashed.hexdigest()


def decode(payload: bytes) -> Facts:
    data = zlib.decompress(payload)
    start = data.index(b"\n") + 1
    facts = Facts()
    for name, value in orjson.loads(memoryview(data)[:start]).items():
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
