"""Expands paths and globs as people write them: with `~`, `$HOME` or `%USERPROFILE%`."""

import os
import re
from pathlib import Path

import platformdirs

from daybook.model.errors import UsageError, caution
from daybook.model.files import readable

_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)\}|%([A-Za-z_]\w*)%", re.ASCII)
_STORE_APP = re.compile(r"[/\\]Packages[/\\][^/\\]+[/\\]LocalCache[/\\]", re.IGNORECASE)


def expanded(path: str | Path) -> Path:
    """Expand `~` in a flag's path. Variables are expanded only on Windows, where there may have been no shell."""
    path = os.path.expandvars(path) if os.name == "nt" else path
    return Path(os.path.expanduser(path))  # Path.expanduser raises on the ~name of no user


def config_path(key: str, spelled: str, base: Path) -> Path:
    """Expand a path from the config, relative to `base`.

    A folder that really has `$NAME` in its name is taken as written, since it may hold a ledger.
    """
    literal = base / os.path.expanduser(spelled)
    if not _VARIABLE.search(spelled):
        return literal
    unset = unset_variable(spelled)
    if os.path.lexists(next(path for path in (literal, *literal.parents) if _VARIABLE.search(path.name))):
        if not unset:
            caution(f"'{key}' in the config is taken as written, since a folder has that very name, variable and all")
        return literal
    if unset:
        raise UsageError(f"'{key}' uses {unset}, which is not set")
    return base / os.path.expanduser(_filled(spelled))


def split_source(spelled: str, base: Path = Path()) -> tuple[str, str]:
    """Split `NAME=DIR` or `DIR` into a label and a folder. An existing folder with `=` in its name stays whole."""
    label, _, folder = spelled.partition("=")
    if not folder or re.search(r"[/\\]", label) or os.path.isdir(base / spelled):
        return "", spelled
    return label.strip(), folder.lstrip() if label.endswith(" ") else folder


def spellings(glob: str) -> list[str]:
    """Return a glob as written and as expanded, so that `~` matches any usual home folder and this user's too."""
    return list(dict.fromkeys((readable(glob), readable(os.path.expanduser(_filled(glob))))))


def unset_variable(spelled: str) -> str:
    """Return the first variable in the text that is not set, as it is written, or an empty string."""
    return next((match[0] for match in _VARIABLE.finditer(spelled) if not _value(match)), "")


def variables_in(spelled: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _VARIABLE.finditer(spelled)]


def _filled(spelled: str) -> str:
    return _VARIABLE.sub(lambda match: _value(match) or match[0], spelled)


def _value(variable: re.Match[str]) -> str:
    """Return a variable's value. HOME and USERPROFILE work everywhere, so that one config serves several machines."""
    name = variable[variable.lastindex or 0]
    return os.environ.get(name) or (os.path.expanduser("~") if name in ("HOME", "USERPROFILE") else "")


def data_folder() -> Path:
    """Return the folder where daybook keeps the ledger and the daily build's files."""
    return platformdirs.user_data_path("daybook", appauthor=False).absolute()


def warn_if_in_store_app(ledger: Path) -> None:
    """Warn if Windows has redirected the ledger into a Microsoft Store app's folder. The file must exist."""
    if _STORE_APP.search(real := os.path.realpath(ledger)):
        caution(
            f"the ledger is really at {real}, which Windows deletes when the Microsoft Store's Python is reset or "
            "removed; move it out of AppData, and name its new place with `ledger` in the config"
        )
