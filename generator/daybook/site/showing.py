"""What a build's options let into a site, in a form that can be stored and compared."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from typing import NamedTuple

from daybook.model.keys import digest_of
from daybook.site.manifest import Grant
from daybook.site.settings import SiteSettings

_GRANTED = {
    Grant.HTML: "HTML pages",
    Grant.MD: "Markdown files",
    Grant.JSON: "JSON files",
    Grant.RECAPS: "recaps",
    Grant.PROMPTS: "prompts",
    Grant.TRANSCRIPTS: "transcripts",
    Grant.IMAGES: "images",
    Grant.UNREDACTED: "unredacted text",
}


class Showing(NamedTuple):
    settings: str  # as in the site's manifest
    grants: int
    since: str  # empty for all of time
    sources: Sequence[str]
    projects: Sequence[str]
    excluded: Sequence[str]
    hidden: Sequence[str]  # a digest of each of the user's redaction rules and aliases
    allowed: Sequence[str]

    def beyond(self, other: "Showing") -> list[str]:
        """What this may show and the other does not, in words. Globs that cannot be compared count as wider."""
        return list(self._beyond(other))

    def _beyond(self, other: "Showing") -> Iterator[str]:
        yield from granted(self.grants & ~other.grants)
        if self.since < other.since:
            yield f"days before {other.since}"
        if set(self.sources) - set(other.sources):
            yield "other sources"
        is_within = not other.projects or (self.projects and _covers(other.projects, self.projects))
        if not (is_within and _covers(self.excluded, other.excluded)):
            yield "other projects"
        if set(other.hidden) - set(self.hidden) or set(self.allowed) - set(other.allowed):
            yield "text that a redaction rule or an alias hides"


def granted(grants: int) -> list[str]:
    return [words for grant, words in _GRANTED.items() if grants & grant]


def showing(settings: SiteSettings) -> Showing:
    options, privacy = settings.options, settings.options.privacy
    rules = {"pattern": privacy.patterns, "word": privacy.words, "alias": privacy.aliases}
    return Showing(
        settings.chosen,
        settings.grants,
        options.range.since,
        sorted({*(source.home for source in options.named), *(file.path for file in options.shared)}),
        options.projects,
        options.excluded,
        [digest_of(kind, rule) for kind, listed in rules.items() for rule in listed],
        list(map(digest_of, privacy.allow)),
    )


def _covers(wider: Sequence[str], narrower: Sequence[str]) -> bool:
    return all(
        glob in wider or (not re.search(r"[*?\[/\\]", glob) and any(fnmatch(glob, wide) for wide in wider))
        for glob in narrower
    )
