"""Sets up, once in each process, the tools that turn a session's facts into reports and redact them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from daybook.ledger.database import read_only
from daybook.ledger.queries import Ledger
from daybook.model.clock import Clock
from daybook.options.settings import Options
from daybook.privacy.gate import Gate
from daybook.report.cost.price_list import Rates
from daybook.report.cost.prices import Prices
from daybook.report.history import History
from daybook.report.relations import UNRELATED, Related
from daybook.report.sessions import SessionReport
from daybook.runtime.cache import user_cache

if TYPE_CHECKING:
    from daybook.render.theme import Theme


class Toolkit:
    """Holds the clock, privacy gate, prices and theme for one set of options."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.clock = Clock(options.zone)
        self.gate = Gate(options.privacy)
        self.prices = Prices({model: Rates(*rates) for model, rates in options.prices}, user_cache())

    @cached_property
    def theme(self) -> "Theme":
        from daybook.render.theme import Theme, default_theme  # `list` and an idle build need no Jinja.

        options, cache = self.options, user_cache()
        if options.theme:
            return Theme(options.theme, self.clock, options.privacy, cache)
        return default_theme(options.zone, options.privacy, cache)

    def report(self, history: History, days: Sequence[str], related: Related = UNRELATED) -> SessionReport:
        """Return a session's report for the given days. It has not yet passed the privacy gate."""
        return SessionReport(history, days, self.prices, self.options.labels, related)


@lru_cache(maxsize=1)
def cached_toolkit(options: Options, digest: str) -> Toolkit:
    """Return this process's toolkit, which is made anew when the options or the digest change.

    The digest keeps a program that builds twice from drawing with templates that have since changed.
    """
    return Toolkit(options)


@contextmanager
def worker_ledger(options: Options) -> Iterator[Ledger]:
    """Open the ledger read-only, for use in a worker process."""
    with closing(read_only(options.ledger)) as db:
        yield Ledger(db, options.homes, options.zone, options.shared_labels, with_git=options.git)
