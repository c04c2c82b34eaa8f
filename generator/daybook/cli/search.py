"""The `search` command."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, result, tell, warn

if TYPE_CHECKING:
    from daybook.commands.search import Hit


@click.command()
@click.argument("words", nargs=-1, required=True)
@shared.as_json
@shared.bounds
@shared.common
def search(words: Sequence[str], as_json: bool, **flags: Any) -> None:
    """Find the sessions that hold all the words. Default range: all.

    A phrase goes in double quotes, which the shell must pass on: '"rate limit"'. With --transcripts, the
    conversations whose logs still exist are searched too.
    """
    import orjson

    from daybook.commands.search import search as find
    from daybook.render.human import plural

    options = shared.options_of(flags, days=None)
    found = find(options, " ".join(words), Bar())
    warn(found.warnings, found.notes)
    if as_json:
        rows = [
            {"id": hit.id, "headline": hit.heading.headline, "matches": [match._asdict() for match in hit.matches]}
            for hit in found.hits
        ]
        result(orjson.dumps(rows, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    else:
        result("\n".join("".join(_lines(hit)) for hit in found.hits))
    hint = "" if found.hits or options.privacy.transcripts else " --transcripts also searches the conversations."
    tell(f"{plural(len(found.hits), 'session') if found.hits else 'No session'} found.{hint}")


def _lines(hit: "Hit") -> Iterator[str]:
    from daybook.render.human import brief

    yield f"{hit.id}  {hit.matches[0].date}  {brief(hit.heading.project, 60)}  {brief(hit.heading.headline, 100)}\n"
    yield from (f"  {match.kind}: {match.text}\n" for match in hit.matches)


COMMANDS = [search]
