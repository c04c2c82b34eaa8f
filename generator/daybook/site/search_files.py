"""Reads back a site's search files: a day's filters come from its transcripts' files, and a month's from its days'."""

from collections.abc import Iterable
from contextlib import suppress

from daybook.render import scripts
from daybook.site.folder import Folder


def groups_in(folder: Folder, paths: Iterable[str]) -> list[scripts.Group] | None:
    """None if a file is missing or damaged."""
    try:
        return [
            (place, [(str(kind), str(text), str(link)) for kind, text, link in entries if "/" in link])
            for path in paths
            for place, entries in scripts.arguments_of(folder.text(path))[0]
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def filters_by_day(folder: Folder, dates: Iterable[str]) -> dict[str, object]:
    """A day that has none is left out, and every search reads it."""
    filters = {}
    for date in dates:
        with suppress(OSError, ValueError, LookupError, TypeError):
            filters[date] = scripts.arguments_of(folder.text(f"search/{date}.js"))[2]
    return filters
