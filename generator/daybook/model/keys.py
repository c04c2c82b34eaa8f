"""Short stand-ins for ids and content. They are stored, so they must never change."""

from hashlib import blake2b

import orjson


def key_of(text: str) -> int:
    """64 bits of an id: among ten million ids, the odds of any clash are 3 in a million."""
    return int.from_bytes(blake2b(text.encode("utf-8", "replace"), digest_size=8).digest(), "little", signed=True)


def digest_of(*parts: object) -> str:
    """A fingerprint of bytes, or of any values that JSON can hold."""
    only = parts[0] if len(parts) == 1 else parts
    data = only if isinstance(only, bytes) else orjson.dumps(only, default=list)
    return blake2b(data, digest_size=10).hexdigest()


def file_key(name: str) -> int:
    return key_of(f"file {name}")


def session_key(session: str) -> int:
    return key_of(f"session {session}")
