"""Commands that look after the ledger."""

from typing import Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, tell, warn


@click.command("rebuild-index")
@shared.common
def rebuild_index(**flags: Any) -> None:
    """Re-read every log that still exists. Archived facts stay."""
    from daybook.pipeline.catalog import open_catalog
    from daybook.privacy.gate import Gate
    from daybook.render.human import plural

    options = shared.options_of(flags, days=None)
    with open_catalog(options, Bar(), any_age=True, reread=True) as catalog:
        warnings = sorted({*catalog.refreshed.warnings, *(warning for _, warning in catalog.flawed_files())})
        warn(Gate(options.privacy).report(warnings)[0])
        sessions = sum(bool(outline.days) for outline in catalog.outlines.values())
        tell(f"Read {plural(catalog.refreshed.read, 'file')}; the ledger has {plural(sessions, 'session')}.")


@click.command()
@shared.session_id
@shared.common
def forget(prefix: str, **flags: Any) -> None:
    """Erase a session from the ledger for good."""
    from daybook.commands.forget import forget as erase
    from daybook.ledger.database import backups
    from daybook.pipeline.catalog import open_catalog
    from daybook.privacy.gate import Gate

    options = shared.options_of(flags, days=None)
    with open_catalog(options, Bar(), any_age=True) as catalog:
        session = erase(catalog, prefix)
    tell(f"Forgot {Gate(options.privacy).line(session)}. The next build drops it from the site; its log is untouched.")
    for backup in backups(options.ledger):
        tell(f"note: the backup {backup.name}, beside the ledger, may still hold it.")


COMMANDS = [rebuild_index, forget]
