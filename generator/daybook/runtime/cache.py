"""Caches compiled templates and list prices, which would otherwise cost a daily build half its time.

Nothing from a log is kept in the cache but model names, as hashes. Its folder may be deleted, damaged or unwritable.
"""

import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from daybook.model.keys import digest_of
from daybook.runtime.files import write_atomically


class CacheFolder(NamedTuple):
    """Keeps named values in a folder, one version of each, and ignores failures of the disk."""

    path: Path

    def get(self, name: str, version: str) -> bytes | None:
        """Return the value cached under a name, or None if it is missing, damaged or of another version."""
        with suppress(OSError, zlib.error):
            stamp, _, data = zlib.decompress(self._file(name).read_bytes()).partition(b"\n")
            if stamp == version.encode():
                return data
        return None

    def put(self, name: str, version: str, data: bytes) -> None:
        """Store a value. It is wrapped in uncompressed zlib for the sake of that format's checksum."""
        with suppress(OSError):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file(name), zlib.compress(b"%s\n%s" % (version.encode(), data), 0))

    def _file(self, name: str) -> Path:
        return self.path / digest_of(ascii(name))


def user_cache() -> CacheFolder:
    """Return daybook's folder in the platform's place for a user's caches."""
    return CacheFolder(platformdirs.user_cache_path("daybook", appauthor=False))
