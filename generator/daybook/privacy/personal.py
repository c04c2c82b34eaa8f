"""Finds what identifies a person: home folders, in POSIX, Windows and slug spelling, and e-mail addresses."""

import re

from daybook.privacy.escapes import AFTER_ESCAPE
from daybook.privacy.sanitize import UNSPACED
from daybook.privacy.scan import Detector, Span, compiled

HOME = "~"
HOME_TRIGGERS = (*(word + separator for word in ("users", "home") for separator in "/\\%-"), "root")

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
# Markdown's emphasis and strikethrough. Unless a space comes first, only the closing mark tells emphasis from a glob.
_AFTER_MARKUP = (
    r"(?<=(?<!~)~~)|(?<=(?<!\S)[*_])|(?<=(?<!\S)(?:\*\*|__))"
    r"|(?:(?<=(?<![\w/*])[*_])|(?<=(?<![\w/*])[*_]{2})|(?<=(?<![\w/*])[*_]{3}))"
    r"(?=[^\n*]{1,200}?(?<![/\s.])[*_]{1,3}+(?![\w/]|\.\w))"
)
# A path starts after none of a path's characters, or after an escape, a flag such as -I, a diff mark or a scheme.
_START = (
    rf"(?:(?<![\w.~/\\%*@}})\]-])|{AFTER_ESCAPE}|(?<=\s-[A-Za-z])|(?<=^-)|(?<=\s-)|(?<=:-)|(?<=://)|(?<=webpack:/)"
    r"|(?<=://file)|(?<=:///)|(?<=[(\s\"']/)|(?<=/@fs)"
    rf"|{_AFTER_MARKUP}"
    r"|(?:(?<=\s[ab])|(?<=\.\./\.\.)|(?<=:/)|(?<=/\.))(?=/Users))"
)
# After these a path may start or go on: a mention, a closing bracket, an ellipsis, a sentence, a rule or unspaced text.
_DOUBTFUL_START = rf"(?:(?<=[@\])}}{UNSPACED}])|(?<=\.\.\.)|(?<=\w\.)|(?<=--))"
_ANY_START = rf"(?:{_START}|(?P<doubtful>{_DOUBTFUL_START}))"
# These show that the path began earlier: an import by alias, a route's segment such as /[locale], or a variable.
_GOES_ON = re.compile(
    r"""(?:(?:from |import[ (]|require\()\\?["']@|/[\[(]{1,2}[\w.-]+[\])]{1,2}|\$?\{[\w.]+\}|\$\(\w+\))\Z"""
)
_SOURCE_FILE = re.compile(r"\.(?:[jt]sx?|vue|svelte|s?css|html|json|md|py)\Z")
# A container, virtual machine or backup sees another system's disk here. It is written backwards: see _SPELLINGS.
_MOUNT = (
    r"tnm_tsoh/|tsoh/tnm/(?:potksed/nur/)?|(?:sf)?tsoh/|sftoor/|ataD/semuloV/metsyS/"
    r"|(?:[\w.-]{1,20}/|(?:ataD - )?DH \\?hsotnicaM/)?(?:semuloV|tnm|aidem|sfn)/"
)
_SLUG_START = rf"(?:(?<!{_LETTER})(?<![~-])|{_AFTER_MARKUP}|{AFTER_ESCAPE})"
_DRIVE_START = rf"(?:(?<![A-Za-z0-9])|{AFTER_ESCAPE})"
_WINDOWS = rf"(?i:users){_SEPARATOR}{_SHARED}{_WINDOWS_NAME}"
_POSIX = rf"(?:Users|home){_SEPARATOR}{_SHARED}{_POSIX_NAME}"
_SLUG = rf"(?:Users|home)-\w(?:{_LETTER}|\.|(?<=[{UNSPACED}])\w){{0,80}}(?<!\.)"

# Each spelling of a home has three patterns: from the trigger on; what comes before the trigger, written backwards
# because patterns cannot look behind by a varying length; and where that may start.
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

# Codex calls its agents /root and /root/review. Only the label before such a path tells it from a folder of root's.
_AGENT_KEYS = ("agent", "agent_name", "agent_path", "task_name", "author", "sender", "recipient", "target", "targets")
_AGENT_PATH = re.compile(r"/root(?:/[a-z0-9_]{1,64}+){0,8}+(?![\w/-]|\.\w|\\/)")
_AGENT_LABEL = (
    r"(?:(?:Task name|Sender|Recipient): |<agent name=\\*\"|(?:\b|\\n)(?:[Ss]ub-?)?[Aa]gent `?"
    rf"|\b(?:{'|'.join(_AGENT_KEYS)})\\*[\"']?: ?\[?\\*[\"'])\Z"
)


def names_an_agent(key: str, value: str) -> bool:
    """Return whether a value in a tool's input or result is the path of one of Codex's agents."""
    return key in _AGENT_KEYS and _AGENT_PATH.fullmatch(value) is not None


def _is_agent_path(text: str, at: int) -> bool:
    return bool(_AGENT_PATH.match(text, at) and compiled(_AGENT_LABEL).search(text, max(0, at - _LOOK_BACK), at))


def find_home(text: str, at: int) -> Span | None:
    """Return the home folder, anyone's, that has "Users", "home" or "root" at this position."""
    if text[at - 1] not in "/\\-FfCc" or _is_agent_path(text, at - 1):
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
    """Return whether what looked like a home folder is really a project's own folder or route named home."""
    at = opening.start()
    return bool(_SOURCE_FILE.search(folder[0]) or _GOES_ON.search(opening.string, max(0, at - _LOOK_BACK), at))


def literal_home(home: str) -> tuple[list[str], Detector]:
    """Return the triggers and the detector for one given home, as a path and as a slug. A root has no triggers."""
    home = home.rstrip("/\\")
    slug = re.sub(r"[^A-Za-z0-9]", "-", home)
    parts = re.split(r"[\\/]", home)
    path = r"(?:\\{1,8}|/)".join(map(re.escape, parts))
    start = _DRIVE_START if parts[0] else _ANY_START
    pattern = rf"{start}{path}(?!{_LETTER}|-|\.\w)|{_SLUG_START}{slug}(?![A-Za-z0-9])"

    def find(text: str, at: int) -> Span | None:
        match = compiled(pattern).match(text, at)
        return Span(at, match.end(), HOME) if match and not _is_agent_path(text, at) else None

    spellings = [separator.join(parts) for separator in ("/", "\\", "\\\\")]
    return [slug, *spellings] if len(parts) > 1 else [], find


EMAIL_TRIGGERS = ("@", "%40")

_ALNUM = rf"[^\W_{UNSPACED}]"
_LABELS = rf"(?:@|%40)(?:{_ALNUM}(?:{_ALNUM}|-){{0,62}}+\.){{1,8}}"
_USUAL_TOP = r"(?i:com|org|net|edu|gov|io|dev|ai|co|me|info|biz|app|example|uk|de|fr|nl|ch|ru|cn|jp|kr|tw|br|ca|au|eu)"
_FILE_TYPE = (
    r"png|jpe?g|gif|svg|webp|avif|ico|[cm]?[jt]sx?|json|css|html|ya?ml|txt|lock|patch|tgz|gz|zip|service|socket|timer"
)
_DOMAINS = (
    # Before a bracket or more of a name, only a usual ending tells an address from a product of matrices: a@b.dot(c).
    rf"{_LABELS}(?!(?:{_FILE_TYPE})\b)[^\W\d_{UNSPACED}]{{2,24}}+"
    rf"(?!{_ALNUM}|\((?![^\x00-\x7f])|_{_ALNUM}|\.(?:{_FILE_TYPE})\b)",
    rf"{_LABELS}{_USUAL_TOP}(?![A-Za-z])",
    rf"(?:@|%40)(?:[\w-]{{1,20}}+\.){{1,4}}(?:{_USUAL_TOP}(?![A-Za-z])|中国|公司|网络|台灣|香港|みんな|コム|한국|ไทย)",
)
_DOMAIN = "|".join(_DOMAINS)
# Nothing shows where a name in an unspaced script starts, so it is given a name's length.
_LOCAL_BACKWARDS = (
    rf"(?:\]tob\[)?(?:[{UNSPACED}]{{1,6}}|(?:[^\W{UNSPACED}]|[.+%-])+(?:'[A-Za-z](?![A-Za-z])(?=[ .<]|$))?)"
)
# These mark an account on a machine: scp user@host:/path, and user@host:org/repo where it is plainly a remote.
_FULL_PATH = re.compile(r":(?:~|/(?!/))")
_RELATIVE_PATH = re.compile(r":[\w.-]{1,100}/(?P<repository>[\w./-]{1,100}\.git\b)?", re.ASCII)
_COPIES = re.compile(r"\b(?:scp|rsync|sftp|sshfs|git (?:clone|remote|push|pull|fetch)) [^\n]*\Z")
_REST_OF_ESCAPE = re.compile(r"(?<=\\)(?:[nrt]|u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2})")
_URL_USER = re.compile(r"://[\w.%+@:-]*:\Z", re.ASCII)


def find_email(text: str, at: int) -> Span | None:
    """Return the e-mail address whose at sign is at this position. Many other things have an at sign, and stay."""
    domain = compiled(_DOMAIN).match(text, at)
    if not domain or _is_remote(text, at, domain.end()):
        return None
    backwards = compiled(_LOCAL_BACKWARDS).match(text[max(0, at - 64) : at][::-1])
    if not backwards:
        return None
    start = at - backwards.end()
    if escape := _REST_OF_ESCAPE.match(text, start, at):
        start = escape.end()
    local = text[start:at].lstrip(".+-_" if text.startswith("_", domain.end()) else ".+-")  # Markdown's emphasis
    if local in ("", "git") or (text.endswith("://", 0, start) and not text.endswith("mailto://", 0, start)):
        return None
    if text[start - 1 : start] == ":" and _URL_USER.search(text, max(0, start - 140), start):
        return None  # a password in a URL, which has a rule of its own that keeps the host
    return Span(at - len(local), domain.end(), "email")


def _is_remote(text: str, at: int, end: int) -> bool:
    """Return whether user@host is an account on a machine, as in an scp path or a git remote."""
    if path := _RELATIVE_PATH.match(text, end):
        return bool(path["repository"] or _COPIES.search(text, max(0, at - 200), at))
    return bool(_FULL_PATH.match(text, end))
