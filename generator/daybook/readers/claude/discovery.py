"""Finds Claude homes, and in each the files that daybook reads, by name and `stat` alone.

Homes lie in the usual places, in those that the environment names, and in Cowork's folder for each task.
"""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from daybook.model import files
from daybook.model.errors import DIR_MISSING, FILE_SKIPPED, BuildWarning
from daybook.model.files import SourceFile, readable
from daybook.model.headlines import CLAUDE_CODE

USUAL_HOMES = ("~/.claude", "~/.config/claude")
_COWORK = ("local-agent-mode-sessions", "*", "*", "*", ".claude")  # an organisation, an account, a task

_SET_ASIDE = ".jsonl.superseded-"
_LIKE_A_LOG = re.compile(r"(projects/.+\.jsonl(?:\.record)?)(\.(?:gz|zstd?|bz2|xz|lz4|br|zip|7z))?", re.IGNORECASE)
_SUBAGENTS = r"(?P<owner>[^/]+)/subagents/(?:workflows/(?P<run>[^/]+)/)?"
_AGENT = r"agent-(?P<agent>[^/]+)"
_IN_PROJECT = [
    (files.AGENT_LOG, re.compile(rf"(?:{_SUBAGENTS})?{_AGENT}\.jsonl")),
    # This log holds the calls that Claude Code makes for itself, such as compaction.
    (files.AGENT_LOG, re.compile(r"(?P<owner>[^/]+)/subagents/(?P<agent>model-calls)/calls\.jsonl\.record")),
    (files.SESSION_LOG, re.compile(r"(?P<owner>[^/]+)\.jsonl")),
    (files.META, re.compile(rf"{_SUBAGENTS}{_AGENT}\.meta\.json")),
    (files.JOURNAL, re.compile(r"(?P<owner>[^/]+)/subagents/workflows/(?P<run>[^/]+)/journal\.jsonl")),
    (files.RUN, re.compile(r"(?P<owner>[^/]+)/workflows/(?P<run>[^/]+)\.json")),
    # Both the name and the run id may hold hyphens, so `run` is the whole of "<name>-<run>".
    (files.SCRIPT, re.compile(r"(?P<owner>[^/]+)/workflows/scripts/(?P<run>[^/]+)\.js")),
]
_IN_HOME = [
    (files.TASK, re.compile(r"tasks/(?P<owner>[^/.][^/]*)/[^/.][^/]*\.json")),
    (files.WATERMARK, re.compile(r"tasks/(?P<owner>[^/.][^/]*)/\.highwatermark")),
    (files.TODOS, re.compile(r"todos/(?P<owner>[^/]+?)-agent-(?P<agent>[^/]+)\.json")),
]
# Anything else, such as gigabytes of tool-results, is not even listed.
_FOLDERS = re.compile(
    r"projects/[^/]+(?:/[^/]+(?:/subagents(?:/model-calls|/workflows(?:/[^/]+)?)?|/workflows(?:/scripts)?)?)?"
    r"|tasks/[^/.][^/]*"
)


def listed_in(value: str) -> list[Path]:
    """Return the folders of a comma-separated list. A comma may also be part of a folder's name."""
    pieces, folders = value.split(","), []
    while pieces:
        ends = range(len(pieces), 0, -1)
        end = next((end for end in ends if os.path.isdir(_folder(",".join(pieces[:end])))), 1)
        folders.append(_folder(",".join(pieces[:end])))
        del pieces[:end]
    folders = list(filter(None, folders))
    is_a_list = any(map(os.path.isdir, folders)) or all(map(os.path.isabs, folders))
    return [Path(folder) for folder in (folders if is_a_list else [_folder(value)])]


def homes_of(source: Path) -> list[Path]:
    """Return the Claude homes that a folder stands for: itself, its parent, or Cowork's homes below it."""
    if os.path.isdir(source / "projects"):
        return [source]
    if source.name == "projects":
        return [source.parent]
    real = Path(os.path.realpath(source))
    found = (home for pattern in _cowork_patterns(real) for home in real.glob("/".join(pattern)))
    return sorted(home for home in found if os.path.isdir(home / "projects"))


def stands_for(source: Path, home: PurePath) -> bool:
    """Return whether a home lies where Cowork keeps homes below the source."""
    if not home.is_relative_to(source) or os.path.isdir(source / "projects"):
        return False
    relative = home.relative_to(source)
    return any(
        len(relative.parts) == len(pattern) and relative.match("/".join(pattern))
        for pattern in _cowork_patterns(source)
    )


def _cowork_patterns(source: PurePath) -> list[tuple[str, ...]]:
    """Return the globs from a folder to Cowork's homes. Their depth is fixed, as users' homes must not match."""
    for depth, name in enumerate(reversed(source.parts[-4:]), 1):
        if name == _COWORK[0]:
            return [_COWORK[depth:]]
    return [_COWORK, _COWORK[1:]]  # the folder that holds the root, or a copy of the root under another name


def _folder(spelled: str) -> str:
    return os.path.expanduser(spelled if os.path.isdir(spelled) else spelled.strip())


class _Named(NamedTuple):
    """Holds the fields of a SourceFile that its path gives."""

    path: str
    kind: str
    name: str
    owner: str
    agent: str
    run: str


def task_files(home: str, session: str) -> list[SourceFile]:
    """Return a session's task and checklist files."""
    discovery = Discovery(home)
    is_a_name = session not in ("", ".", "..") and not set(session) & set("/\\\0")
    listed = list(discovery.under("todos"))
    if is_a_name and not os.path.islink(f"{home}/tasks/{session}"):
        listed += discovery.under(f"tasks/{session}")
    return [file for file in listed if file.owner == session]


def _classify(path: str) -> _Named | None:
    in_project = path.startswith("projects/")
    name = readable(path[len("projects/") :].partition("/")[2] if in_project else path)
    for kind, pattern in _IN_PROJECT if in_project else _IN_HOME:
        if match := pattern.fullmatch(name):
            part = match.groupdict("").get
            return _Named(path, kind, name, part("owner", ""), part("agent", ""), part("run", ""))
    return None


class Discovery:
    """Lists a home. Symbolic links below `projects`, `tasks` and `todos` are not followed."""

    def __init__(self, home: str) -> None:
        self.home = home
        self.warnings: list[BuildWarning] = []
        self.skipped: list[SourceFile] = []
        self.set_aside: list[SourceFile] = []
        self.project_folders: set[str] = set()
        self.compressed_sessions: set[str] = set()
        self.is_complete = True

    def all_files(self) -> Iterator[SourceFile]:
        yield from self.under("projects")
        yield from self.under("tasks")
        yield from self.under("todos")

    def under(self, folder: str) -> Iterator[SourceFile]:
        """Yield the files that daybook reads below a folder of the home, and warn of logs that it cannot read."""
        try:
            with os.scandir(f"{self.home}/{folder}") as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            self._unlisted(folder, is_absent=isinstance(error, FileNotFoundError | NotADirectoryError))
            return
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if named := _classify(path):
                if file := self._measured(named, entry):
                    yield file
            elif _SET_ASIDE in entry.name:
                self._note_set_aside(path.rpartition(_SET_ASIDE)[0] + ".jsonl", entry)
            elif _FOLDERS.fullmatch(path) and entry.is_dir(follow_symlinks=False):
                yield from self.under(path)
            elif like := _LIKE_A_LOG.fullmatch(path):
                self._note_unread(path, plain_path=like[1])
            elif _FOLDERS.fullmatch(path) and entry.is_symlink():
                self._note_link(path)

    def _note_unread(self, path: str, plain_path: str) -> None:
        """Warn of a compressed or misplaced log, except in a project's memory folder, which may hold any file."""
        is_a_spare = path != plain_path and os.path.isfile(f"{self.home}/{plain_path}")
        if not is_a_spare and path.split("/")[2:3] != ["memory"]:
            self._warn(path)
            if named := _classify(plain_path):
                self.compressed_sessions.add(named.owner)

    def _note_link(self, path: str) -> None:
        link, depth = f"{self.home}/{path}", path.count("/")
        if path.startswith("projects/") and depth == 1:
            self.is_complete = False
        # People link a renamed project to its old folder, which is read, and link a project's memory folder.
        leads_next_door = os.path.dirname(os.path.realpath(link)) == os.path.realpath(os.path.dirname(link))
        may_hold_logs = os.path.isdir(f"{link}/subagents") if depth == 2 else not os.path.isfile(link)
        if may_hold_logs and not (leads_next_door and os.path.isdir(link)):
            self._warn(path)

    def _warn(self, path: str) -> None:
        folder, _, name = readable(path).rpartition("/")
        self.warnings.append(BuildWarning(FILE_SKIPPED, name))
        if folder == "projects" and not _LIKE_A_LOG.fullmatch(path):
            self.project_folders.add(name)

    def _measured(self, named: _Named, entry: os.DirEntry[str]) -> SourceFile | None:
        try:
            status = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            return None
        except OSError:
            status = None
        if status and stat.S_ISREG(status.st_mode):
            return SourceFile(*named, status.st_size, status.st_mtime_ns, CLAUDE_CODE, status.st_ctime_ns)
        self.skipped.append(SourceFile(*named, 0, 0, CLAUDE_CODE))  # opening a FIFO would block for ever
        self.warnings.append(BuildWarning(FILE_SKIPPED, self.skipped[-1].basename))
        return None

    def _note_set_aside(self, former_path: str, entry: os.DirEntry[str]) -> None:
        if named := _classify(former_path):
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                self.set_aside.append(SourceFile(*named, status.st_size, status.st_mtime_ns, CLAUDE_CODE))

    def _unlisted(self, folder: str, *, is_absent: bool) -> None:
        if not is_absent:
            self._warn(folder)
        elif folder == "projects":
            self.warnings.append(BuildWarning(DIR_MISSING, readable(os.path.basename(self.home))))
        if folder.startswith("projects"):
            self.is_complete = False
