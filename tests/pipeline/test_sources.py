"""Where logs come from: the default home, several homes, and their labels."""

import shutil
from pathlib import Path

import platformdirs
import pytest

from daybook import collect, find_session_tasks
from tests.logs import Home


def refs(*source):
    return [event.ref for event in collect(*source, all=True).events]


@pytest.fixture
def other(tmp_path):
    return Home(tmp_path / "other", seed="other").session("theirs", cwd="/Users/bo/shop").prompt().reply().home.write()


def test_the_default_source_is_the_variable_else_the_home_folders(other, monkeypatch):
    Home(Path.home() / ".claude").session("mine").prompt().home.write()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(other))
    assert refs() == ["theirs"]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "~no-such-user/claude")
    assert collect().warnings == [("claudecode_dir_missing", "claude")]
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    assert refs() == ["mine"]


def test_a_source_may_be_the_projects_folder(other):
    assert refs(f"{other}/projects/") == ["theirs"]


def test_a_folder_with_an_equals_sign_in_its_name_is_no_label(other, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert refs(str(other.rename(tmp_path / "user=bo"))) == refs("user=bo") == ["theirs"]


def test_labelled_sources_share_a_day_and_show_their_labels(home, other, daybook):
    home.session("mine").prompt().reply()
    site = daybook.build(f"Annika={home.write()}", "--source", f"Bosse={other}")
    assert [(c["ref"], c["project"], c["sources"]) for c in site.day()["sessions"]] == [
        ("mine", "shop", ["Annika"]),
        ("theirs", "shop", ["Bosse"]),
    ]
    assert {"days/2026-05-17.html", "days/2026-05-17.md"} <= set(site.containing("Bosse"))


def test_a_session_that_two_sources_hold_counts_once(other, daybook, tmp_path):
    backup = shutil.copytree(other, tmp_path / "backup")
    (card,) = daybook.build(f"desk={other}", "--format", "json", "--source", f"backup={backup}").day()["sessions"]
    assert (card["prompts"], card["tokens"]["output"], card["sources"]) == (1, 100, ["backup", "desk"])


def test_a_source_named_twice_counts_once_and_keeps_its_label(other, daybook):
    (card,) = daybook.build(f"desk={other}", "--format", "json", "--source", other / "projects").day()["sessions"]
    assert (card["prompts"], card["sources"]) == (1, ["desk"])


def test_a_run_reports_only_its_own_sources(home, other):
    home.session("mine").prompt()
    assert refs([home.write(), other]) == ["mine", "theirs"]
    assert refs(home.root) == ["mine"]


def test_a_tilde_in_a_filter_means_this_users_home_wherever_it_is(daybook, home):
    home.session(cwd=str(Path.home() / "private" / "diary")).prompt("Hello")
    home.session(cwd="/srv/shop").prompt("Hello")
    site = daybook.build(home, "--exclude-project", "~/private/*")
    assert [session["project"] for session in site.day()["sessions"]] == ["shop"]


def test_a_session_export_is_strict_only_about_its_own_logs(daybook, home, tmp_path):
    home.session("sound").prompt("Hello")
    home.session("flawed").prompt("Hello").raw(b"not json\n" * 20)
    words = ["-o", tmp_path / "one.html", "--strict", "--session"]
    assert "warning" not in daybook.run("export", home, *words, "sound").stderr
    assert "flawed.jsonl" in daybook.run("export", home, *words, "flawed", code=1).stderr


def test_the_task_functions_take_their_source_from_the_config(home):
    home.task_file("5e55", "1", "Write it", "pending")
    config = platformdirs.user_config_path("daybook", appauthor=False, ensure_exists=True) / "config.toml"
    config.write_text(f"source = 'laptop={home.write()}'")
    assert [task.subject for task in find_session_tasks("5e55").tasks] == ["Write it"]
