"""`list`, `show`, `chain`, `tasks` and `replay` in the terminal."""

import json

import pytest

from tests.support import CASES

DEEP = CASES / "chain-three-deep"


def lines(result):
    return result.stdout.splitlines()


@pytest.fixture
def family(home):
    root = home.session("root").title("Root").prompt()
    left = root.fork("left", at="2026-05-17T10:00", title="Left").prompt().reply()
    left.fork("leaf", at="2026-05-18T11:00", title="Leaf").prompt()
    root.fork("right", at="2026-05-17T12:00", title="Right").prompt()
    return home


def test_list_marks_forks(daybook):
    marks = [line.partition("[")[2] for line in lines(daybook.run("list", DEEP, "--all"))]
    assert marks == ["", "fork:09000001]", "fork:09000002]", "fork:09000003]"]


def test_list_can_add_each_sessions_relatives(daybook, family):
    assert [line.strip() for line in lines(daybook.run("list", family, "--all", "--show-chain"))[:6]] == [
        "root      2026-05-17 09:00  shop    1 prompt   Root",
        "forks:    left  Left (2 messages, 2026-05-17)",
        "right  Right (1 message, 2026-05-17)",
        "left      2026-05-17 10:00  shop    1 prompt   Left [fork:root]",
        "parent:   root  Root (1 message, 2026-05-17)",
        "forks:    leaf  Leaf (1 message, 2026-05-18)",
    ]


def test_list_as_json_has_parents_and_forks(daybook, family):
    rows = daybook.json("list", family, "--day", "2026-05-17")
    assert [(row["id"], row["is_fork"], row["parent_session_id"], row["forks"]) for row in rows] == [
        ("root", False, None, ["left", "right"]),
        ("left", True, "root", ["leaf"]),
        ("right", True, "root", []),
    ]


def test_show_ends_with_the_parent_and_the_forks(daybook, family):
    assert lines(daybook.run("show", family, "lef"))[-2:] == [
        "parent:   root  Root (1 message, 2026-05-17)",
        "forks:    leaf  Leaf (1 message, 2026-05-18)",
    ]


def test_show_keeps_a_relative_outside_the_range_anonymous(daybook, family):
    assert lines(daybook.run("show", family, "left", "--day", "2026-05-17"))[-1] == "forks:    leaf  (2026-05-18)"
    assert "no activity in this range" in daybook.run("show", family, "leaf", "--day", "2026-05-17", code=1).stderr


def test_show_as_json_is_the_sites_session_data(daybook):
    assert daybook.json("show", DEEP, "09000002") == daybook.build(DEEP).session("09000002")


def test_show_finds_a_log_of_any_age_and_a_fork_not_yet_used(daybook, home):
    home.session("root", at="2020-01-01").prompt().touch("2020-01-01").fork("unused").touch("2020-01-01")
    assert lines(daybook.run("show", home, "unused"))[-1].startswith("parent:   root")


def test_chain_draws_a_tree_and_marks_the_session(daybook, family):
    assert lines(daybook.run("chain", family, "left")) == [
        "root  Root (1 message, 2026-05-17)",
        "├─ left  Left (2 messages, 2026-05-17, forked 2026-05-17 10:00)  <- this session",
        "│  └─ leaf  Leaf (1 message, 2026-05-18, forked 2026-05-18 11:00)  <- latest fork, last active",
        "└─ right  Right (1 message, 2026-05-17, forked 2026-05-17 12:00)",
    ]


@pytest.mark.parametrize(
    ("depth", "ids"),
    [(0, ["leaf"]), (1, ["left", "leaf"]), (2, ["root", "left", "leaf"]), (3, ["root", "left", "leaf", "right"])],
)
def test_depth_limits_the_steps_from_the_session(daybook, family, depth, ids):
    assert [node["id"] for node in daybook.json("chain", family, "leaf", "--depth", depth)["sessions"]] == ids


@pytest.mark.parametrize("command", ["show", "chain", "tasks", "replay", "resume"])
@pytest.mark.parametrize(("id", "message"), [("le", "ambiguous"), ("nobody", "'nobody'"), ("", "''")])
def test_a_wrong_id_gets_one_line(daybook, family, command, id, message):
    result = daybook.run(command, family, id, code=1)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert message in result.stderr


def test_tasks_come_in_groups_and_name_only_unfinished_blockers(daybook):
    assert lines(daybook.run("tasks", CASES / "tasks", "15000001")) == [
        "Tasks: 1 of 5 done",
        "  [>] #2 Redeem at checkout",
        "  [ ] #3 Send the receipt (blocked by #2)",
        "  [ ] #4 Print cards",
        "  [ ] #10 Announce it (blocked by #3)",
        "  [x] #1 Add the table",
    ]


def test_a_session_without_tasks_says_so(daybook):
    result = daybook.run("tasks", CASES / "tasks", "15000002")
    assert (result.stdout, result.stderr) == ("", "This session has no tasks.\n")
    assert daybook.json("tasks", CASES / "tasks", "15000002")["hasTasks"] is False


@pytest.mark.parametrize(("id", "subject"), [("15000003", "Left behind"), ("checkout", "Shared by a team")])
def test_tasks_of_a_folder_without_a_session_can_be_read(daybook, id, subject):
    assert [task["subject"] for task in daybook.json("tasks", CASES / "tasks", id)["tasks"]] == [subject]


@pytest.mark.parametrize("words", [[], ["--move"], ["15", "--orphans"], ["15", "--move"]])
def test_tasks_takes_an_id_or_orphans(daybook, home, words):
    assert "give an ID" in daybook.run("tasks", home, *words, code=2).stderr


@pytest.fixture
def talk(home):
    s = home.session("s1").prompt("quince prompt").think("quince thought").bash("echo quince", "quince output")
    s.edited_approval("Bash", {"command": "quince a"}, {"command": "quince b"}).refusal("cyber", "quince reason")
    s.spawn("Look around", "quince first line\nmedlar second line", id="a1").finish("quince report").compact("quince")
    return s


def test_replay_prints_no_conversation_by_default(daybook, home, talk):
    result = daybook.run("replay", home, "s1")
    events = [json.loads(line) for line in lines(result)]
    assert "quince" not in result.stdout
    assert {tuple(event) for event in events} == {("kind", "ts", "session_id", "span_id", "parent_span_id", "payload")}
    assert [event["payload"] for event in events if event["kind"] == "agent.spawn"] == [
        {"description": "Look around", "subagent_type": "general-purpose", "child_session_id": "a1"}
    ]


def test_replay_with_prompts_adds_the_first_line_of_an_agents_prompt(daybook, home, talk):
    printed = daybook.run("replay", home, "s1", "--include-prompts").stdout
    assert (printed.count("quince"), printed.count("quince first line"), printed.count("medlar")) == (1, 1, 0)


def test_replay_with_transcripts_prints_redacted_text_in_the_zone_asked(daybook, home):
    token = "ghp_" + "aB3dE6gH9" * 4
    home.session("s1").prompt(f"\x1b[31mUse\x1b[0m {token} in /home/dev/shop")
    event = json.loads(daybook.run("replay", home, "s1", "--transcripts", "--tz", "Asia/Tokyo").stdout)
    assert event["payload"]["text"].startswith("Use [redacted:")
    assert event["payload"]["text"].endswith("] in ~/shop")
    assert (event["ts"][11:19], event["ts"][-6:]) == ("18:00:00", "+09:00")
