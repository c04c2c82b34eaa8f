"""Makes short hashes that stand in for ids and content. They are stored, so they must never change."""

from hashlib import blake2b
from struct import Struct
from typing import Annotated

import orjson

Key = Annotated[int, "key"]
"""A stored `key_of`, which may be any 64-bit number."""

_FRESH = blake2b(digest_size=8).copy  # Copying a hasher is quicker than setting a new one up.
_AS_INTEGER = Struct("<q").unpack


def key_of(text: str) -> int:
    """Hash an id to 64 bits. Among ten million ids, the odds of any clash are 3 in a million."""
    hashed = _FRESH()
    hashed.update(text.encode("utf-8", "replace"))
    key: int = _AS_INTEGER(hashed.digest())[0]
    return key


def digest_of(*parts: object) -> str:
    """Return a short hash of bytes, or of any values that JSON can hold."""
    only = parts[0] if len(parts) == 1 else parts
    data = only if isinstance(only, bytes) else orjson.dumps(only, default=list)
    return blake2b(data, digest_size=10).hexdigest()


def file_key(name: str) -> int:
    return key_of(f"file {name}")


def session_key(session: str) -> int:
    return key_of(f"session {session}")
