"""Finds a theme's files. A user's folder overrides the default theme one file at a time."""

import os
import re
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from daybook.model.keys import digest_of

_TOOL_FOLDERS = ("__pycache__", "node_modules")
_MARKS_OF_OUTPUT = (".daybook", "pyvenv.cfg")  # These mark a site and a virtual environment.
_LARGEST_READ = 1024 * 1024
_REFERENCE = re.compile(rb"""\{%[-+]?\s*(?:include|import|from|extends)\s+["']([^"'\0]+)["']""")


def theme_folders(override: Path | None) -> list[Path]:
    """Return the folders in which to look for a theme's files, the user's first."""
    default = Path(import_module("daybook.themes").__path__[0])
    return [override, default] if override else [default]


def part_names(formats: Collection[str]) -> list[str]:
    """List the default theme's files of macros in the given formats. They hold most of its template code."""
    parts = (theme_folders(None)[0] / "parts").iterdir()
    return sorted(f"parts/{part.name}" for part in parts if part.suffix.removeprefix(".") in formats)


def theme_digest(override: Path | None) -> str:
    """Return a hash that changes when any file of the theme does.

    What tools keep in the folder, such as `.git`, is large or changes by itself, so it counts only where a template
    names it.
    """
    folders = theme_folders(override)
    digests: dict[str, str] = {}
    names = [name for folder in folders for name in _file_names(folder, digests)]
    while names:
        name = names.pop()
        if name not in digests:
            content = next((found for folder in folders if (found := _content(folder / name)) is not None), b"")
            digests[name] = digest_of(content)
            names += map(os.fsdecode, _REFERENCE.findall(content))
    return digest_of(ascii(sorted(digests.items())))


def _file_names(root: Path, repeats: dict[str, str]) -> Iterator[str]:
    """Yield the names of the files under `root`, following symlinks but entering no folder twice.

    Each further name of a folder is added to `repeats`, mapped to its first name.
    """
    real_root = Path(os.path.realpath(root))
    entered = dict.fromkeys(real_root.parents, "..")
    for parent, folders, files in os.walk(root, followlinks=True):
        name, real = Path(parent).relative_to(root).as_posix(), Path(os.path.realpath(parent))
        if real in entered:
            repeats[f"{name}/"] = entered[real]
            folders.clear()
            continue
        entered[real] = name
        folders[:] = sorted(folder for folder in folders if not _belongs_to_a_tool(Path(parent, folder)))
        yield from (f"{name}/{file}".removeprefix("./") for file in files if not file.startswith("."))


def _belongs_to_a_tool(folder: Path) -> bool:
    is_output = any(os.path.exists(folder / mark) for mark in _MARKS_OF_OUTPUT)
    return is_output or folder.name.startswith(".") or folder.name in _TOOL_FOLDERS


def _content(path: Path) -> bytes | None:
    """Return a file's bytes, or None if it is not a readable file.

    A large file is more likely a mock-up or a font than a template, so its size and time stand in for it.
    """
    with suppress(OSError):
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            is_large = status.st_size > _LARGEST_READ
            return b"%d %d" % (status.st_size, status.st_mtime_ns) if is_large else path.read_bytes()
    return None
