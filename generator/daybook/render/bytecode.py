"""Caches Jinja's compiled templates in a folder that may be deleted, damaged or unwritable."""

import io
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, BinaryIO

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from daybook.model import VERSION
from daybook.model.keys import digest_of


class TemplateCache(FileSystemBytecodeCache):
    def __init__(self, folder: Path, *settings: str) -> None:
        """Keep the cache in `folder`.

        Jinja tells entries apart by a template's path and text, and `settings` lists whatever else changes the compiled
        code.
        """
        super().__init__(str(folder), "template-%s")
        self._settings = settings

    def get_bucket(self, environment: jinja2.Environment, name: str, filename: str | None, source: str) -> Bucket:
        # Versions go into the checksum and not the key, so that an upgrade replaces entries and does not add to them.
        key = digest_of(ascii((name, filename, self._settings)))
        bucket = _CheckedBucket(environment, key, digest_of(VERSION, jinja2.__version__, source))
        with suppress(OSError, zlib.error):
            self.load_bytecode(bucket)
        return bucket

    def set_bucket(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(mode=0o700, parents=True, exist_ok=True)
            self.dump_bytecode(bucket)


class _CheckedBucket(Bucket):
    """A cache entry that is stored as a zlib stream to get its checksum, since Jinja would run damaged code."""

    def load_bytecode(self, f: BinaryIO) -> None:
        super().load_bytecode(io.BytesIO(zlib.decompress(f.read())))

    def write_bytecode(self, f: IO[bytes]) -> None:
        plain = io.BytesIO()
        super().write_bytecode(plain)
        f.write(zlib.compress(plain.getvalue(), zlib.Z_NO_COMPRESSION))
