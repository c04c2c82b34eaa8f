"""The `totals` command."""

from collections.abc import Sequence
from typing import Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, exit_if_strict, result, warn
from daybook.model.errors import UsageError

_KEYS = "day, week, month, project, branch, source, agent, model, session"


@click.command()
@click.option("--by", multiple=True, metavar="KEY[,KEY]", help=f"Any of {_KEYS}. Default: day.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@shared.as_json
@shared.bounds
@shared.strict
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
    if as_csv:
        draw = totals_csv
    elif as_json:
        draw = totals_json
    else:
        draw = totals_table
    document = make(options, keys, draw, Bar())
    warn(document.warnings, document.notes)
    result(document.text)
    exit_if_strict(document.warnings, strict=options.strict)


def _keys(spelled: Sequence[str]) -> list[str]:
    words = " ".join(spelled).replace(",", " ").split() or [""]
    for word in words:
        if word.lower() not in _KEYS.split(", "):
            raise UsageError(f"--by: '{word}' is not a key; choose from {_KEYS}")
    return list(dict.fromkeys(word.lower() for word in words))


COMMANDS = [totals]
