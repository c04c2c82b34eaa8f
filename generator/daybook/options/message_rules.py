"""Reads the user's redaction rules for messages, which are needed most when the flags or the config are wrong."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from daybook.model.files import readable
from daybook.options.config import NOT_A_PATTERN, config_bytes, default_config, toml_document
from daybook.options.paths import spellings
from daybook.privacy.gate import Privacy

_TABLE_START = re.compile(r"^(?=[ \t]*\[)", re.MULTILINE)


def message_rules(named: Path | None) -> Privacy:
    """Return every redaction rule that can be made out in the config, whatever else is wrong with it."""
    documents = list(_documents(named))
    redact = [table for document in documents for table in _values(document, "redact")]
    aliases = [table for document in documents for table in _values(document, "aliases") if isinstance(table, dict)]
    return Privacy(
        patterns=tuple(filter(_compiles, (text.replace("\b", r"\b") for text in _texts(redact, "patterns")))),
        words=_texts(redact, "words"),
        allow=_texts(redact, "allow"),
        aliases=tuple(
            (spelling, name)
            for table in aliases
            for glob, name in table.items()
            if isinstance(name, str)
            for spelling in spellings(glob)
        ),
        homes=(readable(str(Path.home())),),
    )


def _documents(named: Path | None) -> Iterator[dict[str, Any]]:
    """Yield the whole config as parsed, or else each of its tables that parses."""
    text = _text(named)
    if whole := _parsed(text):
        yield whole
    else:
        yield from map(_parsed, _TABLE_START.split(text))


def _text(named: Path | None) -> str:
    """Read the named config. If its name is mistyped, read the default one, which still says what to hide."""
    for path in filter(None, (named, default_config())):
        with suppress(OSError):
            return config_bytes(path).decode("utf-8-sig", "replace")
    return ""


def _parsed(text: str) -> dict[str, Any]:
    try:
        return toml_document(text) if text else {}
    except (ValueError, RecursionError):
        return {}


def _values(table: object, key: str) -> list[Any]:
    return [value for name, value in table.items() if name.lower() == key] if isinstance(table, dict) else []


def _texts(tables: list[Any], key: str) -> tuple[str, ...]:
    values = [value for table in tables for value in _values(table, key)]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return tuple(item for item in items if isinstance(item, str) and item.strip())


def _compiles(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except NOT_A_PATTERN:
        return False
    return True
