"""Opens the ledger in a worker, while the command that started it holds the lock."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from daybook.ledger.database import read_only
from daybook.ledger.queries import Ledger
from daybook.options.settings import Options


@contextmanager
def worker_ledger(options: Options) -> Iterator[Ledger]:
    with closing(read_only(options.ledger)) as db:
        yield Ledger(db, options.homes, options.zone, options.shared_labels)
