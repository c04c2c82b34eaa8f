"""The settings that decide how every page of a site looks, and what it may hold."""

from pathlib import Path
from typing import NamedTuple

from daybook.model import VERSION
from daybook.model.keys import digest_of
from daybook.options.settings import Options
from daybook.pipeline.toolkit import Toolkit, shared_toolkit
from daybook.render.theme_files import theme_digest
from daybook.report.price_list import price_list_digest
from daybook.site.manifest import Grant


class SiteSettings(NamedTuple):
    options: Options
    out: Path
    theme: str
    rules: str
    filter: str  # empty when every project is shown
    grants: int
    digest: str

    @property
    def tools(self) -> Toolkit:
        return shared_toolkit(self.options, self.theme)

    def allows(self, grants: int) -> bool:
        return not grants & ~self.grants


def site_settings(options: Options, out: Path) -> SiteSettings:
    privacy = options.privacy
    granted = {
        **{Grant[name.upper()]: True for name in options.formats},
        Grant.PROMPTS: privacy.prompts,
        Grant.TRANSCRIPTS: privacy.transcripts,
        Grant.IMAGES: privacy.images,
        Grant.UNREDACTED: not privacy.redact,
    }
    grants = sum(grant.value for grant, is_granted in granted.items() if is_granted)
    theme, rules = theme_digest(options.theme), privacy.rules_digest
    projects = digest_of(options.projects, options.excluded) if options.projects or options.excluded else ""
    labels = sorted(options.labels.values())
    digest = digest_of(
        VERSION, price_list_digest(), options.zone, options.prices, labels, theme, rules, projects, grants
    )
    return SiteSettings(options, out, theme, rules, projects, grants, digest)
