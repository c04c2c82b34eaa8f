"""The build, from logs to site."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daybook.model.errors import BuildWarning, DaybookError
from daybook.model.running import Progress
from daybook.options.config import expanded
from daybook.options.settings import options_from
from daybook.pipeline.catalog import open_catalog
from daybook.report.sums import total_spend
from daybook.site.drawing import check_out, draw_site, holding, is_unfinished
from daybook.site.manifest import Manifest, recall
from daybook.site.pages import redactions_in
from daybook.site.plan import plan_site
from daybook.site.settings import site_settings


@dataclass(frozen=True)
class BuildResult:
    """The whole site after a build. `warnings` and `notes` are about this run."""

    out: Path
    days: list[str]
    sessions: int
    cost_usd: float
    files_written: int
    files_removed: int
    redactions: int
    warnings: list[BuildWarning]
    notes: list[str]


def build_site(settings: Mapping[str, Any], progress: Progress) -> BuildResult:
    out, clean = expanded(settings.get("out", "daybook-site")).absolute(), bool(settings.get("clean"))
    options = options_from(settings, site_zone="UTC")  # everything is checked before anything is written
    check_out(out, options)
    with holding(out, options, progress):
        old = recall(out, even_if_damaged=clean)
        known = Manifest() if clean else old
        options = options_from(settings, site_zone=known.timezone)
        if known.timezone not in ("", options.zone):
            raise DaybookError(
                f"this site's days are in {known.timezone}, not {options.zone}: "
                "leave --tz out, choose another --out, or start afresh with --clean"
            )
        look = site_settings(options, out)
        with open_catalog(options, progress) as catalog:
            plan = plan_site(catalog, look, known, redraw_all=is_unfinished(out))
            catalog.outlines.clear()  # the plan has all that is needed, and a large site needs the room
            drawn = draw_site(look, plan, old, catalog.workers, clean=clean)
    site = plan.memory
    redrawn = (
        ["The settings changed, so the whole site was redrawn."] if known.settings not in ("", look.digest) else []
    )
    usd = total_spend(day.totals.figures.spend for day in site.days.values()).usd
    warnings = list(look.tools.gate.report(plan.warnings)[0])
    return BuildResult(
        out, sorted(site.days), len(site.sessions), usd, *drawn, redactions_in(site), warnings, redrawn + plan.notes
    )
