"""Which transcript page holds each thread's start and each marked call."""

from collections.abc import Sequence

from daybook.render.paths import anchor, transcript_path
from daybook.site.manifest import TranscriptPage


def has_format(page: TranscriptPage, extension: str) -> bool:
    return any(path.endswith(f".{extension}") for path, _ in page.files)


def places_of(session: str, pages: Sequence[TranscriptPage], extension: str) -> dict[str, str]:
    places: dict[str, str] = {}
    for page in sorted(pages, key=lambda page: page.order):
        if has_format(page, extension):
            path = transcript_path(session, *page.order)
            places.setdefault(anchor("thread", session, page.thread), path)
            if extension == "html":
                places.update(dict.fromkeys(page.anchors, path))
    return places
