"""What every suite works with: a scratch folder, the logs to measure, and how often to run."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from benchmarks.timing import Measure, build, measure

Rows = Iterator[tuple[str, Measure | None, str]]


class Bench(NamedTuple):
    scratch: Path
    tools: Path
    home: Path | None
    runs: int

    def scaled(self, mb: int) -> Path:
        home = self.scratch / f"scaled-{mb}"
        if not (self.tools / "scale_corpus.py").exists():
            sys.exit(f"{self.tools} has no scale_corpus.py: name a Claude home with --home, or the folder with --tools")
        if not home.exists():
            measure([sys.executable, self.tools / "scale_corpus.py", home, "--mb", mb], self.scratch)
        return home

    def fresh(self, name: str = "work") -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        os.sync()  # so that no run pays for the writes of the one before
        return self.scratch / name

    def median(self, run: Callable[[], Measure]) -> Measure:
        return median_low(run() for _ in range(self.runs))

    def cold(self, home: Path, *flags: str) -> Measure:
        return self.median(lambda: build(home, self.fresh(), "--all", *flags))

    def daily(self, home: Path, base: Path, since: str, *flags: str) -> Measure:
        """A build from `since` on, each time on a copy of the site, ledger and cache in `base`."""
        return self.median(lambda: build(home, self._restored(base), "--since", since, *flags))

    def _restored(self, base: Path) -> Path:
        work = shutil.copytree(base, self.fresh())
        os.sync()
        return work
