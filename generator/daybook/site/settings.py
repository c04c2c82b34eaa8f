"""Works out the settings that decide how a site's pages look and what they may hold.

It also compares what two builds may reveal, so that a wider one can be noticed.
"""

import os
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
    """These are the options of one site's build, with the digests that tell when its pages are out of date."""

    options: Options
    out: Path
    grants: int  # These `Content` flags say what the pages may hold.
    chosen: str  # This is a digest of what the user chose.
    digest: str  # This covers the user's choices and also daybook's own code, theme and prices.

    @property
    def tools(self) -> Toolkit:
        return cached_toolkit(self.options, self.digest)

    def allows(self, content: int) -> bool:
        """Return whether this build permits everything in the given `Content` flags."""
        return not content & ~self.grants

    def header(self) -> Header:
        """Return a new manifest header that records these settings."""
        rules = self.options.privacy.rules_digest
        return Header(
            timezone=self.options.zone, settings=self.chosen, rules=rules, built_in_rules=code_digest("privacy")
        )

    def has_rules_of(self, old: Header) -> bool:
        """Return whether the user's redaction rules are the same as in an earlier manifest.

        Format 1 had a single digest for the user's rules and the built-in ones.
        """
        privacy = self.options.privacy
        both = digest_of(_BUILT_IN_RULES_OF_FORMAT_1, privacy.patterns, privacy.words, privacy.allow, privacy.aliases)
        return old.rules in (privacy.rules_digest, both)


def site_settings(options: Options, out: Path) -> SiteSettings:
    """Work out a site's permitted content and its digests from the options."""
    privacy = options.privacy
    enabled = {
        **{Content[name.upper()]: True for name in options.formats},
        Content.PROMPTS: privacy.prompts,
        Content.RECAPS: privacy.recaps,
        Content.TRANSCRIPTS: privacy.transcripts,
        Content.IMAGES: privacy.images,
        Content.UNREDACTED: not privacy.redact,
    }
    content = sum(flag.value for flag, is_enabled in enabled.items() if is_enabled)
    labels, theme = options.named_labels, theme_digest(options.theme)
    own_theme = theme if options.theme else ""
    chosen = digest_of(
        options.zone, options.prices, labels, own_theme, privacy.rules_digest, options.filter_digest, content
    )
    # Asking git or changing a plan's price redraws the pages, but is no choice that a later build must repeat.
    digest = digest_of(chosen, options.git, options.plans, theme, code_digest(""), price_list_digest())
    return SiteSettings(options, out, content, chosen, digest)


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
    """This describes what a build may reveal: its kinds of content, days, sources, projects and redaction rules."""

    settings: str  # This is the same digest as in the site's manifest.
    grants: int  # This stored key holds the `Content` flags that the build allowed.
    since: str  # This is the first day shown, or empty for all of time.
    sources: Sequence[str]
    projects: Sequence[str]
    excluded: Sequence[str]
    hidden: Sequence[str]  # Each is a digest of one of the user's redaction rules or aliases.
    allowed: Sequence[str]
    git: bool = False
    repos: Sequence[str] = ()
    with_clones: bool = False  # The projects are a client's, and so are taken whole.

    def beyond(self, other: "Visibility") -> list[str]:
        """List, in words, what this may show and the other does not. Globs that cannot be compared count as wider."""
        return list(self._beyond(other))

    def _beyond(self, other: "Visibility") -> Iterator[str]:
        yield from content_words(self.grants & ~other.grants)
        if self.since < other.since:
            yield f"days before {other.since}"
        if set(self.sources) - set(other.sources):
            yield "other sources"
        if self.git and not other.git:
            yield "what git says"
        elif other.git and set(self.repos) - set(other.repos):
            yield "other repositories"
        is_within = not other.projects or (self.projects and _covers(other.projects, self.projects))
        adds_clones = other.projects and self.with_clones and not other.with_clones
        if adds_clones or not (is_within and _covers(self.excluded, other.excluded)):
            yield "other projects"
        if set(other.hidden) - set(self.hidden) or set(self.allowed) - set(other.allowed):
            yield "text that a redaction rule or an alias hides"


def content_words(content: int) -> list[str]:
    """Name each kind of content in the given `Content` flags, for a message to the user."""
    return [words for flag, words in _CONTENT_WORDS.items() if content & flag]


def visibility_of(settings: SiteSettings) -> Visibility:
    """Describe what a build with these settings may reveal."""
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
        options.git,
        sorted({os.path.realpath(path) for path in options.repos}),
        bool(options.client),
    )


def _covers(wider: Sequence[str], narrower: Sequence[str]) -> bool:
    """Return whether the wider globs are certain to match everything that the narrower ones match."""
    return all(
        glob in wider or (not re.search(r"[*?\[/\\]", glob) and any(fnmatch(glob, wide) for wide in wider))
        for glob in narrower
    )
