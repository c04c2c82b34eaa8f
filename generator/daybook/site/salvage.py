"""Rebuilds a lost manifest from the site's pages.

Those pages can then still be kept, narrowed by stricter options, or erased when their session is forgotten.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import orjson

from daybook.model.facts import MAIN
from daybook.model.named_json import NewerDataError, from_json
from daybook.model.reports import Figures
from daybook.model.spend import Spend, by_name
from daybook.render.paths import page_name
from daybook.site.folder import Files, Folder
from daybook.site.manifest import (
    Content,
    DayEntry,
    Entries,
    Header,
    Manifest,
    SessionEntry,
    SummaryEntry,
    TranscriptPage,
)
from daybook.site.manifest_formats import load_manifest
from daybook.site.pages.kinds import NAME, PAGES, TRANSCRIPT_FILE
from daybook.summary.days import DayTotals

# A day's page names its sessions by a link in HTML, by `ref` in JSON, or by the start of the id in Markdown.
_MENTIONS = {
    "html": re.compile(rf'<(?:h[2-4]|li id="card-\w+")><a href="\.\./sessions/({NAME})\.html"'),
    "json": re.compile(rf'"ref": "({NAME})"'),
    "md": re.compile(r"^[0-9]{2}:[0-9]{2}.* · `([\w-]{1,13})`", re.MULTILINE),
}
_ZONE = re.compile(r'(?:Times are in |"?timezone"?: ")([\w/+-]+)')
_MESSAGES = ("user_messages", "assistant_messages", "sidechain_messages")
_COUNTS = (*_MESSAGES, "prompts", "tool_calls", "denials")


class LogFinder(Protocol):
    """Matches the sessions that pages mention to their logs in the ledger."""

    def name(self, mention: str) -> str:
        """Return the page name of the session that a name, or the start of one, stands for."""

    def logs(self, name: str, thread: str = "") -> Sequence[int]:
        """Return the keys of a session's logs, or only of those that hold the given thread."""


class _NoLogs:
    def name(self, mention: str) -> str:
        return mention

    def logs(self, name: str, thread: str = "") -> Sequence[int]:
        return ()


def sessions_in_site(root: Path) -> Entries:
    """Return a site's sessions from its manifest, or from its pages if the manifest is missing or damaged."""
    return (load_manifest(root, even_if_damaged=True) or salvage(Folder(root), _NoLogs())).sessions


def messages_on_page(folder: Folder, date: str) -> dict[str, int]:
    """Return each session's message count from a day's JSON file, by page name, or none if it is unreadable."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        sessions = orjson.loads(folder.text(f"data/days/{date}.json"))["sessions"]
        return {page_name(one["ref"]): sum(one["meta"][name] for name in _MESSAGES) for one in sessions}
    return {}


def header_of_pages(folder: Folder) -> Header:
    """Read the site's time zone and days from its pages, since a build needs them before it reads any log."""
    days = folder.signed_files("days", "data/days")
    match = _ZONE.search(folder.text(max(days))) if days else None
    return Header(timezone=match[1] if match else "", remembered=sorted({Path(path).stem for path in days}))


def salvage(folder: Folder, finder: LogFinder, since_ns: int = 0) -> Manifest:
    """Build a manifest from the files that daybook wrote in the site at or after `since_ns`."""
    files: dict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    transcripts: dict[str, dict[tuple[str, str, int], list[tuple[str, int]]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(path for path in folder.signed_files() if folder.mtime_ns(path) >= since_ns):
        file = path, folder.size(path) or 0
        if match := TRANSCRIPT_FILE.fullmatch(path):
            if match["day"]:
                order = match["agent"] or MAIN, match["day"], int(match["part"] or 1)
                transcripts[match["session"]][order].append(file)
        else:
            files[next((page.subject, name) for page in PAGES if (name := page.name_in(path)) is not None)].append(file)
    manifest, days_of = Manifest(), defaultdict(set)
    for date in (name for subject, name in list(files) if subject == "day"):
        mentioned = _mentioned(folder, files["day", date])
        for name in mentioned:
            days_of[finder.name(name)].add(date)
        manifest.days[date] = DayEntry(_totals(folder, date, len(mentioned)), files=files["day", date])
    for name in {*days_of, *transcripts, *(name for subject, name in files if subject == "session")}:
        logs, own = finder.logs(name), files["session", name]
        pages = [
            TranscriptPage(
                *order,
                grants=_declared_content(folder, found) | Content.TRANSCRIPTS,
                logs=finder.logs(name, order[0]),
                files=_with_images(folder, found),
            )
            for order, found in transcripts[name].items()
        ]
        days = sorted({*days_of[name], *(page.day for page in pages)})
        shown_in = [*own, *(file for date in days_of[name] for file in files["day", date])]
        manifest.sessions.add(
            SessionEntry(name, days=days, logs=logs, grants=_declared_content(folder, shown_in), files=own, pages=pages)
        )
    # These entries get no digest, so the build redraws or removes each of them.
    summaries = [SummaryEntry(*key, "", own) for key, own in files.items() if key[0] not in ("index", "day", "session")]
    manifest.header = Header(remembered=sorted(manifest.days), files=files["index", ""], summaries=summaries)
    return manifest


def _mentioned(folder: Folder, files: Files) -> set[str]:
    by_format = {path.rpartition(".")[2]: path for path, _ in files}
    best = next((name for name in ("json", "html", "md") if name in by_format), "")
    return set(_MENTIONS[best].findall(folder.text(by_format[best]))) if best else set()


def _declared_content(folder: Folder, files: Files) -> int:
    """Return the `Content` flags that these pages declare in their own text.

    Markdown and JSON files do not say whether they hold a prompt's first line.
    """
    content = 0
    for path, _ in files:
        if (name := path.rpartition(".")[2].upper()) in Content.__members__:
            text = folder.text(path)
            content |= Content[name] | (Content.UNREDACTED if "Redaction is off:" in text else 0)
            content |= Content.PROMPTS if name == "HTML" and "No prompt or reply is included." not in text else 0
            content |= Content.IMAGES if "An image from the conversation" in text else 0
    return int(content)


def _with_images(folder: Folder, files: Files) -> Files:
    parent = files[0][0].rpartition("/")[0]
    names = {n for path, _ in files for n in re.findall(r"\b[0-9a-f]{20}\.(?:png|jpeg|gif|webp)\b", folder.text(path))}
    return [
        *files,
        *((f"{parent}/{name}", size) for name in sorted(names) if (size := folder.size(f"{parent}/{name}"))),
    ]


def _totals(folder: Folder, date: str, sessions: int) -> DayTotals:
    """Read as many of a day's totals as its JSON file has. Without one, the index knows only that the day exists."""
    with suppress(OSError, ValueError, LookupError, TypeError, NewerDataError):
        day = orjson.loads(folder.text(f"data/days/{date}.json"))
        totals = day["totals"]
        counts = {name: totals[name] for name in _COUNTS} | {"active_ms": totals["active_seconds"] * 1000}
        figures = from_json(Figures, counts)._replace(spend=_spend("", totals))
        commits = sum(len(session["work"]["commits"]) for session in day["sessions"])
        projects = by_name(_spend(session["project"], session) for session in day["sessions"])
        models = [_spend(model["model"], model) for model in totals["models"]]
        return DayTotals(date, len(day["sessions"]), figures, commits, 0, projects, models, ())
    return DayTotals(date, sessions, Figures(), 0, 0, (), (), ())


def _spend(name: str, holder: dict[str, Any]) -> Spend:
    spend = {
        "name": name,
        "tokens": holder["tokens"],
        "usd": holder["cost_usd"] or 0,
        "unpriced": holder["unpriced_tokens"],
    }
    return from_json(Spend, spend)
