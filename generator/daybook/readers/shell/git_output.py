"""Reads what the output of a line of git commands proves."""

import re
from collections.abc import Iterator

from daybook.model.work import Push
from daybook.readers.shell import forges
from daybook.readers.shell.commands import Command, Execution
from daybook.readers.shell.git_commands import GitCall

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
# The words for a detached head and for a root commit are translated.
_CONFIRMED = re.compile(r"^\[([^\n]{1,250}?) (?:\([^)\n]{1,40}\) )?([0-9a-f]{7,64})\] ?(.*)", re.MULTILINE)
_MERGED = re.compile(r"^Merge made by ", re.MULTILINE)
_ONE_LINE = re.compile(r"^[*| ]{0,20}([0-9a-f]{7,64}) (.+)", re.MULTILINE)
_IN_FULL = re.compile(r"^commit ([0-9a-f]{7,64}).*\n(?:\w+: .*\n){1,8}\n {4}(.+)", re.MULTILINE)
_DECORATION = re.compile(r"^\((?:HEAD|tag: |origin/)[^)]{0,500}\) ")
_HASH = re.compile(r"^[0-9a-f]{7,64}$", re.MULTILINE)
_PUSH_RAN = re.compile(r"^(?:To \S+$|error: failed to push|fatal: The current branch \S+ has no upstream)", re.M)
_MOVED_REF = re.compile(
    r"^ *(?:\* \[new branch\]|(?:\+ )?[0-9a-f]{7,64}\.{2,3}([0-9a-f]{7,64})) +(\S+) +-> (\S+)", re.MULTILINE
)
# This is the short form that `rtk` prints. A hook may have put it before git, so the command need not name it.
_SHORT_COMMIT = re.compile(r"^ok (?:\u2713 )?([0-9a-f]{7,64})$", re.MULTILINE)
_TROUBLE = re.compile(
    r"^(?:nothing (?:added )?to commit|no changes added|Aborting commit|Already up.to.date|CONFLICT|husky - "
    r"|fatal:|error: (?!failed to push)|- hook id:|ok \(nothing to commit\))",
    re.MULTILINE,
)


def plain(output: str) -> str:
    """Return output without colour codes or Windows line ends."""
    return _COLOUR.sub("", output).replace("\r\n", "\n")


def has_trouble(output: str) -> bool:
    """Return whether the output tells of an error, a conflict, a hook's refusal or nothing to commit."""
    return bool(_TROUBLE.search(output))


def merges_made(output: str) -> int:
    """Count the merge commits that the output announces."""
    return len(_MERGED.findall(output))


def bare_hashes(output: str) -> list[str]:
    """Return the hashes that stand alone on a line, as `git rev-parse` prints them."""
    return _HASH.findall(output)


def shortened_commits(output: str) -> list[str]:
    """Return the hashes in the lines that `rtk` prints in the place of git's confirmation."""
    return _SHORT_COMMIT.findall(output)


def pushed_branch(output: str) -> tuple[str, str] | None:
    """Return the local name and new hash of the only branch that a push moved. A new branch shows no hash."""
    moved = [(local, sha) for sha, local, remote in _MOVED_REF.findall(output) if not remote.startswith("origin/")]
    return moved[0] if len(moved) == 1 else None


def confirmed_commits(makers: list[GitCall], output: str) -> list[list[tuple[str, str, str]]]:
    """Return, for each call, the branch, hash and subject of the `[main 1a2b3c4] Subject` lines it printed."""
    found: list[list[tuple[str, str, str]]] = [[] for _ in makers]
    loud = [(call, lines) for call, lines in zip(makers, found, strict=True) if call.confirms]
    if not loud:
        return found
    unclaimed: list[tuple[str, str, str]] = []
    first = _CONFIRMED.search(output)
    was_refused = bool(first and _TROUBLE.search(output, 0, first.start()))
    for line in _CONFIRMED.findall(output):
        subject = line[2].strip()
        own = next((lines for call, lines in loud if subject and not lines and call.subject == subject), unclaimed)
        own.append(line)
    for line in unclaimed:  # a hook may have changed the subject, or the command does not hold it
        free = [lines for call, lines in loud if not lines and not (was_refused and call.subject)]
        repeating = [lines for call, lines in loud if call.may_repeat]
        if takers := free or repeating:
            takers[0].append(line)
    return found


def has_succeeded(position: int, calls: list[GitCall], commands: list[Command], ran: Execution) -> bool:
    """Return whether a command succeeded, by the line's exit status or because a command behind its `&&` ran."""
    command = commands[position]
    if command.is_conditional or command.after not in ("", "&&"):
        return False
    end = position
    while commands[end].after in ("&&", "|") and end + 1 < len(commands):
        end += 1
    if not ran.failed and not commands[end].after:
        return True
    pushes = [other.position for other in calls if other.verb == "push"]
    if pushes and all(position < push <= end for push in pushes) and _PUSH_RAN.search(ran.output):
        return True
    said = [(at, " ".join(other.words[1:])) for at, other in enumerate(commands) if other.program == "echo"]
    elsewhere = {words for at, words in said if not position < at <= end}
    return bool(({words for _, words in said} - elsewhere - {""}).intersection(ran.output.split("\n")))


def listed_commits(output: str) -> list[tuple[str, str]]:
    """Return the hashes and subjects in what `git log` or `git show` printed."""
    found = _IN_FULL.findall(output) or _ONE_LINE.findall(output)
    return [(sha, _DECORATION.sub("", subject).strip()) for sha, subject in found]


def pushes_in(calls: list[GitCall], output: str, at: int) -> Iterator[Push]:
    """Yield a line's pushes. A rejected one counts too, since it also shows which remote the folder belongs to."""
    folders = [call.folder for call in calls if call.verb == "push"]
    if not folders:
        return
    addresses = re.findall(r"^To (\S+)$", output, re.MULTILINE)
    if len(set(folders)) == 1:
        folders = [folders[0] for _ in addresses]
    if len(folders) != len(addresses):  # which push printed which cannot be told
        return
    for folder, address in zip(folders, addresses, strict=True):
        if remote := forges.remote_of(address):
            yield Push(at, folder, remote)
