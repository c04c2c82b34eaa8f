"""Finds home folders, anyone's, in POSIX, Windows and slug spelling."""

import re

from daybook.privacy.scan import Detector, Span, compiled
from daybook.privacy.writing import UNSPACED

HOME = "~"
TRIGGERS = (*(word + separator for word in ("users", "home") for separator in "/\\%-"), "root")

_SEPARATOR = r"(?:\\{1,8}/?|/|%2[Ff]|%5[Cc])"
# A name ends where an unspaced script starts, unless it opens in one or a separator shows that the path goes on.
_LETTER = rf"[^\W{UNSPACED}]"
_NAME = (
    rf"\w(?:{_LETTER}|[.@$+-]|%20|(?<=\w)'(?=[A-Z])|~(?=\d)|(?<=[{UNSPACED}])\w"
    rf"|\w(?=\w{{0,3}}[/\\](?!Users|home))){{0,80}}(?<![.-])"
)
# Only a separator after it shows that a space was part of the name. Outside Windows, where "/home/x and/or" and
# "cp /home/x src/" are far likelier, the further words must have capitals too.
_WINDOWS_NAME = rf"{_NAME}(?:(?: (?!and/|or/)\w[\w.'-]{{0,40}}+){{1,2}}(?=[\\/]))?"
_POSIX_NAME = rf"{_NAME}(?:(?:\\? [A-Z][a-z'-]{{1,40}}+){{1,2}}(?=/))?"
_SHARED = r"(?!(?:Shared|Public|Default|All Users|linuxbrew)(?![\w.-]))"
# A path starts after none of a path's characters, or after an escape, a flag such as -I, a diff mark or a scheme.
_START = (
    r"(?:(?<![\w.~/\\%*@})\]-])|(?<=\\[nrt])|(?<=\s-[A-Za-z])|(?<=^-)|(?<=\s-)|(?<=:-)|(?<=://)|(?<=webpack:/)"
    r"|(?<=://file)|(?<=:///)|(?<=[(\s\"']/)|(?<=[\[;\d]\dm)|(?<=%3[ADad])|(?<=%2[02])|(?<=/@fs)"
    r"|(?<=(?<!\S)[*_])|(?<=(?<!\S)(?:\*\*|__))"  # Markdown's emphasis
    r"|(?:(?<=\s[ab])|(?<=\.\./\.\.)|(?<=:/)|(?<=/\.))(?=/Users))"
)
# After these a path may start or go on: a mention, a closing bracket, an ellipsis, a sentence, a rule or unspaced text.
_DOUBTFUL_START = rf"(?:(?<=[@\])}}{UNSPACED}])|(?<=\.\.\.)|(?<=\w\.)|(?<=--))"
_ANY_START = rf"(?:{_START}|(?P<doubtful>{_DOUBTFUL_START}))"
# What shows that it goes on: an import by alias, a route's segment such as /[locale], or a variable.
_GOES_ON = re.compile(
    r"""(?:(?:from |import[ (]|require\()\\?["']@|/[\[(]{1,2}[\w.-]+[\])]{1,2}|\$?\{[\w.]+\}|\$\(\w+\))\Z"""
)
_SOURCE_FILE = re.compile(r"\.(?:[jt]sx?|vue|svelte|s?css|html|json|md|py)\Z")
# Where a container, a virtual machine or a backup sees another system's disk. Written backwards, as _SPELLINGS says.
_MOUNT = (
    r"tnm_tsoh/|tsoh/tnm/(?:potksed/nur/)?|(?:sf)?tsoh/|sftoor/|ataD/semuloV/metsyS/"
    r"|(?:[\w.-]{1,20}/|(?:ataD - )?DH \\?hsotnicaM/)?(?:semuloV|tnm|aidem|sfn)/"
)
_SLUG_START = rf"(?:(?<!{_LETTER})(?<![~-])|(?<=\\[nrt]))"
_DRIVE_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_WINDOWS = rf"(?i:users){_SEPARATOR}{_SHARED}{_WINDOWS_NAME}"
_POSIX = rf"(?:Users|home){_SEPARATOR}{_SHARED}{_POSIX_NAME}"
_SLUG = rf"(?:Users|home)-\w(?:{_LETTER}|\.|(?<=[{UNSPACED}])\w){{0,80}}(?<!\.)"

# For each spelling: the pattern from the trigger on; what comes before the trigger, written backwards because
# patterns cannot look behind by a varying length; and where that may start.
_SPELLINGS = (
    (_WINDOWS, r"(?:/|\\{1,8}|[CcFf][25]%)(?::|[Aa]3%)[A-Za-z]", _DRIVE_START),
    (_WINDOWS, rf"/[A-Za-z]/(?:{_MOUNT}|evirdgyc/)?", _ANY_START),  # /c/, /mnt/c/, /cygdrive/c/
    (_POSIX, rf"(?:/\\?|[Ff]2%)(?:rav/|rsu/|tropxe/|{_MOUNT})?", _ANY_START),  # /var/home and the like
    (_POSIX, r"\\{1,8}(?:[\w.-]{1,30}\\{1,2}[\w.$]{1,10}lsw\\{2,4})?", r"(?<![\w.~\\])"),  # \\wsl$\Ubuntu\home
    (rf"root(?!{_LETTER}|[>-]|\.\w)", r"/(?:rav/)?(?!<|\.\.(?!\.))", _ANY_START),
    (_SLUG, r"-(?:-[A-Za-z]|[a-z]-tnm-|rav-)?", _SLUG_START),  # C--Users, -mnt-c-Users, -var-home
    (r"root(?![\w.])", r"-(?=[/\\])", ""),
    (r"root(?=--?\w)", r"""-(?![^\s"'])""", ""),
)
_LOOK_BACK = 60


def find_home(text: str, at: int) -> Span | None:
    """The home folder that has "Users", "home" or "root" at this position."""
    if text[at - 1] not in "/\\-FfCc":
        return None
    backwards = text[max(0, at - _LOOK_BACK) : at][::-1]
    for rest, lead, start in _SPELLINGS:
        before = compiled(lead).match(backwards)
        opening = before and compiled(start).match(text, at - before.end())
        after = opening and compiled(rest).match(text, at)
        if opening and after and not (opening.lastgroup and _goes_on(opening, after)):
            return Span(opening.start(), after.end(), HOME)
    return None


def _goes_on(opening: re.Match[str], folder: re.Match[str]) -> bool:
    """Whether, after a doubtful start, this is a project's own folder or route named home."""
    at = opening.start()
    return bool(_SOURCE_FILE.search(folder[0]) or _GOES_ON.search(opening.string, max(0, at - _LOOK_BACK), at))


def literal_home(home: str) -> tuple[list[str], Detector]:
    """The triggers and the detector for one particular folder, as a path and as a slug. A root folder has none."""
    home = home.rstrip("/\\")
    slug = re.sub(r"[^A-Za-z0-9]", "-", home)
    parts = re.split(r"[\\/]", home)
    path = r"(?:\\{1,8}|/)".join(map(re.escape, parts))
    start = _DRIVE_START if parts[0] else _ANY_START
    pattern = rf"{start}{path}(?!{_LETTER}|-|\.\w)|{_SLUG_START}{slug}(?![A-Za-z0-9])"

    def find(text: str, at: int) -> Span | None:
        match = compiled(pattern).match(text, at)
        return Span(at, match.end(), HOME) if match else None

    spellings = [separator.join(parts) for separator in ("/", "\\", "\\\\")]
    return [slug, *spellings] if len(parts) > 1 else [], find
