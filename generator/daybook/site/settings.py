"""The settings that decide how every page of a site looks, and what it may hold."""

from pathlib import Path
from typing import NamedTuple

from daybook.model.fingerprint import code_digest
from daybook.model.keys import digest_of
from daybook.options.settings import Options
from daybook.pipeline.toolkit import Toolkit, cached_toolkit
from daybook.render.theme_files import theme_digest
from daybook.report.price_list import price_list_digest
from daybook.site.manifest import Grant, Header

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
    granted = {
        **{Grant[name.upper()]: True for name in options.formats},
        Grant.PROMPTS: privacy.prompts,
        Grant.RECAPS: privacy.recaps,
        Grant.TRANSCRIPTS: privacy.transcripts,
        Grant.IMAGES: privacy.images,
        Grant.UNREDACTED: not privacy.redact,
    }
    grants = sum(grant.value for grant, is_granted in granted.items() if is_granted)
    labels, theme = options.named_labels, theme_digest(options.theme)
    own_theme = theme if options.theme else ""
    chosen = digest_of(
        options.zone, options.prices, labels, own_theme, privacy.rules_digest, options.filter_digest, grants
    )
    return SiteSettings(options, out, grants, chosen, digest_of(chosen, theme, code_digest(""), price_list_digest()))
