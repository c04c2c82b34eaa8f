"""Encodes facts as the bytes that the ledger stores, and decodes them again.

A payload is zlib over two lines of JSON, followed by the packed tables:

    {"format":2,"layout":{"checksum":[],"calls":["key","at","tool","ran","failed"]},"unknown":["calls.failed"]}
    [{"session":"5d1e","titles":[[3,"Fix the cart",0]],"checksum":907060870},{"records":80,"usage":0,"calls":40}]

The first line names every field and column. To keep small payloads small, it gives only what differs from
`FIRST_LAYOUT`, with null for a field that is no more. `unknown` is what has a place in the layout but was never
collected. The second line has the fields that are not empty, with tuples as arrays, and then each table's size in
bytes. Tables are little-endian 64-bit integers, row by row.

0.1.0 wrote no first line, and one object for both halves of the second.
"""

import io
import zlib
from array import array
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, get_origin

import orjson

from daybook.ledger.first_layout import FIRST_LAYOUT, FIRST_TABLES
from daybook.model.errors import DaybookError
from daybook.model.facts import Facts
from daybook.model.layout import Layout, fields_of, layout_of, names_in
from daybook.model.rows import little_endian

FORMAT = 2
_OPENING = b'{"format":'
_CELL_BYTES = 8
_PIECE_BYTES = 1 << 16


class _Stored(NamedTuple):
    """Holds what a payload's first line says: the layout of its fields, and which facts were never collected."""

    layout: Layout
    unknown: frozenset[str]


class _Decompressor(io.RawIOBase):
    """Reads a payload as a file, decompressing a piece at a time, so that a giant log's tables are held only once."""

    def __init__(self, payload: bytes) -> None:
        self._payload, self._zlib = io.BytesIO(payload), zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not (data or self._zlib.eof):
            piece = self._zlib.unconsumed_tail or self._payload.read(_PIECE_BYTES)
            data = self._zlib.decompress(piece, len(buffer))
            if not (piece or data or self._zlib.eof):
                raise zlib.error("the payload was cut short")
        buffer[: len(data)] = data
        return len(data)


class Codec:
    """Encodes facts as bytes, and decodes them even if they were stored with other fields or columns."""

    def __init__(self, facts_type: type[Facts]) -> None:
        self._type, self._fields = facts_type, fields_of(facts_type)
        self._tables = [name for name, field in self._fields.items() if field.is_table]
        self._plain = [name for name in self._fields if name not in self._tables and name != "checksum"]
        # An empty value is left out, unless the field's default would then take its place.
        self._always = {name for name in self._plain if getattr(facts_type(), name)}
        layout = layout_of(facts_type)
        self._names = frozenset(names_in(layout))
        self._changes = {
            name: layout.get(name) for name in {**FIRST_LAYOUT, **layout} if layout.get(name) != FIRST_LAYOUT.get(name)
        }
        # Parsed first lines are cached, since a ledger has only a few different ones.
        self._first_lines = {b"": self._describe(FIRST_LAYOUT, ())}

    def encode(self, facts: Facts) -> tuple[bytes, str]:
        """Return the facts as stored bytes, and a digest that depends neither on zlib nor on the file's checksum."""
        tables = {name: memoryview(little_endian(getattr(facts, name).cells)) for name in self._tables}
        sizes = {name: table.nbytes for name, table in tables.items()}
        values = {name: value for name in self._plain if (value := getattr(facts, name)) or name in self._always}
        first_line = _line({"format": FORMAT, "layout": self._changes, "unknown": sorted(facts.unknown)})
        hashed, packer = blake2b(first_line + _line([values, sizes]), digest_size=10), zlib.compressobj(1)
        pieces = [packer.compress(first_line + _line([{**values, "checksum": facts.checksum}, sizes]))]
        for table in tables.values():  # They are never joined, since a giant log's tables are large.
            hashed.update(table)
            pieces.append(packer.compress(table))
        return b"".join([*pieces, packer.flush()]), hashed.hexdigest()

    def decode(self, payload: bytes) -> Facts:
        """Return the facts in a payload of this or any earlier release. Raise zlib.error if it is damaged."""
        stream = io.BufferedReader(_Decompressor(payload))
        try:
            facts = self._read(stream)
        except Exception:
            # Damage must be reported as that even if it broke the JSON first. The stream cannot be asked, since a
            # failure may have cost it a piece, and then a sound payload would seem damaged.
            zlib.decompress(payload)
            raise
        stream.read()  # This checks the checksum, which comes last.
        return facts

    def _read(self, stream: io.BufferedIOBase) -> Facts:
        line = stream.readline()
        if line.startswith(_OPENING):
            stored = self._first_lines.get(line) or self._read_first_line(line)
            values, sizes = orjson.loads(stream.readline())
        else:
            stored, values = self._first_lines[b""], orjson.loads(line)
            sizes = {name: values.pop(name) for name in FIRST_TABLES}
        facts = self._type(unknown=stored.unknown)
        for name, value in values.items():
            if field := self._fields.get(name):
                setattr(facts, name, _rows(field.row, stored.layout[name], value) if field.row else value)
        for name, size in sizes.items():
            cells = array("q", [0]) * (size // _CELL_BYTES)
            stream.readinto(cells)
            if size and (field := self._fields.get(name)):
                getattr(facts, name).cells = _cells(field.row, stored.layout[name], little_endian(cells))
        return facts

    def _read_first_line(self, line: bytes) -> _Stored:
        said = orjson.loads(line)
        if said["format"] > FORMAT:
            raise DaybookError("the ledger has facts from a newer daybook: upgrade, or name another with --ledger")
        changed = {**FIRST_LAYOUT, **said["layout"]}
        layout = {name: tuple(columns) for name, columns in changed.items() if columns is not None}
        self._first_lines[line] = stored = self._describe(layout, said["unknown"])
        return stored

    def _describe(self, layout: Layout, unknown: Sequence[str]) -> _Stored:
        """Pair a stored layout with the names of today's fields and columns for which it has no values."""
        return _Stored(layout, self._names - set(names_in(layout)).difference(unknown))


def _line(value: object) -> bytes:
    return orjson.dumps(value, default=list, option=orjson.OPT_APPEND_NEWLINE)


def _rows(row: Any, columns: Sequence[str], stored: list[list[Any]]) -> list[Any]:
    """Turn stored lists into named tuples, matching columns by name and filling in those that were not stored."""
    if columns == row._fields:
        return list(map(row._make, stored))
    blanks = {name: _blank(row, name) for name in row._fields if name not in columns}
    kept = [(name, at) for at, name in enumerate(columns) if name in row._fields]
    return [row(**blanks, **{name: values[at] for name, at in kept}) for values in stored]


def _cells(row: Any, columns: Sequence[str], stored: "array[int]") -> "array[int]":
    """Rearrange a stored table of integers, matching columns by name and filling in those that were not stored."""
    if columns == row._fields:
        return stored
    cells = array("q", [_blank(row, name) for name in row._fields]) * (len(stored) // len(columns))
    for at, name in enumerate(row._fields):
        if name in columns:
            cells[at :: len(row._fields)] = stored[columns.index(name) :: len(columns)]
    return cells


def _blank(row: Any, name: str) -> Any:
    """Return the value for a column that was never collected: its default, or else the empty value of its type."""
    if name in row._field_defaults:
        return row._field_defaults[name]
    annotation: Callable[[], object] = row.__annotations__[name]
    return () if get_origin(annotation) is Sequence else annotation()


_CODEC = Codec(Facts)
encode, decode = _CODEC.encode, _CODEC.decode
