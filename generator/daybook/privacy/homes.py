"""Finds home folders, anyone's, in POSIX, Windows and slug spelling."""

import re
from functools import cache

from daybook.privacy.scan import Detector, Span

HOME = "~"
TRIGGERS = (*(word + separator for word in ("users", "home") for separator in "/\\%-"), "root")

_SEPARATOR = r"(?:\\{1,8}/?|/|%2[Ff]|%5[Cc])"
_NAME = r"\w(?:[\w.@$+-]|%20|(?<=\w)'(?=[A-Z])|~(?=\d)){0,80}(?<![.-])"
# Only a separator after it shows that a space was part of the name. Outside Windows, where "/home/x and/or" and
# "cp /home/x src/" are far likelier, the further words must have capitals too.
_WINDOWS_NAME = rf"{_NAME}(?:(?: (?!and/|or/)\w[\w.'-]{{0,40}}+){{1,2}}(?=[\\/]))?"
_POSIX_NAME = rf"{_NAME}(?:(?:\\? [A-Z][a-z'-]{{1,40}}+){{1,2}}(?=/))?"
_SHARED = r"(?!(?:Shared|Public|Default|All Users|linuxbrew)(?![\w.-]))"
# A path starts after none of a path's characters, or after an escape, a flag such as -I, a diff mark or a scheme.
_START = (
    r"(?:(?<![\w.~/\\%*@})\]-])|(?<=\\[nrt])|(?<=\s-[A-Za-z])|(?<=^-)|(?<=\s-)|(?<=:-)|(?<=file://)"
    r"|(?<=://file)|(?<=:///)|(?<=[(\s\"']/)|(?<=[\[;\d]\dm)|(?<=%3[ADad])|(?<=%2[02])|(?<=/@fs)"
    r"|(?<=(?<!\S)[*_])|(?<=(?<!\S)(?:\*\*|__))"  # Markdown's emphasis
    r"|(?:(?<=\s[ab])|(?<=\.\./\.\.))(?=/Users))"
)
_SLUG_START = r"(?:(?<![\w~-])|(?<=\\[nrt]))"
_DRIVE_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_WINDOWS = rf"(?i:users){_SEPARATOR}{_SHARED}{_WINDOWS_NAME}"
_POSIX = rf"(?:Users|home){_SEPARATOR}{_SHARED}{_POSIX_NAME}"
_SLUG = r"(?:Users|home)-\w[\w.]{0,80}(?<!\.)"

# For each spelling: the pattern from the trigger on; what comes before the trigger, written backwards because
# patterns cannot look behind by a varying length; and where that may start.
_SPELLINGS = (
    (_WINDOWS, r"(?:/|\\{1,8}|[CcFf][25]%)(?::|[Aa]3%)[A-Za-z]", _DRIVE_START),
    (_WINDOWS, r"/[a-z]/(?:tnm/|evirdgyc/)?", _START),  # /c/, /mnt/c/, /cygdrive/c/
    (_POSIX, r"(?:/\\?|[Ff]2%)(?:rav/|rsu/|tropxe/|ataD/semuloV/metsyS/)?", _START),  # /var/home and the like
    (_POSIX, r"\\{1,8}(?:[\w.-]{1,30}\\{1,2}[\w.$]{1,10}lsw\\{2,4})?", r"(?<![\w.~\\])"),  # \\wsl$\Ubuntu\home
    (r"root(?![\w>-]|\.\w)", r"/(?:rav/)?(?!<|\.\.)", _START),
    (_SLUG, r"-(?:-[A-Za-z]|[a-z]-tnm-|rav-)?", _SLUG_START),  # C--Users, -mnt-c-Users, -var-home
    (r"root(?![\w.])", r"-(?=[/\\])", ""),
    (r"root(?=--?\w)", r"""-(?![^\s"'])""", ""),
)
_LOOK_BACK = 60


@cache
def _spellings() -> list[list[re.Pattern[str]]]:
    return [[re.compile(pattern) for pattern in spelling] for spelling in _SPELLINGS]


def find_home(text: str, at: int) -> Span | None:
    """The home folder that has "Users", "home" or "root" at this position."""
    if text[at - 1] not in "/\\-FfCc":
        return None
    backwards = text[max(0, at - _LOOK_BACK) : at][::-1]
    for rest, lead, start in _spellings():
        before = lead.match(backwards)
        if before and start.match(text, at - before.end()) and (after := rest.match(text, at)):
            return Span(at - before.end(), after.end(), HOME)
    return None


def literal_home(home: str) -> tuple[list[str], Detector]:
    """The triggers and the detector for one particular folder, as a path and as a slug. A root folder has none."""
    home = home.rstrip("/\\")
    slug = re.sub(r"[^A-Za-z0-9]", "-", home)
    parts = re.split(r"[\\/]", home)
    path = r"(?:\\{1,8}|/)".join(map(re.escape, parts))
    start = _DRIVE_START if parts[0] else _START
    pattern = rf"{start}{path}(?![\w-]|\.\w)|{_SLUG_START}{slug}(?![A-Za-z0-9])"

    def find(text: str, at: int) -> Span | None:
        match = re.compile(pattern).match(text, at)
        return Span(at, match.end(), HOME) if match else None

    spellings = [separator.join(parts) for separator in ("/", "\\", "\\\\")]
    return [slug, *spellings] if len(parts) > 1 else [], find
