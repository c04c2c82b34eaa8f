"""One transcript: its records, its clock and its ids."""

import copy
import json
import uuid
from datetime import UTC, datetime, timedelta

OMIT = object()


def moment(value):
    """An aware datetime from an ISO 8601 string or a datetime. With no offset it is UTC."""
    parsed = datetime.fromisoformat(value) if isinstance(value, str) else value
    return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def stamp(when):
    return when.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def milliseconds(span):
    return span // timedelta(milliseconds=1)


def as_uuid(digest):
    return str(uuid.UUID(digest[:32], version=4))


def merge(record, fields):
    for key, value in fields.items():
        if value is OMIT:
            record.pop(key, None)
        elif isinstance(value, dict):
            record[key] = merge(record[key] if isinstance(record.get(key), dict) else {}, value)
        else:
            record[key] = value
    return record


def encode(value):
    # A lone surrogate comes out as a JSON escape, as it does from Node.
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")


def lines(records):
    return b"".join(record if isinstance(record, bytes) else encode(record) + b"\n" for record in records)


class Log:
    """`envelope` holds the fields that every message repeats; `records` holds dicts and raw bytes."""

    def __init__(self, home, session, path, now, model, envelope):
        self.home = home
        self.session = session
        self.path = path
        self.now = self.started = moment(now)
        self.model = model
        self.envelope = envelope
        self.records = []
        self.last = None
        self.leaf = None
        self.mtime = None
        self.deleted = False

    @property
    def cwd(self):
        return self.envelope["cwd"]

    def digest(self):
        return self.home.digest(self.session.id)

    def at(self, when):
        """Set the clock, backwards too."""
        self.now = moment(when)
        return self

    def wait(self, seconds=0, **span):
        """Move the clock on; takes what `timedelta` takes."""
        self.now += timedelta(seconds=seconds, **span)
        return self

    def set(self, **fields):
        """Change fields of every later message, such as `cwd`, `gitBranch` or `version`."""
        merge(self.envelope, fields)
        return self

    def record(self, kind, /, **fields):
        """A timed record in the chain of `parentUuid`."""
        self.leaf, parent = as_uuid(self.digest()), self.leaf
        record = {"type": kind, "uuid": self.leaf, "parentUuid": parent, "timestamp": stamp(self.now)}
        self.raw(merge(record | self.envelope, fields))
        self.leaf = record.get("uuid", parent)
        return self.wait(self.home.pace(self))

    def raw(self, record):
        """Append a dict as one line, or bytes exactly as they are, with no line end added."""
        self.records.append(record)
        if isinstance(record, dict):
            self.last = record
        return self

    def amend(self, **fields):
        merge(self.last, fields)
        return self

    def touch(self, when):
        """Set the file's mtime. A session's holds for its agents, unless they have their own."""
        self.mtime = moment(when)
        return self

    def delete(self):
        """Leave this transcript out of the home; `write` removes it if it is there."""
        self.deleted = True
        return self

    def history(self):
        """Copies of the records in this thread's chain."""
        sidechain = self.envelope.get("isSidechain")
        chained = [record for record in self.records if isinstance(record, dict) and "uuid" in record]
        return [copy.deepcopy(record) for record in chained if record.get("isSidechain") == sidechain]
