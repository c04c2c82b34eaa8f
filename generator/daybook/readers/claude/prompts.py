"""Tells what a person typed, or an agent was told, from everything else that is written as a `user` record."""

import re

from daybook.readers import excerpts
from daybook.readers.fields import Json, blocks, mapping, tagged, text, texts

INTERRUPT = "[Request interrupted by user"
_MACHINE = (
    *("<task-notification>", "<local-command-", "<bash-stdout>", "<bash-stderr>", INTERRUPT),
    *("<teammate-message", "<cross-session-message", "Another Claude session sent a message:", "Stop hook feedback:"),
)
_CONTEXT = re.compile(r"\s*<(ide_opened_file|ide_selection|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL)
_COMMANDS = ("<command-name>", "<command-message>", "<bash-input>")


def is_command(typed: str) -> bool:
    """Return whether a prompt is a slash command or a shell escape."""
    return typed.startswith(_COMMANDS)


def as_typed(typed: str) -> str:
    """Return a prompt as the person typed it. Slash commands and shell escapes are stored as markup."""
    if typed.startswith("<bash-input>"):
        return "!" + tagged(typed, "bash-input")
    if is_command(typed):
        return f"/{tagged(typed, 'command-name').lstrip('/')} {tagged(typed, 'command-args')}".strip()
    return typed


def typed_text(record: Json, content: list[Json]) -> str | None:
    """Return the text of a prompt, which is empty for an image alone, or None if the record is no prompt."""
    if record.get("isMeta") is True or record.get("isCompactSummary") is True or text(record, "toolDenialKind"):
        return None
    if text(mapping(record, "origin"), "kind") not in ("", "human") or record.get("promptSource") == "system":
        return None
    kinds = [block.get("type") for block in content]
    if "tool_result" in kinds:
        return None
    parts = [part for part in map(_without_context, texts(content)) if part]
    if parts and parts[0].startswith(_MACHINE):
        return None
    parts = [part for part in parts if not part.startswith(_MACHINE)]
    return "\n".join(parts) if parts or "image" in kinds else None


def queued_content(record: Json) -> list[Json]:
    """Return the blocks of what was typed, or announced, in the middle of a turn."""
    attachment = mapping(record, "attachment")
    return blocks(attachment, "prompt") if attachment.get("type") == "queued_command" else []


def first_line(typed: str) -> str:
    return excerpts.first_line(as_typed(typed))


def _without_context(part: str) -> str:
    start = 0
    while match := _CONTEXT.match(part, start):
        start = match.end()
    return part[start:].strip()


class Prompts:
    """Finds each prompt once. One typed mid-turn is an attachment, and may or may not come again as a `user` record."""

    def __init__(self) -> None:
        self._queued: list[str] = []

    def from_user(self, record: Json, content: list[Json]) -> str | None:
        typed = typed_text(record, content)
        if typed in self._queued:
            self._queued.remove(typed)
            return None
        if typed is not None:
            self._queued.clear()
        return typed

    def from_attachment(self, record: Json) -> str | None:
        content, attachment = queued_content(record), mapping(record, "attachment")
        if not content or text(attachment, "commandMode") not in ("", "prompt"):
            return None
        typed = typed_text(attachment, content)
        if typed is not None:
            self._queued.append(typed)
        return typed
