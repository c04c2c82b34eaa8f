"""Reads the config file into the same names and types that flags have."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from daybook.model.clients import Client
from daybook.model.errors import UsageError, caution
from daybook.model.headlines import PRODUCTS
from daybook.options.dates import parse_day, zone_name
from daybook.options.paths import config_path, split_source, unset_variable

_TEXTS = ("tz", "since")
_PATHS = ("out", "ledger", "theme")
_GLOBS = ("project", "exclude_project")
_LISTS = ("source", "repo", *_GLOBS, "format")
_SWITCHES = ("recaps", "include_prompts", "transcripts", "images", "no_redact", "strict", "git")
_TABLES = ("redact", "aliases", "prices", "plans", "clients")
_CLIENT_KEYS = ("projects", "hourly_rate", "currency")
_REDACT_KEYS = ("patterns", "words", "allow")
_SETTINGS = (*_TEXTS, *_PATHS, *_LISTS, *_SWITCHES, "jobs")
# Under [aliases], `theme` or `source` may be the name of a folder. These can only be misplaced settings.
_NEVER_FOLDERS = ("exclude_project", "include_prompts", "no_redact", "tz", "since")
_CONTROL = re.compile(r"[\x00-\x1f]")
# Much of the world writes 1200 as 1.200, which to TOML is 1.2.
_GROUPED_RATE = re.compile(r"^[ \t]*hourly[-_]rate[ \t]*=[ \t]*([1-9]\d{0,2}\.\d\d0)\b", re.IGNORECASE | re.MULTILINE)
_SLIPS = {  # Each is the start of a line that is not TOML, with what to do about it.
    r"(?:\[[\w.-]*)?\w+ +\w|[^=\"']*[^\x00-\xa0][^=\"']*[=\]]": "put a name with a space or an accent in quotes",
    r"[^=]*= *(?:[$€£¥] *\d|\d[\d.]*(?:,\d| *[$€£¥]| *[A-Za-z]{3}$))": "write a bare number, such as 1200.50",
    r"[^=]*= *(?:True|TRUE|False|FALSE|(?i:yes|no|on|off))\s*(?:#|$)": "write true or false, in lower case",
    r"[^=]*= *\[? *(?!true|false)[^\s\d\"'\[{+-]": "put text in straight quotes",
}
PRICE_KEYS = ("input", "output", "cache_write", "cache_write_1h", "cache_read")

NOT_A_PATTERN = (re.error, OverflowError, RecursionError, ValueError)
_POSIX_CLASS = re.compile(
    r"(?<!\\)\[:\^?(?:alnum|alpha|blank|digit|graph|lower|print|punct|space|upper|word|xdigit):\]"
)


def read_config(named: Path | None) -> dict[str, Any]:
    """Return the checked settings of the named config file, or of the default one, which may be absent."""
    path = named or default_config()
    if not named and not path.exists():
        return {}
    try:
        document = _parsed(config_bytes(path).decode("utf-8-sig"))
        known = (*_SETTINGS, *_TABLES)
        return {key: _checked(key, value, path.parent) for key, value in _with_known_keys(document, known).items()}
    except OSError as error:
        raise UsageError(f"cannot read the config file {path}: {error.strerror}") from None
    except UnicodeError:
        raise UsageError(f"config file {path.name}: save it as UTF-8") from None
    except (ValueError, UsageError, RecursionError) as error:
        raise UsageError(f"config file {path.name}: {error}") from None


def toml_document(text: str) -> dict[str, Any]:
    """Parse TOML, or raise ValueError."""
    import tomllib  # A run without a config need not load it.

    return tomllib.loads(text)


def _parsed(text: str) -> dict[str, Any]:
    """Parse TOML, and explain the slips that its own messages do not. No line is quoted, since it may be a secret."""
    from tomllib import TOMLDecodeError

    if grouped := _GROUPED_RATE.search(text):
        caution(f"hourly_rate = {grouped[1]} is read as {float(grouped[1])}; write thousands without a separator")
    try:
        return toml_document(text)
    except TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1 if at else -1].strip()
        advice = next((f"; {advice}" for slip, advice in _SLIPS.items() if re.match(slip, line)), "")
        raise UsageError(f"{error}{advice}") from None


def default_config() -> Path:
    return platformdirs.user_config_path("daybook", appauthor=False) / "config.toml"


def paths_as_written(config: Path) -> Iterator[str]:
    """Yield the config's paths and globs, with their variables unexpanded.

    Nothing else is yielded, because a `$NAME` in a comment or a pattern may name a secret.
    """
    document = toml_document(config.read_text("utf-8-sig")) if config.is_file() else {}
    for key, value in document.items():
        if _key(key) in ("source", "repo", "aliases", *_PATHS, *_GLOBS):
            yield from [value] if isinstance(value, str) else value
        elif _key(key) == "clients":
            yield from (glob for client in _clients(value) for glob in client.projects)


def config_bytes(path: Path) -> bytes:
    """Read the config file. A pipe, as in `--config <(…)`, is cached, because messages need its rules again."""
    return _read_once(path) if path.is_fifo() else path.read_bytes()


@cache
def _read_once(pipe: Path) -> bytes:
    return pipe.read_bytes()


def _with_known_keys(table: object, known: tuple[str, ...], prefix: str = "") -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError(f"'{prefix.rstrip('.')}' must be a table")
    keyed: dict[str, Any] = {}
    for spelled, value in table.items():
        key = _key(spelled)
        if key not in known:
            if place := _where_it_belongs(key):
                raise UsageError(f"unknown key '{prefix}{spelled}': it belongs {place}")
            close = difflib.get_close_matches(key, known, 1)
            raise UsageError(f"unknown key '{prefix}{spelled}'" + (f"; did you mean '{close[0]}'?" if close else ""))
        if key in keyed:
            # To TOML, [Clients.a] and [clients.b] are in two tables.
            before = keyed[key]
            if not (key == "clients" and type(before) is type(value) is dict and before.keys().isdisjoint(value)):
                raise UsageError(f"'{prefix}{spelled}' is set twice")
            value = before | value
        keyed[key] = value
    return keyed


def _key(spelled: str) -> str:
    return spelled.lower().replace("-", "_")


def _where_it_belongs(key: str) -> str:
    """Say where a misplaced key should go. In TOML, a line added at the end falls into the last table."""
    if key in _SETTINGS:
        return "above the first [table]"
    return "under [redact]" if key in _REDACT_KEYS else ""


def _checked(key: str, value: Any, base: Path) -> Any:
    """Check one setting of the config, and return it in the type that its flag has."""
    if key in _SWITCHES:
        return _require(value, type(value) is bool, key, "true or false")
    if key == "jobs":
        return _require(value, type(value) is int and value > 0, key, "a whole number above 0")
    if key == "source":
        sources = (split_source(_printable(f"'{key}'", source), base) for source in _strings(key, value))
        return [(label, config_path(key, folder, base)) for label, folder in sources]
    if key == "repo":
        return [config_path(key, _printable(f"'{key}'", path), base) for path in _strings(key, value)]
    if key in _GLOBS:
        return [_glob(key, glob) for glob in _strings(key, value)]
    if key in _LISTS:
        return _strings(key, value)
    if key == "redact":
        return _redact(value)
    if key == "aliases":
        _require(value, type(value) is dict, key, "a table")
        return {_glob(key, glob): _alias(glob, name) for glob, name in value.items()}
    if key == "prices":
        _require(value, type(value) is dict, key, "a table")
        return {model: _rates(f"prices.{model}", rates) for model, rates in value.items()}
    if key == "plans":
        return _plans(value)
    if key == "clients":
        return _clients(value)
    if key == "since" and isinstance(value, date):  # written without quotes
        return value
    _require(value, type(value) is str, key, "text in quotes")
    if key == "tz":
        return zone_name(value, "'tz'")
    if key == "since":  # only checked: which day is today depends on the zone
        parse_day(value, "'since'", date.today())
    return config_path(key, _printable(f"'{key}'", value), base) if key in _PATHS else value


def _alias(glob: str, name: Any) -> Any:
    if place := _where_it_belongs(_key(glob)):
        if type(name) is not str or _key(glob) in _NEVER_FOLDERS:
            raise UsageError(f"'{glob}' is under [aliases], where it sets nothing: it belongs {place}")
        caution(
            f"'{glob}' is under [aliases] in the config, so it renames a folder. "
            f'The setting belongs {place}; for a folder, write "*/{glob}"'
        )
    return _require(name, type(name) is str, f"aliases.{glob}", "text")


def _glob(key: str, glob: str) -> str:
    if unset := unset_variable(glob):
        caution(f"a glob of '{key}' in the config uses {unset}, which is not set, so it is matched as written")
    return _printable(f"a glob of '{key}'", glob)


def _printable(name: str, text: str, allowed: str = "") -> str:
    """Return the text, or raise UsageError if it holds a control character.

    Between double quotes, TOML makes a backspace of `\\b`, and a tab of the `\\t` in a Windows path.
    """
    if found := next((character for character in _CONTROL.findall(text) if character not in allowed), None):
        what = r"a backspace, which is what \b" if found == "\b" else "a control character, which is what an escape"
        raise UsageError(f"{name} holds {what} means in double quotes: use single quotes")
    return text


def _require(value: Any, is_right: bool, key: str, wanted: str) -> Any:
    if not is_right:
        raise UsageError(f"'{key}' must be {wanted}")
    return value


def _strings(key: str, value: Any) -> list[str]:
    values = value if type(value) is list else [value]
    _require(values, all(type(item) is str for item in values), key, "text, or a list of texts")
    return [item for item in values if item.strip()]


def _redact(table: object) -> dict[str, list[str]]:
    lists = {
        key: _strings(f"redact.{key}", value) for key, value in _with_known_keys(table, _REDACT_KEYS, "redact.").items()
    }
    for key, texts in lists.items():
        for number, text in enumerate(texts, 1):
            name = f"'redact.{key}': {'pattern' if key == 'patterns' else 'entry'} {number}"
            _printable(name, text, allowed="\t\n\r" if key == "patterns" else "\t\n")
            if key == "patterns":
                _check_pattern(text, name)
    return lists


def _rates(key: str, table: object) -> tuple[float, ...]:
    if not isinstance(table, dict) and (place := _where_it_belongs(_key(key.partition(".")[2]))):
        raise UsageError(f"'{key}' is no model's table: it belongs {place}")
    rates = _with_known_keys(table, PRICE_KEYS, f"{key}.")
    for name in {"input", "output", *rates}:
        rate: Any = rates.get(name)
        _require(rate, _is_price(rate), f"{key}.{name}", "a number without quotes, in dollars per million tokens")
    # Anthropic's usual ratios to the input price.
    usual = {"cache_write": 1.25, "cache_write_1h": 2.0, "cache_read": 0.1}
    return tuple(float(rates[name] if name in rates else rates["input"] * usual[name]) for name in PRICE_KEYS)


def _is_price(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 1e6


def _plans(table: Any) -> dict[str, float]:
    """Return each agent's monthly price. An agent may be spelled as people write it, such as "Claude Code"."""
    plans: dict[str, float] = {}
    agents = {_letters(name): agent for agent, product in PRODUCTS.items() for name in (agent, product)}
    for spelled, price in _require(table, type(table) is dict, "plans", "a table, such as [plans] codex = 20").items():
        agent, key = agents.get(_letters(spelled)), f"plans.{spelled}"
        if place := _where_it_belongs(_key(spelled)):
            raise UsageError(f"unknown key '{key}': it belongs {place}")
        if not agent:
            raise UsageError(f"'{key}' names no agent; choose from {', '.join(PRODUCTS)}")
        if agent in plans:
            raise UsageError(f"'{key}' is set twice")
        wanted = f"dollars a month, as a number without quotes or a sign, such as 200; it is {price!r:.40}"
        plans[agent] = float(_require(price, _is_price(price), key, wanted))
    return plans


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _clients(table: Any) -> list[Client]:
    clients: dict[str, Client] = {}
    for name, own in _require(table, type(table) is dict, "clients", "tables, such as [clients.acme]").items():
        if type(own) is not dict or not name.strip():
            raise UsageError(f"'clients.{name}' is no client's table: give each a name, as in [clients.acme]")
        if client_key(name) in clients:
            raise UsageError(f"'clients.{name}' is set twice")
        clients[client_key(name)] = _client(_printable("a client's name", name), own)
    return list(clients.values())


def client_key(name: str) -> str:
    """Return the same value for a client's name in any letter case or spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _client(name: str, table: dict[str, Any]) -> Client:
    key = f"clients.{name}"
    for spelled in table:
        if meant := {"project": "projects", "rate": "hourly_rate"}.get(_key(spelled)):
            raise UsageError(f"unknown key '{key}.{spelled}'; did you mean '{meant}'?")
    given = _with_known_keys(table, _CLIENT_KEYS, f"{key}.")
    globs = [_glob(f"{key}.projects", glob) for glob in _strings(f"{key}.projects", given.get("projects", []))]
    _require(globs, bool(globs), f"{key}.projects", 'a list of at least one project, such as ["shop", "shop-*"]')
    rate, currency = given.get("hourly_rate"), given.get("currency", "")
    is_rate = rate is None or (type(rate) in (int, float) and 0 < rate < 1e9)
    wanted = f"a number above 0, without quotes or a sign, such as 120; it is {rate!r:.40}"
    _require(rate, is_rate, f"{key}.hourly_rate", wanted)
    is_currency = type(currency) is str and re.fullmatch(r"[^\d\s\x00-\x1f]{0,5}", currency.strip()) is not None
    _require(currency, is_currency, f"{key}.currency", 'a code or a sign in quotes, such as "EUR" or "€"')
    currency = currency.strip()
    is_code = re.fullmatch(r"[A-Za-z]{3}", currency)
    exact = None if rate is None else Decimal(str(rate))
    return Client(name.strip(), tuple(globs), exact, currency.upper() if is_code else currency)


def _check_pattern(pattern: str, name: str) -> None:
    """Reject a user's invalid regular expression, and warn of a doubtful one.

    No message quotes the pattern, since it spells what is to be hidden.
    """
    if _POSIX_CLASS.search(pattern):
        raise UsageError(rf"{name} has a POSIX class, which Python lacks: write \d or [A-Za-z] and the like")
    re.purge()  # a cached pattern does not warn again
    with warnings.catch_warnings(record=True, action="always") as doubts:
        try:
            re.compile(pattern)
        except NOT_A_PATTERN as error:
            raise UsageError(f"{name} is not a regular expression: {error}") from None
    if doubts:
        caution(f"{name} may not mean what it seems to ({doubts[0].message}); escape [, --, &&, ~~ and || in a set")
