"""Chooses the names of projects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from daybook.model.places import HIDDEN_FOLDER, Placement, slug_of
from daybook.report.projects.folders import NO_PROJECT, basename, chats_folder, from_home, worktree_of


def project_names(remotes: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """Name each project by the last part of its path, lengthened only to tell two projects apart.

    `remotes` has each project's folder and remote, oldest first, and `given` the folders that have an alias.
    """
    names = {folder: folder.removeprefix(HIDDEN_FOLDER) for folder in remotes if folder.startswith(HIDDEN_FOLDER)}
    names.update(given)
    paths = Counter(map(from_home, remotes))
    parts = {}
    for folder, remote in remotes.items():
        if folder not in names:
            path = from_home(folder)
            parts[folder] = tuple((remote if remote and paths[path] > 1 else path).split("/"))
    length = 1
    while parts:
        endings = defaultdict(set)
        for whole in parts.values():
            endings[whole[-length:]].add(whole)
        for folder, whole in list(parts.items()):
            if len(endings[whole[-length:]]) == 1:
                names[folder] = "/".join(parts.pop(folder)[-length:]) or folder or NO_PROJECT
        length += 1
    return _with_own_pages({folder: names[folder] for folder in remotes})


def former_names(places: Iterable[Placement]) -> dict[str, str]:
    """Map each name that a project may have had before it was folded or lengthened to its present name.

    The first project to claim a name has it. A name that an alias hides is left out.
    """
    former: dict[str, str] = {}
    for place in places:
        if not (place.is_aliased or place.folder.startswith(HIDDEN_FOLDER)):
            parts = place.project.split("/")
            own = [] if worktree_of(place.folder)[0] or chats_folder(place.folder) else [basename(place.folder)]
            for name in (*own, *("/".join(parts[at:]) for at in range(1, len(parts)))):
                former.setdefault(name, place.project)
    return {name: project for name, project in former.items() if name and name != project}


def _with_own_pages(names: Mapping[str, str]) -> dict[str, str]:
    """Number the younger of two projects whose names would share a page, such as `my_app` and `My App`."""
    slugs: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names.values()):
        slugs[slug_of(name)].append(name)
    numbered = {name: f"{name} ({at})" for same in slugs.values() for at, name in enumerate(same[1:], 2)}
    return {folder: numbered.get(name, name) for folder, name in names.items()}
