"""Tells what a person typed, or an agent was told, from everything else that is written as a `user` record."""

import re

from daybook.readers import excerpts
from daybook.readers.fields import Json, blocks, mapping, tagged, text, texts, timestamp

INTERRUPT = "[Request interrupted by user"
_MACHINE = (
    *("<task-notification>", "<local-command-", "<bash-stdout>", "<bash-stderr>", INTERRUPT),
    *("<teammate-message", "<cross-session-message", "Another Claude session sent a message:", "Stop hook feedback:"),
)
_CONTEXT = re.compile(r"\s*<(ide_opened_file|ide_selection|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL)
_COMMANDS = ("<command-name>", "<command-message>", "<bash-input>")
_ECHO_MS = 1000

_FORK_END = "</fork-boilerplate>"
_TEAMMATE = re.compile(r"</?teammate-message\b[^<>]*>\n?")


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


class Echoes:
    """Tells when a slash command that was typed once is logged as both a `system` and a `user` record."""

    def __init__(self) -> None:
        self._last = "", "", 0

    def is_echo(self, record: Json, command: str) -> bool:
        """Note a command, and return whether a record of the other type has just logged it."""
        kind, typed, time = text(record, "type"), as_typed(command), timestamp(record)
        last_kind, last_typed, last_time = self._last
        is_echo = typed == last_typed and kind != last_kind and abs(time - last_time) <= _ECHO_MS
        self._last = ("", "", 0) if is_echo else (kind, typed, time)
        return is_echo


class Prompts:
    """Finds each prompt once. One typed mid-turn is an attachment, and may or may not come again as a `user` record."""

    def __init__(self) -> None:
        self._queued: list[str] = []
        self._echoes = Echoes()

    def from_user(self, record: Json, content: list[Json]) -> str | None:
        typed = typed_text(record, content)
        if typed is None or self._is_repeat(record, typed):
            return None
        self._queued.clear()
        return typed

    def from_system(self, record: Json) -> str | None:
        """Return the slash command in a `system` record, which is how some that never reach the model are logged."""
        if record.get("subtype") != "local_command" or record.get("isMeta") is True:
            return None
        typed = text(record, "content").strip()
        return typed if is_command(typed) and not self._is_repeat(record, typed) else None

    def _is_repeat(self, record: Json, typed: str) -> bool:
        if is_command(typed) and self._echoes.is_echo(record, typed):
            return True
        if was_queued := as_typed(typed) in self._queued:
            self._queued.remove(as_typed(typed))
        return was_queued

    def from_attachment(self, record: Json) -> str | None:
        content, attachment = queued_content(record), mapping(record, "attachment")
        if not content or text(attachment, "commandMode") not in ("", "prompt"):
            return None
        typed = typed_text(attachment, content)
        if typed is not None:
            self._queued.append(as_typed(typed))
        return typed


def unwrapped(prompt: str) -> str:
    """Return what an agent was told, without the wrapping that Claude Code puts around it.

    A workflow's prompt is indented under a preamble of one line; a fork's follows its standing orders.
    """
    if prompt.startswith("[Workflow harness") and (task := prompt.partition("\n")[2]):
        return "\n".join(line.removeprefix("  ") for line in task.split("\n"))
    if prompt.startswith("<fork-boilerplate>") and (task := prompt.partition(_FORK_END)[2].strip()):
        return task.removeprefix("Your directive:").lstrip()
    return prompt


def message_to_agent(record: Json, content: list[Json]) -> str | None:
    """Return a fork's directive, a teammate's message or a follow-up, or None. None of these is logged as a prompt."""
    said = "\n".join(texts(content)).strip()
    if said.startswith("<fork-boilerplate>"):
        return said
    if said.startswith("<teammate-message"):
        return _TEAMMATE.sub("", said).strip()
    if said and text(mapping(record, "origin"), "kind") == "coordinator":
        said = said.removeprefix("The coordinator sent a message while you were working:")
        return said.removesuffix("Address this before completing your current task.").strip()
    return None


class Rewinds:
    """Finds where a person went back: a prompt that follows the same record as an earlier one takes its place."""

    def __init__(self) -> None:
        self._prompts = 0
        self._live: dict[str, int] = {}  # the number of each prompt that still stands, by the record before it
        self._opening = ""

    def see(self, record: Json) -> None:
        """Let the first prompt be taken back, once a record follows it.

        The first prompt has no parent, which proves something only in a log that does chain its records.
        """
        if self._opening and record.get("parentUuid") == self._opening:
            self._live, self._opening = {"": 0} | self._live, ""

    def prompt(self, record: Json, typed: str) -> int:
        """Note a prompt, and return how many of the prompts before it were taken back."""
        number, parent = self._prompts, text(record, "parentUuid")
        self._prompts += 1
        if record.get("type") != "user" or "parentUuid" not in record:  # typed mid-turn
            return 0
        first = self._live.get(parent, number)
        while self._live and next(reversed(self._live.values())) >= first:
            self._live.popitem()
        if not is_command(typed):  # commands in a row share a parent, and all of them stand
            if parent:
                self._live[parent] = number
            elif not first:
                self._opening = text(record, "uuid")
        return number - first
