"""Defines the commands that write reports: build, digest, standup, export, gallery, totals and share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, confirm, exit_if_strict, has_person, redaction_summary, result, tell, warn
from daybook.model.errors import UsageError

if TYPE_CHECKING:
    from daybook.options.settings import Options
    from daybook.pipeline.ranges import Document

_KEYS = "day, week, month, project, branch, source, agent, model, session, outcome, pr"
_summary = click.option("--summary", is_flag=True, help="Only the review that opens it, without the days.")


@click.command()
@click.option("--out", metavar="DIR", help="The site's folder. Default: daybook-site.")
@shared.bounds
@shared.formats
@shared.theme
@click.option("--clean", is_flag=True, help="Start the site afresh, even if that loses pages for good.")
@shared.strict
@click.option("--open", "then_open", is_flag=True, help="Open the site in a browser.")
@shared.yes
@shared.git
@shared.common
def build(then_open: bool, yes: bool, **flags: Any) -> None:
    """Write or extend a site. Default range: the last 30 days, or back to the site's last day."""
    from daybook.commands.build import build_settings, build_site
    from daybook.render.human import plural

    settings = build_settings(flags)
    site = build_site(settings, Bar(), _may_remove if has_person() and not yes else None)
    warn(site.warnings, site.notes)
    redacted = redaction_summary(site.redactions, is_on=not settings.get("no_redact"))
    removed = f", {site.files_removed:,} removed" if site.files_removed else ""
    tell(
        f"The site has {plural(len(site.days), 'day')} and {plural(site.sessions, 'session')}; "
        f"{plural(site.files_written, 'file')} written{removed}{redacted}."
    )
    if "out" not in settings:
        _note_scheduled_site(site.out)
    front = next((page for name in ("index.html", "index.md") if (page := site.out / name).exists()), site.out)
    click.echo(_as_given(front))
    if then_open:
        import webbrowser

        webbrowser.open(front.as_uri())
    exit_if_strict(site.warnings, strict=bool(settings.get("strict")))


@click.command()
@shared.bounds
@_summary
@shared.theme
@shared.strict
@shared.git
@shared.common
def digest(summary: bool, **flags: Any) -> None:
    """Print a range's Markdown: a report, or a --client's statement. Default range: today."""
    from daybook.commands.digest import digest as make

    options = shared.options_of(flags, days=1)
    _print_document(make(options, Bar(), is_summary=summary), options)


@click.command()
@shared.bounds
@shared.theme
@shared.strict
@shared.git
@shared.common
def standup(**flags: Any) -> None:
    """Print a short note for a chat. Default range: the last active day before today, and today."""
    from daybook.commands.standup import standup as make

    options = shared.options_of(flags, days=None)
    _print_document(make(options, Bar(), has_range=flags["all"] or any(options.range)), options)


@click.command()
@click.option("-o", "--output", "--out", required=True, metavar="FILE", help="The file to write.")
@click.option("--session", "prefix", metavar="ID", help="One session, on all its days unless a range is given.")
@shared.bounds
@_summary
@shared.theme
@shared.strict
@shared.git
@shared.common
def export(output: str, prefix: str | None, summary: bool, **flags: Any) -> None:
    """Write one self-contained HTML file: a report, or a --client's statement. Default range: today."""
    from daybook.commands.export import export as make
    from daybook.site.folder import check_target, write_single

    if summary and prefix is not None:
        raise click.UsageError("--summary reviews a range, so it cannot go with --session")
    options = shared.options_of(flags, days=None if prefix else 1)
    target = check_target(output, options)
    document = make(options, prefix, Bar(), is_summary=summary)
    write_single(target, document.text)
    _sum_up(document, options)
    click.echo(_as_given(target))
    exit_if_strict(document.warnings, strict=options.strict)


@click.command()
@click.option("--out", default="daybook-gallery", metavar="DIR", help="The folder. Default: daybook-gallery.")
@shared.theme
@shared.common
def gallery(out: str, **flags: Any) -> None:
    """Draw every theme component in each of its states."""
    from daybook.pipeline.toolkit import Toolkit
    from daybook.render.gallery import gallery as draw
    from daybook.site.folder import check_target, write_single

    options = shared.options_of({**flags, "tz": "UTC"}, days=None)
    target = check_target(f"{out}/index.html", options, only_over=b'content="daybook gallery"')
    write_single(target, draw(Toolkit(options).theme))
    click.echo(_as_given(target))


def _note_scheduled_site(out: Path) -> None:
    """Say so if the daily build keeps another site. The default is in the current folder, so that is an easy slip."""
    from daybook.scheduling.job import saved_job

    if (job := saved_job()) and Path(job.out).resolve() != out.resolve():
        tell(f"note: the daily build keeps another site; to add to that one, give --out {job.out}")


def _may_remove(removals: list[str]) -> bool:
    return confirm(f"The options differ from the last build's, and remove from the site: {', '.join(removals)}. Go on?")


def _print_document(document: "Document", options: "Options") -> None:
    _sum_up(document, options)
    result(document.text)
    exit_if_strict(document.warnings, strict=options.strict)


def _sum_up(document: "Document", options: "Options") -> None:
    """Print a document's warnings, and how many sessions and redactions it has."""
    from daybook.render.human import plural

    warn(document.warnings, document.notes)
    redacted = redaction_summary(document.redactions, is_on=options.privacy.redact)
    tell(f"{plural(document.sessions, 'session')}{redacted}.")


def _as_given(path: Path) -> str:
    """Return a path to print: relative if it is below the current folder, so that a script can open it either way."""
    path = path.resolve() if ".." in path.parts else path
    return click.format_filename(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@click.command()
@click.option("--by", multiple=True, metavar="KEY[,KEY]", help=f"Any of {_KEYS}. Default: day.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@shared.as_json
@shared.bounds
@shared.strict
@shared.git
@shared.common
def totals(by: Sequence[str], as_csv: bool, as_json: bool, **flags: Any) -> None:
    """Add up time, tokens and cost. Default range: the last 30 days."""
    from daybook.commands.totals import totals as make
    from daybook.options.settings import USUAL_DAYS
    from daybook.render.data.totals import totals_csv, totals_json
    from daybook.render.terminal.totals import totals_table

    if as_csv and as_json:
        raise UsageError("choose one of --csv and --json")
    keys, options = _keys(by or ["day"]), shared.options_of(flags, days=USUAL_DAYS)
    draw = totals_csv if as_csv else totals_json if as_json else totals_table
    document = make(options, keys, draw, Bar())
    warn(document.warnings, document.notes)
    result(document.text)
    exit_if_strict(document.warnings, strict=options.strict)


def _keys(spelled: Sequence[str]) -> list[str]:
    words = " ".join(spelled).replace(",", " ").split() or [""]
    for word in words:
        if word.lower() not in _KEYS.split(", "):
            raise UsageError(f"--by: '{word}' is not a key; choose from {_KEYS}")
    keys = list(dict.fromkeys(word.lower() for word in words))
    if "model" in keys and {"outcome", "pr"} & set(keys):
        raise UsageError("--by: model cannot be combined with outcome or pr, whose costs are not kept by model")
    return keys


@click.command()
@click.option("-o", "--output", "--out", required=True, metavar="FILE", help="The file to write, such as ada.daybook.")
@shared.bounds
@shared.strict
@shared.git
@shared.common
def share(output: str, **flags: Any) -> None:
    """Write your cards as one file for a teammate's --source. Default range: the last 30 days."""
    from daybook.commands.share import share as make
    from daybook.commands.share import share_options
    from daybook.render.human import plural
    from daybook.site.folder import check_target, write_single

    options = share_options(flags)
    target, privacy = check_target(output, options), options.privacy
    made = make(options, Bar())
    write_single(target, made.text)
    warn(made.warnings, made.notes)
    added = [text for text, is_on in (("recaps", privacy.recaps), ("first lines of prompts", privacy.prompts)) if is_on]
    level = f"default, with {' and '.join(added)}" if added else "default, with no prompts, replies or recaps"
    tell(f"Level: {level}.{' Projects are filtered.' if options.filter_digest else ''}")
    days = f"from {made.header.since or 'the beginning'} to {made.header.until} ({options.zone})"
    redacted = redaction_summary(made.redactions, is_on=privacy.redact)
    tell(f"{plural(made.sessions, 'session')} {days}{redacted}.")
    click.echo(click.format_filename(output))
    exit_if_strict(made.warnings, strict=options.strict)


COMMANDS = [build, digest, standup, export, gallery, totals, share]
