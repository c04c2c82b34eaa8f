"""Finds a theme's files. A user's folder overrides the default theme one file at a time."""

from importlib import resources
from pathlib import Path

from daybook.model.keys import digest_of

_SUFFIXES = (".html", ".md", ".css", ".js")


def theme_folders(override: Path | None) -> list[Path]:
    default = Path(str(resources.files("daybook.themes")))
    return [override, default] if override else [default]


def theme_digest(override: Path | None) -> str:
    found = {
        path.relative_to(folder).as_posix(): path
        for folder in reversed(theme_folders(override))
        for path in (*folder.glob("*"), *folder.glob("parts/*"))
        if path.suffix in _SUFFIXES and path.is_file()
    }
    return digest_of([(ascii(name), digest_of(path.read_bytes())) for name, path in sorted(found.items())])
