"""Finds home folders, anyone's, in POSIX, Windows and slug spelling."""

import re
from collections.abc import Iterable

from daybook.privacy.scan import Span

HOME = "~"
TRIGGERS = ("users", "home", "root")

_SEPARATOR = r"(?:\\{1,8}/?|/|%2[Ff]|%5[Cc])"
_NAME = r"\w(?:[\w.@$+-]|%20|(?<=\w)'(?=[A-Z])|~(?=\d)){0,80}(?<![.-])"
# Only a separator after it shows that a space was part of the name. Outside Windows, where "/home/x and/or" and
# "cp /home/x src/" are far likelier, the further words must have capitals too.
_WINDOWS_NAME = rf"{_NAME}(?:(?: (?!and/|or/)\w[\w.'-]{{0,40}}+){{1,2}}(?=[\\/]))?"
_POSIX_NAME = rf"{_NAME}(?:(?:\\? [A-Z][a-z'-]{{1,40}}+){{1,2}}(?=/))?"
_SHARED = r"(?!(?:Shared|Public|Default|All Users|linuxbrew)(?![\w.-]))"
# A path starts after none of a path's characters, or after an escape, a flag such as -I, a diff mark or a scheme.
_START = (
    r"(?:(?<![\w.~/\\%*})\]-])|(?<=\\[nrt])|(?<=\s-[A-Za-z])|(?<=^-)|(?<=\s-)|(?<=:-)|(?<=\.\.)|(?<=file://)"
    r"|(?<=://file)|(?<=:///)|(?<=[(\s\"']/)|(?<=[\[;\d]\dm)|(?<=%3[ADad])|(?<=%2[02])|(?<=\*\*)(?=/Users)"
    r"|(?<=--- a)(?=/Users)|(?<=\+\+\+ b)(?=/Users))"
)
_SLUG_START = r"(?:(?<![\w~-])|(?<=\\[nrt]))"
_DRIVE = rf"(?:(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))[A-Za-z](?::|%3[Aa])|{_START}(?:/mnt|/cygdrive)?/[a-z])"
_VOLUME = r"(?:/var|/usr|/export|/System/Volumes/Data)?"

# For each spelling: the pattern from the trigger on, and the pattern for what must come just before it.
_SPELLINGS = (
    (rf"(?i:users){_SEPARATOR}{_SHARED}{_WINDOWS_NAME}", rf"{_DRIVE}{_SEPARATOR}\Z"),
    (rf"(?:Users|home){_SEPARATOR}{_SHARED}{_POSIX_NAME}", rf"{_START}{_VOLUME}(?:\\?/|%2[Ff])\Z"),
    (rf"(?:Users|home)\\{{1,8}}{_SHARED}{_NAME}", r"(?:\\{2,4}wsl[\w.$]*\\+[\w.-]+|(?<![\w.~\\]))\\+\Z"),
    (r"root(?![\w>-]|\.\w)", rf"(?<!<)(?<!\.\.){_START}(?:/var)?/\Z"),
    (r"(?:Users|home)-\w[\w.]{0,80}(?<!\.)", rf"{_SLUG_START}(?:[A-Za-z]-|-mnt-[a-z]|-var)?-\Z"),
    (r"root(?![\w.])", r"(?<=[/\\])-\Z"),
    (r"root(?=--?\w)", r"(?<![^\s\"'])-\Z"),
)
_LOOK_BACK = 40
_compiled: list[tuple[re.Pattern[str], re.Pattern[str]]] = []
_FOLLOWED = re.compile(r"(?i:users|home)[\\/%-]|(?<=[/-])root")


def find_home(text: str, at: int) -> Span | None:
    """The home folder that has "Users", "home" or "root" at this position."""
    if not _FOLLOWED.match(text, at):
        return None
    if not _compiled:
        _compiled[:] = [(re.compile(rest), re.compile(lead)) for rest, lead in _SPELLINGS]
    for rest, lead in _compiled:
        if (after := rest.match(text, at)) and (before := lead.search(text, max(0, at - _LOOK_BACK), at)):
            return Span(before.start(), after.end(), HOME)
    return None


def home_patterns(homes: Iterable[str]) -> list[re.Pattern[str]]:
    """Patterns for particular home folders, as paths and as slugs."""
    patterns = []
    for home in homes:
        home = home.rstrip("/\\")
        if not re.search(r"[\\/][^\\/]", home):
            continue
        path = r"(?:\\{1,8}|/)".join(map(re.escape, re.split(r"[\\/]", home)))
        if home.startswith("/") and "\\" not in home:
            path = re.escape(home)
        slug = re.sub(r"[^A-Za-z0-9]", "-", home)
        patterns += [re.compile(rf"{path}(?![\w-]|\.\w)"), re.compile(rf"{slug}(?![A-Za-z0-9])")]
    return patterns


_STARTS_PATH = rf"(?:(?=-){_SLUG_START}|(?!-){_START})"


def starts_path(text: str, at: int) -> bool:
    """Whether a path or slug can begin here, as opposed to going on."""
    return re.compile(_STARTS_PATH).match(text, at) is not None
