"""Declares the flags that commands share. A flag that is not given is None, so that the config file can fill it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from daybook.options.settings import Options

Command = TypeVar("Command", bound=Callable[..., Any])


def _group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


common = _group(
    click.option(
        "--source",
        multiple=True,
        metavar="[NAME=]PATH",
        help="A Claude, Codex, OpenCode or Copilot home, a Cowork folder or a shared file; repeatable. "
        "Default: $CLAUDE_CONFIG_DIR, else ~/.claude and ~/.config/claude.",
    ),
    click.option("--tz", metavar="ZONE", help="An IANA time zone. Default: the site's, else the machine's."),
    click.option("--recaps/--no-recaps", default=None, help="Show the recaps and plan headings that the agent wrote."),
    click.option("--include-prompts/--no-include-prompts", default=None, help="Show the first line of first prompts."),
    click.option("--transcripts/--no-transcripts", default=None, help="Show the conversation."),
    click.option("--images/--no-images", default=None, help="With --transcripts, show images. They are not redacted."),
    click.option("--no-redact/--redact", "no_redact", default=None, help="Leave secrets and home folders in."),
    click.option("--ledger", metavar="FILE", help="The archive of facts. Default: in your data folder."),
    click.option("--config", metavar="FILE", help="A TOML file of defaults. Default: in your config folder."),
    click.option(
        "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. Default: one a core, up to 8."
    ),
)
git = _group(
    click.option("--git/--no-git", default=None, help="Ask the sessions' repositories what came of the work."),
    click.option(
        "--repo", multiple=True, metavar="PATH", help="A repository to ask as well; repeatable. Implies --git."
    ),
)
bounds = _group(
    click.option("--day", metavar="D", help="One day: YYYY-MM-DD, today, yesterday, 7d (seven days ago) or a weekday."),
    click.option("--week", metavar="W", help="One week, Monday to Sunday: this, last or 2026-W20."),
    click.option("--month", metavar="M", help="One month: this, last or 2026-05."),
    click.option("--since", metavar="D", help="The first day."),
    click.option("--until", metavar="D", help="The last day."),
    click.option("--all", is_flag=True, help="Every day."),
    click.option("--project", multiple=True, metavar="GLOB", help="Only projects whose folder matches; repeatable."),
    click.option("--client", multiple=True, metavar="NAME", help="Only the projects of [clients.NAME] in the config."),
    click.option("--exclude-project", multiple=True, metavar="GLOB", help="Leave matching projects out; repeatable."),
)
formats = click.option("--format", metavar="LIST", help="Any of html,md,json. Default: all three.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask before changed options remove pages.")
theme = click.option("--theme", metavar="DIR", help="A folder whose files override the default theme's.")
strict = click.option("--strict/--no-strict", default=None, help="Exit with 1 when there are warnings.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
session_id = click.argument("prefix", metavar="ID")


def config_named(args: list[str]) -> str | None:
    """Return the value of `--config`, even from a command line that is wrong in some other way."""
    only_config = click.Command(None, params=[click.Option(["--config"])], add_help_option=False)
    context = only_config.make_context(None, list(args), ignore_unknown_options=True, resilient_parsing=True)
    named = context.params.get("config")
    return named if isinstance(named, str) else None


def options_of(flags: dict[str, Any], *, days: int | None) -> "Options":
    """Return a run's options from its flags and the config. The default range is `days` long, or all time for None."""
    from daybook.options.settings import options_from, settings_from

    return options_from(settings_from(flags), days=days)
