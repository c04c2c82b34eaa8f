"""Commands that look after the ledger."""

from typing import Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, tell, warn
from daybook.model.errors import cut_warning

_site_option = click.option(
    "--out", metavar="DIR", help="The site to look in, for what the ledger lacks. Default: as for build."
)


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
    with open_catalog(options, Bar(), any_age=True, reread=True, writes=True) as catalog:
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


COMMANDS = [rebuild_index, forget]
