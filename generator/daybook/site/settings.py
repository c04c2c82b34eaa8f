"""The settings that decide how every page of a site looks, and what it may hold."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from daybook.model.keys import digest_of
from daybook.options.settings import Options
from daybook.pipeline.toolkit import Toolkit, cached_toolkit
from daybook.render.theme_files import theme_digest
from daybook.report.cost.price_list import price_list_digest
from daybook.runtime.fingerprint import code_digest
from daybook.site.manifest import Content, Header

_BUILT_IN_RULES_OF_FORMAT_1 = "b1c8fcd40472f3cc961b"


class SiteSettings(NamedTuple):
    options: Options
    out: Path
    grants: int
    chosen: str  # a digest of what the user chose
    digest: str  # of that, and of daybook's own code, theme and prices

    @property
    def tools(self) -> Toolkit:
        return cached_toolkit(self.options, self.digest)

    def allows(self, grants: int) -> bool:
        return not grants & ~self.grants

    def header(self) -> Header:
        rules = self.options.privacy.rules_digest
        return Header(
            timezone=self.options.zone, settings=self.chosen, rules=rules, built_in_rules=code_digest("privacy")
        )

    def has_rules_of(self, old: Header) -> bool:
        """Whether the user's redaction rules are as they were. Format 1 had one digest for those and the built-in."""
        privacy = self.options.privacy
        both = digest_of(_BUILT_IN_RULES_OF_FORMAT_1, privacy.patterns, privacy.words, privacy.allow, privacy.aliases)
        return old.rules in (privacy.rules_digest, both)


def site_settings(options: Options, out: Path) -> SiteSettings:
    privacy = options.privacy
    content_words = {
        **{Content[name.upper()]: True for name in options.formats},
        Content.PROMPTS: privacy.prompts,
        Content.RECAPS: privacy.recaps,
        Content.TRANSCRIPTS: privacy.transcripts,
        Content.IMAGES: privacy.images,
        Content.UNREDACTED: not privacy.redact,
    }
    grants = sum(grant.value for grant, is_granted in content_words.items() if is_granted)
    labels, theme = options.named_labels, theme_digest(options.theme)
    own_theme = theme if options.theme else ""
    chosen = digest_of(
        options.zone, options.prices, labels, own_theme, privacy.rules_digest, options.filter_digest, grants
    )
    return SiteSettings(options, out, grants, chosen, digest_of(chosen, theme, code_digest(""), price_list_digest()))


_CONTENT_WORDS = {
    Content.HTML: "HTML pages",
    Content.MD: "Markdown files",
    Content.JSON: "JSON files",
    Content.RECAPS: "recaps",
    Content.PROMPTS: "prompts",
    Content.TRANSCRIPTS: "transcripts",
    Content.IMAGES: "images",
    Content.UNREDACTED: "unredacted text",
}


class Visibility(NamedTuple):
    settings: str  # as in the site's manifest
    grants: int
    since: str  # empty for all of time
    sources: Sequence[str]
    projects: Sequence[str]
    excluded: Sequence[str]
    hidden: Sequence[str]  # a digest of each of the user's redaction rules and aliases
    allowed: Sequence[str]

    def beyond(self, other: "Visibility") -> list[str]:
        """What this may show and the other does not, in words. Globs that cannot be compared count as wider."""
        return list(self._beyond(other))

    def _beyond(self, other: "Visibility") -> Iterator[str]:
        yield from content_words(self.grants & ~other.grants)
        if self.since < other.since:
            yield f"days before {other.since}"
        if set(self.sources) - set(other.sources):
            yield "other sources"
        is_within = not other.projects or (self.projects and _covers(other.projects, self.projects))
        if not (is_within and _covers(self.excluded, other.excluded)):
            yield "other projects"
        if set(other.hidden) - set(self.hidden) or set(self.allowed) - set(other.allowed):
            yield "text that a redaction rule or an alias hides"


def content_words(grants: int) -> list[str]:
    return [words for grant, words in _CONTENT_WORDS.items() if grants & grant]


def visibility_of(settings: SiteSettings) -> Visibility:
    options, privacy = settings.options, settings.options.privacy
    rules = {"pattern": privacy.patterns, "word": privacy.words, "alias": privacy.aliases}
    return Visibility(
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
