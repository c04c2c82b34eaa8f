"""Defines the commands that look after the daily build and the ledger."""

from datetime import datetime
from typing import Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, confirm, has_person, result, tell, warn
from daybook.model.errors import cut_warning

_SITE = "The site's folder. Default: as for build, else the site that is scheduled or was built last."
_site_option = click.option(
    "--out", metavar="DIR", help="The site to look in, for what the ledger lacks. Default: as for build."
)


def _time_of_day(_ctx: click.Context, _param: click.Parameter, spelled: str) -> datetime:
    try:
        return datetime.strptime(spelled, "%H:%M")
    except ValueError:
        raise click.BadParameter(f"'{spelled}' is not a time on the 24-hour clock, such as 07:05 or 19:30") from None


@click.command()
@click.option("--at", callback=_time_of_day, default="07:05", metavar="HH:MM", help="Default: 07:05.")
@click.option("--print", "only_print", is_flag=True, help="Print the scheduler's files, and change nothing.")
@click.option("--remove", is_flag=True, help="Remove the job that this command set up.")
@click.option("--out", metavar="DIR", help=_SITE)
@shared.bounds
@shared.formats
@shared.theme
@shared.strict
@shared.yes
@shared.git
@shared.common
def schedule(at: datetime, only_print: bool, remove: bool, yes: bool, **flags: Any) -> None:
    """Run build every day, with these options."""
    from daybook.commands.schedule import propose
    from daybook.scheduling.installing import crontab_line, install, printout, uninstall

    if remove:
        if only_print:
            raise click.UsageError("choose one of --print and --remove")
        names = " and ".join(uninstall())
        tell(f"Removed the daily build from {names}. The site and the ledger stay." if names else "Nothing to remove.")
        return
    scheduler, job, out, is_new, drops, earlier = propose(flags, at.hour, at.minute)
    if drops:
        tell(f"warning: the daily build will take out of {out} what these options leave out: {', '.join(drops)}")
    if only_print:
        result(printout(scheduler, job))
        return
    if drops and not yes and has_person() and not confirm("Schedule it?"):
        raise click.exceptions.Exit(1)
    if install(scheduler, job):
        for path in scheduler.paths():
            tell(f"Wrote {path}")
        if crontab_line(scheduler, job):
            tell("Wrote a line in your crontab")
    else:
        tell("Already set up; nothing changed.")
    tell(f"Every day at {job.at}, {scheduler.name} builds {out}")
    if earlier and (earlier.at, earlier.out) != (job.at, job.out):
        tell(f"That replaces the job that built {earlier.out} at {earlier.at}.")
    if earlier and (dropped := earlier.settings_beyond(job)):
        tell(f"Dropped from the job: {', '.join(dropped)}")
    if earlier and (added := job.settings_beyond(earlier)):
        tell(f"Added to the job: {', '.join(added)}")
    tell(f"{scheduler.catches_up} `daybook status` says how it went.")
    if is_new:
        command = "daybook build --all --git" if ["--git"] in job.options else "daybook build --all"
        tell(f"There is no site there yet. One `{command}` with the same options archives older logs too.")


@click.command()
@click.option("--out", metavar="DIR", help="The site. Default: the one that is scheduled, else the latest built.")
@shared.as_json
@shared.common
def status(as_json: bool, **flags: Any) -> None:
    """Say what is archived and how the last build ended."""
    from daybook.cli.status import StatusText, status_json
    from daybook.commands.status import status as find

    found = find(flags)
    text = status_json(found) if as_json else "\n".join(StatusText(found).lines())
    result(f"{text}\n")


@click.command("rebuild-index")
@click.argument("prefix", metavar="[ID]", required=False)
@_site_option
@shared.common
def rebuild_index(prefix: str | None, **flags: Any) -> None:
    """Re-read every log that still exists. Archived facts stay.

    With ID, accept that session's logs as they now are, and drop what was cut from them.
    """
    from daybook.commands.rebuild_index import accept_cuts
    from daybook.ledger.database import backups
    from daybook.options.settings import options_from, settings_from, site_folder
    from daybook.pipeline.catalog import open_catalog
    from daybook.privacy.gate import Gate
    from daybook.render.human import plural

    given = settings_from(flags)
    options = options_from(given, days=None)
    gate = Gate(options.privacy)
    with open_catalog(options, Bar(), any_age=True, reread=True, writes=True, mentions_absent=False) as catalog:
        accepted = None if prefix is None else accept_cuts(catalog, site_folder(given), prefix)
        warnings = {*catalog.refreshed.warnings, *(warning for _, warning in catalog.flawed_files())}
        warn(gate.report(sorted(w for w in warnings if not (accepted and w == cut_warning(accepted.session))))[0])
        read = f"Read {plural(catalog.refreshed.read, 'file')}"
        sessions = sum(bool(outline.days) for outline in catalog.outlines.values())
    if not accepted:
        tell(f"{read}; the ledger has {plural(sessions, 'session')}.")
    elif not (accepted.logs or accepted.records):
        name = gate.line(accepted.session)
        if accepted.has_cardless_pages:
            tell(f"{read}. The next build draws {name} from its logs as they now are.")
        else:
            tell(f"{read}; nothing was cut from {name}.")
    else:
        dropped = f"dropped {plural(accepted.records, 'record')} cut from {gate.line(accepted.session)}"
        tell(f"{read}, and {dropped}. The next build brings the site into line.")
        for backup in backups(options.ledger):
            tell(f"note: the backup {backup.name}, beside the ledger, may still hold what was cut.")


@click.command()
@shared.session_id
@_site_option
@shared.common
def forget(prefix: str, **flags: Any) -> None:
    """Erase a session from the ledger for good."""
    from daybook.commands.forget import forget as erase
    from daybook.ledger.database import backups
    from daybook.options.settings import options_from, settings_from, site_folder

    given = settings_from(flags)
    options = options_from(given, days=None)
    session, was_found = erase(options, site_folder(given), prefix, Bar())
    if not was_found:
        tell("note: neither the ledger nor the site has this session; it will be kept out of both.")
    tell(f"Forgot {session}. The next build drops it from the site; its log is untouched.")
    for backup in backups(options.ledger):
        tell(f"note: the backup {backup.name}, beside the ledger, may still hold it.")


COMMANDS = [schedule, status, rebuild_index, forget]
