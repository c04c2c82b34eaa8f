"""Tells when daybook's own code has changed, so that what it derived needs no version number kept by hand."""

import os
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from pathlib import Path

from daybook.model import VERSION

_ROOT = Path(__file__).parent.parent


@cache
def code_digest(*packages: str) -> str:
    """Hash the source files of packages such as `report` or `readers.claude`, wherever they are installed."""
    hashed = blake2b(VERSION.encode(), digest_size=10)  # An install without sources has only its version.
    for package in sorted(packages):
        folder = _ROOT.joinpath(*package.split("."))
        if _ROOT.is_dir() and not folder.is_dir():
            raise ValueError(f"daybook has no package '{package}'")
        hashed.update(b"".join(map(_module_digest, sorted(_modules(folder)))))
    return hashed.hexdigest()


@cache
def _module_digest(name: str) -> bytes:
    """Hash a source file with its name. Line ends do not count, since git may change them."""
    with open(f"{_ROOT}/{name}", "rb", buffering=0) as stream:
        source = stream.read()
    return blake2b(b"%s\n%s" % (name.encode(), source.replace(b"\r", b"")), digest_size=16).digest()


def _modules(folder: Path) -> Iterator[str]:
    """Yield the paths of the Python files under a folder, relative to the `daybook` package.

    Hidden files are skipped, since an editor's lock file may be a dangling link with the name of a module.
    """
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if name != "__pycache__")
        inside = Path(parent).relative_to(_ROOT).as_posix()
        yield from (f"{inside}/{name}" for name in names if name.endswith(".py") and not name.startswith("."))
