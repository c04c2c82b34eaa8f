"""Keeps a marker on disk while a site's pages and its manifest may disagree.

A build that finds the marker redraws everything.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

from daybook.site.folder import PRIVATE
from daybook.site.manifest import Content

_MARKER = f"{PRIVATE}/unfinished"
_REVEALING = Content.RECAPS | Content.PROMPTS | Content.TRANSCRIPTS | Content.IMAGES | Content.UNREDACTED


class Unfinished(NamedTuple):
    """This sums up the builds that began to write to a site and did not finish."""

    since_ns: int  # The first of those builds began to write at this time.
    grants: int  # These `Content` flags cover what any of them may have put in a page.


def find_unfinished(root: Path) -> Unfinished | None:
    """Read the site's marker, or return None if no build was left unfinished.

    The marker is a folder with an empty file for each build, named after the `Content` flags that it allowed.
    """
    marker = root / _MARKER
    if marker.is_file():  # Version 0.1.0 left a plain file, which does not say what the build allowed.
        return Unfinished(marker.stat().st_mtime_ns, int(Content.UNREDACTED))
    builds = [path for path in marker.glob("*") if path.name.isdecimal()]
    content = 0
    for path in builds:
        content |= int(path.name)
    return Unfinished(min(path.stat().st_mtime_ns for path in builds), content) if builds else None


def mark_unfinished(root: Path, content: int) -> None:
    """Note on disk that a build which allows these `Content` flags is about to write pages."""
    marker = root / _MARKER
    if not marker.is_file() and not (own := marker / str(content & int(_REVEALING))).exists():
        marker.mkdir(exist_ok=True)
        own.touch()


def mark_finished(root: Path) -> None:
    """Remove the marker, now that the pages and the manifest agree."""
    marker = root / _MARKER
    if marker.is_file():
        marker.unlink()
    else:
        shutil.rmtree(marker)
