"""Makes facts safe to show, and is the only way from facts to output.

It sanitises and then redacts. Whatever cuts or highlights a text comes after it.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeVar

from daybook.model.diff import diff_lines
from daybook.model.events import FilePatch, GatedEvent, ReplayEvent
from daybook.model.facts import MAIN
from daybook.model.keys import digest_of
from daybook.model.text import DATE, STATUSES, Level, OwnWords, SafeText, hashed_id
from daybook.privacy.fields import OnText, map_texts, rebuilt
from daybook.privacy.redact import Redactor
from daybook.privacy.sanitize import nfc, sanitize

Value = TypeVar("Value")

PROMPT_LIMIT = 120
FACT_LIMIT = 4000
_DEPTH_LIMIT = 40
_LONGEST_CACHED = 200

_HASHED_ID = re.compile(r"x-[0-9a-f]{20}")
# These parts of an event's payload hold no conversation. Anything else needs --transcripts.
_FACT_KEYS = frozenset(
    {"permission", "mode", "model", "refusal", "name", "is_error", "description", "subagent_type", "status"}
    | {"child_session_id", "token_count", "duration_ms", "phases", "phase", "tool", "decision_reason", "decided_by"}
)
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")  # never SVG, which can carry text and script
# A prompt's first line comes without the rest, so no footer can show that it is a line of a private key.
_KEY_LINE = re.compile(r"(?![0-9a-f]*$|/\w+/)[A-Za-z0-9+/]{64,76}")
# A pattern that opens with a newline is far quicker than one that opens with ^.
_KEY_LINES = re.compile(rf"\n[ \t]*+{_KEY_LINE.pattern}$", re.MULTILINE)
_BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")


class Privacy(NamedTuple):
    """The user's choices of how much to show and what to redact."""

    prompts: bool = False
    transcripts: bool = False
    images: bool = False
    redact: bool = True
    patterns: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()
    homes: tuple[str, ...] = ()
    recaps: bool = False
    is_filtered: bool = False  # some projects may be left out, and pages say so

    @property
    def level(self) -> Level:
        level = Level.PROMPTS if self.prompts else Level(0)
        return level | Level.RECAPS if self.recaps else level

    @property
    def rules_digest(self) -> str:
        """Return a hash of the user's own patterns, words, allowed values and aliases."""
        return digest_of(self.patterns, self.words, self.allow, self.aliases)


class Gate:
    """Makes texts, reports and events safe to show under one set of privacy settings."""

    def __init__(self, privacy: Privacy) -> None:
        self.privacy = privacy
        self.ident = lru_cache(256)(self._ident)  # each event repeats its session's id and its call's
        self._field = lru_cache(4096)(self._gated_field)  # names, branches and paths recur all through a build
        self._cached_safe = lru_cache(20_000)(self._made_safe)  # as do the keys and short values of tool calls
        self._redactor = Redactor(
            patterns=privacy.patterns, words=privacy.words, allow=privacy.allow, homes=privacy.homes
        )
        # An alias stands for its project's folder in paths too.
        folders = ((re.split(r"[/\\]", glob.rstrip("/\\"))[-1], alias) for glob, alias in privacy.aliases)
        self._aliases = [
            (_folder_pattern(nfc(folder), nfc(alias)), nfc(alias).replace("\\", r"\\"))
            for folder, alias in folders
            if folder and not re.search(r"[*?\[]", folder)
        ]

    def text(self, raw: str) -> str:
        """Return the text sanitised and redacted, at its full length."""
        return self._safe(raw)[0]

    def line(self, raw: str) -> str:
        """Return the text sanitised, redacted and joined into one line."""
        return " ".join(self.text(raw).split())

    def _ident(self, raw: str) -> SafeText:
        """Return an id as it is if it is safe to show, and otherwise a hash of it, so that ids stay distinct."""
        is_shown = raw == MAIN or _HASHED_ID.fullmatch(raw) or (len(raw) <= 200 and self.text(raw) == raw)
        return SafeText(raw) if is_shown else hashed_id(raw)

    def report(self, raw: Value) -> tuple[Value, int]:
        """Return a report with every text made safe, and the number of redaction markers in it.

        Passing a report through a second time changes nothing.
        """
        marked: set[str] = set()
        return map_texts(raw, self._marking(marked)), self._markers_in(marked)

    def stored(self, kind: type[Value], rows: Iterable[Sequence[Any]]) -> tuple[list[Value], int]:
        """Do as `report` does for reports of one kind that were stored as nested lists of their fields."""
        marked: set[str] = set()
        on_text = self._marking(marked)
        return [rebuilt(kind, row, on_text) for row in rows], self._markers_in(marked)

    def event(self, raw: ReplayEvent) -> tuple[GatedEvent, int]:
        """Return an event with only what the detail level allows, made safe, and the number of markers made."""
        counts: list[int] = []
        payload: dict[str, Any] = {}
        for key, value in raw.payload.items():
            if key == "images":
                payload[key] = [image if self._may_show(image) else {} for image in value]
            elif key == "child_session_id":
                payload[key] = value and self.ident(value)
            elif key in ("type", "usage", "rewound") or (key == "status" and value in STATUSES):  # daybook's own words
                payload[key] = value
            elif key == "patch" and self.privacy.transcripts:
                payload[key] = [self._patch(file, counts) for file in value]
            elif key in _FACT_KEYS or self.privacy.transcripts:
                payload[key] = self._nested(value, "", counts, 0)
            elif key == "prompt" and self.privacy.prompts:
                payload[key] = self._prompt(self.text(value))
        ids = self.ident(raw.session_id), self.ident(raw.span_id), raw.parent_span_id and self.ident(raw.parent_span_id)
        return GatedEvent(raw.kind, raw.ts, *ids, payload), sum(counts)

    def _marking(self, marked: set[str]) -> OnText:
        """Return a function that makes a field's text safe, and adds it to `marked` if something in it is redacted."""

        def on_text(text: str, role: object) -> str:
            safe = self._field(text, role)
            if "[redacted:" in safe:
                marked.add(safe)
            return safe

        return on_text

    def _markers_in(self, texts: Iterable[str]) -> int:
        """Count the redaction markers in the texts.

        With redaction off, any marker came from the log and counts for 0.
        """
        return sum(text.count("[redacted:") for text in texts) if self.privacy.redact else 0

    def _patch(self, file: FilePatch, counts: list[int]) -> FilePatch:
        path, count = self._safe(file["path"])
        hunks = _gated_hunks(file["hunks"], self._part_of_file)
        counts.append(count + self._markers_in(map("".join, hunks)))
        return FilePatch(path=path, added=file["added"], removed=file["removed"], hunks=hunks)

    def _part_of_file(self, raw: str) -> str:
        """Make a piece of a file safe. It may hold the middle of a private key, with neither header nor footer."""
        text = self.text(raw)
        return _KEY_LINES.sub("\n[redacted:private-key]", f"\n{text}")[1:] if self.privacy.redact else text

    def _safe(self, raw: str, name: str = "") -> tuple[str, int]:
        """Return the text sanitised and redacted, and the number of markers made. `name` is the key it is under."""
        text = str(raw)
        return self._cached_safe(text, name) if len(text) <= _LONGEST_CACHED else self._made_safe(text, name)

    def _made_safe(self, raw: str, name: str) -> tuple[str, int]:
        text, count = sanitize(raw), 0
        if self.privacy.redact:
            text, count = self._redactor.redact_named(name, text) if name else self._redactor.redact(text)
            for folder, alias in self._aliases:
                text = folder.sub(alias, text)
        return text, count

    def _gated_field(self, raw: str, role: object) -> str:
        """Return the text of a report's field as its role allows: kept, hashed, emptied, or redacted and cut."""
        if role == "id":
            return self.ident(raw)
        if (role == "date" and DATE.fullmatch(raw)) or (isinstance(role, OwnWords) and raw in role.words):
            return SafeText(raw)
        if isinstance(role, Level) and role not in self.privacy.level:
            return ""
        if role is Level.PROMPTS:
            is_key = self.privacy.redact and _KEY_LINE.fullmatch(raw)
            return SafeText("[redacted:private-key]" if is_key else self._prompt(self.text(raw)))
        return SafeText(_cut(self.text(raw), FACT_LIMIT))

    def _nested(self, value: Any, name: str, counts: list[int], depth: int) -> Any:
        """Make every text in a JSON value safe. `name` is the key it is under; `counts` gathers the markers made."""
        if isinstance(value, str):
            text, count = self._safe(value, name)
            counts.append(count)
            return text
        if type(value) is int and name:  # a PIN, say
            text, count = self._safe(str(value), name)
            counts.append(count)
            return text if count else value
        if depth > _DEPTH_LIMIT:
            return "…"
        if isinstance(value, dict):
            # {"name": "API_KEY", "value": "…"} is how environments and headers are often listed.
            label = value.get("name", value.get("key"))
            names: dict[str, str] = {"value": label} if isinstance(label, str) else {}
            safe: dict[str, Any] = {}
            for key, item in value.items():
                shown = self._nested(key, "", counts, depth)
                if shown in safe:  # two keys became the same marker
                    shown = f"{shown} ({len(safe) + 1})"
                safe[shown] = self._nested(item, sanitize(names.get(key) or key), counts, depth + 1)
            return safe
        if isinstance(value, (list, tuple)):
            # In an argument list, a flag names the value that follows it.
            flags = [item.lstrip("-") if isinstance(item, str) and item.startswith("--") else name for item in value]
            pairs = zip(value, [name, *flags], strict=False)
            return self._read_together([self._nested(item, flag, counts, depth + 1) for item, flag in pairs], counts)
        if value is None or isinstance(value, (int, float)):
            return value
        raise TypeError(f"a {type(value).__name__} in an event cannot be made safe")

    def _read_together(self, items: list[Any], counts: list[int]) -> list[Any]:
        """Redact a list's texts joined up, since a file's lines or a command's words may hold a secret between them."""
        if len(items) > 1 and all(isinstance(item, str) for item in items):
            for separator in "\n ":
                text, count = self._safe(separator.join(item.removesuffix("\n") for item in items))
                if count:
                    counts.append(count)
                    items = text.split(separator)
        return items

    def _prompt(self, text: str) -> str:
        return _cut(text.strip().partition("\n")[0], PROMPT_LIMIT)

    def _may_show(self, image: Mapping[str, str]) -> bool:
        return self.privacy.images and image["media_type"] in _IMAGE_TYPES and bool(_BASE64.fullmatch(image["data"]))


def _folder_pattern(folder: str, alias: str) -> re.Pattern[str]:
    """Return a pattern that finds an aliased folder's name in a path.

    Cards pass the gate again, so an alias that opens with its folder's name must not be replaced a second time.
    """
    done = rf"(?!(?-i:{re.escape(alias)})(?![\w-]))"
    return re.compile(rf"(?<=[/\\]){done}{re.escape(folder)}(?![\w-])", re.IGNORECASE)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _gated_hunks(hunks: Sequence[Sequence[str]], gate: Callable[[str], str]) -> list[list[str]]:
    """Redact a diff as its old and its new text, since signs and the other side's lines can split a secret.

    Every line keeps its place and its sign, so the diff still adds up.
    """
    rows = [(line[:1], line[1:].removesuffix("\r")) for hunk in hunks for line in hunk]
    signs = {sign for sign, _ in rows}
    sides = [side for side in "-+" if side in signs] or ["+"]
    readings: list[set[str]] = [set() for _ in rows]
    for side in sides:
        places = [at for at, (sign, _) in enumerate(rows) if sign in (side, " ")]
        for at, line in zip(places, _line_for_line([rows[at][1] for at in places], gate), strict=True):
            readings[at].add(line)
    lines = (_agreed(sign, raw, found) for (sign, raw), found in zip(rows, readings, strict=True))
    return [list(filter(None, islice(lines, len(hunk)))) for hunk in hunks]


def _agreed(sign: str, raw: str, readings: set[str]) -> str:
    """Return a diff line as redacted. An unchanged line is on both sides, and only one may reveal it as a secret."""
    if not readings:  # it has no sign, so it is no line of the file
        return ""
    changed = readings - {raw} or readings
    return sign + (min(changed) if len(changed) == 1 else "[redacted:secret]")


def _line_for_line(lines: list[str], gate: Callable[[str], str]) -> list[str]:
    """Redact lines as one text and return as many lines. A multi-line secret becomes a marker and empty lines."""
    if not lines:
        return []
    safe = gate("\n".join(lines))
    if safe.count("\n") + 1 == len(lines):
        return safe.split("\n")
    placed: list[str] = []
    before = "".join(line.replace("\n", " ") + "\n" for line in lines)
    for is_same, run in groupby(diff_lines(before, safe + "\n"), key=lambda row: row[0] == " "):
        rows = list(run)
        room = len(rows) if is_same else sum(sign == "-" for sign, _ in rows)
        texts = [line for sign, line in rows if sign != "-"]
        if room:
            fitted = [*texts[: room - 1], " ".join(texts[room - 1 :])]
            placed += fitted + [""] * (room - len(fitted))
    return placed
