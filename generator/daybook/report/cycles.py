"""Finds cycles among parents, which a damaged log can give agents and forks alike."""

from collections.abc import Mapping


def in_cycles(parents: Mapping[str, str | None]) -> set[str]:
    done: set[str] = set()
    cyclic: set[str] = set()
    for start in parents:
        path: dict[str, int] = {}
        node: str | None = start
        while node is not None and node not in done and node not in path:
            path[node] = len(path)
            node = parents.get(node)
        if node in path:
            cyclic.update(list(path)[path[node] :])
        done.update(path)
    return cyclic
