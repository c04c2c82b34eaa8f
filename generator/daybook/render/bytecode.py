"""Caches Jinja's compiled templates. Jinja's own cache would run damaged code, and is slower to load."""

import marshal
import sys

import jinja2
from jinja2.bccache import Bucket, BytecodeCache

from daybook.model import VERSION
from daybook.model.keys import digest_of
from daybook.runtime.cache import CacheFolder


class TemplateCache(BytecodeCache):
    def __init__(self, folder: CacheFolder, set_up: str, *settings: object) -> None:
        """Keep the cache in `folder`.

        Compiled code depends on more than a template's path and text. `set_up` is a digest of daybook's code that
        configures Jinja, and `settings` lists the choices that may differ from one run to the next.
        """
        self._folder, self._set_up, self._settings = folder, set_up, settings

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return repr((name, filename, self._settings))

    def get_source_checksum(self, source: str) -> str:
        # Versions go into the checksum and not the key, so that an upgrade replaces entries and does not add to them.
        return digest_of(VERSION, jinja2.__version__, sys.version, self._set_up, source)

    def load_bytecode(self, bucket: Bucket) -> None:
        if code := self._folder.get(bucket.key, bucket.checksum):
            bucket.code = marshal.loads(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._folder.put(bucket.key, bucket.checksum, marshal.dumps(bucket.code))
