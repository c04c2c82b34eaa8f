"""The command that writes a shared file."""

from typing import Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, exit_if_strict, redaction_summary, tell, warn


@click.command()
@click.option("-o", "--output", "--out", required=True, metavar="FILE", help="The file to write, such as ada.daybook.")
@shared.bounds
@shared.strict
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
    tell(f"{plural(made.sessions, 'session')} {days}; {redacted}.")
    click.echo(click.format_filename(output))
    exit_if_strict(made.warnings, strict=options.strict)


COMMANDS = [share]
