"""Settles what a run is to do: flags first, then the config file, then the defaults."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from daybook.model.clients import Client
from daybook.model.clock import Clock
from daybook.model.errors import UsageError, caution
from daybook.model.files import Source, readable
from daybook.model.keys import digest_of
from daybook.model.sharing import SharedFile, is_shared_file
from daybook.options.config import client_key, default_config, read_config
from daybook.options.dates import Range, machine_zone, parse_day, parse_month, parse_week, zone_name
from daybook.options.paths import data_folder, expanded, spellings, split_source
from daybook.privacy.gate import Privacy
from daybook.readers import default_homes, identify, unidentified, usual_name

FORMATS = ("html", "md", "json")
USUAL_DAYS = 30
_DAY_FLAGS = ("day", "since", "until")


class Options(NamedTuple):
    """The checked settings of one run."""

    sources: tuple[Source, ...]
    range: Range
    zone: str
    projects: tuple[str, ...]
    excluded: tuple[str, ...]
    privacy: Privacy
    prices: tuple[tuple[str, tuple[float, ...]], ...]
    ledger: Path
    theme: Path | None
    formats: tuple[str, ...]
    jobs: int | None
    strict: bool
    named: tuple[Source, ...] = ()  # the folders as given or by default; each stands for any number of `sources`
    shared: tuple[SharedFile, ...] = ()
    git: bool = False
    repos: tuple[Path, ...] = ()  # These are named by `--repo`, which implies `git`.
    plans: tuple[tuple[str, float], ...] = ()  # Each is an agent with its monthly price.
    client: Client | None = None  # Its projects are `projects`, and are taken with their clones.

    @property
    def homes(self) -> list[str]:
        return [source.home for source in self.sources]

    @property
    def labels(self) -> dict[str, str]:
        """Return each source's label, keyed by its home folder."""
        return {source.home: source.label for source in self.sources}

    @property
    def named_labels(self) -> list[str]:
        """Return one label for each folder that was named and is in use, however many homes it now holds."""
        return sorted(folder.label for folder in self.named if folder.home in self.homes or not usual_name(folder.home))

    @property
    def shared_labels(self) -> list[str]:
        return [file.label for file in self.shared]

    @property
    def filter_digest(self) -> str:
        """Return a hash of the project filter, or an empty string when every project is shown."""
        if self.client:
            return digest_of(self.projects, self.excluded, "with clones")
        return digest_of(self.projects, self.excluded) if self.projects or self.excluded else ""

    def is_in_a_source(self, real: Path) -> bool:
        """Return whether a resolved path lies in a source folder or is a shared file that is being read."""
        paths = [*(source.home for source in (*self.sources, *self.named)), *(file.path for file in self.shared)]
        return any(map(real.is_relative_to, paths))


def settings_from(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return the config file's settings, overridden by the flags that were given."""
    given = {name: value for name, value in flags.items() if value is not None and value not in ((), [])}
    config = read_config(expanded(given["config"]) if "config" in given else None)
    if "since" in config:  # it stands in for the last 30 days, and is no range of this run's choosing
        config["default_since"] = config.pop("since")
    if "source" in given:
        spelled = (split_source(s) if isinstance(s, str) else ("", s) for s in _as_list(given["source"]))
        given["source"] = [(label, expanded(folder)) for label, folder in spelled]
    if any(given.get(name) is False for name in ("transcripts", "include_prompts", "recaps")):
        config.pop("images", None)
        config.pop("transcripts", None)
    if "git" not in flags:  # A command without the flag shows nothing of git's, so it has no reason to wait for git.
        config = {name: value for name, value in config.items() if name not in ("git", "repo")}
    if "repo" in given and not given.setdefault("git", True):
        raise UsageError("--repo implies --git, so it cannot go with --no-git")
    if "client" in given:
        given["client"] = _chosen_client(given, config.get("clients", ()))
        given["project"] = given["client"].projects
    _warn_of_replaced_filters(given, config)
    return {**config, **given}


def _chosen_client(given: Mapping[str, Any], clients: Sequence[Client]) -> Client:
    """Find the client that `--client` names, in any letter case."""
    name, *others = _as_list(given["client"])
    if others:
        raise UsageError("give --client once")
    if "project" in given:
        raise UsageError("choose one of --client and --project; a client's projects are listed in the config")
    for client in clients:
        if client_key(client.name) == client_key(name):
            return client
    if clients:
        known = ", ".join(sorted((client.name for client in clients), key=client_key))
        raise UsageError(f"--client: '{name}' is not in the config; choose from {known}")
    raise UsageError(
        f"--client: the config has no clients. Add to {given.get('config') or default_config()} a table such as "
        '[clients.acme], with the line projects = ["shop"] and, if you like, hourly_rate = 120 and currency = "EUR"'
    )


def _warn_of_replaced_filters(given: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    """Warn when a flag replaces the config's project filter and may let more in. No glob is quoted."""
    if "exclude_project" in given and not _covers(given["exclude_project"], config.get("exclude_project", ())):
        caution(
            "--exclude-project replaces the config's exclude_project, so what only the config excludes is shown; "
            "repeat those globs as flags to keep them out"
        )
    if "project" in given and config.get("project") and not _covers(config["project"], given["project"]):
        flag = "--client" if "client" in given else "--project"
        caution(f"{flag} replaces the config's project list, so projects outside that list may be shown")


def _covers(wider: Any, narrower: Any) -> bool:
    """Return whether each of the narrower globs is matched by one of the wider."""
    wide = _globs(wider)
    return all(
        any(spelling == other or fnmatch(spelling, other) for spelling in _globs(glob) for other in wide)
        for glob in _as_list(narrower)
    )


def options_from(
    settings: Mapping[str, Any], *, days: int | None = USUAL_DAYS, site_zone: str = "", last_day: str = ""
) -> Options:
    """Check the settings and fill in the defaults.

    `days` is the length of the default range, or None for all time. That range also reaches back to `last_day`.
    """
    zone = zone_name(settings["tz"]) if "tz" in settings else site_zone or machine_zone()
    named, sources, shared = _sources(settings.get("source", ()))
    theme = expanded(settings["theme"]).absolute() if "theme" in settings else None
    if theme and not theme.is_dir():
        raise UsageError(f"--theme: {settings['theme']} is not a folder")
    repos = tuple(map(_repository, _as_list(settings.get("repo", ()))))
    git = bool(settings.get("git", repos))
    privacy = _privacy(settings)
    return Options(
        sources,
        _range(settings, Clock(zone), days, last_day),
        zone,
        _globs(settings.get("project", ())),
        _globs(settings.get("exclude_project", ())),
        privacy,
        tuple(sorted(settings.get("prices", {}).items())),
        ledger_file(settings),
        theme,
        _formats(settings.get("format", FORMATS)),
        settings.get("jobs"),
        bool(settings.get("strict")),
        named,
        shared,
        git,
        repos if git else (),
        # A plan pays for every project, so some of them cannot be set against its price.
        () if privacy.is_filtered else tuple(sorted(settings.get("plans", {}).items())),
        settings.get("client"),
    )


def ledger_file(settings: Mapping[str, Any]) -> Path:
    ledger = settings.get("ledger") or data_folder() / "ledger.sqlite"
    return Path(os.path.realpath(expanded(ledger)))


def site_folder(settings: Mapping[str, Any]) -> Path:
    return expanded(settings.get("out", "daybook-site")).absolute()


def _repository(spelled: str | Path) -> Path:
    path = expanded(spelled).absolute()
    if re.search(r"/(?:(?:https?|ssh|git):/|git@[\w.-]+:)", path.as_posix()) and not os.path.exists(path):
        raise UsageError(
            "--repo, or 'repo' in the config, takes a folder and no URL: daybook never fetches, so clone it"
        )
    return path


def _as_list(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _globs(value: Any) -> tuple[str, ...]:
    return tuple(sorted({spelling for glob in _as_list(value) for spelling in spellings(str(glob))}))


def _range(settings: Mapping[str, Any], clock: Clock, days: int | None, last_day: str) -> Range:
    today = clock.today()
    day, since, until = (
        parse_day(settings[name], f"--{name}", today) if name in settings else "" for name in _DAY_FLAGS
    )
    week = parse_week(settings["week"], today) if "week" in settings else None
    month = parse_month(settings["month"], today) if "month" in settings else None
    if sum(map(bool, (day, week, month, since or until, settings.get("all")))) > 1:
        raise UsageError("choose one of --week, --month, --day, --all, and --since with --until")
    if period := week or month:
        return period
    if since and until and since > until:
        raise UsageError(f"--since {since} is after --until {until}")
    if day or since or until or settings.get("all") or days is None:
        return Range(day or since, day or until)
    if days == USUAL_DAYS and "default_since" in settings:
        since = parse_day(settings["default_since"], "'since'", today)
    else:
        since, until = (today - timedelta(days - 1)).isoformat(), today.isoformat()
    return Range(min(since, last_day or since), until)


def _privacy(settings: Mapping[str, Any]) -> Privacy:
    transcripts, rules = bool(settings.get("transcripts")), settings.get("redact", {})
    if settings.get("images") and not transcripts:
        raise UsageError("--images needs --transcripts")
    return Privacy(
        prompts=transcripts or bool(settings.get("include_prompts")),
        recaps=transcripts or bool(settings.get("recaps")),
        transcripts=transcripts,
        images=bool(settings.get("images")),
        redact=not settings.get("no_redact"),
        patterns=tuple(rules.get("patterns", ())),
        words=tuple(rules.get("words", ())),
        allow=tuple(rules.get("allow", ())),
        aliases=tuple((s, name) for glob, name in settings.get("aliases", {}).items() for s in spellings(glob)),
        homes=(readable(str(Path.home())),),
        is_filtered=bool(settings.get("project") or settings.get("exclude_project")),
    )


def _formats(spelled: Any) -> tuple[str, ...]:
    given = {name.strip() for item in _as_list(spelled) for name in item.split(",")} - {""}
    names = {name.lower() for name in given}
    if not names or not names <= set(FORMATS):
        wrong = ", ".join(sorted(name for name in given if name.lower() not in FORMATS))  # as typed, for the gate
        raise UsageError(f"--format: '{wrong}' is not a format; choose from html, md and json")
    return tuple(name for name in FORMATS if name in names)


def _sources(
    given: Sequence[tuple[str, Path]],
) -> tuple[tuple[Source, ...], tuple[Source, ...], tuple[SharedFile, ...]]:
    """Sort labelled `--source` paths into the folders named, the agents' homes in them, and shared files.

    With no paths, the default homes are used. One of those may be absent, unless all are.
    """
    named, homes, shared = [], [], []
    for label, folder in given or [("", home) for home in default_homes()]:
        if given and is_shared_file(folder):
            shared.append(SharedFile(os.path.realpath(folder), readable(label or folder.stem), bool(label)))
            continue
        if given and os.path.isfile(folder):
            caution(f"--source: {folder.name} is not a file that `share` wrote; for an agent's logs, name their folder")
        found, itself = identify(folder, readable(label)), unidentified(folder, readable(label))
        named.append(found[0] if found and folder.name == "projects" else itself)
        if found:
            homes += found
        elif given or not usual_name(itself.home):
            homes.append(itself)
    return _once_each(named), _once_each(homes or named[:1]), tuple(dict.fromkeys(shared))


def _once_each(sources: Sequence[Source]) -> tuple[Source, ...]:
    """Drop repeated sources. A folder that is named twice keeps its first label."""
    by_home: dict[str, Source] = {}
    for source in sources:
        if not (source.home in by_home and by_home[source.home].label):
            by_home[source.home] = source
    return tuple(by_home.values())
