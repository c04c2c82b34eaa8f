"""Opens a rollout, plain or compressed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from daybook.model.files import SourceFile
from daybook.readers.lines import Lines

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def lines_of(home: str, file: SourceFile) -> Lines:
    path = f"{home}/{file.path}"
    return Lines(path, _decompressing) if path.lower().endswith(".zst") else Lines(path)


@contextmanager
def _decompressing(path: str) -> Iterator[BinaryIO]:
    try:
        with zstd.open(path, "rb") as stream:
            yield cast(BinaryIO, stream)
    except (zstd.ZstdError, EOFError):
        raise OSError(0, "its compression is damaged") from None
