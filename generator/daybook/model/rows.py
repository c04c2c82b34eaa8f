"""Packs the facts that exist once per record into tables of integers."""

import sys
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from itertools import repeat
from struct import Struct
from typing import Any, Generic, TypeVar

Row = TypeVar("Row", bound=tuple[int, ...])


@cache
def _packer(width: int) -> Callable[..., bytes]:
    return Struct(f"{width}q").pack


def little_endian(cells: "array[int]") -> "array[int]":
    """Convert integers between this machine's byte order and the little-endian one in which they are stored."""
    if sys.byteorder == "big":
        cells = cells[:]
        cells.byteswap()
    return cells


class Rows(Generic[Row]):
    """Holds named tuples of 64-bit integers in one array, which takes a fifth of the memory of a list of them."""

    def __init__(self, row_type: type[Row]) -> None:
        self._type: Any = row_type
        self._fields: tuple[str, ...] = getattr(row_type, "_fields", ())
        self._pack = _packer(len(self._fields))
        self.cells = array("q")

    def __len__(self) -> int:
        return len(self.cells) // len(self._fields)

    def __iter__(self) -> Iterator[Row]:
        return map(tuple.__new__, repeat(self._type), zip(*[iter(self.cells)] * len(self._fields), strict=True))

    def __getitem__(self, at: int) -> Row:
        width = len(self._fields)
        row: Row = tuple.__new__(self._type, self.cells[at * width : (at + 1) * width])
        return row

    def __setitem__(self, at: int, row: Row) -> None:
        width = len(self._fields)
        self.cells[at * width : (at + 1) * width] = array("q", row)

    def add(self, *row: int) -> None:
        """Append a row given as its fields in order, which is quicker than making the tuple."""
        self.cells.frombytes(self._pack(*row))

    def put(self, at: int, name: str, value: int) -> None:
        """Set one field of the row at this index."""
        self.cells[at * len(self._fields) + self._fields.index(name)] = value

    def column(self, name: str) -> "array[int]":
        """Return a copy of one field's values in all the rows."""
        return self.cells[self._fields.index(name) :: len(self._fields)]
