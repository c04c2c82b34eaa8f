"""A Claude home: holds everything in memory until `write`."""

import hashlib
import os
from collections import Counter
from pathlib import Path

from .log import as_uuid, encode, lines
from .session import Session


def round_usage(log, blocks):
    return {"input": 10, "output": 100, "cache_write": 1000, "cache_read": 10000}


def one_second(log):
    return 1


class Home:
    """`usage(log, blocks)` gives a call's default tokens, and `pace(log)` the seconds after a record.

    Ids come from `seed` and the session's id, so give a `seed` to homes whose sessions must not look like copies.
    """

    def __init__(self, root, *, seed="", usage=round_usage, pace=one_second):
        self.root = Path(root).absolute()
        self.seed, self.usage, self.pace = seed, usage, pace
        self.logs = []
        self.files = {}
        self.issued = Counter()

    def digest(self, scope):
        """64 hex digits that this home has not given out before."""
        self.issued[scope] += 1
        return hashlib.sha256(ascii((self.seed, scope, self.issued[scope])).encode()).hexdigest()

    def session(
        self,
        id=None,
        *,
        cwd="/home/dev/shop",
        at="2026-05-17T09:00:00Z",
        branch="main",
        version="2.1.150",
        model="claude-sonnet-4-6",
        slug=None,
    ):
        session = Session(self, id or as_uuid(self.digest(None)), cwd, at, branch, version, model, slug)
        self.logs.append(session)
        return session

    def file(self, path, content):
        """Any file under the home, from bytes, text or a JSON value. None removes it."""
        if isinstance(content, str):
            content = content.encode()
        self.files[self.root / path] = content if content is None or isinstance(content, bytes) else encode(content)
        return self

    def task_file(self, folder, id, subject="A task", status="pending", *, blocked_by=(), blocks=(), **fields):
        """`tasks/<folder>/<id>.json`, with no call in any transcript."""
        task = {"id": str(id), "subject": subject, "description": "", "status": status}
        links = {"blocks": [str(n) for n in blocks], "blockedBy": [str(n) for n in blocked_by]}
        return self.file(f"tasks/{folder}/{id}.json", task | links | fields)

    def write(self):
        """Write what has changed since the last call, and return the root. Other files keep their mtimes."""
        (self.root / "projects").mkdir(parents=True, exist_ok=True)
        for log in self.logs:
            if log.path:
                mtime = log.mtime or log.session.mtime
                store(log.path, None if log.deleted else lines(log.records), mtime)
                if log is not log.session:
                    store(log.path.with_suffix(".meta.json"), None if log.meta is None else encode(log.meta), mtime)
        for path, content in self.files.items():
            store(path, content)
        return self.root


def store(path, content, mtime=None):
    if content is None:
        path.unlink(missing_ok=True)
        return
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    if mtime:
        os.utime(path, (mtime.timestamp(), mtime.timestamp()))
