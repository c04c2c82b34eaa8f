"""Which transcript page holds each thread's start and each marked call."""

from collections.abc import Sequence

from daybook.render.paths import anchor
from daybook.site.manifest import TranscriptPage


def places_of(session: str, pages: Sequence[TranscriptPage], extension: str) -> dict[str, str]:
    places: dict[str, str] = {}
    for page in sorted(pages, key=lambda page: page[:3]):
        if f"{page.path}.{extension}" in page.files:
            places.setdefault(anchor("thread", session, page.thread), page.path)
            if extension == "html":
                places.update(dict.fromkeys(page.anchors, page.path))
    return places
