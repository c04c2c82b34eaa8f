"""Tells when daybook's own code has changed, so that what it derived needs no version number kept by hand."""

from functools import cache
from hashlib import blake2b
from pathlib import Path

from daybook.model import VERSION

_ROOT = Path(__file__).parent.parent


@cache
def code_digest(*packages: str) -> str:
    """Of the source files of packages such as `report` or `readers.claude`, wherever they are installed."""
    hashed = blake2b(VERSION.encode(), digest_size=10)  # all there is to go by in an install without sources
    for package in sorted(packages):
        folder = _ROOT.joinpath(*package.split("."))
        if _ROOT.is_dir() and not folder.is_dir():
            raise ValueError(f"daybook has no package '{package}'")
        # An editor's lock file may be a dangling link with the name of a module.
        for name in sorted(path.relative_to(_ROOT).as_posix() for path in folder.rglob("[!.]*.py")):
            source = (_ROOT / name).read_bytes().replace(b"\r\n", b"\n")
            hashed.update(b"%s %d\n%s" % (name.encode(), len(source), source))
    return hashed.hexdigest()
