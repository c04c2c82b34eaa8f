"""Facts outlive their logs, and a file is read only when it has changed."""

import os
import shutil
import stat

import pytest

from tests.ledger.support import counts
from tests.support import CODEX, WEEK, Daybook, files_under


@pytest.fixture(params=[WEEK, CODEX], ids=["claude", "codex"])
def either(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "logs")


def pages(site):
    return {path: data for path, data in site.files().items() if not path.startswith(".daybook")}


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        *((WEEK, pattern) for pattern in ("projects/**/*", "projects/**/agent-*", "projects/*/*.jsonl", "t*s/**/*")),
        *((CODEX, pattern) for pattern in ("**/*", "**/rollout-*", "**/rollout-*T16-2*", "session_index.jsonl")),
    ],
)
def test_deleting_files_changes_no_page_even_after_rebuild_index_or_in_an_empty_folder(
    daybook, tmp_path, source, pattern
):
    logs = shutil.copytree(source, tmp_path / "logs")
    before = pages(daybook.build(logs))
    doomed = [path for path in logs.glob(pattern) if path.is_file()]
    assert doomed
    for path in doomed:
        path.unlink()
    assert pages(daybook.build(logs)) == before
    daybook.run("rebuild-index", logs)
    shutil.rmtree(daybook.out)
    assert pages(daybook.build(logs)) == before


def test_days_survive_the_whole_home_going(daybook, either):
    site = daybook.build(either)
    before, days = site.day("2026-05-14"), site.days()
    shutil.rmtree(either)
    site = daybook.build(either)
    assert site.day("2026-05-14") == before
    assert site.days() == days
    assert "claudecode_dir_missing" in site.result.stderr


@pytest.mark.parametrize("style", ["sdk", "first", "boundary", "copy"])
def test_a_fork_first_seen_after_its_parent_was_deleted_counts_only_its_own_records(daybook, home, style):
    parent = home.session("parent").prompt().reply()
    daybook.build(home)
    parent.delete().fork("child", style=style).prompt().reply(output=7)
    assert counts(daybook.build(home)) == (2, 2, 107)


def test_a_codex_fork_first_seen_after_its_parent_was_deleted_counts_only_its_own_records(daybook, codex):
    parent = codex.thread().prompt().reply()
    daybook.build(codex)
    parent.delete().fork().prompt().reply(output=7)
    assert counts(daybook.build(codex)) == (2, 2, 107)


def test_archived_days_follow_another_time_zone(daybook, home):
    session = home.session(at="2026-05-17T14:59:59Z").prompt().reply()
    daybook.build(home)
    session.delete()
    site = daybook.build(home, "--tz", "Asia/Tokyo", "--clean")
    assert [counts(site, date) for date in site.days()] == [(1, 0, 0), (0, 1, 100)]


def test_transcripts_stay_and_stay_linked_when_their_logs_go(daybook, either):
    before = pages(daybook.build(either, "--transcripts"))
    assert any(path.startswith("sessions/") and "/agent-" in path for path in before)
    for pattern in ("**/agent-*", "**/rollout-*T16-2*", "**/*.jsonl"):
        for path in either.glob(pattern):
            path.unlink()
        daybook.run("rebuild-index", either)
        assert pages(daybook.build(either, "--transcripts")) == before


def test_a_session_goes_on_after_its_agents_log_was_deleted(daybook, home):
    session = home.session("s1").prompt()
    agent = session.spawn(id="a1")
    agent.finish("Agent's answer")
    daybook.build(home, "--transcripts")
    agent.delete()
    session.prompt("Second question")
    site = daybook.build(home, "--transcripts")
    assert site.day()["totals"]["sidechain_messages"] == 2
    transcript = site.text("sessions/s1/2026-05-17.html")
    assert "Second question" in transcript
    assert "agent-a1.2026-05-17.html" in transcript
    assert "answer" in site.text("sessions/s1/agent-a1.2026-05-17.html")


def test_a_log_that_starts_again_after_its_deletion_adds_to_what_was_archived(daybook, home):
    session = home.session("s1").prompt().reply()
    daybook.build(home)
    session.delete()
    daybook.build(home)
    session.deleted, session.records = False, []
    session.prompt().reply(output=5)
    assert counts(daybook.build(home)) == (2, 2, 105)


def test_only_changed_files_are_read_again(daybook, home, scanned):
    home.session("quiet").prompt().spawn(id="a1").finish()
    busy = home.session("busy").prompt()
    daybook.build(home)
    assert sorted(scanned) == ["agent-a1.jsonl", "agent-a1.meta.json", "busy.jsonl", "quiet.jsonl"]
    scanned.clear()
    busy.reply()
    daybook.build(home)
    daybook.build(home)
    assert scanned == ["busy.jsonl"]


def test_a_moved_file_is_not_read_again_and_counts_once(daybook, home, scanned):
    session = home.session("s1").prompt().reply()
    daybook.build(home)
    session.path.parent.rename(home.root / "projects" / "elsewhere")
    assert counts(daybook.build(home.root)) == (1, 1, 100)
    assert scanned == ["s1.jsonl"]


def test_rebuild_index_sees_a_change_that_kept_size_and_mtime(daybook, home):
    session = home.session("s1").prompt().reply(output=111).touch("2026-05-17T10:00:00Z")
    daybook.build(home)
    session.amend(message={"usage": {"output_tokens": 222}})
    assert counts(daybook.build(home)) == (1, 1, 111)
    assert "Read 1 file; the ledger has 1 session." in daybook.run("rebuild-index", home).stderr
    assert counts(daybook.build(home)) == (1, 1, 222)


def test_a_build_reports_only_its_own_sources(daybook, home, tmp_path):
    original = home.session("mine").prompt().reply()
    theirs = tmp_path / "theirs"
    copy = original.fork("theirs", style="copy").prompt().reply(output=5)
    home.write()
    (theirs / "projects" / "shop").mkdir(parents=True)
    copy.path.rename(theirs / "projects" / "shop" / "theirs.jsonl")
    assert counts(daybook.build(home.root, "--source", theirs)) == (2, 2, 105)
    assert counts(daybook.build(home.root)) == (1, 1, 100)
    site = daybook.build(theirs)
    assert [session["ref"] for session in site.day()["sessions"]] == ["theirs"]
    assert counts(site) == (2, 2, 105)


def test_with_neither_ledger_nor_cards_a_site_keeps_its_days_and_grows(daybook, home):
    old = home.session("old", at="2026-05-15T09:00:00Z").title("Long ago").prompt().reply()
    before = daybook.build(home, "--transcripts").files()
    old.delete()
    daybook.ledger.unlink()
    shutil.rmtree(daybook.out / ".daybook" / "cards")
    home.session("new").prompt().reply()
    for _ in range(2):
        site = daybook.build(home, "--transcripts")
        assert site.days() == ["2026-05-15", "2026-05-17"]
        assert "1 day stays as it is" in site.result.stderr
    for path in ("days/2026-05-15.html", "sessions/old.html", "sessions/old/2026-05-15.html"):
        assert site.files()[path] == before[path]
    assert "days/2026-05-15.html" in site.text("index.html")


def test_with_neither_ledger_nor_cards_a_day_does_not_shrink_to_the_logs_that_are_left(daybook, home):
    agent = home.session("s1").prompt().spawn()
    agent.finish()
    before = daybook.build(home).day()
    agent.delete()
    daybook.ledger.unlink()
    shutil.rmtree(daybook.out / ".daybook" / "cards")
    home.session("late").prompt()
    site = daybook.build(home)
    assert site.day() == before
    assert "site_page_kept: days/2026-05-17" in site.result.stderr


def test_with_a_lost_ledger_and_all_logs_present_no_page_is_rewritten(daybook, either):
    daybook.build(either)
    daybook.ledger.unlink()
    assert "0 files written" in daybook.build(either).result.stderr


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_the_ledger_is_private_to_its_user(daybook, home):
    daybook.build(home)
    assert stat.S_IMODE(daybook.ledger.stat().st_mode) == 0o600


def test_sources_are_as_they_were_after_every_command_that_writes(tmp_path, either):
    before, daybook = files_under(either), Daybook(tmp_path / "work")
    site = daybook.build(either, "--transcripts")
    daybook.run("rebuild-index", either)
    daybook.run("forget", either, site.day("2026-05-14")["sessions"][0]["ref"])
    assert files_under(either) == before
