"""Reads files and encodes their facts for the ledger. This runs in the workers, so that the one writer only writes."""

from collections.abc import Set
from typing import NamedTuple

from daybook.ledger.codec import encode
from daybook.ledger.database import json_array
from daybook.model.errors import BuildWarning
from daybook.model.facts import FORGOTTEN, MAIN, Facts, Fork, Place
from daybook.model.files import SourceFile
from daybook.model.keys import session_key
from daybook.model.layout import fields_of
from daybook.readers import reader_named
from daybook.readers.database import UnreadableDatabaseError

_KEYS_AT_ONCE = 50_000


class Packed(NamedTuple):
    """Holds one file's encoded facts, and what the ledger needs in order to index them without decoding them."""

    session: str
    payload: bytes
    digest: str
    keys: list[str]  # These JSON arrays list every id through which another file could share a fact with this one.
    fork: Fork | None
    warning: str


class Scanned(NamedTuple):
    """Holds the result of reading one file."""

    listed: SourceFile
    file: SourceFile  # This is the listed file with its owning session filled in.
    packed: Packed | None  # It is None if the file could not be read.
    cause: BuildWarning | None = None  # This says why the file could not be read, if that is known.


def pack(facts: Facts) -> Packed:
    """Encode a file's facts, and list the ids that it may share with other files."""
    keys = facts.records.column("key") + facts.usage.column("key")
    keys.extend(title.leaf for title in facts.titles if title.leaf)
    if MAIN in facts.names:  # These keys put the log in one cluster with any log that names its session.
        keys.extend(map(session_key, [facts.session, *facts.continued_in]))
    listed = [json_array(sorted(keys[at : at + _KEYS_AT_ONCE])) for at in range(0, len(keys), _KEYS_AT_ONCE)]
    return Packed(facts.session, *encode(facts), listed, facts.forks[0] if facts.forks else None, facts.warning)


def scan_batch(home: str, batch: list[SourceFile], forgotten: Set[int]) -> list[Scanned]:
    """Read and encode each of a source's files in the batch, leaving out the records of forgotten sessions."""
    results = []
    for listed in batch:
        reader = reader_named(listed.reader)
        try:
            file = reader.with_owner(home, listed)
            results.append(Scanned(listed, file, pack(scrubbed(reader.scan(home, file), forgotten))))
        except FileNotFoundError:
            continue  # The agent deleted it after it was listed.
        except UnreadableDatabaseError as error:
            results.append(Scanned(listed, listed, None, error.warning))
        except (OSError, MemoryError):
            results.append(Scanned(listed, listed, None))
    return results


def scrubbed(facts: Facts, forgotten: Set[int]) -> Facts:
    """Remove from a log's facts what it copied from a forgotten session, except the ids that keep it from counting."""
    if not forgotten:
        return facts
    copied = {at for at, key in enumerate(facts.records.column("key")) if key in forgotten}
    for at in copied:
        record = facts.records[at]
        facts.records[at] = record._replace(flags=record.flags | FORGOTTEN)
    for name, field in fields_of(Facts).items():
        if field.row and not field.is_table and "at" in field.row._fields and name != "modes":
            setattr(facts, name, [fact for fact in getattr(facts, name) if fact.at not in copied])
    if copied:
        used = {record.place for record in facts.records if not record.flags & FORGOTTEN}
        blank = Place._make("" for _ in Place._fields)
        facts.places = [place if at in used else blank for at, place in enumerate(facts.places)]
        facts.names = _own_names(facts, copied)
    facts.titles = [title for title in facts.titles if title.leaf not in forgotten]
    return facts


def _own_names(facts: Facts, copied: Set[int]) -> list[str]:
    """Return a log's names, blanking those of tools that only the copied records called.

    They are blanked and not removed because facts refer to a name by its position.
    """
    theirs = {call.tool for call in facts.calls if call.at in copied}
    theirs -= {call.tool for call in facts.calls if call.at not in copied}
    theirs -= {*facts.records.column("thread"), *facts.usage.column("model")}
    return ["" if at in theirs else name for at, name in enumerate(facts.names)]
