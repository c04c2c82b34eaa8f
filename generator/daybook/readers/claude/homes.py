"""Where Claude homes lie: the usual places, those in the environment, and Cowork's home for each task."""

import os
from pathlib import Path, PurePath

USUAL = ("~/.claude", "~/.config/claude")
_COWORK = ("local-agent-mode-sessions", "*", "*", "*", ".claude")  # an organisation, an account, a task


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
