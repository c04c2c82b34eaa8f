"""What daybook tells a user when something is wrong: errors stop a command, warnings do not."""

import shlex
import warnings
from typing import Annotated, NamedTuple

from daybook.model.sharing import LINE_LIMIT_MB, SIZE_LIMIT_MB
from daybook.model.text import Date, OwnWords

DIR_MISSING = "claudecode_dir_missing"
FILE_SKIPPED = "claudecode_file_skipped"
MALFORMED_LINES = "claudecode_malformed_lines"
LINE_REFUSED = "claudecode_line_refused"
UNKNOWN_FORMAT = "claudecode_unknown_format"
NO_TIME = "claudecode_no_usable_time"
LOG_CUT = "claudecode_log_cut"
DATABASE_LOCKED = "database_locked"
DATABASE_DAMAGED = "database_damaged"
DATABASE_UNKNOWN = "database_unknown"
OLD_SESSIONS = "opencode_old_sessions"
PAGE_KEPT = "site_page_kept"
PAGE_UNFILTERED = "site_page_unfiltered"
PAGE_PARTIAL = "site_page_partial"
OLD_RULES = "site_old_redaction"
SHARE_MISSING = "shared_file_missing"
SHARE_DAMAGED = "shared_file_damaged"
SHARE_NEWER = "shared_file_newer"
SHARE_PARTLY_READ = "shared_file_partly_read"
SHARE_TOO_LARGE = "shared_file_too_large"
SHARE_ZONE_CHANGED = "shared_file_zone_changed"
SHARE_CARD_LEFT_OUT = "shared_file_card_left_out"
GIT_MISSING = "git_not_installed"
GIT_FOLDER_GONE = "git_folder_gone"
GIT_NO_REPOSITORY = "git_no_repository"
GIT_NETWORK_FOLDER = "git_network_folder"
GIT_REFUSED = "git_refused"
GIT_TIMEOUT = "git_timed_out"
GIT_FAILED = "git_failed"
GIT_SHALLOW = "git_shallow_clone"
GIT_PARTIAL = "git_partial_clone"
GIT_NO_DEFAULT = "git_no_default_branch"
GIT_HUGE_COMMIT = "git_huge_or_binary_commit"
GIT_UNMATCHED = "git_repo_unmatched"

_MEANINGS = {
    DIR_MISSING: "has no folder of logs",
    FILE_SKIPPED: "was skipped: it is linked, compressed, out of place, not a regular file or cannot be read",
    MALFORMED_LINES: "has many malformed lines; the rest were counted",
    LINE_REFUSED: "has a line over 256 MB or nested over 1,024 deep; the rest were counted",
    UNKNOWN_FORMAT: "was skipped: it is not in a known format (UTF-8, with one of the agent's records on each line)",
    NO_TIME: "is on no day: none of its records has a usable timestamp",
    LOG_CUT: "or an agent's log has lost records, which still count; to drop them: daybook rebuild-index {session}",
    DATABASE_LOCKED: "was not read: another program has it locked; what was archived still counts, so try again later",
    DATABASE_DAMAGED: "was not read: it is damaged or is no database; what was archived still counts",
    DATABASE_UNKNOWN: "was not read: its tables are not known; what was archived still counts; upgrade daybook",
    OLD_SESSIONS: "holds sessions from OpenCode before 1.2 that its database lacks; such files are not read",
    PAGE_KEPT: "was left as it is: the ledger lacks the facts that it was drawn from",
    PAGE_UNFILTERED: "stays, since its log is gone, but the filter would now withhold it; --clean gives it up",
    PAGE_PARTIAL: "had a forgotten session, and so has also lost those that the ledger lacks",
    OLD_RULES: "keeps the earlier redaction rules: its log is gone",
    SHARE_MISSING: "is missing or cannot be read; what was read from it before still counts",
    SHARE_DAMAGED: "was skipped: it is damaged, cut short or not a shared file; ask for it again",
    SHARE_NEWER: "was skipped: it is from a newer daybook, or was edited; upgrade daybook",
    SHARE_PARTLY_READ: "is from a newer daybook, and what this one does not know was left out; upgrade to read it all",
    SHARE_TOO_LARGE: f"was skipped: it is over {SIZE_LIMIT_MB} MB, or has a line over {LINE_LIMIT_MB} MB",
    SHARE_ZONE_CHANGED: (
        "has another time zone than the days before it, so the hours between the two midnights may count twice or be "
        "missing; ask for one file that covers both sides"
    ),
    SHARE_CARD_LEFT_OUT: (
        f"has a day that was not shared: it is in the future, its card is over {LINE_LIMIT_MB} MB, "
        "or its figures cannot be right"
    ),
    GIT_MISSING: "was not read: git is not installed, or is not on the PATH",
    GIT_FOLDER_GONE: "was not read: its folder is gone; name a clone of it with --repo",
    GIT_NO_REPOSITORY: "is not a git repository",
    GIT_NETWORK_FOLDER: "was not read: it is on the network; to read it, name it with --repo",
    GIT_REFUSED: "was not read: git refuses it, as it is another user's (see safe.directory), unreadable or bare",
    GIT_TIMEOUT: "was not read: git did not answer in time",
    GIT_FAILED: "was not read: git failed, so the repository may be damaged",
    GIT_SHALLOW: "is a shallow clone, so what came of some work is unknown; run git fetch --unshallow",
    GIT_PARTIAL: "is a partial clone, so commits whose files it lacks cannot be matched by their lines",
    GIT_NO_DEFAULT: "has no default branch, so what was merged is unknown; run git remote set-head origin --auto",
    GIT_HUGE_COMMIT: "has a huge or binary commit, which was not wholly matched by its lines",
    GIT_UNMATCHED: "was not used: no session's log has its remote or any of its commits",
}


class DaybookError(Exception):
    """A failure that one line can explain."""


class UsageError(DaybookError):
    """An option or a config value that cannot be used."""


class GitError(DaybookError):
    """A repository that cannot be read. `code` is that of the warning which names the cause."""

    def __init__(self, code: str, folder: str) -> None:
        super().__init__(f"{folder} {_MEANINGS[code]}")
        self.code = code


class SettingWarning(UserWarning):
    """A setting that can be used, but probably does not do what was meant."""


def caution(message: str) -> None:
    """Warn of a doubtful setting. The command line prints it, and a program gets it as a Python warning."""
    warnings.warn(message, SettingWarning, stacklevel=2)


class BuildWarning(NamedTuple):
    """A warning about one file, named by its basename or its path within the site, never by a path on this machine."""

    code: Annotated[str, OwnWords(frozenset(_MEANINGS))]
    file: str

    @property
    def short_code(self) -> str:
        """Return the code as a page shows it, since the full code names Claude Code whichever agent wrote the log."""
        return self.code.removeprefix("claudecode_")

    @property
    def meaning(self) -> str:
        meaning = _MEANINGS.get(self.code, "has a flaw that this daybook does not know")
        return meaning.format(session=shlex.quote(self.file.removesuffix(".jsonl")))


class Lapse(NamedTuple):
    """A run of days on which a teammate's figures may be wrong, with the warning that says why."""

    warning: BuildWarning
    since: Date = ""  # An empty end is open.
    until: Date = ""

    def touches(self, since: str, until: str) -> bool:
        return self.since <= until and since <= (self.until or since)


def cut_warning(session: str) -> BuildWarning:
    return BuildWarning(LOG_CUT, f"{session}.jsonl")
