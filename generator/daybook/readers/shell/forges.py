"""Recognises the commands that open pull requests on GitHub and GitLab, and the addresses of those and of remotes."""

import re
from itertools import pairwise
from typing import NamedTuple

from daybook.model.work import PullRequest
from daybook.readers.shell.commands import Command
from daybook.readers.shell.git_commands import uses_of

_URL = r"(https?://[\w.:-]{1,250}/([\w./-]{1,300}?)/(?:pull|(?:-/)?merge_requests)/([0-9]{1,9}))(?![\w#/])"
_ANYWHERE = re.compile(_URL)
_ALONE = re.compile(rf"^ {{0,4}}{_URL} *$", re.MULTILINE)
_IN_JSON = re.compile(rf'"(?:html|web)_url": ?"{_URL}')
_EXISTS = re.compile(rf"already exists:?\s{{0,4}}{_URL}")
_REMOTE = re.compile(r"(?:\w+://(?:.*@)?([\w.-]+)(?::[0-9]+)?/|(?:[^/]*@)?([\w.-]{2,}):/?)([\w.~%-]+(?:/[\w.~%-]+)*)/?")
_FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")


class _Use(NamedTuple):
    position: int
    command: Command
    opens: bool  # whether it opens a pull request


def remote_of(address: str) -> str:
    """Return a git remote as `host/owner/name`, without credentials or port, or "" if it is on the same machine."""
    match = _REMOTE.fullmatch(address) if len(address) < 1000 else None
    return f"{(match[1] or match[2]).lower()}/{match[3].removesuffix('.git')}" if match else ""


def repository_of(url: str) -> str:
    """Return the `owner/name` in a pull request's address, or ""."""
    match = _ANYWHERE.match(url)
    return match[2] if match else ""


def existed(output: str) -> set[str]:
    """Return the addresses of pull requests that were already open, which gh prints when asked for a second one."""
    return {match[1] for match in _EXISTS.finditer(output)}


def opened(commands: list[Command], output: str, at: int, *, failed: bool) -> list[PullRequest]:
    """Return the pull requests that a command line opened, as far as its output proves them."""
    uses = [
        _Use(position, command, _opens(words)) for position, command, words in uses_of(("gh", "glab", "hub"), commands)
    ]
    openers = [(use.position, use.command) for use in uses if use.opens]
    if not openers:
        return []
    if len(openers) == 1:
        position, command = openers[0]
        has_fallback = command.after == "||" and not uses[-1].opens  # `gh pr create || gh pr view`: either prints it
        if has_fallback or (failed and position == len(commands) - 1):
            return []
    found = _ALONE.findall(output) or _IN_JSON.findall(output)
    if not found and any(position < 0 for position, _ in openers):  # kept in a variable, and echoed
        found = _ANYWHERE.findall(output)
    old = existed(output)
    found = list(dict.fromkeys(found))
    if not any(command.is_conditional for _, command in openers):  # else a loop may have opened any number
        found = found[: len(openers)] if uses[0].opens else found[-len(openers) :]
    folders = [command.folder if command.has_moved else "" for _, command in openers]
    if len(folders) != len(found):
        folder = folders[0] if len(set(folders)) == 1 else ""
        folders = [folder for _ in found]
    return [
        PullRequest(at, int(number), url, repository, folder, is_link=url in old)
        for (url, repository, number), folder in zip(found, folders, strict=True)
    ]


def _opens(words: list[str]) -> bool:
    """Return whether the words of a gh, glab or hub command ask to open a pull request."""
    if "--dry-run" in words:
        return False
    plain = [word for before, word in pairwise(words) if word[:1] != "-" and before not in ("-R", "--repo")]
    if plain[:1] == ["api"] and any(word.endswith(("/pulls", "/merge_requests")) for word in plain):
        spelled = " ".join(words).upper()
        if method := re.search(r" (?:-X ?|--METHOD[ =])([A-Z]+)", spelled):
            return method[1] == "POST"
        return any(word.partition("=")[0] in _FIELDS for word in words)
    return plain[:1] == ["pull-request"] or (plain[:1] in (["pr"], ["mr"]) and plain[1:2] in (["create"], ["new"]))
