"""daybook as a process: killed, interrupted, short of disk or memory, run twice at once, in odd surroundings."""

import itertools
import multiprocessing
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from daybook.runtime.locks import exclusive
from tests.support import COMMAND, Daybook, Site, files_under

resource = pytest.importorskip("resource", reason="signals, limits and terminals are tested on POSIX")
PATIENCE_S = 60  # only so that a hang fails


@pytest.fixture
def logs(home):
    home.session("s1", at="2026-05-16T09:00:00Z", cwd="/srv/café").title("Größe 日本").prompt().spawn().finish()
    home.session("s2").prompt().reply()
    home.write()
    return home


@pytest.fixture
def cold(logs, tmp_path):
    return Daybook(tmp_path / "cold").build(logs, "--transcripts").files()


@pytest.fixture
def start(daybook, home, tmp_path):
    """Starts a build in a process group of its own. `setup` is Python that runs first, in its workers too."""
    started = []

    def start_build(*flags, setup="", method="fork", **options):
        script = tmp_path / f"run{len(started)}.py"
        script.write_text(
            f"import multiprocessing, os, signal, time\n{setup}\nif __name__ == '__main__':\n"
            f"    multiprocessing.set_start_method({method!r})\n    from daybook.cli import main\n    main()\n"
        )
        places = ["--source", home.root, "--ledger", daybook.ledger, "--out", daybook.out]
        words = [sys.executable, script, "build", "--all", "--tz", "UTC", "--transcripts", *places, *flags]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        started.append(subprocess.Popen(words, start_new_session=True, **streams | options))
        return started[-1]

    yield start_build
    for process in started:
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


def ending(process):
    """Workers share the pipes, so this returns only when they have gone too."""
    _, errors = process.communicate(timeout=PATIENCE_S)
    return process.returncode, errors


def assert_sound(daybook, *whole_sites):
    for path, data in files_under(daybook.out).items():
        assert path.startswith(".daybook/") or data in [site.get(path) for site in whole_sites], path
    with closing(sqlite3.connect(daybook.ledger)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def build_until_killed(daybook, source, flags, fatal_step):
    """A step is the writing, renaming or removal of a file, or an SQL statement that changes something."""
    steps, connect = itertools.count(), sqlite3.connect

    def step(counts):
        if counts and next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(lambda statement: step(statement.strip().startswith(("COMMIT", "INSERT OR REPLACE"))))
        return db

    sqlite3.connect = traced
    sys.addaudithook(lambda event, _: step(event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")))
    daybook.build(source, *flags)


@pytest.mark.parametrize("is_first_build", [True, False])
def test_a_build_killed_at_any_point_leaves_whole_files_and_the_next_completes_it(logs, tmp_path, is_first_build):
    template, before = Daybook(tmp_path / "template"), {}
    template.folder.mkdir()
    if not is_first_build:
        before = template.build(logs, "--transcripts").files()
        logs.logs[0].prompt().fork("s3").wait(days=2).prompt()
    after = Daybook(tmp_path / "cold").build(logs).files()
    stride = 1 if "DAYBOOK_SEEDS" in os.environ else 7
    for fatal_step in itertools.count(1, stride):
        daybook = Daybook(shutil.copytree(template.folder, tmp_path / f"try{fatal_step}"))
        arguments = daybook, logs.root, (), fatal_step
        child = multiprocessing.get_context("fork").Process(target=build_until_killed, args=arguments)
        child.start()
        child.join(PATIENCE_S)
        if child.exitcode != -signal.SIGKILL:
            break
        assert_sound(daybook, before, after)
        assert daybook.build(logs.root).files() == after, fatal_step
    assert child.exitcode == 0
    assert fatal_step > 30


def test_pages_of_a_killed_build_go_when_the_next_does_not_allow_them(start, daybook, logs):
    before = daybook.build(logs).files()
    setup = "from daybook.site import drawing\ndrawing.draw_index = lambda *_: os.kill(os.getpid(), signal.SIGKILL)"
    assert ending(start("--no-redact", setup=setup))[0] == -signal.SIGKILL
    assert (daybook.out / "sessions" / "s2" / "2026-05-17.html").exists()
    assert daybook.build(logs, "--day", "2026-05-17").files() == before


@pytest.mark.parametrize(("is_indexed", "message"), [(False, "cannot use the ledger"), (True, "cannot write")])
def test_a_full_disk_gives_one_line_and_the_next_build_completes(start, daybook, logs, cold, is_indexed, message):
    if is_indexed:
        daybook.run("build", logs, "--all", "--transcripts", "--out", daybook.folder / "another")
    code, errors = ending(start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))))
    assert (code, len(errors.splitlines())) == (1, 1)
    assert message in errors
    assert_sound(daybook, cold)
    assert daybook.build(logs, "--transcripts").files() == cold


def in_workers(statement):
    reader = "from daybook.readers import reader_named\nreader = type(reader_named('claude-code'))"
    return f"{reader}\ndef scan(*_):\n    {statement}\nreader.scan = scan"


# Promises a long result to the parent, and sends only its first bytes.
HALF_SENT = (
    "import traceback; stack = [frame.f_locals for frame, _ in traceback.walk_stack(None)]; "
    "connection = next(names['connection'] for names in stack if 'connection' in names); "
    "os.write(connection.fileno(), b'\\0\\1\\0\\0half'); "
)


@pytest.mark.parametrize("first", ["", HALF_SENT], ids=["at work", "while sending"])
def test_a_worker_that_dies_gives_a_clear_error(start, daybook, logs, cold, first):
    code, errors = ending(start("--jobs", "2", setup=in_workers(f"{first}os.kill(os.getpid(), signal.SIGKILL)")))
    assert code == 1
    assert errors == "daybook: a worker process died, perhaps for lack of memory; try again, or with --jobs 1\n"
    assert daybook.build(logs, "--transcripts").files() == cold


STALL = "os.write(1, b'stalled\\n'); time.sleep(600)"


@pytest.mark.parametrize(
    ("jobs", "method", "setup"),
    [
        ("1", "fork", in_workers(STALL)),
        ("2", "fork", in_workers(STALL)),
        ("2", "fork", in_workers(HALF_SENT + STALL)),
        ("2", "spawn", f"if __name__ != '__main__':\n    {STALL}"),
    ],
    ids=["alone", "workers at work", "worker sending", "workers starting"],
)
def test_ctrl_c_stops_everything_with_one_line(start, daybook, logs, cold, jobs, method, setup):
    heard = "if __name__ == '__main__':\n    signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    process = start("--jobs", jobs, method=method, setup=heard + setup)
    assert process.stdout.readline() == "stalled\n"
    os.killpg(process.pid, signal.SIGINT)
    assert ending(process) == (130, "daybook: interrupted; the next run carries on from here\n")
    assert daybook.build(logs, "--transcripts").files() == cold


def test_workers_do_not_outlive_a_killed_build(start, logs):
    process = start("--jobs", "2", setup=in_workers(STALL))
    assert process.stdout.readline() == "stalled\n"
    process.kill()
    assert ending(process) == (-signal.SIGKILL, "")


def test_two_builds_at_once_take_turns(start, daybook, logs, cold):
    with exclusive(daybook.folder / "ledger.sqlite.lock", lambda: None):
        builds = [start(), start("--jobs", "2")]
        assert [build.stderr.readline() for build in builds] == ["Waiting for another daybook to finish.\n"] * 2
    codes, summaries = zip(*map(ending, builds), strict=True)
    assert codes == (0, 0)
    assert sorted("; 0 files written" in summary for summary in summaries) == [False, True]
    assert files_under(daybook.out) == cold


def test_spawned_workers_under_an_ascii_locale_write_the_same_site(start, daybook, logs, tmp_path):
    logs.session("sé", slug="-srv-日本").prompt("Grüße").spawn(id="ü").finish()
    expected = Daybook(tmp_path / "cold").build(logs, "--transcripts").files()
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert ending(start("--jobs", "2", method="spawn", env=ascii_only))[0] == 0
    assert files_under(daybook.out) == expected
    for command in ("digest", "list"):
        words = [*COMMAND, command, "--all", "--source", logs.root, "--ledger", daybook.ledger]
        assert "Größe 日本" in subprocess.run(words, env=ascii_only, capture_output=True, check=True).stdout.decode()


def test_oversized_lines_and_special_files_are_refused_with_warnings_under_a_memory_cap(start, daybook, home):
    folder = home.session("deep").prompt().raw(b"[" * 100_000 + b"]" * 100_000 + b"\n").reply().path.parent
    long = home.session("long").prompt().reply()
    home.write()
    first, second = long.path.read_bytes().splitlines(keepends=True)
    with long.path.open("wb") as stream:  # a hole, so that it takes no room on the disk
        stream.write(first)
        stream.seek(257 * 2**20, os.SEEK_CUR)
        stream.write(b"\n" + second)
    os.mkfifo(folder / "fifo.jsonl")
    (folder / "device.jsonl").symlink_to(os.devnull)
    cap = 200 * 2**20
    code, errors = ending(start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))))
    assert code == 0, errors
    assert [line.split()[1:3] for line in errors.splitlines() if line.startswith("warning")] == [
        ["claudecode_file_skipped:", "device.jsonl"],
        ["claudecode_file_skipped:", "fifo.jsonl"],
        ["claudecode_line_refused:", "deep.jsonl"],
        ["claudecode_line_refused:", "long.jsonl"],
    ]
    totals = Site(daybook.out).day()["totals"]
    assert (totals["user_messages"], totals["assistant_messages"]) == (2, 2)


def test_the_progress_bar_is_drawn_only_on_a_terminal(start, daybook, logs):
    ours, theirs = os.openpty()
    process = start(stderr=theirs)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Linux ends a terminal with an error
        while piece := terminal.read(4096):
            shown += piece
    assert ending(process)[0] == 0
    assert b"Reading logs [########################] 100%\r\x1b[K" in shown
    daybook.ledger.unlink()
    (summary,) = daybook.build(logs, "--clean").result.stderr.splitlines()
    assert summary.startswith("The site has 2 days and 2 sessions")


@pytest.mark.parametrize(("words", "shown"), [(["--help"], "rebuild-index"), (["list", "--all"], "s2")])
def test_help_and_list_import_no_library_that_they_do_not_use(logs, words, shown):
    environment = os.environ | {"CLAUDE_CONFIG_DIR": str(logs.root), "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*COMMAND, *words], env=environment, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert shown in done.stdout
    assert "click" in imported
    assert imported & {"jinja2", "genai_prices", "pygments", "markdown_it"} == set()


# Prints each file of macros that is compiled, and each import of the price list.
SAY_SLOW_WORK = """
import sys
def say(event, arguments):
    name = str(arguments[1] if event == "compile" else arguments[0] if event == "import" else "")
    if name == "genai_prices" or ("/parts/" in name and event == "compile"):
        os.write(1, f"slow: {name.rpartition('/')[2]}\\n".encode())
sys.addaudithook(say)
"""


def test_workers_compile_macros_and_import_prices_once_between_them(start, daybook, home, tmp_path):
    for number in range(24):
        home.session(f"s{number}").prompt().reply()
    home.write()
    empty_cache = os.environ | {"HOME": str(tmp_path / "new"), "XDG_CACHE_HOME": str(tmp_path / "new")}
    process = start("--jobs", "3", setup=SAY_SLOW_WORK, method="spawn", env=empty_cache)
    printed, _ = process.communicate(timeout=PATIENCE_S)
    done = [line.removeprefix("slow: ") for line in printed.splitlines() if line.startswith("slow: ")]
    assert {"genai_prices", "turn.html", "card.md"} <= set(done)
    assert len(done) == len(set(done))
    assert files_under(daybook.out) == Daybook(tmp_path / "cold").build(home, "--transcripts").files()


def test_a_fault_in_macros_that_no_page_uses_does_not_stop_workers(start, home, tmp_path):
    for number in range(8):
        home.session(f"s{number}").prompt().reply()
    home.write()
    theme = tmp_path / "theme"
    (theme / "parts").mkdir(parents=True)
    (theme / "index.html").write_text("Our own front page")
    (theme / "parts" / "index.html").write_text("{% macro")
    assert ending(start("--jobs", "2", "--theme", theme))[0] == 0
