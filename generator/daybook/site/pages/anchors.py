"""Finds the transcript page that holds each thread's start and each call that can be linked to."""

from collections.abc import Mapping, Sequence

from daybook.render.paths import anchor, transcript_path
from daybook.site.manifest import TranscriptPage


def has_format(page: TranscriptPage, extension: str) -> bool:
    return any(path.endswith(f".{extension}") for path, _ in page.files)


def places_of(session: str, pages: Sequence[TranscriptPage], extension: str) -> dict[str, str]:
    """Map each anchor in a session's transcript to the path of its page, for one format."""
    places: dict[str, str] = {}
    for page in sorted(pages, key=lambda page: page.order):
        if has_format(page, extension):
            path = transcript_path(session, *page.order)
            places.setdefault(anchor("thread", session, page.thread), path)
            if extension == "html":
                places.update(dict.fromkeys(page.anchors, path))
    return places


def places_by_format(
    formats: Sequence[str], pages: Mapping[str, Sequence[TranscriptPage]]
) -> dict[str, dict[str, str]]:
    """Map anchors to page paths for each format. `pages` holds the transcript pages by session id."""
    return {
        name: {key: path for session, own in pages.items() for key, path in places_of(session, own, name).items()}
        for name in formats
    }
