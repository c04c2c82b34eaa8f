import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from daybook.readers import READERS
from tests.logs.codex import CodexHome
from tests.support import IS_WINDOWS, native

HANGING_BUILD = """
import sys, daybook.commands.build as build
build.draw_site = lambda *_: print(flush=True) or sys.stdin.read()
from daybook.cli import main
main(["build", "--all"])
"""


def status(user, *args):
    return json.loads(user.run("status", "--json", *args).stdout)


def ledger_of(user):
    return user.data / "ledger.sqlite"


def test_it_reads_no_log_and_writes_nothing(user, monkeypatch):
    before = user.files()
    assert status(user)["problems"] == ["never_built", "not_scheduled"]
    assert user.files() == before
    user.run("build", "--all")
    before = user.files()
    for reader in READERS:
        for method in ("scan", "entries", "with_owner"):
            monkeypatch.setattr(type(reader), method, None)
    (source,) = status(user)["sources"]
    assert [source[key] for key in ("path", "first_day", "last_day", "logs", "unarchived")] == [
        native("~/logs"), "2026-05-17", "2026-05-18", 2, 0,
    ]  # fmt: skip
    assert user.files() == before


def test_logs_that_wait_are_counted_with_the_age_of_the_oldest(user):
    user.has_a_scheduler()
    user.run("build", "--all")
    user.run("schedule")
    assert user.run("status").stdout.startswith("Your history is safe.")
    log = next(user.logs.root.glob("projects/*/*.jsonl"))
    log.write_bytes(log.read_bytes() + b"\n")
    assert status(user)["problems"] == []
    os.utime(log, (time.time() - 26.5 * 86400,) * 2)
    assert "2 logs on disk, 1 not yet archived; the oldest was last written 26 days ago" in user.run("status").stdout
    assert status(user)["problems"] == ["logs_unarchived"]


def test_a_forgotten_session_does_not_wait(user):
    user.run("build", "--all")
    user.run("forget", next(user.logs.root.glob("projects/*/*.jsonl")).stem)
    assert status(user)["sources"][0]["unarchived"] == 0


def test_a_running_build_is_not_waited_for_and_a_killed_one_is_known(user):
    with subprocess.Popen([sys.executable, "-c", HANGING_BUILD], stdin=-1, stdout=-1) as build:
        build.stdout.readline()
        running = status(user)
        build.kill()
    assert running["last_build"]["outcome"] == "running"
    assert status(user)["last_build"]["outcome"] == "killed"
    assert "build_unfinished" in status(user)["problems"]


def test_a_failure_is_kept_until_a_build_finishes(user):
    user.run("build", "--all")
    user.configure("colour = 1")
    user.run("build", code=2)
    user.configure("")
    assert "unknown key 'colour'" in status(user)["last_build"]["error"]
    user.run("build", "--tz", "Asia/Tokyo", code=1)
    build = status(user)["last_build"]
    assert (build["outcome"], build["error"][:27]) == ("failed", "this site's days are in UTC")
    assert build["last_success"] < build["started"]
    user.run("build")
    assert [status(user)["last_build"][key] for key in ("outcome", "error")] == ["ok", None]


def test_a_job_that_has_stopped_is_noticed(user, monkeypatch):
    user.has_a_scheduler()
    user.run("build", "--all")
    user.run("schedule")
    if IS_WINDOWS:
        disabled = user.job.read_text("utf-16").replace("<Settings>", "<Settings><Enabled>false</Enabled>")
        user.job.write_text(disabled, "utf-16")
    else:
        user.job.write_text("#" + user.job.read_text())
    later = time.time_ns() + 3 * 86400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert status(user)["problems"] == ["build_overdue", "schedule_stopped"]


def test_it_looks_where_the_schedule_does(user):
    user.has_a_scheduler()
    places = ["--source", "mine=logs", "--ledger", "own.sqlite"]
    user.run("build", "--all", *places)
    user.run("schedule", *places)
    found = status(user)
    assert (found["problems"], found["ledger"]["path"], found["sources"][0]["label"]) == (
        [],
        native("~/own.sqlite"),
        "mine",
    )
    assert found["ledger"]["bytes"] == (user.home / "own.sqlite").stat().st_size


def test_the_lines_for_an_unpriced_model_price_it(user):
    user.logs.session().prompt().reply(model="house/llm-1.5")
    user.logs.write()
    user.run("build", "--all")
    (unpriced,) = status(user)["unpriced_models"]
    printed = user.run("status").stdout
    assert "Costs leave out 1 model with no known price." in printed and '[prices."house/llm-1.5"]' in printed
    assert "(Claude Code)" in printed
    user.configure(unpriced["config"].replace("0.0", "2.0"))
    assert status(user)["unpriced_models"] == []
    user.run("build", "--all")
    assert json.loads((user.out / "data/days/2026-05-17.json").read_bytes())["totals"]["unpriced_tokens"] == 0


def test_a_codex_home_is_mentioned_until_it_is_a_source(user, monkeypatch):
    codex = CodexHome(user.home / "codex")
    monkeypatch.setenv("CODEX_HOME", str(user.home / "codex"))
    assert status(user)["other_homes"] == []
    codex.thread().prompt().reply()
    codex.write()
    assert status(user)["other_homes"] == [{"agent": "codex", "path": native("~/codex")}]
    user.run("build", "--all", "--source", "codex")
    found = status(user, "--source", "codex")
    assert (found["other_homes"], found["sources"][0]["logs"], found["sources"][0]["unarchived"]) == ([], 1, 0)


@pytest.mark.parametrize(("statement", "state"), [("BEGIN EXCLUSIVE", "busy"), ("PRAGMA user_version = 99", "newer")])
def test_a_ledger_that_cannot_be_read_is_not_called_safe(user, statement, state):
    user.has_a_scheduler()
    user.run("build", "--all")
    user.run("schedule")
    with closing(sqlite3.connect(ledger_of(user), isolation_level=None)) as db:
        db.execute(statement)
        found = status(user)
        assert "safe" not in user.run("status").stdout
    assert (found["ledger"]["state"], found["sources"][0]["unarchived"]) == (state, None)


def test_damaged_files_are_no_traceback(user):
    user.has_a_scheduler()
    user.run("build", "--all")
    user.run("schedule")
    for path in filter(os.path.isfile, ledger_of(user).parent.rglob("*")):
        path.write_text("[1, 2]" * 100)
    assert status(user)["problems"] == ["ledger_unreadable", "never_built", "not_scheduled"]


def test_a_site_that_was_deleted_is_noticed(user):
    user.has_a_scheduler()
    user.run("build", "--all")
    user.run("schedule")
    shutil.rmtree(user.out)
    assert status(user)["problems"] == ["site_missing"]
    user.run("build", "--all")
    assert status(user)["problems"] == []


def test_a_job_that_reads_the_agents_former_home_is_noticed(user, monkeypatch):
    user.has_a_scheduler()
    user.run("build", "--all")
    user.run("schedule")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(shutil.copytree(user.logs.root, user.home / "moved")))
    user.run("build", "--all")
    assert status(user)["problems"] == ["source_not_scheduled"]
    assert native("it does not read ~/moved") in user.run("status").stdout
    user.run("schedule")
    assert status(user)["problems"] == []


def test_a_job_that_reads_the_usual_home_needs_no_variable(user, monkeypatch):
    user.has_a_scheduler()
    usual = user.logs.root.rename(user.home / ".claude")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    user.run("build", "--all")
    user.run("schedule")
    assert status(user)["problems"] == []
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(usual))
    assert status(user)["problems"] == []


def test_a_job_whose_config_has_gone_is_said_to_fail(user):
    user.has_a_scheduler()
    user.configure('tz = "UTC"')
    user.run("schedule")
    user.config.unlink()
    assert "the daily build cannot run: cannot read the config file" in user.run("status", code=1).stderr


def test_it_shows_the_options_that_the_job_repeats(user):
    user.has_a_scheduler()
    user.run("schedule", "--recaps", "--project", "s*")
    assert "with --project 's*' --recaps\n" in user.run("status").stdout
