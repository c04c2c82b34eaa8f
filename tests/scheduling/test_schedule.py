import codecs
import json
import os
import plistlib
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support import IS_WINDOWS, Site, native

SCHEDULERS = ["systemd", "cron", "launchd", "windows"]
AWKWARD = "a b 'c' \"d\" 100%h $HOME ${X} `e` \\n; #&<f>\nżó猫"
AWKWARD_ON_WINDOWS = "żó o'猫 & 100% $x"  # Windows allows no more in a name.
TASK = {"": "http://schemas.microsoft.com/windows/2004/02/mit/task"}


def launchd_job(user):
    agent = plistlib.loads(user.job.read_bytes())
    assert agent["StartCalendarInterval"] == {"Hour": 6, "Minute": 30}
    return agent["ProgramArguments"], agent["EnvironmentVariables"]


def cron_job(user):
    (line,) = user.job.read_text().splitlines()
    *when, command = line.split(" ", 5)
    assert when == ["30", "6", "*", "*", "*"]
    assert "%" not in command  # cron would end the command there
    return ["/bin/sh", "-c", command], {}


def windows_job(user):
    task = ElementTree.fromstring(user.job.read_bytes())
    assert task.findtext(".//StartBoundary", namespaces=TASK).endswith("T06:30:00")
    assert task.findtext(".//StartWhenAvailable", namespaces=TASK) == "true"
    python, arguments = (task.findtext(f".//{tag}", namespaces=TASK) for tag in ("Command", "Arguments"))
    # Windows gives a task the user's own folders, which the second and third variable stand for here.
    at_logon = ("SYSTEMROOT", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA") if IS_WINDOWS else ()
    command = [python.strip('"'), "-P", re.fullmatch(r'-P "(.*)"', arguments)[1]]
    return command, {name: os.environ[name] for name in at_logon}


def systemd_job(user):
    """As systemd itself has parsed it. It fills in variables only as it starts the command."""
    if not user.analyzer:
        pytest.skip("systemd-analyze is not installed")
    units = user.folder / "units"
    units.mkdir()
    for unit in user.home.glob(".config/systemd/user/*"):
        (units / unit.name).write_bytes(unit.read_bytes())
    verify = [user.analyzer, "verify", "--man=no", *units.iterdir()]
    checked = subprocess.run(verify, capture_output=True, text=True)
    assert (checked.returncode, "daybook-build" in checked.stderr) == (0, False), checked.stderr
    dump = subprocess.run(verify, capture_output=True, text=True, env={"SYSTEMD_LOG_LEVEL": "debug"}).stdout
    assert "OnCalendar=*-*-* 06:30:00\nPersistent=true" in (units / "daybook-build.timer").read_text()
    words = re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', re.search(r"Command Line: (.*)", dump)[1])
    words = [
        codecs.escape_decode(re.sub(r"\\([$`])", r"\1", quoted or bare).encode())[0].decode() for quoted, bare in words
    ]
    assert not any("$" in word.replace("$$", "") for word in words)
    environment = dict(re.findall(r"Environment: (\w+)=(.*?)\n\t", dump, re.DOTALL))
    return [word.replace("$$", "$") for word in words], environment


JOBS = {"systemd": systemd_job, "cron": cron_job, "launchd": launchd_job, "windows": windows_job}


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_the_job_builds_the_same_site_from_an_empty_environment_and_any_path(user, scheduler, monkeypatch):
    user.move_to(AWKWARD_ON_WINDOWS if scheduler == "windows" or IS_WINDOWS else AWKWARD)
    out = AWKWARD_ON_WINDOWS if IS_WINDOWS else AWKWARD
    if not IS_WINDOWS:
        (user.home / "venv").symlink_to(sys.prefix)
        monkeypatch.setattr(sys, "executable", str(user.home / "venv" / os.path.relpath(sys.executable, sys.prefix)))
    monkeypatch.setenv("PRIVATE", "diary")
    monkeypatch.setenv("TOKEN", "not-for-the-job")
    user.configure('exclude_project = ["$PRIVATE"]  # $TOKEN')
    user.has(scheduler)
    user.run("schedule", "--at", "6:30", "--all", "--out", out)
    command, environment = JOBS[scheduler](user)
    (user.folder / "daybook.py").write_text("raise SystemExit(9)")
    done = subprocess.run(command, env=environment, cwd=user.folder, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert Site(user.home / out).days() == ["2026-05-17"]
    assert not any(b"not-for-the-job" in data for data in user.files().values())
    assert "; 0 files written" in user.run("build", "--all", "--out", out).stderr
    assert json.loads(user.run("status", "--json").stdout)["problems"] == []


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_twice_is_once_print_changes_nothing_and_remove_undoes_it(user, scheduler):
    user.has(scheduler)
    before = user.files()
    assert "Written by daybook schedule" in user.run("schedule", "--print").stdout
    assert user.files() == before
    assert native("Wrote ~/") in user.run("schedule").stderr
    once = user.files()
    assert once[user.job]
    assert "nothing changed" in user.run("schedule").stderr
    user.run("schedule", "--at", "23:59")
    assert user.files() != once
    user.run("schedule")
    assert user.files() == once
    user.run("schedule", "--remove")
    assert user.files() == before
    assert "Nothing to remove" in user.run("schedule", "--remove").stderr


@pytest.mark.parametrize(
    ("scheduler", "step"), [("systemd", "*restart*"), ("cron", "-"), ("launchd", "bootstrap*"), ("windows", "/Create*")]
)
def test_a_scheduler_that_refuses_leaves_nothing_behind(user, scheduler, step):
    user.has(scheduler)
    user.refuse(step)
    before = user.files()
    assert "failed: not allowed" in user.run("schedule", code=1).stderr
    assert user.files() == before


def test_other_lines_of_a_crontab_stay(user):
    user.has("cron")
    theirs = b"MAILTO=sam\n\n# caf\xe9\n0 1 * * * daybook build --out mine\n"
    user.job.write_bytes(theirs)
    user.run("schedule")
    assert user.job.read_bytes().startswith(theirs + b"5 7 * * * ")
    user.run("schedule", "--remove")
    assert user.job.read_bytes() == theirs
    user.refuse("-l")
    user.run("schedule", code=1)
    assert user.job.read_bytes() == theirs


def test_a_unit_that_daybook_did_not_write_is_neither_replaced_nor_removed(user):
    user.has("systemd")
    unit = user.home / ".config/systemd/user/daybook-build.timer"
    unit.parent.mkdir(parents=True)
    unit.write_text("[Timer]")
    user.job.write_text("on")
    before = user.files()
    assert "not written by daybook" in user.run("schedule", code=1).stderr
    user.run("schedule", "--remove")
    assert user.files() == before


@pytest.mark.skipif(IS_WINDOWS, reason="Windows has no systemd, cron or launchd")
def test_cron_stands_in_for_systemd_and_then_stays(user):
    assert "neither a systemd user session nor crontab" in user.run("schedule", code=1).stderr
    user.has("systemd")
    user.has("cron")
    user.refuse("*show-environment")
    assert "cron builds" in user.run("schedule").stderr
    user.refuse("nothing")
    assert "cron builds" in user.run("schedule", "--at", "08:00").stderr


@pytest.mark.parametrize(
    ("built", "scheduled", "more"),
    [
        ("--all", "--transcripts", "recaps, prompts, transcripts"),
        ("--all", "--no-redact", "unredacted text"),
        ("--all --format md", "", "HTML pages, JSON files"),
        ("--all --project shop", "", "other projects"),
        ("--all --project sho?", "--project sho*", "other projects"),
        ("--all --exclude-project diary", "--exclude-project other", "other projects"),
        ("--all", "--source logs --source elsewhere", "other sources"),
        ("--since 2026-05-18", "--all", "days before 2026-05-18"),
        ("--all --config words.toml", "", "text that a redaction rule or an alias hides"),
    ],
)
def test_it_refuses_to_show_more_than_the_last_build(user, built, scheduled, more):
    user.has_a_scheduler()
    (user.home / "words.toml").write_text('redact.words = ["shop"]')
    user.run("build", *built.split())
    before = user.files()
    assert f"did ({more}):" in user.run("schedule", *scheduled.split(), code=1).stderr
    assert user.files() == before
    assert "warning" not in user.run("schedule", *built.split()).stderr


def test_showing_less_is_allowed_with_a_warning(user):
    user.has_a_scheduler()
    user.run("build", "--all", "--recaps", "--project", "s*")
    assert "leave out: recaps, other projects" in user.run("schedule", "--project", "shop").stderr


def test_a_site_whose_options_are_unknown_is_refused(user):
    user.run("build", "--all", "--ledger", "other.sqlite")
    assert "no record of the options" in user.run("schedule", "--print", code=1).stderr


def test_from_another_folder_it_schedules_the_site_that_was_built(user, monkeypatch):
    user.has_a_scheduler()
    user.run("build", "--all")
    monkeypatch.chdir(user.bin)
    assert native("builds ~/daybook-site\n") in user.run("schedule").stderr


@pytest.mark.parametrize("args", ["--at 25:00", "--clean", "--print --remove", "--since never", "--config none.toml"])
def test_wrong_usage(user, args):
    user.has_a_scheduler()
    user.run("schedule", *args.split(), code=2)
    assert user.job.read_bytes() == b""


def test_it_says_which_job_it_replaced(user):
    user.has_a_scheduler()
    assert "replaces" not in user.run("schedule", "--at", "6:00").stderr
    assert (
        native("replaces the job that built ~/daybook-site at 06:00.") in user.run("schedule", "--out", "other").stderr
    )


@pytest.mark.parametrize(
    ("args", "warning"),
    [
        ("--source mistyped", native("the source ~/mistyped is missing")),
        ("--day yesterday", "a missed run can leave days out"),
        ("--until 2026-05-18", "has a fixed end"),
    ],
)
def test_it_warns_of_a_job_that_would_leave_gaps(user, args, warning):
    user.has_a_scheduler()
    assert warning in user.run("schedule", *args.split()).stderr


def test_a_site_that_could_not_be_written_is_refused(user):
    user.has_a_scheduler()
    (user.home / "file").touch()
    assert native("cannot write to ~/file/site") in user.run("schedule", "--out", "file/site", code=1).stderr
    assert user.job.read_bytes() == b""


def test_a_wrong_time_gets_an_example(user):
    assert "such as 07:05 or 19:30" in user.run("schedule", "--at", "7pm", code=2).stderr


def test_a_build_in_another_folder_points_to_the_scheduled_site(user, monkeypatch):
    user.has_a_scheduler()
    user.run("schedule")
    assert "another site" not in user.run("build").stderr
    monkeypatch.chdir(user.bin)
    assert native("to add to that one, give --out ~/daybook-site") in user.run("build").stderr
    assert "another site" not in user.run("build", "--out", "daybook-site").stderr


@pytest.mark.skipif(IS_WINDOWS, reason="a link stands in for the redirection, and needs a privilege there")
def test_task_scheduler_gets_the_real_paths_of_a_redirected_folder(user):
    user.has("windows")
    (user.home / "private").mkdir()
    (user.home / ".local").symlink_to(user.home / "private")
    user.run("schedule", "--at", "6:30")
    real = user.home / "private/share/daybook"
    assert windows_job(user)[0][-1] == str(real / "daily-build.py")
    assert f"/XML {real}/daily-build.xml" in (user.bin / "calls").read_text()
