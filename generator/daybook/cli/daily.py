"""Commands that set up the daily build, and check on it."""

from datetime import datetime
from typing import Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import confirm, has_person, result, tell

_SITE = "The site's folder. Default: as for build, else the site that is scheduled or was built last."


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
    tell(f"{scheduler.catches_up} `daybook status` says how it went.")
    if is_new:
        tell("There is no site there yet. One `daybook build --all` with the same options archives older logs too.")


@click.command()
@click.option("--out", metavar="DIR", help="The site. Default: the one that is scheduled, else the latest built.")
@shared.as_json
@shared.common
def status(as_json: bool, **flags: Any) -> None:
    """Say what is archived and how the last build ended."""
    from daybook.cli.status_json import status_json
    from daybook.cli.status_text import StatusText
    from daybook.commands.status import status as find

    found = find(flags)
    text = status_json(found) if as_json else "\n".join(StatusText(found).lines())
    result(f"{text}\n")


COMMANDS = [schedule, status]
