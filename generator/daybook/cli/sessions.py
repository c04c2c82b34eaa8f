"""Defines the commands that find, show and resume sessions in the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, result, tell, warn
from daybook.model.errors import DaybookError, UsageError

if TYPE_CHECKING:
    from daybook.commands.search import Hit
    from daybook.pipeline.lookup import Lookup


@contextmanager
def _looking_up(flags: dict[str, Any], *, days: int | None = None) -> Iterator["Lookup"]:
    from daybook.pipeline.catalog import open_catalog
    from daybook.pipeline.lookup import Lookup
    from daybook.pipeline.notices import notes_of, warnings_of

    options = shared.options_of(flags, days=days)
    with open_catalog(options, Bar(), any_age=days is None, mentions_absent=days is not None) as catalog:
        lookup = Lookup(catalog)
        warnings = warnings_of(lookup.selection) if days else catalog.refreshed.warnings
        warn(lookup.tools.gate.report(warnings)[0], notes_of(lookup.selection) if days else ())
        yield lookup


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


@click.command("list")
@click.option("--show-chain", is_flag=True, help="Add each session's parent and forks.")
@click.option("--open", "only_open", is_flag=True, help="List what is still open, the most pressing first.")
@shared.as_json
@shared.bounds
@shared.git
@shared.common
def list_sessions(show_chain: bool, only_open: bool, as_json: bool, **flags: Any) -> None:
    """List sessions. Default range: the last 30 days."""
    from daybook.options.settings import USUAL_DAYS
    from daybook.render.data.sessions import dumps, listed_data
    from daybook.render.terminal import listing

    with _looking_up(flags, days=USUAL_DAYS) as lookup:
        if only_open:
            _list_open(lookup, with_chain=show_chain, as_json=as_json)
            return
        rows, clock = lookup.listed(), lookup.tools.clock
    if as_json:
        result(dumps([listed_data(row, clock) for row in rows]))
    else:
        _print(listing.list_lines(rows, clock, with_chain=show_chain))


def _list_open(lookup: "Lookup", *, with_chain: bool, as_json: bool) -> None:
    from daybook.model.text import Level
    from daybook.render.data.sessions import dumps, open_data
    from daybook.render.terminal import listing

    rows, clock = [(lookup.row(left.session.id), left) for left in lookup.still_open()], lookup.tools.clock
    if as_json:
        result(dumps([open_data(row, left, clock) for row, left in rows]))
    elif rows:
        _print(listing.open_lines(rows, clock, with_chain=with_chain))
        has_recaps = Level.RECAPS in lookup.tools.options.privacy.level
        tell("Pick one up with `daybook resume ID`." + ("" if has_recaps else " --recaps adds the next steps."))
    elif lookup.selection.shown:
        tell("Nothing is open in this range.")


@click.command()
@shared.session_id
@shared.as_json
@shared.bounds
@shared.git
@shared.common
def show(prefix: str, as_json: bool, **flags: Any) -> None:
    """Show one session, with its parent and forks."""
    from daybook.render.data.sessions import dumps, session_data
    from daybook.render.terminal import listing

    with _looking_up(flags) as lookup:
        found, clock = lookup.find_shown(prefix), lookup.tools.clock
        session, relatives = lookup.session(found), lookup.relatives(found)
    if as_json:
        result(dumps(session_data(session, clock)))
    else:
        _print(listing.show_lines(session, *relatives, clock))


@click.command()
@shared.session_id
@click.option("--depth", type=click.IntRange(min=0), metavar="N", help="Go at most N steps from the session.")
@shared.as_json
@shared.bounds
@shared.common
def chain(prefix: str, depth: int | None, as_json: bool, **flags: Any) -> None:
    """Show a session's fork chain as a tree."""
    from daybook.render.data.sessions import chain_data, dumps
    from daybook.render.terminal import listing

    with _looking_up(flags) as lookup:
        found, clock = lookup.catalog.find(prefix), lookup.tools.clock
        nodes, asked = lookup.chain(found, depth), lookup.tools.gate.ident(found)
    if as_json:
        result(dumps(chain_data(nodes, asked, clock)))
    else:
        _print(listing.chain_lines(nodes, asked, clock))


@click.command()
@shared.session_id
@click.option("--latest", is_flag=True, help="Take the session's most recently active fork.")
@click.option("--print", "only_print", is_flag=True, help="Print the command instead of running it.")
@shared.common
def resume(prefix: str, latest: bool, only_print: bool, **flags: Any) -> None:
    """Resume a session in the agent that wrote it, warning of its forks."""
    from daybook.commands.resume import resumption
    from daybook.render.terminal.listing import describe_node

    with _looking_up({**flags, "all": True}) as lookup:
        session, chains = lookup.catalog.find(prefix), lookup.selection.chains
        if fork := chains.latest_descendant(session):
            named = describe_node(lookup.tools.gate.report(chains.node(fork))[0])
            advice = f"warning: this session has forks; the latest is {named}. Add --latest to take it."
            tell(f"Taking the latest fork: {named}" if latest else advice)
        plan = resumption(lookup.catalog, fork if fork and latest else session)
    if not plan.has_log:
        raise DaybookError(f"the log of {plan.session} is gone, so {plan.product} cannot resume it")
    if not plan.is_in_usual_home:
        variable = plan.reader.home_variable
        advice = f"set {variable} to the one it came from" if variable else "it may not be found"
        tell(f"note: this session's log is not in {plan.product}'s usual folder; {advice}.")
    if plan.is_folder_gone or (plan.folder and not only_print and plan.folder != plan.existing_folder):
        tell(f"note: the session's folder is gone, so it is resumed in {plan.existing_folder or 'this one'}.")
    if only_print:
        result(f"{plan.command()}\n")
    else:
        raise click.exceptions.Exit(plan.launch())


@click.command()
@shared.session_id
@shared.common
def replay(prefix: str, **flags: Any) -> None:
    """Print a session's or an agent's events as JSON lines."""
    from daybook.commands.replay import replay as events
    from daybook.pipeline.toolkit import Toolkit
    from daybook.render.data.sessions import dumps, event_data

    tools = Toolkit(shared.options_of(flags, days=None))
    for event in events(tools.options.sources, prefix):
        result(dumps(event_data(tools.gate.event(event)[0], tools.clock), indent=False))


@click.command()
@click.argument("prefix", metavar="[ID]", required=False)
@click.option("--orphans", is_flag=True, help="List the task folders whose session has no log.")
@click.option("--move", is_flag=True, help="With --orphans, move them into tasks/.bak/.")
@shared.as_json
@shared.common
def tasks(prefix: str | None, orphans: bool, move: bool, as_json: bool, **flags: Any) -> None:
    """Show a session's tasks, or find orphaned task folders."""
    from daybook.render.data.sessions import dumps, tasks_data
    from daybook.render.terminal import listing

    if (prefix is None) != orphans or (move and not orphans):
        raise UsageError("give an ID, or --orphans with or without --move")
    if prefix is None:
        _orphans(flags, move=move, as_json=as_json)
        return
    with _looking_up(flags) as lookup:
        session = lookup.tasks(prefix)
    if as_json:
        result(dumps(tasks_data(session.id, session.task_lists)))
    elif lines := list(listing.task_lines(session, session.task_lists)):
        _print(lines)
    else:
        tell("This session has no tasks.")


def _orphans(flags: dict[str, Any], *, move: bool, as_json: bool) -> None:
    from daybook.commands.tasks import find_orphans, move_orphans
    from daybook.render import human
    from daybook.render.data.sessions import dumps

    sources = shared.options_of(flags, days=None).sources
    folders = move_orphans(sources) if move else find_orphans(sources)
    found = [folder.name for folder in folders]
    if as_json:
        result(dumps({"success": True, "deletedCount": len(found), "moved": found} if move else found))
    else:
        _print(found)
    tell(f"{human.plural(len(found), 'orphaned task folder')}{' moved to tasks/.bak' if move else ''}.")


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--all-matches", is_flag=True, help="Show every match of each session, not only the best.")
@shared.as_json
@shared.bounds
@shared.git
@shared.common
def search(words: Sequence[str], all_matches: bool, as_json: bool, **flags: Any) -> None:
    """Find the sessions that hold all the words. Default range: all.

    A word may be a hash, a pull request (its URL, or PR 65) or a path (./cart/total.go:120). A phrase goes in double
    quotes, which the shell must pass on: '"rate limit"'. With --transcripts, the conversations whose logs still exist
    are searched too.
    """
    import orjson

    from daybook.commands.search import search as find
    from daybook.render.human import plural

    options = shared.options_of(flags, days=None)
    found = find(options, " ".join(words), Bar(), all_matches=all_matches)
    warn(found.warnings, found.notes)
    if as_json:
        rows = [
            {
                "id": hit.id,
                "headline": hit.heading.headline,
                "matches": [match._asdict() for match in hit.matches],
                "match_count": hit.match_count,
            }
            for hit in found.hits
        ]
        result(orjson.dumps(rows, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    else:
        result("\n".join("".join(_hit_lines(hit)) for hit in found.hits))
    hint = "" if found.hits or options.privacy.transcripts else " --transcripts also searches the conversations."
    if any(hit.match_count > len(hit.matches) for hit in found.hits):
        hint = " --all-matches shows every match."
    tell(f"{plural(len(found.hits), 'session') if found.hits else 'No session'} found.{hint}")


def _hit_lines(hit: "Hit") -> Iterator[str]:
    from daybook.render.human import brief

    yield f"{hit.id}  {hit.matches[0].date}  {brief(hit.heading.project, 60)}  {brief(hit.heading.headline, 100)}\n"
    yield from (f"  {match.kind}: {match.text}\n" for match in hit.matches)
    if hit.match_count > len(hit.matches):
        yield f"  ({len(hit.matches)} of {hit.match_count:,} matches)\n"


@click.command()
@click.argument("target")
@shared.as_json
@shared.bounds
@shared.git
@shared.common
def why(target: str, as_json: bool, **flags: Any) -> None:
    """Find the sessions behind a commit, a pull request, a file or a line. Default range: all.

    TARGET is a hash or its start, '#65' (in quotes, for the shell) or a pull request's URL, FILE, or FILE:LINE. daybook
    asks the repository that it is run in, or --repo; with neither, the logs alone.
    """
    from daybook.commands.why import why as find
    from daybook.model.clock import Clock
    from daybook.render.data.sessions import dumps
    from daybook.render.human import plural
    from daybook.render.terminal.why import why_data, why_text

    answer = find(flags, target, Bar())
    authors, clock = answer.authors, Clock(answer.zone)
    warn(answer.warnings, answer.notes)
    result(dumps(why_data(authors, clock)) if as_json else why_text(authors, clock, is_pull=answer.is_pull))
    tell(f"{plural(len(authors), 'session') if authors else 'No session'} found.")


COMMANDS = [search, why, list_sessions, show, chain, resume, replay, tasks]
