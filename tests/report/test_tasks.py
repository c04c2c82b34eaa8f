"""Task lists from calls and from files, day by day."""

import shutil

import pytest

from tests.support import CASES, DAY


@pytest.fixture
def plan(daybook, home):
    """The tasks at the end of the range, and the subjects completed in it."""

    def read(*flags, id="s1"):
        session = daybook.json("show", home, id, *flags)
        return [(t["subject"], t["status"]) for t in session["tasks"]["tasks"]], session["work"]["tasks_completed"]

    return read


def test_the_corpus_has_six_completed_tasks_without_task_files(corpus, corpus_site):
    assert not (corpus / "tasks").exists()
    assert [task["status"] for task in corpus_site.session("ef958aa1")["tasks"]["tasks"]] == ["completed"] * 6


def test_a_list_is_rebuilt_from_calls_with_both_sides_of_each_block(s, home, daybook):
    s.task_create("Table", "With an index").task_create("Form").task_create("Mail").task_create("Dropped")
    s.task_update(2, "in_progress", blocked_by=[1], blocks=[3], owner="web").task_update(4, "deleted")
    tasks = daybook.json("tasks", home, "s1")
    assert (tasks["sessionId"], tasks["highWatermark"], tasks["hasTasks"]) == ("s1", 4, True)
    assert [(t["id"], t["description"], t["status"], t["blocks"], t["blockedBy"]) for t in tasks["tasks"]] == [
        ("1", "With an index", "pending", ["2"], []),
        ("2", "", "in_progress", ["3"], ["1"]),
        ("3", "", "pending", [], ["2"]),
    ]


def test_an_agents_calls_change_the_sessions_list(s, plan):
    s.task_create("Table").spawn().task_update(1, "completed").task_create("Form").finish()
    assert plan() == ([("Table", "completed"), ("Form", "pending")], ["Table"])


def test_failed_and_denied_calls_change_nothing(s, plan):
    s.task_create("Table").task_update(1, "completed", error=True)
    s.deny("TaskUpdate", {"taskId": "1", "status": "completed"}).deny("TodoWrite", {"todos": [{"content": "No"}]})
    s.tool("TaskUpdate", {"taskId": "1", "status": "completed"}, data={"success": False})
    assert plan() == ([("Table", "pending")], [])


def test_the_order_of_a_log_outranks_its_clock(s, plan):
    s.task_create("Table").task_update(1, "in_progress").wait(-60).task_update(1, "completed")
    assert plan() == ([("Table", "completed")], ["Table"])


def test_each_day_has_the_list_as_it_stood_and_what_was_completed_on_it(s, plan):
    s.task_create("Table").task_create("Form").task_update(1, "completed")
    s.wait(days=1).task_update(1, "completed").task_update(2, "completed").task_create("Mail").task_files()
    assert plan("--day", DAY) == ([("Table", "completed"), ("Form", "pending")], ["Table"])
    assert plan("--day", "2026-05-18") == (
        [("Table", "completed"), ("Form", "completed"), ("Mail", "pending")],
        ["Form"],
    )


def test_a_task_reopened_on_the_same_day_is_not_done(s, plan):
    s.task_create("Table").task_update(1, "completed").task_update(1, "in_progress")
    assert plan() == ([("Table", "in_progress")], [])


def test_a_file_wins_for_the_present_state(s, home, plan):
    s.task_create("Table").task_create("Form")
    home.task_file("s1", 1, "Table, renamed", "completed")
    assert plan() == ([("Table, renamed", "completed"), ("Form", "pending")], ["Table, renamed"])


def test_the_ledger_keeps_tasks_after_their_files_go(s, home, plan):
    home.task_file("s1", 1, "Only in a file", "in_progress")
    plan()
    home.files.clear()
    shutil.rmtree(home.root / "tasks")
    assert plan() == ([("Only in a file", "in_progress")], [])


def test_a_task_completed_just_before_its_file_went_is_completed(s, home, plan):
    s.task_create("Table").task_files()
    plan()
    s.task_update(1, "completed")
    home.file("tasks/s1/1.json", None)
    assert plan() == ([("Table", "completed")], ["Table"])


def test_a_checklist_is_replaced_whole_and_an_item_is_done_once(s, plan):
    s.todo_write({"Read": "completed", "Write": "pending", "Dropped": "pending"})
    s.wait(days=1).todo_write({"Read": "completed", "Write": "completed"}).todo_file({})
    assert plan("--day", DAY)[1] == ["Read"]
    assert plan("--day", "2026-05-18") == ([("Read", "completed"), ("Write", "completed")], ["Write"])


def test_an_agents_checklist_stands_beside_the_sessions(s, home, daybook):
    s.todo_write({"Ours": "pending"}).spawn(id="a1").todo_write({"Theirs": "pending"}).finish()
    lists = daybook.json("tasks", home, "s1")["checklists"]
    assert [(found["agent"], found["tasks"][0]["subject"]) for found in lists] == [(None, "Ours"), ("a1", "Theirs")]


@pytest.mark.parametrize("style", ["sdk", "first"])
def test_a_fork_does_not_complete_its_parents_items_again(s, plan, style):
    fork = s.todo_write({"Read": "completed", "Write": "pending"}).fork("s2", style=style).prompt()
    fork.todo_write({"Read": "completed", "Write": "in_progress"})
    fork.todo_write({"Read": "completed", "Write": "completed"})
    assert (plan()[1], plan(id="s2")[1]) == (["Read"], ["Write"])


def test_markdown_has_a_checkbox_for_each_task(daybook):
    text = daybook.build(CASES / "tasks").text(f"days/{DAY}.md")
    boxes = {line.strip()[:5] + name for line in text.splitlines() for name in ("table", "receipt") if name in line}
    assert boxes >= {"- [x]table", "- [ ]receipt"}
    assert text.count("- [ ] ") == 4


def test_a_task_renamed_and_completed_after_its_file_was_last_read_shows_as_the_log_left_it(daybook, home):
    session = home.session("5e55").prompt("Plan").task_create("Draft")
    home.task_file("5e55", "1", "Draft", "pending")
    daybook.build(home)
    session.tool("TaskUpdate", {"taskId": "1", "subject": "Publish", "status": "completed"}, "Updated")
    home.file("tasks/5e55/1.json", None)
    (task,) = daybook.build(home).session("5e55")["tasks"]["tasks"]
    assert (task["subject"], task["status"]) == ("Publish", "completed")


def test_an_update_that_fails_in_words_alone_changes_nothing(s, plan):
    s.task_create("Table").spawn().tool("TaskUpdate", {"taskId": "9", "status": "completed"}, "Task not found").finish()
    assert plan() == ([("Table", "pending")], [])


@pytest.mark.parametrize("style", ["sdk", "first", "copy"])
@pytest.mark.parametrize("by_agent", [False, True])
def test_a_fork_knows_the_names_of_the_tasks_that_it_carries_on(s, plan, style, by_agent):
    fork = s.task_create("Dig").task_create("Sow").fork("s2", style=style).wait(60).prompt()
    if by_agent:
        fork.spawn().task_update(2, "completed").finish()
    else:
        fork.task_update(2, "completed")
    assert plan(id="s2") == ([("Dig", "pending"), ("Sow", "completed")], ["Sow"])


@pytest.mark.parametrize("style", ["sdk", "first"])
def test_a_fork_whose_ids_go_on_has_the_tasks_as_its_parent_left_them(s, plan, style):
    s.task_create("Dig").task_create("Sow").task_create("Rake").task_update(1, "completed").task_update(3, "deleted")
    fork = s.tool("TaskList", {}, "#1 [completed] Dig\n#2 [in_progress] Sow").fork("s2", style=style).wait(60).prompt()
    fork.tool("TaskCreate", {"subject": "Weed"}, "Task #4 created successfully: Weed")
    assert plan(id="s2") == ([("Dig", "completed"), ("Sow", "in_progress"), ("Weed", "pending")], [])


@pytest.mark.parametrize("style", ["sdk", "flag"])
def test_a_fork_whose_list_starts_empty_has_none_of_its_parents_tasks(s, plan, style):
    fork = s.task_create("Dig").task_create("Sow").reply().fork("s2", style=style).wait(60).prompt().reply()
    assert plan(id="s2") == ([], [])
    fork.task_create("Weed")
    assert plan(id="s2") == ([("Weed", "pending")], [])


@pytest.mark.parametrize("is_structured", [False, True])
def test_a_listing_corrects_what_the_calls_said(s, plan, is_structured):
    s.task_create("Dig").task_create("Sow").task_create("Rake").task_update(2, "completed")
    rows = [("1", "completed", "Dig"), ("2", "in_progress", "Sow"), ("4", "completed", "Weed")]
    data = {"tasks": [dict(zip(("id", "status", "subject"), row, strict=True)) for row in rows]}
    s.tool(
        "TaskList",
        {},
        "\n".join("#{} [{}] {}".format(*row) for row in rows),
        **({"data": data} if is_structured else {}),
    )
    assert plan() == ([("Dig", "completed"), ("Sow", "in_progress"), ("Weed", "completed")], ["Dig"])


def test_an_empty_listing_leaves_only_what_was_done(s, plan):
    s.task_create("Dig").task_create("Sow").task_update(1, "completed").tool("TaskList", {}, "No tasks found")
    assert plan() == ([("Dig", "completed")], ["Dig"])


def test_an_agents_other_list_and_a_result_of_an_unknown_form_remove_nothing(s, plan):
    s.task_create("Dig").tool("TaskList", {}, "One task").spawn().tool("TaskList", {}, "#1 [completed] Paint").finish()
    assert plan() == ([("Dig", "pending")], [])


def test_ids_that_restart_in_a_fork_name_new_tasks(s, plan):
    s.task_create("Dig").task_update(1, "completed").fork("s2").prompt().task_create("Weed").task_update(1, "completed")
    assert plan(id="s2") == ([("Weed", "completed")], ["Weed"])


@pytest.mark.parametrize("named_by", ["file", "listing", "text"])
def test_a_subject_that_is_learned_later_names_the_task_on_every_day(s, home, plan, named_by):
    s.task_update(2, "completed").wait(days=1).prompt()
    if named_by == "file":
        home.task_file("s1", 2, "Sow", "completed")
    elif named_by == "listing":
        s.tool("TaskList", data={"tasks": [{"id": "2", "subject": "Sow"}]})
    else:
        s.tool("TaskList", {}, "#2 [completed] Sow")
    assert plan("--day", DAY) == ([("Sow", "completed")], ["Sow"])


def test_a_shared_list_belongs_to_the_sessions_that_used_it(s, home, plan):
    s.task_create("Dig").task_create("Sow")
    s.successor("s2").prompt().task_update(1, "completed")
    s.successor("s3", cwd="/home/dev/elsewhere").prompt().task_update(1, "completed")
    s.successor("s4").prompt().task_create("Other")
    home.task_file("plot", 1, "Dig", "completed").task_file("plot", 2, "Sow")
    both = [("Dig", "completed"), ("Sow", "pending")]
    assert (plan(), plan(id="s2")) == ((both, []), (both, ["Dig"]))
    assert (plan(id="s3")[0], plan(id="s4")[0]) == ([("Task 1", "completed")], [("Other", "pending")])


def test_a_shared_list_written_on_a_later_day_does_not_rewrite_a_session(s, home, plan):
    s.task_create("Dig").touch(s.now)
    home.task_file("plot", 1, "Dig", "completed").task_file("plot", 2, "Sow")
    assert plan() == ([("Dig", "pending")], [])


@pytest.mark.parametrize("folder", ["yard", "session-s1"])
def test_a_teams_list_is_its_sessions_and_a_change_to_it_is_drawn(s, home, daybook, folder):
    s.teammate("painter", "yard").reply()
    for status in ("pending", "completed"):
        home.task_file(folder, 1, "Paint", status)
        tasks = daybook.build(home).session("s1")["tasks"]["tasks"]
        assert [(task["subject"], task["status"]) for task in tasks] == [("Paint", status)]
