"""`find_session_tasks` and `session_has_tasks`."""

import pytest

from daybook import find_session_tasks, session_has_tasks
from daybook.readers.claude import scan
from tests.support import CASES

SUFFIX = "-0000-4000-8000-000000000000"


def test_valid_files_come_in_numeric_order_and_an_unknown_status_is_pending():
    found = find_session_tasks(f"15000001{SUFFIX}", CASES / "tasks")
    assert [(task.id, task.status, task.blocked_by) for task in found.tasks] == [
        ("1", "completed", []),
        ("2", "in_progress", ["1"]),
        ("3", "pending", ["2"]),
        ("4", "pending", []),
        ("10", "pending", ["3"]),
    ]
    assert (found.high_watermark, session_has_tasks(f"15000001{SUFFIX}", CASES / "tasks")) == (10, True)


@pytest.mark.parametrize("session", [f"15000002{SUFFIX}", "absent", "", "..", f"../tasks/15000001{SUFFIX}", "a\0b"])
def test_an_empty_or_absent_folder_or_a_path_has_no_tasks(session):
    assert session_has_tasks(session, CASES / "tasks") is False


@pytest.mark.parametrize(
    ("content", "mark"), [("12\n", 12), ("", 0), ("-3", 0), ("many", 0), ("9" * 5000, 0)], ids=range(5)
)
def test_a_watermark_is_a_number_or_nothing(home, content, mark):
    found = find_session_tasks("s1", home.file("tasks/s1/.highwatermark", content).write())
    assert (found.high_watermark, found.has_tasks) == (mark, False)


def test_fields_of_the_wrong_type_are_absent(home):
    home.file("tasks/s1/7.json", {"id": 7, "subject": "Table", "status": 3, "blocks": "8", "blockedBy": [6, None, "6"]})
    (task,) = find_session_tasks("s1", home.write()).tasks
    assert (task.id, task.status, task.blocks, task.blocked_by) == ("7", "pending", [], ["6"])


def test_a_file_that_vanishes_after_it_is_listed_is_skipped(home, monkeypatch):
    root, read = home.task_file("s1", 1).task_file("s1", 2).write(), scan.read_side_file

    def read_after_deletion(path):
        (root / "tasks/s1/1.json").unlink(missing_ok=True)
        return read(path)

    monkeypatch.setattr(scan, "read_side_file", read_after_deletion)
    assert [task.id for task in find_session_tasks("s1", root).tasks] == ["2"]


def test_checklist_files_stand_beside_the_tasks(home):
    home.session("s1").todo_file({"Ours": "completed"}).todo_file({"Theirs": "odd"}, agent="a1").todo_file(
        {}, agent="a2"
    )
    home.session("s2").todo_file({"Another session's": "pending"})
    found = find_session_tasks("s1", home.write())
    assert {name: [(t.subject, t.status) for t in tasks] for name, tasks in found.checklists.items()} == {
        "main": [("Ours", "completed")],
        "a1": [("Theirs", "pending")],
    }
    assert (found.tasks, found.has_tasks) == ([], True)


def test_the_default_source_is_the_claude_home(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.task_file("s1", 1).write()))
    assert session_has_tasks("s1") is True
