"""A packed table of integers, for the facts that exist once per record."""

from array import array
from collections.abc import Iterator
from itertools import repeat
from typing import Any, Generic, TypeVar

Row = TypeVar("Row", bound=tuple[int, ...])


class Rows(Generic[Row]):
    """Named tuples of 64-bit integers in one array: a fifth of the memory of a list of them."""

    def __init__(self, row_type: type[Row], data: bytes = b"") -> None:
        self._type: Any = row_type
        self._fields: tuple[str, ...] = getattr(row_type, "_fields", ())
        self.cells = array("q", data)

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

    def append(self, row: Row) -> None:
        self.cells.extend(row)

    def column(self, name: str) -> "array[int]":
        return self.cells[self._fields.index(name) :: len(self._fields)]
