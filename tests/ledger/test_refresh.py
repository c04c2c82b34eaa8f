"""Which changes to a file have it read again, and what its checksum then says."""

import os
import time
import zlib

import pytest

from daybook.readers import lines
from daybook.readers.claude.reader import ClaudeReader
from tests.ledger.support import refreshed

LONG_AFTER_MS = 1_900_000_000_000


def stored(daybook, home, **how):
    with refreshed(daybook, home.root, **how) as ledger:
        (log,) = ledger.files_of("s1")
        return log


@pytest.mark.skipif(os.name == "nt", reason="ctime is the time of creation there")
def test_an_overwrite_with_its_mtime_restored_is_seen_by_ctime_at_any_age(daybook, home, scanned):
    session = home.session("s1").prompt().reply("The word is quince").touch("2026-05-17T10:00:00Z")
    home.write()
    before = stored(daybook, home)
    time.sleep(0.05)  # past a tick of the file system's clock
    session.last["message"]["content"][0]["text"] = "The word is XXXXXX"
    home.write()
    assert stored(daybook, home).facts.checksum == before.facts.checksum
    after = stored(daybook, home, by_ctime=True, since_ms=LONG_AFTER_MS)
    assert after.facts.checksum == zlib.crc32(session.path.read_bytes()) != before.facts.checksum
    assert after.digest == before.digest
    stored(daybook, home, by_ctime=True)
    assert scanned == ["s1.jsonl", "s1.jsonl"]


@pytest.mark.parametrize("limit", [lines.LINE_LIMIT, 1_500_000])
def test_the_checksum_covers_long_refused_and_unfinished_lines(daybook, home, monkeypatch, limit):
    monkeypatch.setattr(lines, "LINE_LIMIT", limit)
    session = home.session("s1").prompt().reply("word " * 500_000).prompt().raw(b'{"type":')
    home.write()
    assert stored(daybook, home).facts.checksum == zlib.crc32(session.path.read_bytes())


def test_a_new_reader_version_reads_logs_of_any_age_again_and_finds_no_cut(daybook, home, scanned, monkeypatch):
    home.session("s1").prompt().reply().touch("2026-05-17T10:00:00Z").home.write()
    before = stored(daybook, home)
    monkeypatch.setattr(ClaudeReader, "version", ClaudeReader.version + 1)
    assert stored(daybook, home, since_ms=LONG_AFTER_MS).id == before.id
    assert scanned == ["s1.jsonl", "s1.jsonl"]
    monkeypatch.setattr(ClaudeReader, "version", ClaudeReader.version - 1)
    assert "from a newer daybook" in daybook.run("list", home, code=1).stderr


def test_an_old_log_that_has_only_grown_waits_for_a_range_that_needs_it(daybook, home):
    session = home.session("s1").prompt().touch("2026-05-17T10:00:00Z")
    home.write()
    stored(daybook, home)
    session.reply().touch("2026-05-17T11:00:00Z").home.write()
    assert len(stored(daybook, home, since_ms=LONG_AFTER_MS).facts.records) == 1
    assert len(stored(daybook, home).facts.records) == 2
