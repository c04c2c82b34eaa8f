"""Recognises the commands that open and merge pull requests on GitHub and GitLab, and the addresses in them."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from daybook.model.work import UNKNOWN_FOLDER, PullRequest
from daybook.readers.shell.commands import Command
from daybook.readers.shell.git_commands import uses_of

_PROGRAMS = ("gh", "glab", "hub")
_URL = r"(https?://[\w.:-]{1,250}/([\w./-]{1,300}?)/(?:pull|(?:-/)?merge_requests)/([0-9]{1,9}))(?![\w#/])"
_ANYWHERE = re.compile(_URL)
_ALONE = re.compile(rf"^ {{0,4}}{_URL} *$", re.MULTILINE)
_SHORTENED = re.compile(rf"^ok created [#!][0-9]+ {_URL}", re.MULTILINE)  # This is how `rtk` prints it.
_MERGED = re.compile(
    r"^(?:\S (?:Merged|Squashed and merged|Rebased and merged) pull request|ok merged) ([\w./-]{0,300})#([0-9]{1,9})\b",
    re.MULTILINE,
)
_NOT_YET = re.compile(r"merge queue|automatically merged")
_EXPANDED = re.compile(r"\$[({A-Za-z_]")
_MERGE_VALUES = ("-R", "--repo", "-t", "--subject", "-b", "--body", "-F", "--body-file", "-A", "--match-head-commit")
_LONGEST_TITLE = 300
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
    uses = [_Use(position, command, _opens(words)) for position, command, words in uses_of(_PROGRAMS, commands)]
    openers = [(use.position, use.command) for use in uses if use.opens]
    if not openers:
        return []
    if len(openers) == 1:
        position, command = openers[0]
        has_fallback = command.after == "||" and not uses[-1].opens  # `gh pr create || gh pr view`: either prints it
        if has_fallback or (failed and position == len(commands) - 1):
            return []
    found = _ALONE.findall(output) or _SHORTENED.findall(output) or _IN_JSON.findall(output)
    if not found and any(position < 0 for position, _ in openers):  # kept in a variable, and echoed
        found = _ANYWHERE.findall(output)
    old = existed(output)
    found = list(dict.fromkeys(found))
    if not any(command.is_conditional for _, command in openers):  # else a loop may have opened any number
        found = found[: len(openers)] if uses[0].opens else found[-len(openers) :]
    folders = [_folder_of(command) for _, command in openers]
    if len(folders) != len(found):
        folder = folders[0] if len(set(folders)) == 1 else UNKNOWN_FOLDER
        folders = [folder for _ in found]
    titles = asked_titles(commands)
    if len(titles) != len(found):
        titles = ["" for _ in found]
    # With several uses of a forge, the address may be one that another of them printed.
    is_directed = any(_is_directed(use.command) for use in uses)
    return [
        PullRequest(
            at, int(number), url, repository, folder, url in old, "" if url in old else title, is_directed=is_directed
        )
        for (url, repository, number), folder, title in zip(found, folders, titles, strict=True)
    ]


def folders_of(commands: list[Command]) -> set[str]:
    """Return the folders in which a line uses a forge."""
    return {_folder_of(command) for _, command, _ in uses_of(_PROGRAMS, commands)}


def asked_titles(commands: list[Command]) -> list[str]:
    """Return the title that each command to open a pull request gives it, or "" where only the shell knew it."""
    return [_title(words) for _, _, words in uses_of(_PROGRAMS, commands) if _opens(words)]


def fills_title(commands: list[Command]) -> bool:
    """Return whether gh is asked to take the title from the commits that are not on the default branch."""
    return any(
        _opens(words)
        and not {"-f", "--fill", "--fill-first", "--fill-verbose"}.isdisjoint(words)
        and "api" not in words
        and not _value(words, "-t", "--title", "-H", "--head")
        and _value(words, "-B", "--base") in ("", "main", "master")
        for _, _, words in uses_of(("gh",), commands)
    )


def merged(commands: list[Command], output: str, at: int, has_succeeded: Callable[[int], bool]) -> list[PullRequest]:
    """Return the pull requests that a command line merged. Without a terminal, gh says nothing when it succeeds."""
    found: list[PullRequest] = []
    printed = {int(number): repository for repository, number in _MERGED.findall(output)}
    for position, command, words in uses_of(("gh",), commands):
        plain = [word for before, word in pairwise(words) if word[:1] != "-" and before not in _MERGE_VALUES]
        if plain[:2] != ["pr", "merge"] or defers_merge(" ".join(words), output):
            continue
        named, folder = "".join(plain[2:3]).removeprefix("#"), _folder_of(command)
        url, repository = "", _value(words, "-R", "--repo")
        if address := _ANYWHERE.match(named):
            url, repository, named = address.groups()
        numbers = list(printed)
        if named.isdecimal() and len(named) < 10:
            is_proved = int(named) in printed or (position >= 0 and has_succeeded(position))
            numbers = [int(named)] if is_proved else []
        if "$" in repository:
            repository, folder = "", UNKNOWN_FOLDER
        found += (
            PullRequest(at, number, url, printed.get(number) or repository, folder, is_link=True, is_merged=True)
            for number in numbers
        )
    return found


def defers_merge(line: str, output: str) -> bool:
    """Return whether a command to merge a pull request does something else, such as asking for a merge later."""
    return bool(re.search(r" (?:--auto|--disable-auto|--help|-h)\b", line) or _NOT_YET.search(output))


def _folder_of(command: Command) -> str:
    """Return the folder of a forge's command, which is not known behind a program such as `ssh` or `xargs`."""
    return command.named_folder if command.program in _PROGRAMS else UNKNOWN_FOLDER


def _is_directed(command: Command) -> bool:
    """Return whether a forge's command may name its repository, instead of taking that of its folder."""
    names_one = any(word.startswith(("-R", "--repo", "https://")) for word in command.words)
    return names_one or "api" in command.words[1:2] or not {"GH_REPO", "GIT_DIR"}.isdisjoint(command.variables)


def _title(words: list[str]) -> str:
    if "api" in words[1:2]:
        fields = (word for before, word in pairwise(words) if before in _FIELDS)
        title = next((word[6:] for word in fields if word.startswith("title=") and word[6:7] != "@"), "")
    else:
        title = _value(words, "-m", "--message") if "pull-request" in words[1:2] else _value(words, "-t", "--title")
    return "" if _EXPANDED.search(title) else title.strip().partition("\n")[0][:_LONGEST_TITLE]


def _value(words: list[str], *names: str) -> str:
    """Return the value of an option, whether it is written as `--name value` or as `--name=value`."""
    for word, following in pairwise([*words, ""]):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return ""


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
