"""What an agent was told, without the wrapping that Claude Code puts around it."""

import re

from daybook.readers.fields import Json, mapping, text, texts

_FORK_END = "</fork-boilerplate>"
_TEAMMATE = re.compile(r"</?teammate-message\b[^<>]*>\n?")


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
