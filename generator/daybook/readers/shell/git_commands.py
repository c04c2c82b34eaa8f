"""Reads what the words of a git command ask for. Whether it happened is for `git_output.py` to say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from daybook.model.work import UNKNOWN_FOLDER
from daybook.readers.shell.commands import Command, parse

_GLOBAL_VALUES = frozenset({"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"})
_SHORT_VALUES = {
    "commit": "mFCct",
    "merge": "mFsX",
    **dict.fromkeys(("log", "show"), "n"),
    **dict.fromkeys(("checkout", "worktree"), "bB"),
    "switch": "cC",
    "init": "b",
    "clone": "boc",
}
_LONG_VALUES = frozenset(
    {"--message", "--file", "--author", "--date", "--reuse-message", "--reedit-message", "--fixup", "--squash"}
    | {"--template", "--cleanup", "--trailer", "--max-count", "--initial-branch", "--branch", "--depth", "--filter"}
)
_COMMITTING_VERBS = frozenset({"commit", "cherry-pick", "revert", "merge", "pull"})
_MOVING_VERBS = frozenset({"checkout", "switch", "reset", "rebase", "merge", "pull", "am", "bisect"})
_RESTORING_VERBS = _MOVING_VERBS | {
    "stash",
    "restore",
    "clean",
    "cherry-pick",
    "revert",
    "clone",
    "worktree",
    "submodule",
}
_NO_COMMIT = frozenset({"--dry-run", "--short", "--porcelain", "--long", "--help", "-h", "--abort", "--no-commit"})
_LAYOUT = frozenset({"-n", "--max-count", "--oneline", "--format", "--pretty", "--stat", "--decorate", "--short", "-s"})
# These name a program without running it.
_ONLY_MENTION = frozenset({"echo", "printf", "grep", "rg", "man", "which", "type"})
_CAT = re.compile(r"\$\(\s*cat\s*<<")


@dataclass(slots=True, eq=False, repr=False)
class GitCall:
    """Describes one run of git in a command line."""

    verb: str
    folder: str  # as a commit stores it
    position: int  # among the line's commands; -1 inside another, whose exit status is not git's
    command: Command
    options: dict[str, str] = field(default_factory=dict)  # the first value of each
    operands: list[str] = field(default_factory=list)

    @property
    def runs_in(self) -> str:
        """Return the folder in which it runs, whether or not the line names that, or "" if it cannot be told."""
        return "" if self.folder == UNKNOWN_FOLDER else self.folder or self.command.folder

    @property
    def new_branch(self) -> str:
        """Return the name of the branch that this call makes and switches to, or ""."""
        names = {"checkout": ("-b", "-B"), "switch": ("-c", "-C")}.get(self.verb, ())
        name = next((self.options[name] for name in names if name in self.options), "")
        return "" if "$" in name else name

    @property
    def moves_head(self) -> bool:
        """Return whether this call may put the folder on another branch or commit."""
        only_unstages = self.verb == "reset" and self.operands in ([], ["HEAD"])
        return self.verb in _MOVING_VERBS and "--" not in self.command.words and not only_unstages

    @property
    def may_commit(self) -> bool:
        return self.verb in _COMMITTING_VERBS and _NO_COMMIT.isdisjoint(self.options)

    @property
    def amends(self) -> bool:
        return "--amend" in self.options

    @property
    def confirms(self) -> bool:
        """Return whether git prints a line with the branch and hash of what this call commits."""
        if self.verb in ("merge", "pull"):
            return "--continue" in self.options
        return self.verb != "commit" or not ("-q" in self.options or "--quiet" in self.options)

    @property
    def may_repeat(self) -> bool:
        """Return whether this call may make several commits, as a cherry-pick or a commit in a loop does."""
        return self.verb != "commit" or self.command.is_conditional or self.position < 0

    @property
    def lists_commits(self) -> bool:
        return self.verb in ("log", "show")

    @property
    def shows_head(self) -> bool:
        """Return whether the first commit that this call prints is the newest."""
        is_plain = all(option in _LAYOUT or option[1:].isdecimal() for option in self.options)
        return self.verb in ("log", "show", "rev-parse") and is_plain and self.operands in ([], ["HEAD"])

    @property
    def subject(self) -> str:
        """Return the subject that git makes of the message's first paragraph, or "" if the command lacks it."""
        if self.verb not in ("commit", "merge"):
            return ""
        options, command = self.options, self.command
        message = options.get("-m") or options.get("--message", "")
        if _CAT.match(message):
            message = next((body for inner in command.inner for body in inner.heredocs), "")
        elif "$(" in message or re.fullmatch(r"\$\{?\w+\}?", message):
            message = ""
        elif (options.get("-F") or options.get("--file")) in ("-", "/dev/stdin") and command.heredocs:
            message = command.heredocs[0]
        lines = "\n".join(line.strip() for line in message.strip().split("\n"))
        return lines.partition("\n\n")[0].replace("\n", " ")


def git_calls(commands: list[Command]) -> list[GitCall]:
    """Return the calls of git among a line's commands, with their options and operands parsed."""
    found = []
    for position, command, words in uses_of(("git",), commands):
        options, at = [], 1
        while at < len(words) - 1 and words[at].startswith("-"):
            name, equals, value = words[at].partition("=")
            options.append((name, value if equals else words[at + 1]))
            at += 2 if words[at] in _GLOBAL_VALUES else 1
        if at < len(words):
            folder = _folder_of(command, options) if command.program == "git" else UNKNOWN_FOLDER
            found.append(call := GitCall(words[at], folder, position, command))
            _read_arguments(call, iter(words[at + 1 :]))
    return found


def _folder_of(command: Command, options: list[tuple[str, str]]) -> str:
    """Return the folder whose repository a git command works on, given the options before its verb."""
    folder, named = command.folder, command.named_folder
    for name, value in options:
        if name == "-C":
            folder = command.path(value, folder)
            named = folder or UNKNOWN_FOLDER
    given = dict(options)
    if git_dir := given.get("--git-dir", command.variables.get("GIT_DIR")):
        path = command.path(git_dir, folder)
        named = path.removesuffix("/.git") if path.endswith("/.git") else UNKNOWN_FOLDER
    tree = given.get("--work-tree", command.variables.get("GIT_WORK_TREE"))
    return UNKNOWN_FOLDER if tree and command.path(tree, folder) != (named or folder) else named


def restores_files(line: str, *, powershell: bool = False) -> bool:
    """Return whether a line may have git put files in place, as a checkout or a stash does. Those are not edits."""
    if "git" not in line and "gh" not in line and "glab" not in line:
        return False
    commands = parse(line, powershell=powershell)
    if any({"checkout", "merge", "clone", "sync"} & {*words[1:3]} for _, _, words in uses_of(("gh", "glab"), commands)):
        return True
    return any(
        call.verb in _RESTORING_VERBS and not (call.new_branch and not call.operands) for call in git_calls(commands)
    )


def uses_of(programs: tuple[str, ...], commands: list[Command]) -> Iterator[tuple[int, Command, list[str]]]:
    """Yield each command that runs one of the programs, with its position and its words from the program on.

    The position is -1 for one that runs inside another command, as in a `$(…)` or behind `xargs`.
    """
    for position, command in enumerate(commands):
        yield from ((-1, inner, words) for _, inner, words in uses_of(programs, command.inner))
        if command.program in programs:
            yield position, command, command.words
        elif command.program not in _ONLY_MENTION:
            start = next((at for at, word in enumerate(command.words) if word in programs), 0)
            if start:
                yield -1, command, command.words[start:]


def _read_arguments(call: GitCall, words: Iterator[str]) -> None:
    for word in words:
        if word == "--":
            call.operands += words
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            takes_value = name in _LONG_VALUES and not equals and (name, call.verb) != ("--squash", "merge")
            call.options.setdefault(name, next(words, "") if takes_value else value)
        elif word.startswith("-"):
            for end, letter in enumerate(word[1:], 2):
                if letter in _SHORT_VALUES.get(call.verb, ""):
                    call.options.setdefault(f"-{letter}", word[end:] or next(words, ""))
                    break
                if letter in "uS":  # the rest of the word is its value
                    break
                call.options[f"-{letter}"] = ""
        else:
            call.operands.append(word)
