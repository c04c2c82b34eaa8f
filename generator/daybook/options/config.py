"""Reads the config file into the same names and types that flags have."""

import difflib
import os
import re
import tomllib
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from daybook.model.errors import UsageError
from daybook.model.files import readable
from daybook.options.dates import parse_day, zone_name

_TEXTS = ("tz", "since")
_PATHS = ("out", "ledger", "theme")
_LISTS = ("source", "project", "exclude_project", "format")
_SWITCHES = ("include_prompts", "transcripts", "images", "no_redact", "strict")
_TABLES = ("redact", "aliases", "prices")
_REDACT_KEYS = ("patterns", "words", "allow")
PRICE_KEYS = ("input", "output", "cache_write", "cache_write_1h", "cache_read")


def read_config(named: Path | None) -> dict[str, Any]:
    path = named or default_config()
    if not named and not path.exists():
        return {}
    try:
        document = tomllib.loads(config_bytes(path).decode("utf-8-sig"))
        known = (*_TEXTS, *_PATHS, *_LISTS, *_SWITCHES, *_TABLES, "jobs")
        return {key: _checked(key, value, path.parent) for key, value in _keyed(document, known).items()}
    except OSError as error:
        raise UsageError(f"cannot read the config file {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"config file {path.name}: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, UsageError, RecursionError) as error:
        raise UsageError(f"config file {path.name}: {error}") from None


def default_config() -> Path:
    return platformdirs.user_config_path("daybook", appauthor=False) / "config.toml"


def config_bytes(path: Path) -> bytes:
    """Messages need the rules again, but a pipe, as in `--config <(…)`, can be read only once."""
    return _read_once(path) if path.is_fifo() else path.read_bytes()


@cache
def _read_once(pipe: Path) -> bytes:
    return pipe.read_bytes()


def split_source(spelled: str, base: Path = Path()) -> tuple[str, Path]:
    """`NAME=DIR` or `DIR`. A folder whose own name has an equals sign is taken as the folder."""
    label, _, folder = spelled.partition("=")
    if not folder or re.search(r"[/\\]", label) or (base / spelled).is_dir():
        label, folder = "", spelled
    return label.strip(), base / expanded(folder)


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # Path.expanduser raises on the ~name of no user


def spellings(glob: str) -> list[str]:
    """`~` matches any usual home folder, and this user's wherever it is."""
    return list(dict.fromkeys((readable(glob), readable(os.path.expanduser(glob)))))


def _keyed(table: object, known: tuple[str, ...], prefix: str = "") -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError(f"'{prefix.rstrip('.')}' must be a table")
    keyed = {}
    for spelled, value in table.items():
        key = spelled.lower().replace("-", "_")
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            raise UsageError(f"unknown key '{prefix}{spelled}'" + (f"; did you mean '{close[0]}'?" if close else ""))
        if key in keyed:
            raise UsageError(f"'{prefix}{spelled}' is set twice")
        keyed[key] = value
    return keyed


def _checked(key: str, value: Any, base: Path) -> Any:
    if key in _SWITCHES:
        return _require(value, type(value) is bool, key, "true or false")
    if key == "jobs":
        return _require(value, type(value) is int and value > 0, key, "a whole number above 0")
    if key == "source":
        return [split_source(source, base) for source in _strings(key, value)]
    if key in _LISTS:
        return _strings(key, value)
    if key == "redact":
        return _redact(value)
    if key == "aliases":
        _require(value, type(value) is dict, key, "a table")
        return {glob: _require(name, type(name) is str, f"aliases.{glob}", "text") for glob, name in value.items()}
    if key == "prices":
        _require(value, type(value) is dict, key, "a table")
        return {model: _rates(f"prices.{model}", rates) for model, rates in value.items()}
    if key == "since" and isinstance(value, date):  # written without quotes
        return value
    _require(value, type(value) is str, key, "text in quotes")
    if key == "tz":
        return zone_name(value, "'tz'")
    if key == "since":  # only checked: which day is today depends on the zone
        parse_day(value, "'since'", date.today())
    return base / expanded(value) if key in _PATHS else value


def _require(value: Any, is_right: bool, key: str, wanted: str) -> Any:
    if not is_right:
        raise UsageError(f"'{key}' must be {wanted}")
    return value


def _strings(key: str, value: Any) -> list[str]:
    values = value if type(value) is list else [value]
    _require(values, all(type(item) is str for item in values), key, "text, or a list of texts")
    return [item for item in values if item.strip()]


def _redact(table: object) -> dict[str, list[str]]:
    lists = {key: _strings(f"redact.{key}", value) for key, value in _keyed(table, _REDACT_KEYS, "redact.").items()}
    for number, pattern in enumerate(lists.get("patterns", ()), 1):
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:  # not quoted, since it spells what is to be hidden
            raise UsageError(f"'redact.patterns': pattern {number} is not a regular expression: {error}") from None
    return lists


def _rates(key: str, table: object) -> tuple[float, ...]:
    rates = _keyed(table, PRICE_KEYS, f"{key}.")
    for name in {"input", "output", *rates}:
        rate: Any = rates.get(name)
        is_price = type(rate) in (int, float) and 0 <= rate < 1e6
        _require(rate, is_price, f"{key}.{name}", "a number without quotes, in dollars per million tokens")
    # Anthropic's usual ratios to the input price.
    usual = {"cache_write": 1.25, "cache_write_1h": 2.0, "cache_read": 0.1}
    return tuple(float(rates[name] if name in rates else rates["input"] * usual[name]) for name in PRICE_KEYS)
