"""Chooses what a session is called."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from daybook.model.text import OwnWords, PromptLine, RecapText

CLAUDE_CODE, CODEX = "claude-code", "codex"
OPENCODE, COPILOT = "opencode", "copilot"
PRODUCTS = {CLAUDE_CODE: "Claude Code", CODEX: "Codex", OPENCODE: "OpenCode", COPILOT: "Copilot CLI"}
"""What people call each agent, by the name of its reader."""
AgentName = Annotated[str, OwnWords(frozenset(PRODUCTS), is_open=True)]
"""The name of the reader whose logs a session came from."""

HANDOFF = "Implement the following plan:"
"""How a prompt opens when it hands a plan to a new session."""


class Clues(NamedTuple):
    """The texts from which a headline is chosen for a session that has no stored title."""

    plan: RecapText = ""  # a plan's heading
    handoff: PromptLine = ""  # the same, when that plan was the prompt
    gist: str = ""  # made from what it did
    weight: int = 0  # how much the gist says


def product(agent: str) -> str:
    """Return what people call an agent, such as "Claude Code", given the name of its reader."""
    return PRODUCTS.get(agent, agent)


def short_id(session: str) -> str:
    """Return the first eight characters of a session's id, or thirteen of a UUIDv7 or of one of OpenCode's.

    Those open with their time, so eight characters would be the same for all sessions of one minute.
    """
    is_version_7 = session[8:9] == "-" and session[13:15] == "-7"
    return session[:13] if is_version_7 or session.startswith("ses_") else session[:8]


def title_of(session: str, stored: str, prompt: str, agent: str = CLAUDE_CODE) -> str:
    """Return a session's stored title, or else its first prompt, or else a name made from its id."""
    return stored or prompt or f"{agent} session {short_id(session)}"


def headline_of(title: str, stored: str, prompt: str, clues: Clues) -> str:
    """Choose a session's headline from its stored title, plan, prompt and gist. `title` is the last resort."""
    says_little = prompt.startswith(HANDOFF) or (_is_command(prompt) and clues.weight)
    typed = "" if says_little else prompt
    return stored or clues.plan or clues.handoff or typed or clues.gist or title


def best_clues(days: Iterable[Clues]) -> Clues:
    """Combine several days' clues into the first plan and the gist that says most."""
    best = Clues()
    for day in filter(any, days):
        told = day if day.gist and (day.weight > best.weight or not best.gist) else best
        best = Clues(best.plan or day.plan, best.handoff or day.handoff, told.gist, told.weight)
    return best


def best_prompt(days: Iterable[str]) -> str:
    """Return the first of several days' prompts. A command makes a poor title, so it is the last resort."""
    return min(filter(None, days), key=_is_command, default="")


def _is_command(prompt: str) -> bool:
    return prompt.startswith(("/", "!"))
