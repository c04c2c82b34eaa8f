"""What a site remembers, what a build redraws, and what it refuses to touch."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from daybook.cli import main
from tests.logs import Home
from tests.support import WEEK, Daybook, files_under, symlink

OLD = 1_000_000_000


def rewritten_by(action, root):
    for path in root.rglob("*"):
        os.utime(path, (OLD, OLD))
    action()
    return [path for path in files_under(root) if (root / path).stat().st_mtime != OLD]


def config(daybook, text):
    path = daybook.folder / "config.toml"
    path.write_text(text, "utf-8")
    return "--config", path


@pytest.fixture
def two_days(home):
    home.session("shop", at="2026-05-16T09:00:00Z").prompt("About plums").reply()
    home.session("docs", cwd="/home/dev/docs").prompt("About pears").reply()
    return home


@pytest.mark.parametrize(("flags", "days"), [((), range(11, 18)), (("--transcripts",), (17, 12, 14, 11, 15, 13))])
def test_building_day_by_day_in_any_order_gives_the_same_bytes_as_at_once(daybook, tmp_path, flags, days):
    for day in days:
        site = daybook.build(WEEK, "--day", f"2026-05-{day}", *flags)
    assert site.days() == ["2026-05-11", "2026-05-12", "2026-05-13", "2026-05-14", "2026-05-15", "2026-05-17"]
    elsewhere = shutil.copytree(WEEK, tmp_path / "moved", copy_function=shutil.copy)
    assert site.files() == Daybook(tmp_path / "once").build(elsewhere, "--jobs", "2", *flags).files()


def test_a_build_with_nothing_new_rewrites_no_file(daybook, two_days):
    daybook.build(two_days, "--transcripts")
    assert rewritten_by(lambda: daybook.build(two_days, "--transcripts"), daybook.out) == []
    assert rewritten_by(lambda: daybook.build(two_days, "--transcripts", "--clean"), daybook.out) == []


def test_a_change_rewrites_only_the_pages_that_show_it(daybook, two_days):
    daybook.build(two_days)
    two_days.logs[1].prompt()
    changed = rewritten_by(lambda: daybook.build(two_days), daybook.out)
    assert "days/2026-05-17.html" in changed
    assert [path for path in changed if "2026-05-16" in path or "shop" in path] == []


def test_a_day_out_of_range_is_redrawn_when_its_session_changes(daybook, two_days):
    daybook.build(two_days)
    two_days.logs[0].title("Named later")
    site = daybook.build(two_days, "--day", "2026-05-17")
    assert site.day("2026-05-16")["sessions"][0]["title"] == "Named later"


def test_text_overwritten_in_place_leaves_the_transcript(daybook, two_days):
    session = two_days.logs[0].reply("The word is swordfish")
    assert daybook.build(two_days, "--transcripts").containing("swordfish")
    session.amend(message={"content": [{"type": "text", "text": "The word is XXXXXXXXX"}]})
    daybook.run("list", two_days, "--all")
    assert daybook.build(two_days, "--transcripts", "--day", "2026-05-17").containing("swordfish") == []


def test_a_page_that_was_deleted_is_made_again(daybook, two_days):
    before = daybook.build(two_days, "--transcripts").files()
    for path in ("index.html", "days/2026-05-17.md", "sessions/shop/2026-05-16.html"):
        (daybook.out / path).unlink()
    assert daybook.build(two_days, "--transcripts").files() == before


def test_a_site_keeps_its_time_zone_when_the_machine_travels(daybook, home):
    home.session(at="2026-05-17T20:00:00Z").prompt()
    site = daybook.build(home, "--tz", "Asia/Tokyo")
    words = ["build", "--all", "--source", home.root, "--ledger", daybook.ledger, "--out", daybook.out]
    assert CliRunner().invoke(main, list(map(str, words))).exit_code == 0  # on a machine in UTC
    assert site.days() == ["2026-05-18"]
    assert "days are in Asia/Tokyo, not UTC" in daybook.build(home, code=1).result.stderr
    assert daybook.build(home, "--clean").days() == ["2026-05-17"]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (["--transcripts"], []),
        (["--include-prompts"], []),
        ([], ["--transcripts"]),
        (["--no-redact"], []),
        ([], ["--format", "md"]),
        ([], ["--exclude-project", "nothing", "--format", "json"]),
    ],
)
def test_changed_settings_redraw_the_whole_site_and_the_summary_says_so(daybook, two_days, tmp_path, first, then):
    assert "settings changed" not in daybook.build(two_days, *first).result.stderr
    site = daybook.build(two_days, "--day", "2026-05-17", *then)
    assert "The settings changed, so the whole site was redrawn." in site.result.stderr
    assert site.files() == Daybook(tmp_path / "cold").build(two_days, *then).files()


def test_new_prices_and_templates_reach_days_out_of_range(daybook, two_days, tmp_path):
    daybook.build(two_days)
    (tmp_path / "theme").mkdir()
    (tmp_path / "theme" / "day.md").write_text("Only {{ day.date }}")
    rates = '[prices."claude-sonnet-4-6"]\ninput = 0\noutput = 10000\ncache_write = 0\ncache_read = 0'
    site = daybook.build(two_days, "--day", "2026-05-17", "--theme", tmp_path / "theme", *config(daybook, rates))
    assert site.day("2026-05-16")["totals"]["cost_usd"] == 1.0
    assert site.text("days/2026-05-16.md").strip() == "Only 2026-05-16"


def test_days_that_a_project_filter_hid_come_back_without_it(daybook, two_days):
    before = daybook.build(two_days).files()
    site = daybook.build(two_days, "--day", "2026-05-17", "--project", "docs")
    assert site.days() == ["2026-05-17"]
    assert site.containing("shop") == []
    assert daybook.build(two_days, "--day", "2026-05-17").files() == before


def test_a_mistyped_source_does_not_make_a_site_forget_its_days(daybook, two_days, tmp_path):
    before = daybook.build(two_days).files()
    for _ in range(2):
        daybook.build(tmp_path / "cluade", "--day", "2026-05-17")
    assert daybook.build(two_days, "--day", "2026-05-17").files() == before


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ([], ["--no-transcripts"]),
        ([], ["--format", "html"]),
        ([], ["--project", "docs"]),
        (["--no-redact"], []),
    ],
)
def test_a_build_refuses_to_remove_a_transcript_whose_log_is_gone_until_clean(daybook, two_days, first, then):
    before = daybook.build(two_days, "--transcripts", *first).files()
    two_days.logs[0].delete()
    site = daybook.build(two_days, "--transcripts", *then, code=1)
    assert "sessions/shop/2026-05-16" in site.result.stderr
    assert "--clean" in site.result.stderr
    assert site.files() == before
    assert not (daybook.build(two_days, "--transcripts", "--clean", *then).root / "sessions" / "shop").exists()


def test_a_transcript_that_turns_out_to_be_copied_history_does_not_block_the_build(daybook, home):
    original = home.session("original", at="2026-05-16T09:00:00Z").prompt("About plums").reply()
    copy = original.wait(days=1).fork("copy", style="copy").prompt("About pears")
    original.delete()
    daybook.build(home, "--transcripts")
    original.deleted, copy.deleted = False, True
    site = daybook.build(home, "--transcripts")
    assert [session["ref"] for session in site.day("2026-05-16")["sessions"]] == ["original"]
    assert "About plums" in site.text("sessions/original/2026-05-16.html")
    assert "About pears" in site.text("sessions/copy/2026-05-17.html")


def test_another_source_cannot_remove_a_transcript_whose_log_went_unnoticed(daybook, two_days, tmp_path):
    before = daybook.build(two_days, "--transcripts").files()
    two_days.logs[0].path.unlink()
    site = daybook.build(tmp_path / "another", "--transcripts", code=1)
    assert "sessions/shop/2026-05-16;" in site.result.stderr
    assert site.files() == before


def test_a_build_refuses_to_narrow_pages_that_neither_ledger_nor_cards_can_draw_again(daybook, two_days):
    site = daybook.build(two_days, "--include-prompts")
    shutil.rmtree(site.root / ".daybook" / "cards")
    before = site.files()
    two_days.logs[0].delete()
    daybook.ledger.unlink()
    site = daybook.build(two_days, code=1)
    assert "sessions/shop" in site.result.stderr
    assert site.files() == before


def test_new_redaction_rules_rewrite_what_they_can_and_name_the_rest(daybook, two_days):
    two_days.logs[0].title("Plums for Zebulon").prompt("Ask Zebulon")
    two_days.session("present", at="2026-05-15T09:00:00Z").prompt("Ask Zebulon")
    daybook.build(two_days, "--transcripts")
    two_days.logs[0].delete()
    rules = config(daybook, '[redact]\nwords = ["Zebulon"]')
    site = daybook.build(two_days, "--transcripts", "--day", "2026-05-17", *rules)
    assert {path.partition(".")[0] for path in site.containing("Zebulon")} == {"sessions/shop/2026-05-16"}
    (warning,) = [line for line in site.result.stderr.splitlines() if line.startswith("warning")]
    assert "site_old_redaction: sessions/shop/2026-05-16" in warning


def test_clean_removes_only_what_daybook_wrote(daybook, two_days):
    daybook.build(two_days, "--transcripts")
    theirs = ["CNAME", ".git/HEAD", "days/2020-01-01.md", "days/notes.txt", "sessions/shop/notes.md", "assets/logo.png"]
    for path in theirs:
        (daybook.out / path).parent.mkdir(exist_ok=True)
        (daybook.out / path).write_text("mine")
    files = daybook.build(two_days, "--clean", "--day", "2026-05-17", "--format", "md").files()
    private = {
        f".daybook/{name}" for name in ("lock", "site.jsonl", "cards/2026-05-17.jsonl", "slices/2026-05-17.jsonl")
    }
    pages = {"index.md", "days/2026-05-17.md", "weeks/2026-W20.md", "months/2026-05.md", "projects/docs.md"}
    assert set(files) == {*theirs, *pages, *private}
    assert {files[path] for path in theirs} == {b"mine"}


@pytest.mark.parametrize("path", ["index.html", "days/2026-05-17.md", "data/sessions/shop.json"])
@pytest.mark.parametrize("flags", [(), ("--clean",)])
def test_a_folder_with_a_file_in_the_way_is_refused_and_left_as_it_was(daybook, two_days, path, flags):
    (daybook.out / path).parent.mkdir(parents=True)
    (daybook.out / path).write_text("mine")
    site = daybook.build(two_days, *flags, code=1)
    assert f"holds {path}, which daybook did not write" in site.result.stderr
    assert site.files() == {path: b"mine"}


def test_a_note_that_a_new_day_would_overwrite_is_spared(daybook, two_days):
    daybook.build(two_days, "--day", "2026-05-16")
    (daybook.out / "days" / "2026-05-17.md").write_text("mine")
    before = files_under(daybook.out)
    assert daybook.build(two_days, code=1).files() == before


def test_an_out_inside_a_source_or_around_the_ledger_is_refused(daybook, two_days, tmp_path):
    before = files_under(two_days.write())
    for out, reason in [(two_days.root / "site", "a source"), (tmp_path, "ledger")]:
        assert reason in daybook.run("build", two_days, "--all", "--out", out, code=2).stderr
    assert files_under(two_days.root) == before


def test_an_out_that_a_link_leads_into_a_source_is_refused(daybook, two_days, tmp_path):
    before = files_under(two_days.write())
    symlink(tmp_path / "link", two_days.root)
    assert "a source" in daybook.run("build", two_days, "--all", "--out", tmp_path / "link/x", code=2).stderr
    assert files_under(two_days.root) == before


def test_a_damaged_manifest_is_refused_until_clean(daybook, two_days, tmp_path):
    daybook.build(two_days, "--transcripts")
    (daybook.out / ".daybook" / "site.jsonl").write_text('{"format": 1, "da')
    assert "--clean" in daybook.build(two_days, code=1).result.stderr
    assert daybook.build(two_days, "--clean").files() == Daybook(tmp_path / "cold").build(two_days).files()


def test_a_site_from_a_newer_release_is_left_alone(daybook, two_days):
    daybook.build(two_days)
    (daybook.out / ".daybook" / "site.jsonl").write_text('{"format": 99}')
    before = files_under(daybook.out)
    site = daybook.build(two_days, "--clean", code=1)
    assert "newer daybook" in site.result.stderr
    assert site.files() == before


def test_a_path_in_the_sites_manifest_cannot_remove_a_file_outside_it(daybook, two_days, tmp_path):
    manifest = json.loads(daybook.build(two_days).text(".daybook/site.jsonl").partition("\n")[0])
    manifest["files"].append(["../outside.txt", 4])
    (daybook.out / ".daybook" / "site.jsonl").write_text(json.dumps(manifest))
    (tmp_path / "outside.txt").write_text("mine")
    daybook.build(two_days, "--clean")
    assert (tmp_path / "outside.txt").read_text() == "mine"


@pytest.mark.parametrize("id", ["../x", "../../../x", "a/b", "..\\x", "..", "nul", "a\0b", "x" * 400])
def test_an_id_never_chooses_a_path(tmp_path, home, id):
    session = home.session("s1").set(sessionId=id).prompt()
    session.spawn(layout="inline", id=id, evidence="result").finish()
    source = set(files_under(home.write()))
    daybook = Daybook(tmp_path / "a" / "b")
    site = daybook.build(home, "--transcripts")
    assert site.day()["totals"]["sessions"] == 1
    outside = {path.removeprefix("claude/") for path in files_under(tmp_path) if not path.startswith("a/b/site/")}
    (record,) = tmp_path.glob("a/b/ledger.sqlite.builds/*.json")
    assert outside - source == {f"a/b/ledger.sqlite{end}" for end in ("", ".lock", f".builds/{record.name}")}
    assert {path.name[:2] for path in (site.root / "sessions").iterdir()} == {"x-"}


def test_a_gone_logs_unredacted_page_is_not_kept_because_a_namesake_exists(daybook, home):
    early = home.session("shop", at="2026-05-16T09:00:00Z").prompt("About plums").reply()
    later = Home(home.root, seed=1).session("shop", slug="moved").prompt("About pears").reply()
    later.home.write()
    assert len(daybook.build(home, "--transcripts", "--no-redact").days()) == 2
    early.path.unlink()
    assert "sessions/shop/2026-05-16" in daybook.build(home.root, "--transcripts", code=1).result.stderr


def test_a_home_that_moves_behind_a_link_keeps_its_archive(daybook, two_days, tmp_path):
    daybook.build(two_days)
    next(two_days.root.glob("projects/*/shop.jsonl")).unlink()
    symlink(two_days.root, two_days.root.rename(tmp_path / "dotfiles"))
    assert daybook.build(two_days.root).days() == ["2026-05-16", "2026-05-17"]


def test_the_summary_says_when_other_sources_sessions_are_removed(daybook, two_days, tmp_path):
    daybook.build(two_days)
    assert "Removed 2 sessions that this run's sources" in daybook.build(tmp_path / "mistyped").result.stderr


def test_forgetting_names_a_day_that_can_no_longer_be_drawn_in_full(daybook, home):
    gone, _ = (home.session(name).prompt("Hello").reply() for name in ("gone", "secret"))
    daybook.build(home)
    daybook.ledger.unlink()
    shutil.rmtree(daybook.out / ".daybook" / "cards")
    gone.delete()
    daybook.run("forget", home, "secret")
    site = daybook.build(home)
    assert "site_page_partial: days/2026-05-17" in site.result.stderr
    assert site.containing("secret") == []
