"""Tells whether a call was denied, and by whom, and whether the model refused to answer."""

import re
from typing import NamedTuple

from daybook.readers.fields import Json, mapping, text

SKIPPED = "cancelled"
"""This marks a call that was never asked about, because an earlier one was interrupted. It is no denial."""


class Denial(NamedTuple):
    reason: str  # Claude Code's own word for it, where it has one
    by: str


_PERSON, _RULE = Denial("user-rejected", "person"), Denial("permission-rule", "rule")
_NOBODY = Denial("not-granted", "nobody")
# A denial that nothing else marks opens with these words. The same words further on are only a command's output.
_WORDINGS = [
    (re.compile(pattern), denial)
    for pattern, denial in [
        (r"The user doesn['’]t want to (?:proceed with this tool use|take this action)", _PERSON),
        (
            r"Permission for this action (?:was|has been) denied by the .{0,30}classifier",
            Denial("automode-blocked", "classifier"),
        ),
        (r"Permission to use (?s:.*)has been denied because .{0,40}don['’]t ask mode", _RULE._replace(by="mode")),
        (r"Permission to use (?s:.*)has been auto-denied", _NOBODY),
        (r"Permission to use (?s:.*)has been denied|File is in a directory that is denied by your permission", _RULE),
        (
            r"(?:Hook )?PreToolUse:\S+ (?:hook error|denied this tool)|\S+ operation blocked by hook",
            Denial("hook", "hook"),
        ),
        (r"Claude requested permissions to .*, but you haven['’]t granted it yet", _NOBODY),
        (r"This (?:\w+ )?command (?:contains multiple operations\. The following parts? )?requires? approval", _NOBODY),
        (r"[^\n]* (?:was blocked\. For security, Claude Code|needs approval\. The path is)", _NOBODY),
    ]
]
_BEFORE_NOTE = re.compile(r"(?:the user said|reason for the rejection):")
_LONGEST_WORDING = 20_000  # it may quote the command
_BY_KIND = {"user-rejected": "person", "permission-rule": "rule", "automode-blocked": "classifier"}
_BY_REASON = {"mode": "mode", "hook": "hook", "classifier": "classifier", "rule": "rule"}


def denial_in(record: Json, error: str = "") -> Denial | None:
    """Return the denial that a record tells of, or None. `error` is the call's result, if that is an error."""
    kind, verdict = text(record, "toolDenialKind"), mapping(record, "permissionDecision")
    if kind == SKIPPED or (not kind and verdict.get("decision") == "accept"):
        return None
    worded = worded_denial(error)
    if verdict.get("decision") == "reject":
        by = _decider(verdict, kind, worded)
        return Denial(kind or (_PERSON.reason if by == "person" else text(verdict, "source") or "rejected"), by)
    return Denial(kind, worded.by if worded else _BY_KIND.get(kind, "")) if kind else worded


def worded_denial(error: str) -> Denial | None:
    """Return the denial that an error's opening words tell of, or None."""
    said = error[:_LONGEST_WORDING].lstrip().removeprefix("<tool_use_error>")
    return next((denial for wording, denial in _WORDINGS if wording.match(said)), None) if said else None


def note_in(result: str) -> str:
    """Return what the person typed with a denial, which ends the call's result."""
    lead = _BEFORE_NOTE.search(result)
    return result[lead.end() :].strip() if lead else ""


def _decider(verdict: Json, kind: str, worded: Denial | None) -> str:
    """Return who denied a call. `toolDenialKind` does not say: it reads `user-rejected` even if nobody was there."""
    source, reason = text(verdict, "source"), text(verdict, "reasonType")
    if source.startswith("user") or source == "hook":
        return "hook" if source == "hook" else "person"
    if kind.startswith("automode"):
        return "classifier"
    if by := _BY_REASON.get(reason) or _BY_REASON.get(text(verdict, "reasonCode").partition(":")[0]):
        return by
    if reason == "asyncAgent" or kind == _PERSON.reason:
        return "nobody"
    return worded.by if worded else _BY_KIND.get(kind, "")


def refusal_of(record: Json, message: Json) -> str:
    """Return the category of a model's refusal to answer, or "". Its explanation counts as reply text."""
    if "apiRefusalCategory" in record and (category := text(record, "apiRefusalCategory")):
        return category
    return "refusal" if message.get("stop_reason") == "refusal" or text(record, "apiRefusalExplanation") else ""
