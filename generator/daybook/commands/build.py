"""Implements `build`, which turns logs into a site."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daybook.ledger.survey import unread_homes
from daybook.model.errors import BuildWarning, DaybookError, UsageError
from daybook.model.headlines import product
from daybook.model.spend import total_spend
from daybook.options.paths import expanded, warn_if_in_store_app
from daybook.options.settings import Options, ledger_file, options_from, settings_from, site_folder
from daybook.pipeline.catalog import Catalog, open_catalog
from daybook.privacy.sanitize import sanitize
from daybook.readers import usual_name
from daybook.render.human import plural
from daybook.runtime.workers import Progress
from daybook.site.drawing import Drawn, draw_site
from daybook.site.folder import Folder
from daybook.site.last_build import Declined, Recorder, spans_of
from daybook.site.manifest import FORMAT, Manifest
from daybook.site.manifest_formats import load_manifest
from daybook.site.plan import Plan, plan_site, removals
from daybook.site.salvage import header_of_pages
from daybook.site.settings import site_settings, visibility_of
from daybook.site.state import Site, check_out_folder, locked_site, open_site

Question = Callable[[list[str]], bool]


@dataclass(frozen=True)
class BuildResult:
    """Describes the whole site after a build. `warnings` and `notes` are about this run only."""

    out: Path
    days: list[str]
    sessions: int
    cost_usd: float
    files_written: int
    files_removed: int
    redactions: int
    warnings: list[BuildWarning]
    notes: list[str]


def build_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Merge the flags with the config. If the config cannot be read, record a failed build."""
    named = {name: value for name, value in flags.items() if value is not None}
    with Recorder(ledger_file(named), site_folder(named)).failures(lambda: _is_mistyped(named)):
        return settings_from(flags)


def build_site(given: Mapping[str, Any], progress: Progress, may_remove: Question | None = None) -> BuildResult:
    """Write or extend a site, and record how that ended. `may_remove` is asked before new settings remove pages."""
    recorder = Recorder(ledger_file(given), site_folder(given))
    with recorder.failures(lambda: _is_mistyped(given)):
        return _build(given, progress, may_remove, recorder)


def _is_mistyped(given: Mapping[str, Any]) -> bool:
    """Return whether wrong usage lies in flags that were just typed, and not in the config or in the daily job."""
    from daybook.scheduling.job import saved_job

    if (job := saved_job()) and sys.orig_argv[1:] == job.command[1:]:
        return False
    if (config := given.get("config")) and not os.path.isfile(expanded(config)):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            options_from(settings_from({"config": config}), site_zone="UTC")
    except UsageError:
        return False
    return True


def _build(
    given: Mapping[str, Any], progress: Progress, may_remove: Question | None, recorder: Recorder
) -> BuildResult:
    out, clean = site_folder(given), bool(given.get("clean"))
    options = options_from(given, site_zone="UTC")  # everything is checked before anything is written
    check_out_folder(out, options)
    with locked_site(out, options, progress), recorder.running():
        manifest = load_manifest(out, even_if_damaged=clean)
        options = options_from(given) if clean else options_for_site(given, out, manifest)
        # Read: the readers turn new and changed logs into facts, and the ledger keeps them.
        with open_catalog(options, progress, writes=True) as catalog:
            # Recover: the ledger takes back any card of the site that holds more than it does.
            site = open_site(catalog, site_settings(catalog.options, out), manifest, clean=clean)
            # Plan: which sessions and days have changed, and what cannot be made again.
            plan = plan_site(catalog, site)
            if may_remove and (removed := removals(site, plan)) and not may_remove(removed):
                raise Declined("the site is as it was; repeat its options, or choose another --out")
            spans = spans_of(catalog)
            if "git" not in given:
                plan.notes.extend(_mention_of_git(catalog, recorder))
            if not recorder.has_succeeded:
                plan.notes.extend(_mention_of_unread_homes(options))
            catalog.release_outlines()  # The plan has all that is needed, and a large site needs the room.
            # Report, gate and render: a changed session becomes gated cards, and cards become pages.
            drawn = draw_site(site, plan, catalog)
            catalog.ledger.mark_cuts_reported(plan.warnings)
        recorder.finish(visibility_of(site.settings), spans, _unpriced(plan.manifest), len(plan.warnings), clean=clean)
    warn_if_in_store_app(options.ledger)
    return _result(site, plan, drawn)


def options_for_site(given: Mapping[str, Any], out: Path, manifest: Manifest | None) -> Options:
    """Return the options for building into a site: it keeps its time zone, and the range reaches its last day."""
    header = manifest.header if manifest else header_of_pages(Folder(out))
    options = options_from(given, site_zone=header.timezone, last_day=max(header.remembered, default=""))
    if header.timezone not in ("", options.zone):
        raise DaybookError(
            f"this site's days are in {header.timezone}, not {options.zone}: "
            "leave --tz out, choose another --out, or start afresh with --clean"
        )
    return options


def _mention_of_git(catalog: Catalog, recorder: Recorder) -> list[str]:
    """Return a note about `--git`, once for each site, if a session worked in a repository that is still here."""
    if catalog.options.git or recorder.knows_of_git:
        return []
    holds = catalog.options.range.holds
    folders = {day.project for outline in catalog.outlines.values() for day in outline.days if holds(day.date)}
    recorder.knows_of_git = any(os.path.isabs(one) and os.path.exists(os.path.join(one, ".git")) for one in folders)
    note = "note: with --git, the site also says what was merged, and finds the commits that the logs do not show."
    return [note] if recorder.knows_of_git else []


def _mention_of_unread_homes(options: Options) -> list[str]:
    return [
        f"note: {sanitize(usual_name(home.home) or home.home)} has {product(home.reader)} logs, which are not read; "
        "to add them, name it beside your other sources, with --source or in the config."
        for home in unread_homes(options.homes)
    ]


def _unpriced(manifest: Manifest) -> list[str]:
    return sorted({model.name for day in manifest.days.values() for model in day.totals.models if model.unpriced})


def _result(site: Site, plan: Plan, drawn: Drawn) -> BuildResult:
    settings, manifest, before = site.settings, plan.manifest, site.known.header
    notes = []
    if before.format == FORMAT and before.settings != settings.chosen:
        notes.append("The settings changed, so the whole site was redrawn.")
    if recovered := len(site.recovery.days):
        notes.append(
            f"The ledger lacked facts of {plural(recovered, 'day')}, and took them back from the site's cards."
        )
    return BuildResult(
        settings.out,
        sorted(manifest.days),
        len(manifest.sessions),
        total_spend(day.totals.figures.spend for day in manifest.days.values()).usd,
        drawn.written,
        drawn.removed,
        manifest.redactions,
        list(settings.tools.gate.report(plan.warnings)[0]),
        notes + plan.notes,
    )
