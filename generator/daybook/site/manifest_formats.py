"""Reads a site's manifest, in any format that a release wrote."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from daybook.model.clock import Clock
from daybook.model.errors import DaybookError
from daybook.model.named_json import NewerDataError, from_json
from daybook.site.manifest import FORMAT, MANIFEST_FILE, Header, Manifest, SessionEntry, checksum_of

Json = dict[str, Any]


def load_manifest(root: Path, *, even_if_damaged: bool = False) -> Manifest | None:
    """Read a site's manifest, or return None if it has none.

    A damaged one raises DaybookError, or counts as missing with `even_if_damaged`.
    """
    try:
        with (root / MANIFEST_FILE).open("rb") as stream:
            return _parsed(orjson.loads(stream.readline()), list(filter(bytes.strip, stream)))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except NewerDataError:
        raise newer_site(root) from None
    except (ValueError, TypeError, LookupError, AttributeError):
        if even_if_damaged:
            return None
        raise DaybookError(
            f"{MANIFEST_FILE} in {root.name} is damaged: restore it, or delete it to have it made again from the site"
            " (--clean would start the site afresh)"
        ) from None


def newer_site(root: Path) -> DaybookError:
    """Return the error to raise for a site that a newer daybook wrote."""
    return DaybookError(f"the site {root.name} is from a newer daybook: upgrade daybook, or choose another --out")


def _parsed(stored: Json, lines: Sequence[bytes]) -> Manifest:
    if stored["format"] > FORMAT:
        raise NewerDataError
    is_positional = stored["format"] == 1
    header = from_json(Header, _header_of_1(stored) if is_positional else stored)
    Clock(header.timezone)
    manifest = Manifest(header._replace(days=(), checksum=0), {day.totals.date: day for day in header.days})
    if header.checksum and header.checksum == checksum_of(lines):
        manifest.sessions.lines = {orjson.loads(line)["name"]: line for line in lines}
        return manifest
    for line in lines:  # Decoding every line finds damage before anything is written.
        value = orjson.loads(line)
        manifest.sessions.add(from_json(SessionEntry, _session_of_1(value) if is_positional else value))
    return manifest


# Format 1 stored tuples by position. The functions below name those positions, which never change.


def _named(names: str, values: list[Any]) -> Json:
    return dict(zip(names.split(), values, strict=True))


def _files_of_1(stored: Json) -> Json:
    return {**stored, "files": [list(file) for file in stored["files"].items()]}


def _spend_of_1(values: list[Any]) -> Json:
    spend = _named("name tokens usd unpriced", values)
    return {**spend, "tokens": _named("input output cache_write cache_read", spend["tokens"])}


def _day_of_1(values: list[Any]) -> Json:
    day = _files_of_1(_named("digest totals redactions transcript_redactions files", values))
    totals = _named("date sessions figures commits concerns projects models agent_types", day["totals"])
    counts = "user_messages assistant_messages sidechain_messages prompts tool_calls denials active_ms"
    figures = _named(f"{counts} spend", totals["figures"])
    totals["figures"] = {**figures, "spend": _spend_of_1(figures["spend"])}
    for name in ("projects", "models", "agent_types"):
        totals[name] = list(map(_spend_of_1, totals[name]))
    return {**day, "totals": totals}


def _header_of_1(stored: Json) -> Json:
    del stored["index"]
    return {**_files_of_1(stored), "days": list(map(_day_of_1, stored["days"].values()))}


def _session_of_1(values: list[Any]) -> Json:
    session = _files_of_1(_named("name digest days logs grants filter files pages", values))
    names = "thread day part path start prompts anchors redactions grants logs files"
    pages = [_files_of_1(_named(names, page)) for page in session["pages"]]
    return {**session, "pages": [{name: page[name] for name in page if name != "path"} for page in pages]}
