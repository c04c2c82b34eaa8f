"""Splits a command line into simple commands, for any agent's reader. It runs nothing and never raises.

The time is linear, but this is far slower than a substring test, so make one first. Words are not expanded: `$HOME`
and `$(date)` stay as written. Only a folder is worked out from the variables that the line plainly sets.
"""

import posixpath
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from daybook.model.work import UNKNOWN_FOLDER
from daybook.readers.shell.variables import UNKNOWN, Variables, assignments, expanded, updated

KEPT_OUTPUT = 1_000_000
"""While a command runs on, this many of the last characters of its output are kept, since a summary comes last."""

_DEEPEST = 12  # groups, substitutions and `sh -c` nested deeper than this are read as plain text
_LONGEST_PATH = 1000
_SPACE = re.compile(r"(?:[ \t\r]|[\\`]\r?\n|#[^\n]*)*")
_OPERATOR = re.compile(r"&&|\|\||\|&?|;+|\n|&(?!>)")
_REDIRECTION = re.compile(r"([0-9&*]?)(<<<|<<-?|>>|>&|<&|>\||<>|[<>](?!\())[ \t]*")
_PLAIN = re.compile(r"[^ \t\r\n'\"\\`$@;&|<>()]+")
_QUOTED = re.compile(r'[^"\\`$]+')
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_HERE_STRING = re.compile(r"@(['\"])\r?\n(.*?)(?:\r?\n\1@|\Z)", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:Users|home)/[^/]+|/root(?=/|$)")
_FROM_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})(?=/|$)")
_OPENS = frozenset({"if", "while", "until", "for", "case", "select"})
_CLOSES = frozenset({"fi", "done", "esac"})
_KEYWORDS = _OPENS | _CLOSES | {"then", "else", "elif", "do", "!"}
_CD = frozenset({"cd", "pushd", "chdir", "set-location", "push-location"})
_DECLARES = frozenset({"export", "local", "declare", "readonly", "typeset"})
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
# These programs run the rest of their words. Each is listed with those of its options that take a value.
_WRAPPERS = {
    "env": ("-u", "-C", "--chdir"),
    "sudo": ("-u", "-g", "-D", "--chdir"),
    "builtin": (),
    "timeout": ("-k", "-s"),
    "nice": ("-n",),
    "time": (),
    "nohup": (),
    "exec": (),
    "command": (),
    "rtk": (),
}
# `rtk` is a wrapper that shortens a command's output. After these words of its own comes the command that it runs.
_RTK_RUNS = frozenset({"proxy", "err", "test", "summary"})


@dataclass(slots=True, eq=False, repr=False)
class Command:
    """Describes one simple command of a command line: a program, its arguments and its surroundings."""

    words: list[str] = field(default_factory=list)
    """The words are unquoted. They omit redirections and prefixes such as `A=1`, `then`, `env`, `timeout 5`."""
    program: str = ""
    """This is the bare name in the first word, such as `git` for `/usr/bin/git` and `Git.exe`."""
    before: str = ""
    """The operator before it is `&&`, `||`, `|`, `&` or `;` (also for a line break). The first command has none."""
    after: str = ""
    """The operator after it is one of the same. The last command has none, unless it is sent to the background."""
    heredocs: list[str] = field(default_factory=list)
    """These are the bodies of its here-documents, and its `<<<` strings."""
    folder: str = ""
    """It runs in this folder, written with forward slashes. It is empty if that cannot be told, as after `cd $DIR`."""
    has_moved: bool = False
    """This is true if a `cd` came before it."""
    is_conditional: bool = False
    """A line's success says nothing of a command in an `if`, loop, function or piped group or after `!` or `||`."""
    is_redirected: bool = False
    """This is true if its standard output goes to a file."""
    inner: list["Command"] = field(default_factory=list)
    """These are the commands in its `$(…)`."""
    variables: Variables = field(default_factory=dict)
    """These are the variables that the line has set for it."""
    is_below_top: bool = False
    """This is true if a folder may stand in for the top of its checkout, so that `..` leads nowhere certain."""

    @property
    def named_folder(self) -> str:
        """Return its folder as a fact stores it, which is empty unless the line has moved."""
        return (self.folder or UNKNOWN_FOLDER) if self.has_moved else ""

    def path(self, word: str, folder: str) -> str:
        """Return the path that one of its words names from a folder, or "" if only the shell could tell."""
        path = expanded(word, self.folder, self.variables)
        return "" if self.is_below_top and ".." in path else resolve(folder, path)


def parse(line: str, cwd: str = "", *, powershell: bool = False) -> list[Command]:
    """Return a line's commands in order. Those of a group or an `sh -c` stand in its place, between its operators."""
    return _Parser(line, powershell).commands(Command(folder=cwd.replace("\\", "/")), 0)


def resolve(folder: str, path: str) -> str:
    """Return where `cd path` leads from the folder, or "" if only the shell could tell."""
    path = path.replace("\\", "/")
    if (tilde := _FROM_HOME.match(path)) and (home := _HOME.match(folder)):
        path = home[0] + path[tilde.end() :]
    if path in ("", "-") or path[0] == "~" or any(sign in path for sign in "$`*?{"):
        return ""
    if not _ABSOLUTE.match(path):
        path = f"{folder.rstrip('/')}/{path}" if folder else ""
    return posixpath.normpath(path) if 0 < len(path) <= _LONGEST_PATH else ""


def program_name(word: str) -> str:
    """Return a program's bare name, such as `git` for `/usr/bin/git` and `Git.exe`."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _unwrapped(words: list[str]) -> list[str]:
    """Drop the assignments and wrappers, such as `sudo`, that stand before a command's program."""
    at = 0
    while at < len(words):
        if _ASSIGNMENT.match(words[at]):
            at += 1
        elif (name := program_name(words[at])) in _WRAPPERS and words[at + 1 : at + 2] not in (["-v"], ["-V"]):
            at += 1
            while at < len(words) and words[at].startswith("-"):
                at += 2 if words[at] in _WRAPPERS[name] else 1
            if name == "timeout" or (name == "rtk" and _RTK_RUNS.intersection(words[at : at + 1])):
                at += 1  # This word is a duration, or says how to run the command.
        else:
            break
    return words[at:]


class _Shell:
    """Follows the working folder and the variables through the commands of one shell."""

    def __init__(self, outer: Command) -> None:
        self.folder, self.has_moved, self.variables = outer.folder, outer.has_moved, outer.variables
        self._previous = ""
        self._pushed: list[str] = []
        self._blocks: list[str] = []  # These are the folders in which the open `if`s and loops began.

    def move(self, folder: str) -> None:
        self._previous, self.folder, self.has_moved = self.folder, folder, True

    def keyword(self, word: str) -> None:
        """Forget a folder that was entered in a branch or a loop, once that ends."""
        if word in _OPENS:
            self._blocks.append(self.folder)
        elif self._blocks and (word in _CLOSES or word in ("else", "elif")):
            if self._blocks[-1] != self.folder:
                self.move("")
                self._blocks[-1] = ""
            if word in _CLOSES:
                self._blocks.pop()

    def run(self, command: Command, words: list[str], keyword: str, *, is_fallback: bool) -> None:
        """Apply what a command changes. `words` still have their prefixes, and `keyword` stood before them."""
        program, arguments = command.program, command.words[1:]
        values: Variables = {}
        if keyword in ("for", "select") and words:
            is_single = len(words) == 3 and keyword == "for"
            values = {words[0]: expanded(words[2], self.folder, self.variables) if is_single else UNKNOWN}
        elif not program or program in _DECLARES:
            values = assignments(words, self.folder, self.variables)
            values = dict.fromkeys(values, UNKNOWN) if command.is_conditional else values
        elif program in ("read", "unset"):
            values = dict.fromkeys(arguments, UNKNOWN)
        elif program in ("popd", "pop-location"):
            self.move(self._pushed.pop() if self._pushed and not arguments else "")
        elif program in _CD:
            target = next((word for word in arguments if word == "-" or word[:1] != "-"), "~" * (program == "cd"))
            if program.startswith("push"):
                self._pushed.append(self.folder)
            folder = self._previous if target == "-" else command.path(target, self.folder)
            self.move("" if is_fallback else folder)
        elif program == "eval" and any(_CD.intersection(word.split()) for word in arguments):
            self.move("")
        self.variables = updated(self.variables, values)


def _apply_prefix(command: Command, prefix: list[str]) -> None:
    """Give a command the folder and the variables that the words before its program set."""
    for word, following in zip(prefix, [*prefix[1:], ""], strict=True):
        if option := re.fullmatch(r"(?:-[CD]|--chdir=?)(.*)", word):
            command.folder, command.has_moved = command.path(option[1] or following, command.folder), True
    values = assignments(prefix, command.folder, command.variables)
    # The program sees these values, but its own words do not.
    own = {name: value if name.startswith("GIT_") else UNKNOWN for name, value in values.items()}
    command.variables = updated(command.variables, own)


class _Parser:
    def __init__(self, line: str, powershell: bool) -> None:
        self._line, self._at, self._powershell = line, 0, powershell
        self._escape = "`" if powershell else "\\"
        self._is_below_top = "--show-toplevel" in line
        self._awaited: list[tuple[Command, str]] = []  # here-documents, whose bodies start on the next line

    def commands(self, outer: Command, depth: int, closer: str = "", shell: _Shell | None = None) -> list[Command]:
        """Parse commands up to the `closer`, in the given shell or in a new one that starts where `outer` runs."""
        found: list[Command] = []
        shell, operator, blocks = shell or _Shell(outer), "", 0
        while self._at < len(self._line):
            command = Command(folder=shell.folder, has_moved=shell.has_moved, variables=shell.variables)
            command.is_below_top = outer.is_below_top or self._is_below_top
            command.is_conditional = outer.is_conditional or blocks > 0 or operator == "||"
            group, opened, is_closed = self._command(command, shell, depth, closer, operator)
            blocks = max(0, blocks + opened)
            if group:
                group[0].before, operator = operator, ""
                found += group
            if is_closed:
                break
            if match := _OPERATOR.match(self._line, self._at):
                self._at = match.end()
                if len(group) > 1 and match[0] in ("|", "|&"):  # the pipe hides the whole group's exit status
                    for member in group:
                        member.is_conditional = True
                if match[0] == "\n":
                    self._read_heredocs()
                if found and not operator:  # a line break after `&&` only continues the line
                    operator = found[-1].after = {"\n": ";", "|&": "|"}.get(match[0], match[0].replace(";;", ";"))
        if found and found[-1].after == ";":
            found[-1].after = ""
        return found

    def _command(
        self, command: Command, shell: _Shell, depth: int, closer: str, operator: str
    ) -> tuple[list[Command], int, bool]:
        """Parse up to an operator. Return the commands, how many blocks were opened, and whether the `closer` came."""
        line, words, opened, is_closed = self._line, command.words, 0, False
        group: list[Command] = []
        keyword = ""
        while not is_closed:
            if space := _SPACE.match(line, self._at):
                self._at = space.end()
            sign = line[self._at : self._at + 1]
            if sign == "&" and self._powershell and not words and line[self._at + 1 : self._at + 2] == " ":
                self._at += 1  # the call operator
            elif not sign or _OPERATOR.match(line, self._at):
                break
            elif sign in "()":
                self._at += 1
                is_closed = sign == closer
                if sign == "(" and depth < _DEEPEST:
                    command.is_conditional |= bool(words)  # `name() { … }` runs nothing
                    group += self.commands(command, depth + 1, ")")
            elif match := _REDIRECTION.match(line, self._at):
                self._redirection(match, command, depth)
            else:
                word = self._word(command, depth)
                if word == "{" and depth < _DEEPEST and (not words or command.is_conditional or self._powershell):
                    command.is_conditional |= bool(words)
                    group += self._braces(command, shell, depth + 1)
                elif word == "}" and closer == "}" and (not words or self._powershell):
                    is_closed = True
                elif not words and word in _KEYWORDS:
                    opened += (word in _OPENS) - (word in _CLOSES)
                    shell.keyword(keyword := word)
                    command.folder, command.has_moved = shell.folder, shell.has_moved
                    command.is_conditional = True
                else:
                    words.append(word)
        command.words = _unwrapped(words)
        command.program = program_name(command.words[0]) if command.words else ""
        shell.run(command, words, keyword, is_fallback=operator == "||")
        if prefix := words[: len(words) - len(command.words)]:
            _apply_prefix(command, prefix)
        group = group or self._script(command, depth)
        for member in group:
            member.is_redirected |= command.is_redirected
        return group or ([command] if words else []), opened, is_closed

    def _braces(self, command: Command, shell: _Shell, depth: int) -> list[Command]:
        """Parse a `{ … }`, which shares its shell. A function's body may run in any folder, or never."""
        if not command.is_conditional:
            return self.commands(command, depth, "}", shell)
        body = _Shell(command)
        if command.words and not self._powershell:
            body.move("")
        start, group = body.folder, self.commands(command, depth, "}", body)
        if body.folder != start or (not start and any(one.program in _CD for one in group)):
            shell.move("")
        changed = {name: UNKNOWN for name, value in body.variables.items() if shell.variables.get(name) != value}
        shell.variables = updated(shell.variables, changed)
        return group

    def _script(self, command: Command, depth: int) -> list[Command]:
        """Return the commands inside an `sh -c`, or none for any other command."""
        if command.program in _SHELLS and depth < _DEEPEST:
            for option, script in zip(command.words[1:], command.words[2:], strict=False):
                if not option.startswith("-"):
                    break
                if option[1:2] != "-" and option.endswith("c"):
                    return _Parser(script, powershell=False).commands(command, depth + 1)
        return []

    def _redirection(self, match: re.Match[str], command: Command, depth: int) -> None:
        self._at = match.end()
        stream, kind, target = match[1], match[2], self._word(command, depth)
        if kind == "<<<":
            command.heredocs.append(target)
        elif kind.startswith("<<"):
            if not target.isdecimal():  # `$((1 << 2))`
                self._awaited.append((command, target))
        elif kind in (">", ">>", ">|") and stream in ("", "1", "&", "*"):
            command.is_redirected = True

    def _read_heredocs(self) -> None:
        line = self._line
        for command, delimiter in self._awaited:
            start = end = self._at
            while self._at < len(line):
                stop = line.find("\n", self._at) + 1 or len(line)
                text, self._at = line[self._at : stop].strip(), stop
                if text == delimiter:
                    break
                end = stop
            command.heredocs.append(line[start:end].removesuffix("\n"))
        self._awaited.clear()

    def _word(self, command: Command, depth: int) -> str:
        line, parts, is_quoted = self._line, [], False
        while self._at < len(line):
            at = self._at
            sign, following = line[at], line[at + 1 : at + 2]
            if match := (_QUOTED if is_quoted else _PLAIN).match(line, at):
                part, self._at = match[0], match.end()
            elif sign == '"':
                part, self._at, is_quoted = "", at + 1, not is_quoted
            elif sign == self._escape:
                part, self._at = self._escaped(following, is_quoted), at + 2
            elif sign in "$<>" and following == "(":
                self._at = at + 2
                if depth < _DEEPEST:
                    command.inner += self.commands(command, depth + 1, ")")
                part = line[at : self._at]
            elif is_quoted:
                part, self._at = sign, at + 1
            elif sign == "'":
                end = line.find("'", at + 1) + 1 or len(line) + 1
                part, self._at = line[at + 1 : end - 1], end
            elif match := _ANSI_QUOTED.match(line, at):
                part, self._at = match[1].replace("\\n", "\n").replace("\\'", "'"), match.end()
            elif self._powershell and (match := _HERE_STRING.match(line, at)):
                part, self._at = match[2], match.end()
            elif sign in "$@`\\":
                part, self._at = sign, at + 1
            else:
                break
            parts.append(part)
        return "".join(parts)

    def _escaped(self, sign: str, is_quoted: bool) -> str:
        if sign == "\n":
            return ""
        if self._powershell:
            return "\n" if sign == "n" else sign
        return f"\\{sign}" if is_quoted and sign not in '"\\$`' else sign


class Execution(NamedTuple):
    """Describes a command line that ran, in the same form for every agent."""

    command: str
    output: str
    failed: bool  # also when the exit status is not known, as for a command left in the background
    cwd: str = ""
    powershell: bool = False
    was_changed: bool = False  # `command` is only what was proposed, so the output alone is evidence
    may_run_on: bool = False  # It may still be running, as in the background, so its output may lack the end.
    started: int = 0  # This is when the agent made the call, or 0 if that is not known.
    hid_failure: bool = False  # The line exited with 0, and `failed` tells of a failure that a pipe hid.
