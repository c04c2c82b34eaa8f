"""Commands about sessions, in the terminal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from daybook.cli import flags as shared
from daybook.cli.terminal import Bar, result, tell, warn
from daybook.model.errors import DaybookError, UsageError

if TYPE_CHECKING:
    from daybook.pipeline.lookup import Lookup


@contextmanager
def _looking_up(flags: dict[str, Any], *, days: int | None = None) -> Iterator["Lookup"]:
    from daybook.pipeline.catalog import open_catalog
    from daybook.pipeline.lookup import Lookup

    with open_catalog(shared.options_of(flags, days=days), Bar(), any_age=days is None) as catalog:
        lookup = Lookup(catalog)
        warnings = lookup.selection.warnings() if days else catalog.refreshed.warnings
        warn(lookup.kit.gate.report(warnings)[0], lookup.selection.notes() if days else ())
        yield lookup


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


@click.command("list")
@click.option("--show-chain", is_flag=True, help="Add each session's parent and forks.")
@shared.as_json
@shared.bounds
@shared.common
def list_sessions(show_chain: bool, as_json: bool, **flags: Any) -> None:
    """List sessions. Default range: the last 30 days."""
    from daybook.render import data, listing

    with _looking_up(flags, days=30) as lookup:
        rows, clock = lookup.listed(), lookup.kit.clock
    if as_json:
        result(data.dumps([listing.listed_data(row, clock) for row in rows]))
    else:
        _print(listing.list_lines(rows, clock, with_chain=show_chain))


@click.command()
@shared.session_id
@shared.as_json
@shared.bounds
@shared.common
def show(prefix: str, as_json: bool, **flags: Any) -> None:
    """Show one session, with its parent and forks."""
    from daybook.render import data, listing

    with _looking_up(flags) as lookup:
        found, clock = lookup.find_shown(prefix), lookup.kit.clock
        session, relatives = lookup.session(found), lookup.relatives(found)
    if as_json:
        result(data.dumps(data.session_data(session, clock)))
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
    from daybook.render import data, listing

    with _looking_up(flags) as lookup:
        found, clock = lookup.catalog.find(prefix), lookup.kit.clock
        nodes, asked = lookup.chain(found, depth), lookup.kit.gate.ident(found)
    if as_json:
        result(data.dumps(data.chain_data(nodes, asked, clock)))
    else:
        _print(listing.chain_lines(nodes, asked, clock))


@click.command()
@shared.session_id
@click.option("--latest", is_flag=True, help="Take the session's most recently active fork.")
@click.option("--print", "only_print", is_flag=True, help="Print the command instead of running it.")
@shared.common
def resume(prefix: str, latest: bool, only_print: bool, **flags: Any) -> None:
    """Resume a session in Claude Code, warning of its forks."""
    from daybook.claude.discovery import default_home, home_of
    from daybook.pipeline.resuming import resumption
    from daybook.render.listing import describe_node

    with _looking_up({**flags, "all": True}) as lookup:
        session, chains = lookup.catalog.find(prefix), lookup.selection.chains
        if fork := chains.latest_descendant(session):
            named = describe_node(lookup.kit.gate.report(chains.node(fork))[0])
            advice = f"warning: this session has forks; the latest is {named}. Add --latest to take it."
            tell(f"Taking the latest fork: {named}" if latest else advice)
        plan = resumption(lookup.catalog, fork if fork and latest else session)
    if not plan.has_log:
        raise DaybookError(f"the log of {plan.session[:8]} is gone, so Claude Code cannot resume it")
    if plan.home != str(home_of(default_home())):
        tell("note: this session is in another Claude home; Claude Code finds it only if CLAUDE_CONFIG_DIR names that.")
    if only_print:
        result(f"{plan.command()}\n")
    else:
        raise click.exceptions.Exit(plan.launch())


@click.command()
@shared.session_id
@shared.common
def replay(prefix: str, **flags: Any) -> None:
    """Print a session's or an agent's events as JSON lines."""
    from daybook.pipeline.kit import Kit
    from daybook.pipeline.replaying import replay as events
    from daybook.render import data

    kit = Kit(shared.options_of(flags, days=None))
    for event in events(kit.options.homes, prefix):
        result(data.dumps(data.event_data(kit.gate.event(event)[0], kit.clock), indent=False))


@click.command()
@click.argument("prefix", metavar="[ID]", required=False)
@click.option("--orphans", is_flag=True, help="List the task folders whose session has no transcript.")
@click.option("--move", is_flag=True, help="With --orphans, move them into tasks/.bak/.")
@shared.as_json
@shared.common
def tasks(prefix: str | None, orphans: bool, move: bool, as_json: bool, **flags: Any) -> None:
    """Show a session's tasks, or find orphaned task folders."""
    from daybook.render import data, listing

    if (prefix is None) != orphans or (move and not orphans):
        raise UsageError("give an ID, or --orphans with or without --move")
    if prefix is None:
        _orphans(flags, move=move, as_json=as_json)
        return
    with _looking_up(flags) as lookup:
        session = lookup.tasks(prefix)
    if as_json:
        result(data.dumps(data.tasks_data(session.id, session.task_lists)))
    elif lines := list(listing.task_lines(session, session.task_lists)):
        _print(lines)
    else:
        tell("This session has no tasks.")


def _orphans(flags: dict[str, Any], *, move: bool, as_json: bool) -> None:

    from daybook.claude.orphans import find_orphans, move_orphans
    from daybook.render import data, human

    homes = shared.options_of(flags, days=None).homes
    found = [folder.name for folder in (move_orphans if move else find_orphans)(homes)]
    if as_json:
        result(data.dumps({"success": True, "deletedCount": len(found), "moved": found} if move else found))
    else:
        _print(found)
    tell(f"{human.plural(len(found), 'orphaned task folder')}{' moved to tasks/.bak' if move else ''}.")


COMMANDS = [list_sessions, show, chain, resume, replay, tasks]
