"""What each `--source` turns out to be: an agent's home, a folder of homes, or a shared file."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from daybook.model.files import Source, readable
from daybook.model.sharing import SharedFile, is_shared_file
from daybook.readers import default_homes, identify, unidentified, usual_name


class Sources(NamedTuple):
    folders: tuple[Source, ...]  # as given, or by default
    homes: tuple[Source, ...]  # those that the folders stand for
    shared: tuple[SharedFile, ...]


def sources_from(given: Sequence[tuple[str, Path]]) -> Sources:
    """`given` are labels and paths. A usual home may be absent, unless all are."""
    named, homes, shared = [], [], []
    for label, folder in given or [("", home) for home in default_homes()]:
        if given and is_shared_file(folder):
            shared.append(SharedFile(os.path.realpath(folder), readable(label or folder.stem)))
            continue
        found, itself = identify(folder, readable(label)), unidentified(folder, readable(label))
        named.append(found[0] if found and folder.name == "projects" else itself)
        if found:
            homes += found
        elif given or not usual_name(itself.home):
            homes.append(itself)
    return Sources(_once_each(named), _once_each(homes or named[:1]), tuple(dict.fromkeys(shared)))


def _once_each(sources: Sequence[Source]) -> tuple[Source, ...]:
    """A folder that is named twice keeps its first label."""
    by_home: dict[str, Source] = {}
    for source in sources:
        if not (source.home in by_home and by_home[source.home].label):
            by_home[source.home] = source
    return tuple(by_home.values())
