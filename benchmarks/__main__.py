"""Prints the measurements as a Markdown table."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.suites import SUITES

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; default: all")
parser.add_argument(
    "--home", type=Path, help="a Claude home to measure; default: one made by scale_corpus.py in --tools"
)
parser.add_argument("--tools", type=Path, default=Path("../shared/tools"), help="the folder of scale_corpus.py")
parser.add_argument("--runs", type=int, default=3, help="the median of this many runs is reported")
arguments = parser.parse_args()
if unknown := set(arguments.suites) - set(SUITES):
    parser.error(f"no such suite: {', '.join(sorted(unknown))}")

with tempfile.TemporaryDirectory(prefix="daybook-bench-") as scratch:
    bench = Bench(Path(scratch), arguments.tools, arguments.home, arguments.runs)
    print("| What | Wall time | CPU time | Largest process | |\n|---|--:|--:|--:|---|")
    for name in arguments.suites or SUITES:
        for what, result, comparison in SUITES[name](bench):
            figures = " | | "
            if result:
                figures = f"{result.seconds:.2f} s | {result.cpu_seconds:.2f} s | {result.peak_mb:.0f} MB"
            print(f"| {what} | {figures} | {comparison} |", flush=True)
