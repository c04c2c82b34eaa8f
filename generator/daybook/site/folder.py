"""Reads, writes and removes the files of a site, and writes single files outside one.

A file is written whole or not at all, and a file in a site that is not daybook's is never touched.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from daybook.model.errors import DaybookError, UsageError
from daybook.model.keys import digest_of
from daybook.model.text import checked_once
from daybook.options.paths import expanded
from daybook.options.settings import Options
from daybook.pipeline.toolkit import Toolkit
from daybook.runtime.files import write_atomically
from daybook.site.pages.kinds import NO_JEKYLL, PAGES, Subject, View, is_site_path, pages_of

PRIVATE = ".daybook"
LOCK = f"{PRIVATE}/lock"
CARDS = f"{PRIVATE}/cards"
SLICES = f"{PRIVATE}/slices"
ROLLUPS = f"{PRIVATE}/rollups"
_STORES = CARDS, SLICES, ROLLUPS
_CARD_FILE = re.compile(rf"(?:{'|'.join(map(re.escape, _STORES))})/[\w.-]+\.jsonl")
_FOLDERS = sorted({page.path.partition("/")[0] for page in PAGES if "/" in page.path})
# Every file says near its top that it is ours, so that a site can be mended even when its manifest is lost.
_SIGNATURE = re.compile(rb'generator"?(?::| content=) ?"?daybook')

Files = Sequence[tuple[str, int]]  # Each pair is a path in the site and the file's size.


class Folder:
    """Gives access to a site's files by their paths within it, and counts the pages written."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.written = 0
        self._prefix = os.path.join(root, "")

    def write(self, path: str, content: str | bytes, *, is_durable: bool = False) -> Files:
        """Write a file unless it would not change, and return its path and size."""
        if self._is_users_marker(path):
            return []
        data = content.encode() if isinstance(content, str) else content
        if self.size(path) != len(data) or (self.root / path).read_bytes() != data:
            try:
                write_atomically(self._on_disk(path), data, drafts=self._on_disk(PRIVATE), is_durable=is_durable)
            except OSError as error:
                raise DaybookError(f"cannot write {path} in {self.root}: {error.strerror}") from None
            self.written += not path.startswith(PRIVATE)
        return [(path, len(data))]

    def draw(self, tools: Toolkit, subject: Subject, name: str, view: View) -> Files:
        """Draw and write every page of one subject, such as a day, in each of the build's formats."""
        pages = pages_of(subject, name, tools.options.formats)
        view = view._replace(values={key: checked_once(value) for key, value in view.values.items()})
        return [file for path, page in pages for file in self.write(path, page.draw(tools, view))]

    def size(self, path: str) -> int | None:
        try:
            return os.stat(self._on_disk(path)).st_size
        except OSError:
            return None

    def mtime_ns(self, path: str) -> int:
        try:
            return os.lstat(self._on_disk(path)).st_mtime_ns
        except OSError:
            return 0

    def text(self, path: str) -> str:
        return (self.root / path).read_text("utf-8", "replace")

    def holds(self, files: Files) -> bool:
        """Return whether all these files exist with the recorded sizes."""
        return all(self.size(path) == size for path, size in files)

    def refuse_foreign(self, paths: Iterable[str], ours: Collection[str]) -> None:
        """Raise DaybookError if writing to these paths would overwrite a file that daybook did not write."""
        for path in paths:
            if path not in ours and path != NO_JEKYLL and self._is_foreign(path):
                raise DaybookError(
                    f"--out: {self.root.name} holds {path}, which daybook did not write and would overwrite"
                )

    def files_in(self, *folders: str) -> Iterator[str]:
        """Yield the files in these folders whose names daybook might have chosen."""
        for folder in folders:
            for parent, _, names in os.walk(self._on_disk(folder)):
                paths = (f"{parent[len(self._prefix) :]}/{name}".replace(os.sep, "/") for name in names)
                yield from filter(is_site_path, paths)

    def signed_files(self, *folders: str) -> list[str]:
        """List the files that carry daybook's signature, in the given folders or else in the whole site."""
        at_top = [] if folders else [page.path for page in PAGES if "/" not in page.path]
        return list(filter(self._is_signed, [*at_top, *self.files_in(*(folders or _FOLDERS))]))

    def card_files(self) -> list[str]:
        """List the files that hold the site's cards and what is derived from them."""
        return [f"{kind}/{path.name}" for kind in _STORES for path in (self.root / kind).glob("*.jsonl")]

    def remove_drafts(self) -> None:
        """Delete the temporary files that interrupted writes left behind."""
        for draft in (self.root / PRIVATE).glob("draft-*"):
            draft.unlink()

    def remove(self, paths: Iterable[str]) -> int:
        """Delete these files and any folders left empty, and return the number of pages removed."""
        removed = 0
        for path in paths:
            if not (is_site_path(path) or _CARD_FILE.fullmatch(path)):
                continue  # The paths come from the manifest, which anyone could have edited.
            if self._is_users_marker(path):
                continue
            with suppress(FileNotFoundError):
                os.unlink(self._on_disk(path))
                removed += not path.startswith(PRIVATE)
            with suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    os.rmdir(self.root / parent)
        return removed

    def _on_disk(self, path: str) -> str:
        """Return a file's full path. It is a string, since a build asks for very many and `Path` is slow to make."""
        return self._prefix + path.replace("/", os.sep)

    def _is_users_marker(self, path: str) -> bool:
        """Return whether this is the user's own .nojekyll, which serves as well as ours since only its name matters."""
        return path == NO_JEKYLL and self._is_foreign(path)

    def _is_foreign(self, path: str) -> bool:
        return os.path.lexists(self._on_disk(path)) and not self._is_signed(path)

    def _is_signed(self, path: str) -> bool:
        target = Path(self._on_disk(path))
        if not target.is_file():
            return False
        if target.suffix in (".png", ".jpeg", ".gif", ".webp"):  # An image is named by a digest of its content.
            return target.stem == digest_of(target.read_bytes())
        with target.open("rb") as stream:
            return bool(_SIGNATURE.search(stream.read(1024)))


def check_target(spelled: str, options: Options, only_over: bytes = b"") -> Path:
    """Return the absolute path of a single output file, or raise an error if it must not be written.

    With `only_over`, an existing file may be replaced only if it has that mark near its start.
    """
    target = expanded(spelled).absolute()
    real = Path(os.path.realpath(target))
    if options.is_in_a_source(real):
        raise UsageError(f"{spelled} lies inside a source, and sources are never written to")
    if real == options.ledger or (target.exists() and not target.is_file()):
        raise UsageError(f"{spelled} is not a file that can be replaced")
    if only_over and target.exists() and only_over not in target.read_bytes()[:1024]:
        raise DaybookError(f"{spelled} exists and is not daybook's to replace")
    return target


def write_single(target: Path, text: str) -> None:
    """Write one file that is not part of a site, whole or not at all."""
    try:
        write_atomically(target, text.encode())
    except OSError as error:
        raise DaybookError(f"cannot write {target}: {error.strerror}") from None
