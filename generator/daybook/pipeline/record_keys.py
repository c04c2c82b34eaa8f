"""The keys of the records in stored files."""

from collections.abc import Iterable, Sequence

from daybook.model.files import StoredFile
from daybook.model.keys import file_key
from daybook.report.claims import settle


def all_keys(files: Iterable[StoredFile]) -> set[int]:
    return set[int]().union(*(stored.facts.records.column("key") for stored in files))


def card_keys(files: Sequence[StoredFile]) -> set[int]:
    """All that a card made from these files could name: their records, and the files themselves."""
    keys = all_keys(files)
    keys.update(file_key(stored.file.name) for stored in files)
    return keys


def own_keys(files: Iterable[StoredFile], clusters: Iterable[Sequence[StoredFile]]) -> set[int]:
    """Without those copied from an ancestor. `clusters` are the groups of logs that share ids with the files."""
    claims = {file: claim for cluster in clusters for file, claim in settle(cluster).items()}
    own: set[int] = set()
    for stored in files:
        inherited = claims[stored.id].inherited if stored.id in claims else ()
        own |= set(stored.facts.records.column("key")).difference(inherited)
    return own
