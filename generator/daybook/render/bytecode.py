"""Caches Jinja's compiled templates. Jinja's own cache would run damaged code, and is three times slower to load."""

import marshal
import sys

import jinja2
from jinja2.bccache import Bucket, BytecodeCache

from daybook.model import VERSION
from daybook.model.keys import digest_of
from daybook.runtime.cache import CacheFolder


class TemplateCache(BytecodeCache):
    def __init__(self, folder: CacheFolder, *settings: object) -> None:
        """Keep the cache in `folder`.

        Jinja tells entries apart by a template's path and text, and `settings` lists whatever else changes the compiled
        code.
        """
        self._folder, self._settings = folder, settings

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return repr((name, filename, self._settings))

    def get_source_checksum(self, source: str) -> str:
        # Versions go into the checksum and not the key, so that an upgrade replaces entries and does not add to them.
        return digest_of(VERSION, jinja2.__version__, sys.version, source)

    def load_bytecode(self, bucket: Bucket) -> None:
        if code := self._folder.get(bucket.key, bucket.checksum):
            bucket.code = marshal.loads(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._folder.put(bucket.key, bucket.checksum, marshal.dumps(bucket.code))
