"""Streams the JSON records of a file, whatever damage it has."""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import Any, BinaryIO

import orjson

from daybook.readers.fields import Json

LINE_LIMIT = 256 * 1024 * 1024
SIDE_FILE_LIMIT = 16 * 1024 * 1024
_CHUNK = 1024 * 1024
_ESCAPES = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


def parse(data: bytes) -> Any:
    """Decode JSON, repairing a bad encoding if need be. Raises `orjson.JSONDecodeError`."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # orjson refuses a byte order mark, bytes that are not UTF-8, and half of a surrogate pair.
        decoded = data.decode("utf-8-sig", "replace")
        return orjson.loads(_ESCAPES.sub(lambda match: "\ufffd" if match[1] else match[0], decoded))


def read_side_file(path: str) -> bytes:
    """Return the bytes of a small file beside the logs, such as a task. Raises OSError if it is too large."""
    with open(path, "rb") as stream:
        if os.fstat(stream.fileno()).st_size > SIDE_FILE_LIMIT:
            raise OSError("too large")
        return stream.read()


def parse_or_none(data: bytes) -> Any:
    """Decode JSON, or return None if it is invalid or half written."""
    try:
        return parse(data)
    except orjson.JSONDecodeError:
        return None


def has_string_starting(path: str, prefix: str) -> bool:
    """Return whether a file has a JSON string that starts so, without parsing it. An unreadable file has none."""
    wanted, carried = f'"{prefix}'.encode("utf-8", "replace"), b""
    with suppress(OSError), open(path, "rb") as stream:
        while chunk := stream.read(1 << 20):
            if wanted in carried + chunk:
                return True
            carried = chunk[-len(wanted) :]
    return False


def _open_plain(path: str) -> BinaryIO:
    return open(path, "rb", buffering=256 * 1024)


class Lines:
    """Iterates over a log's records, and counts the lines that hold none."""

    def __init__(
        self,
        path: str,
        opener: Callable[[str], AbstractContextManager[BinaryIO]] = _open_plain,
        ignored: tuple[bytes, ...] = (),
    ) -> None:
        """Prepare to read a file. A whole line that opens with one of `ignored` is counted, and not parsed."""
        self.path, self._opener, self._ignored = path, opener, ignored
        self.total = self.malformed = self.refused = 0
        self.checksum = 0  # CRC-32 of the bytes so far
        self.unfinished = b""  # a last line with no end, which is taken to be still being written

    def __iter__(self) -> Iterator[Json]:
        with self._opener(self.path) as stream:
            while line := stream.readline(_CHUNK):
                self.checksum = zlib.crc32(line, self.checksum)
                if len(line) == _CHUNK and not line.endswith(b"\n") and not (line := self._long_line(stream)):
                    self.total += 1
                    self.refused += 1
                    continue
                if line.startswith(self._ignored) and line.endswith(b"}\n"):
                    self.total += 1
                    continue
                try:
                    record = parse(line)
                except orjson.JSONDecodeError as error:
                    self._count_unparsed(line, too_deep="depth" in error.msg)
                    continue
                self.total += 1
                if type(record) is dict:
                    yield record
                else:
                    self.malformed += 1

    def _count_unparsed(self, line: bytes, *, too_deep: bool) -> None:
        if too_deep:
            self.total += 1
            self.refused += 1
        elif not line.endswith(b"\n"):
            self.unfinished = line
        elif line.removeprefix(b"\xef\xbb\xbf").strip():
            self.total += 1
            self.malformed += 1

    def _long_line(self, stream: BinaryIO) -> bytes:
        """Read a very long line after measuring it. If it is past the limit, skip it and return no bytes."""
        start = stream.tell() - _CHUNK
        while piece := stream.readline(_CHUNK):
            self.checksum = zlib.crc32(piece, self.checksum)
            if piece.endswith(b"\n"):
                break
        size = stream.tell() - start
        if size > LINE_LIMIT:
            return b""
        stream.seek(start)
        return stream.read(size)
