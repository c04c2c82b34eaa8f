"""Which records are a session's to drop. What it copied from an ancestor is the ancestor's, and stays."""

from collections.abc import Iterable, Sequence

from daybook.model.files import StoredFile
from daybook.report.claims import settle


def own_keys(files: Iterable[StoredFile], clusters: Iterable[Sequence[StoredFile]]) -> set[int]:
    """`clusters` are the groups of logs that share ids with the files."""
    claims = {file: claim for cluster in clusters for file, claim in settle(cluster).items()}
    own: set[int] = set()
    for stored in files:
        inherited = claims[stored.id].inherited if stored.id in claims else ()
        own |= set(stored.facts.records.column("key")).difference(inherited)
    return own


def all_keys(files: Iterable[StoredFile]) -> set[int]:
    return {key for stored in files for key in stored.facts.records.column("key")}
