"""The `peers` benchmark, with small scripts in the place of the other programs."""

import os
import sys

import pytest

from benchmarks import homes, peers
from benchmarks.bench import Bench

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmarks need os.wait4")

# Like claude-code-log, this keeps a cache among the logs. It draws one session, and another if it finds its cache.
CACHING = """
logs, site = Path(sys.argv[1]), Path(sys.argv[-1])
cache = logs / "cache.db"
(site / "project").mkdir(parents=True, exist_ok=True)
for log in sorted(logs.glob("*/*.jsonl"))[: 1 + cache.exists()]:
    (site / "project" / f"session-{log.stem}.html").touch()
cache.touch()
"""


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Make a home of two sessions with three calls each, and a PATH with no programs."""
    for number in (1, 2):
        homes.write_session(tmp_path / "claude", number, homes.LAST_DAY, calls=3)
    for name in ("bin", "scratch"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(os, "sync", lambda: None)
    return Bench(tmp_path / "scratch", tmp_path, tmp_path / "claude", runs=1)


def install(folder, name, script):
    start = f"#!{sys.executable}\nimport sys\nfrom pathlib import Path\n"
    version = "if '--version' in sys.argv:\n    print('version 9.1')\n    sys.exit()\n"
    (folder / "bin" / name).write_text(start + version + script)
    (folder / "bin" / name).chmod(0o755)


def test_a_peer_starts_from_no_cache_and_keeps_its_own_in_a_copy_of_the_logs(bench, tmp_path):
    install(tmp_path, "claude-code-log", CACHING)
    (bench.home / "projects" / "cache.db").touch()
    before = {path: path.stat().st_mtime_ns for path in bench.home.rglob("*")}
    notes = {what: note for what, _, note in peers.peers(bench)}
    assert notes["Site with transcripts, first: claude-code-log 9.1"].endswith("for 1 of 2 session logs")
    assert notes["Site with transcripts, repeated: claude-code-log 9.1"].endswith("for 2 of 2 session logs")
    assert notes["Totals by day: ccusage"] == "not measured: it is not on the PATH"
    # Each of the six calls has 8 + 150 + 900 + 40,000 tokens.
    assert sum("for 246,348 tokens" in note for note in notes.values()) == 2
    assert {path: path.stat().st_mtime_ns for path in bench.home.rglob("*")} == before


def test_a_peer_that_writes_no_pages_is_not_given_a_time(bench, tmp_path):
    install(tmp_path, "claude-code-transcripts", "")
    with pytest.raises(SystemExit, match="claude-code-transcripts made nothing of the logs"):
        list(peers.peers(bench))
