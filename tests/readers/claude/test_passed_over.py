"""What looks like a log and is not counted gets a warning. What is normal gets none."""

import gzip

import pytest

from daybook import collect, find_orphan_task_dirs
from tests.support import symlink


def warnings(home, **flags):
    return [(w.code.removeprefix("claudecode_"), w.file) for w in collect(home.root, all=True, **flags).warnings]


def test_a_linked_project_warns_and_is_not_named_under_a_filter(home, tmp_path):
    (tmp_path / "away").mkdir()
    symlink(home.write() / "projects/-srv-client", tmp_path / "away")
    assert warnings(home) == [("file_skipped", "-srv-client")]
    assert warnings(home, exclude_project="client") == [("file_skipped", "a project folder")]


def test_a_link_that_hides_no_log_is_no_warning(home, tmp_path):
    folder = home.session().prompt().path.parent
    symlink(home.write() / "projects/renamed", folder)
    symlink(folder / "memory", tmp_path)
    assert warnings(home) == []


@pytest.mark.parametrize("path", ["shop/s1.jsonl.gz", "shop/s1/subagents/agent-a1.jsonl.zst", "s1.jsonl"])
def test_a_compressed_or_misplaced_log_warns(home, path):
    home.file(f"projects/{path}", gzip.compress(b"{}\n")).write()
    assert warnings(home) == [("file_skipped", path.rpartition("/")[2])]


def test_a_compressed_spare_is_no_warning(home):
    home.session("s1", slug="shop").prompt()
    home.file("projects/shop/s1.jsonl.gz", gzip.compress(b"{}\n")).write()
    assert warnings(home) == []


def test_the_tasks_of_a_compressed_log_are_no_orphans(home):
    kept, lost = (f"{digit * 8}-0000-4000-8000-000000000000" for digit in "12")
    home.task_file(kept, 1).task_file(lost, 1).file(f"projects/shop/{kept}.jsonl.gz", b"")
    assert [folder.name for folder in find_orphan_task_dirs(home.write())] == [lost]


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"[" + b",".join(data.splitlines()) + b"]",
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.decode().encode("utf-16-le"),
        lambda data: gzip.compress(data, mtime=0),
        lambda data: b'{"type":"summary"}\n' + data.replace(b'"user"', b'"ask"').replace(b'"assistant"', b'"say"'),
        lambda data: b'{"type":"event","payload":{}}\n',
    ],
    ids=["cr", "array", "utf-16", "utf-16-le", "gzip", "renamed types", "another program"],
)
def test_a_log_in_an_unknown_format_warns_on_every_run(home, respell):
    s = home.session("s1").prompt().reply()
    home.write()
    s.path.write_bytes(respell(s.path.read_bytes()))
    assert warnings(home) == warnings(home) == [("unknown_format", "s1.jsonl")]


@pytest.mark.parametrize(
    "content",
    ["", "\n", '{"type":"us', '{"type":"summary","summary":"Cart"}\n', '{"type":"new-note","sessionId":"s1"}\n'],
)
def test_a_log_with_no_conversation_yet_is_normal(home, content):
    home.file("projects/shop/s1.jsonl", content).write()
    assert warnings(home) == []


@pytest.mark.parametrize("stamp", [None, "17/05/2026 09:00", 1779008400])
def test_a_log_with_no_usable_time_warns(home, stamp):
    home.session("s1").prompt(timestamp=stamp).reply(timestamp=stamp).home.write()
    assert warnings(home) == [("no_usable_time", "s1.jsonl")]
