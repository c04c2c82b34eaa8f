"""Runs a process with a scratch home, and measures it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

# Variables that begin with these could point a program at the user's own logs, settings or caches.
_PERSONAL = "XDG_", "PYTHON", "CLAUDE_", "CCUSAGE_", "COPILOT_", "OPENCODE_"


class Measure(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process, workers included
    said: str  # on standard output
    cpu_seconds: float  # of the process and all that it started


def measure(command: Sequence[object], scratch: Path, claude_home: Path | None = None) -> Measure:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_PERSONAL)}
    environment |= {"HOME": str(scratch), "CLAUDE_CONFIG_DIR": str(claude_home or scratch / "none")}
    environment["CODEX_HOME"] = str(scratch / "none")
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        said, complaints = (stream.read().decode(errors="replace") for stream in (output, errors))
    if status:
        sys.exit(f"{command[0]} failed:\n{(said + complaints)[-2000:]}")
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Measure(seconds, peak_mb, said, usage.ru_utime + usage.ru_stime)


def build(home: Path, work: Path, *flags: str) -> Measure:
    """`work` holds the site and the ledger."""
    work.mkdir(exist_ok=True)
    return daybook(home, work, "build", "--out", str(work / "site"), *flags)


def daybook(home: Path, work: Path, *words: str) -> Measure:
    places = ["--source", home, "--ledger", work / "ledger.sqlite", "--tz", "UTC"]
    return measure([sys.executable, "-m", "daybook", *words, *places], work)


def floor(home: Path) -> float:
    """Seconds for one core to parse every line with orjson: the best of four passes."""
    return min(_parse_everything(home) for _ in range(4))


def _parse_everything(home: Path) -> float:
    start = time.perf_counter()
    for log in home.rglob("*.jsonl"):
        with open(log, "rb", 1 << 20) as stream:
            for line in stream:
                try:
                    orjson.loads(line)
                except orjson.JSONDecodeError:
                    continue
    return time.perf_counter() - start


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
