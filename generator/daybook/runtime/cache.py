"""Caches compiled templates and list prices, which would otherwise cost a daily build half its time.

Nothing from a log is kept in the cache but model names, as hashes. Its folder may be deleted, damaged or unwritable.
"""

import zlib
from contextlib import suppress
from pathlib import Path

import platformdirs

from daybook.model.keys import digest_of
from daybook.runtime.files import write_atomically

_IN_PROCESS: dict[tuple[str, str], bytes] = {}


class CacheFolder:
    """Keeps named, versioned values in the user's cache folder and in memory, and ignores failures of the disk."""

    def __init__(self) -> None:
        self.path = platformdirs.user_cache_path("daybook", appauthor=False)

    def get(self, name: str, version: str) -> bytes | None:
        """Return the value cached under a name, or None if it is missing, damaged or of another version."""
        if (name, version) not in _IN_PROCESS:
            with suppress(OSError, zlib.error):
                stamp, _, data = zlib.decompress(self._file(name).read_bytes()).partition(b"\n")
                if stamp == version.encode():
                    _IN_PROCESS[name, version] = data
        return _IN_PROCESS.get((name, version))

    def put(self, name: str, version: str, data: bytes) -> None:
        _IN_PROCESS[name, version] = data
        with suppress(OSError):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file(name), zlib.compress(b"%s\n%s" % (version.encode(), data), 1))

    def _file(self, name: str) -> Path:
        return self.path / digest_of(ascii(name))
