"""The marker that exists while a site's pages and its manifest may disagree. A build that finds it redraws all."""

import shutil
from pathlib import Path
from typing import NamedTuple

from daybook.site.folder import PRIVATE
from daybook.site.manifest import Content

_MARKER = f"{PRIVATE}/unfinished"
_REVEALING = Content.RECAPS | Content.PROMPTS | Content.TRANSCRIPTS | Content.IMAGES | Content.UNREDACTED


class Unfinished(NamedTuple):
    since_ns: int  # when the first of the builds that did not finish began to write
    grants: int  # what any of them may have put in a page


def find_unfinished(root: Path) -> Unfinished | None:
    """The marker is a folder, with an empty file for each build that is named after its grants."""
    marker = root / _MARKER
    if marker.is_file():  # from 0.1.0, which did not say
        return Unfinished(marker.stat().st_mtime_ns, int(Content.UNREDACTED))
    builds = [path for path in marker.glob("*") if path.name.isdecimal()]
    grants = 0
    for path in builds:
        grants |= int(path.name)
    return Unfinished(min(path.stat().st_mtime_ns for path in builds), grants) if builds else None


def mark_unfinished(root: Path, grants: int) -> None:
    marker = root / _MARKER
    if not marker.is_file() and not (own := marker / str(grants & int(_REVEALING))).exists():
        marker.mkdir(exist_ok=True)
        own.touch()


def mark_finished(root: Path) -> None:
    marker = root / _MARKER
    if marker.is_file():
        marker.unlink()
    else:
        shutil.rmtree(marker)
