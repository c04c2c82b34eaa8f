"""The settings that decide how every page of a site looks, and what it may hold."""

from pathlib import Path
from typing import NamedTuple

from daybook.model import VERSION
from daybook.model.keys import digest_of
from daybook.pipeline.kit import Kit, shared_kit
from daybook.pipeline.options import Options
from daybook.render.theme_files import theme_digest
from daybook.report.price_list import price_list_digest
from daybook.site.memory import Grant


class Look(NamedTuple):
    options: Options
    out: Path
    theme: str
    rules: str
    filter: str  # empty when every project is shown
    grants: int
    digest: str

    @property
    def kit(self) -> Kit:
        return shared_kit(self.options, self.theme)

    def allows(self, grants: int) -> bool:
        return not grants & ~self.grants


def look_of(options: Options, out: Path) -> Look:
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
    labels = sorted(label for _, label in options.sources)
    digest = digest_of(
        VERSION, price_list_digest(), options.zone, options.prices, labels, theme, rules, projects, grants
    )
    return Look(options, out, theme, rules, projects, grants, digest)
