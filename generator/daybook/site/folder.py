"""The site's folder: writes whole files or nothing, and never touches a file that is not daybook's."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from daybook.model.errors import DaybookError
from daybook.model.keys import digest_of
from daybook.pipeline.atomic import write_atomically

PRIVATE = ".daybook"
_DATE, _NAME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}", r"[A-Za-z0-9][A-Za-z0-9_-]*"
_OUR_PATHS = re.compile(
    rf"index\.(?:html|md)|assets/(?:style\.css|daybook\.js)|search/(?:index|{_DATE})\.js"
    rf"|days/{_DATE}\.(?:html|md)|data/days/{_DATE}\.json|data/sessions/{_NAME}\.json|sessions/{_NAME}\.html"
    rf"|sessions/{_NAME}/(?:(?:agent-{_NAME}\.)?{_DATE}(?:\.[0-9]+)?\.(?:html|md|js|search\.js)|{_NAME}\.(?:png|jpeg|gif|webp))"
)
_FOLDERS = ("assets", "search", "days", "data", "sessions")
# Every file says near its top that it is ours, so that a site can be mended even when its memory is lost.
_SIGNATURE = re.compile(rb'generator"?(?::| content=) ?"?daybook')

Sizes = dict[str, int]  # of files, by their path in the site


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.written = 0
        self._prefix = f"{root}/"

    def write(self, path: str, content: str | bytes, *, is_durable: bool = False) -> Sizes:
        """A file that would not change is left as it is."""
        data = content.encode() if isinstance(content, str) else content
        target = self.root / path
        if self.size(path) != len(data) or target.read_bytes() != data:
            try:
                write_atomically(target, data, drafts=self.root / PRIVATE, is_durable=is_durable)
            except OSError as error:
                raise DaybookError(f"cannot write {path} in the site: {error.strerror}") from None
            self.written += 1
        return {path: len(data)}

    def size(self, path: str) -> int | None:
        try:
            return os.stat(self._prefix + path).st_size
        except OSError:
            return None

    def holds(self, sizes: Sizes) -> bool:
        return all(self.size(path) == size for path, size in sizes.items())

    def refuse_foreign(self, paths: Iterable[str], ours: Collection[str]) -> None:
        for path in paths:
            if path not in ours and os.path.lexists(self._prefix + path) and not self._is_signed(path):
                raise DaybookError(
                    f"--out: {self.root.name} holds {path}, which daybook did not write and would overwrite"
                )

    def files_in(self, *folders: str) -> Iterator[str]:
        """Those whose names daybook might have chosen."""
        for folder in folders:
            for parent, _, names in os.walk(self._prefix + folder):
                paths = (f"{parent[len(self._prefix) :]}/{name}".replace(os.sep, "/") for name in names)
                yield from filter(_OUR_PATHS.fullmatch, paths)

    def signed_files(self, since_ns: int = 0) -> list[str]:
        paths = [*(name for name in ("index.html", "index.md") if self.size(name)), *self.files_in(*_FOLDERS)]
        return [p for p in paths if os.lstat(self._prefix + p).st_mtime_ns >= since_ns and self._is_signed(p)]

    def remove(self, paths: Iterable[str]) -> int:
        removed = 0
        for path in filter(_OUR_PATHS.fullmatch, paths):  # the site's memory is a file that anyone could have edited
            with suppress(FileNotFoundError):
                os.unlink(self._prefix + path)
                removed += 1
            with suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    os.rmdir(self.root / parent)
        return removed

    def _is_signed(self, path: str) -> bool:
        target = Path(self._prefix + path)
        if not target.is_file():
            return False
        if target.suffix in (".png", ".jpeg", ".gif", ".webp"):  # an image is named by its content
            return target.stem == digest_of(target.read_bytes())
        with target.open("rb") as stream:
            return bool(_SIGNATURE.search(stream.read(1024)))
