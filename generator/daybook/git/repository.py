"""Reads one repository: its branches, remotes, commits and patches. The working tree is never looked at."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from daybook.git.program import run_git
from daybook.model.errors import GIT_FAILED, GIT_FOLDER_GONE, GIT_NO_REPOSITORY, GIT_REFUSED, GitError

_HASH = re.compile(r"[0-9a-fA-F]{4,64}")
_USUAL_DEFAULTS = ("main", "master", "trunk")
# Some tools keep snapshots of the working tree on branches of their own. Those are nobody's commits.
_SNAPSHOTS = ("entire/", "gitbutler/")
_LOG = (
    *("log", "--no-textconv", "--no-ext-diff", "--no-show-signature", "--no-color", "--no-notes", "--no-decorate"),
    *("--encoding=UTF-8", "--stdin"),
)
_HEADER = "--format=%x00%H %at %ct %P%n%s%n%b"
_PATCH = (
    *("--format=%x00%H", "--patch", "--root", "--unified=0", "--inter-hunk-context=0", "--full-index"),
    *("--find-renames", "-l1000", "--diff-algorithm=myers", "--indent-heuristic", "--submodule=short"),
    *("--src-prefix=a/", "--dst-prefix=b/", f"-O{os.devnull}"),
)
_LONGEST_BODY = 200  # lines


class GitCommit(NamedTuple):
    """A commit as git has it. Times are UTC milliseconds."""

    sha: str
    authored: int
    committed: int
    parents: Sequence[str]
    subject: str
    body: str = ""


class Branch(NamedTuple):
    remote: str  # It is empty for a local branch.
    name: str  # It is empty for a detached HEAD.
    sha: str
    is_default: bool = False


class Blame(NamedTuple):
    """The commit that last changed a line, with the file's path in that commit and the line's text."""

    sha: str
    path: str
    text: str


class Repository:
    """The repository at a folder. Opening it, and every method, may raise GitError."""

    def __init__(self, folder: str | os.PathLike[str], *, is_named: bool = False) -> None:
        """Open the repository that a folder lies in. A bare one is opened only if `--repo` has named it."""
        self.folder, self._is_named = os.fspath(folder), is_named
        if not os.path.isdir(self.folder):
            raise GitError(GIT_NO_REPOSITORY if os.path.exists(self.folder) else GIT_FOLDER_GONE, self.folder)
        asked = "--is-inside-work-tree", "--is-shallow-repository", "--git-common-dir", "--show-cdup"
        answers = [os.fsdecode(line) for line in self._run("rev-parse", *asked)]
        if len(answers) < 3:
            raise GitError(GIT_FAILED, self.folder)
        self.is_bare, self.is_shallow = answers[0] != "true", answers[1] == "true"
        if self.is_bare and not is_named:
            raise GitError(GIT_REFUSED, self.folder)
        self.git_folder = os.path.realpath(os.path.join(self.folder, answers[2]))
        """All the worktrees of a repository share this folder."""
        self.folder = os.path.realpath(os.path.join(self.folder, *([] if self.is_bare else answers[3:4])))
        """This is the top of the working tree, or the bare repository itself."""
        self._config = self._read_config()

    def resolve(self, prefix: str) -> str:
        """Return the whole hash of the one commit that starts with a prefix, or "" if there is none or several."""
        return self.resolve_all([prefix]).get(prefix, "")

    def resolve_all(self, prefixes: Iterable[str]) -> dict[str, str]:
        """Map each prefix that starts exactly one commit's hash to that hash."""
        asked = sorted({prefix for prefix in prefixes if _HASH.fullmatch(prefix)})
        # Asked for a whole hash that it lacks, a partial clone would try to fetch it, and fail.
        names = [f"{prefix[:39]}^{{commit}}" for prefix in asked]
        answers = self._text("cat-file", "--batch-check=%(objectname)", stdin=names) if asked else []
        pairs = zip(asked, answers, strict=False)
        return {prefix: sha for prefix, sha in pairs if _HASH.fullmatch(sha) and sha.startswith(prefix.lower())}

    def blame(self, path: str, line: int) -> Blame | None:
        """Blame one line at HEAD, or return None if HEAD has no such line. The path is relative to `folder`."""
        options = "--no-textconv", "--no-ignore-revs-file", "--porcelain", "-w", f"-L{line},{line}"
        try:
            said = self._text("blame", *options, "HEAD", "--", path)
        except GitError as error:
            if error.code == GIT_FAILED and not self.is_partial:
                return None
            raise
        if not said:
            return None
        then = next((one.removeprefix("filename ") for one in said if one.startswith("filename ")), path)
        return Blame(said[0].partition(" ")[0], unquoted(then), said[-1][1:])

    @cached_property
    def remotes(self) -> dict[str, str]:
        """Map each remote's name to its address. An address may hold a token, so never store or show one."""
        named = ((re.fullmatch(r"remote\.(.+)\.url", key), value) for key, value in reversed(self._config))
        return {match[1]: value for match, value in named if match}

    @property
    def is_partial(self) -> bool:
        keys = (key for key, value in self._config if value != "false")
        return any(re.fullmatch(r"extensions\.partialclone|remote\..+\.promisor", key) for key in keys)

    @cached_property
    def branches(self) -> list[Branch]:
        """List the local and remote branches, and a detached HEAD.

        A local default branch may be behind its remote or ahead of it, so both count as the default.
        """
        form = "--format=%(objectname) %(refname) %(symref) %(HEAD)"
        found, heads, current = [], {}, ""
        for line in self._text("for-each-ref", form, "refs/heads", "refs/remotes"):
            sha, ref, target, mark = [*line.split(" ", 3), "", "", ""][:4]
            remote, name = _remote_and_name(ref)
            current = name if mark == "*" else current
            if target:
                heads[remote] = _remote_and_name(target)[1]
            elif name != "HEAD" and not name.startswith(_SNAPSHOTS):
                found.append(Branch(remote, name, sha))
        if not current:
            said = self._text("cat-file", "--batch-check=%(objectname)", stdin=["HEAD"])
            found += [Branch("", "", sha) for sha in said if _HASH.fullmatch(sha)]
        # Any other remote may be someone's fork, whose default branch proves nothing.
        remotes = {one.remote for one in found} - {""}
        ours = {"", *(remotes & {"origin", "upstream"} or remotes)}
        names = {one.name for one in found if one.remote in ours} - {""}
        stated = [heads.get(remote, "") for remote in sorted(ours - {""})]
        guesses = (*stated, current if self.is_bare else "", *_USUAL_DEFAULTS)
        default = next((name for name in guesses if name in names), None)
        return [one._replace(is_default=one.name == default and one.remote in ours) for one in found]

    def add_worktree(self, worktree: "Repository") -> None:
        """Count the HEAD of one of this repository's worktrees among its branches, if it is detached."""
        detached = [one for one in worktree.branches if not one.name and one not in self.branches]
        self.branches.extend(detached)

    def newest_time(self) -> int:
        """Return when the newest commit of any branch was made, or 0 if there is none."""
        return max((tip.committed for tip in self.commits({branch.sha for branch in self.branches})), default=0)

    def commits_since(self, since_ms: int) -> list[GitCommit]:
        """List the commits of every branch that were committed since a time, children before their parents."""
        tips = {branch.sha for branch in self.branches}
        return self._commits(tips, f"--max-age={max(since_ms // 1000, 0)}", "--date-order")

    def commits(self, shas: Collection[str]) -> list[GitCommit]:
        """List the commits with these whole hashes, whether or not a branch has them."""
        return self._commits(shas, "--no-walk")

    def patch_lines(self, shas: Collection[str]) -> Iterator[bytes]:
        """Yield the lines of these commits' patches. Each patch opens with a line of a NUL and the commit's hash."""
        return self._log(shas, "--no-walk", *_PATCH)

    def _commits(self, shas: Collection[str], *options: str) -> list[GitCommit]:
        records: list[list[str]] = []
        for line in self._log(shas, _HEADER, *options):
            if line.startswith(b"\0"):
                records.append([line[1:].decode()])
            elif records and len(records[-1]) < _LONGEST_BODY:
                records[-1].append(line[:1000].decode(errors="replace"))
        return [_commit(*record) for record in records]

    def _log(self, shas: Collection[str], *options: str) -> Iterator[bytes]:
        revisions = sorted(filter(_HASH.fullmatch, shas))
        return self._run(*_LOG, *options, "--end-of-options", stdin=revisions) if revisions else iter(())

    def _read_config(self) -> list[tuple[str, str]]:
        entries = "\n".join(self._text("config", "--local", "--includes", "--list", "--null")).split("\0")
        return [(key, value) for key, _, value in (entry.partition("\n") for entry in entries)]

    def _text(self, *arguments: str, stdin: Iterable[str] = ()) -> list[str]:
        return [line.decode(errors="replace") for line in self._run(*arguments, stdin=stdin)]

    def _run(self, *arguments: str, stdin: Iterable[str] = ()) -> Iterator[bytes]:
        return run_git(self.folder, arguments, stdin, allow_bare=self._is_named)


def unquoted(path: str) -> str:
    """Return a path as it is, given git's spelling of it, which quotes one that has unusual characters."""
    if not path.startswith('"'):
        return path
    return path[1:-1].encode().decode("unicode_escape", "replace").encode("latin-1", "replace").decode(errors="replace")


def _remote_and_name(ref: str) -> tuple[str, str]:
    if ref.startswith("refs/heads/"):
        return "", ref.removeprefix("refs/heads/")
    remote, _, name = ref.removeprefix("refs/remotes/").partition("/")
    return remote, name


def _commit(header: str, subject: str = "", *body: str) -> GitCommit:
    sha, authored, committed, *parents = header.split(" ")
    # A damaged commit may have no date, or one that no calendar can show.
    times = (int(one) * 1000 if one.isdigit() and len(one) <= 10 else 0 for one in (authored, committed))
    return GitCommit(sha, next(times), next(times), [one for one in parents if one], subject, "\n".join(body).strip())
