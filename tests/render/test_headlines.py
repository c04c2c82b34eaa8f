"""What a session is called, at each level and wherever it is named."""

import json

import pytest

from tests.support import DAY, Daybook

HANDOFF = "Implement the following plan:\n\n"


def headline(daybook, home, *flags):
    return daybook.json("show", home, "s1", *flags)["headline"]


@pytest.mark.parametrize(
    ("work", "expected"),
    [
        (lambda s: s.commit("Round the total").title("Cart"), "Cart"),
        (lambda s: s.edit("a.py").task_create("Plan").commit("Round the total"), "Round the total"),
        (lambda s: s.commit("wip").commit("Round the total"), "Round the total (+1 commit)"),
        (lambda s: s.todo_write({"Read the cart": "completed", "Add tax": "completed"}), "Add tax (+1 task)"),
        (lambda s: s.todo_write({"Read the cart": "pending"}), "Read the cart"),
        (lambda s: s.spawn("Survey the till").finish(), "Survey the till"),
        (lambda s: s.edit("a.py").edit("b.py").edit("c.py").edit("d.py"), "Changed a.py, b.py and 2 more files"),
        (lambda s: s.bash("ls"), "Conversation on main"),
        (lambda s: s.deny("Agent", {"description": "Wipe the till", "prompt": "Go"}), "Conversation on main"),
        (
            lambda s: s.tool("Agent", {"description": "Wipe the till"}, "No such type", error=True),
            "Conversation on main",
        ),
    ],
)
def test_a_headline_is_the_most_telling_thing_that_the_level_allows(daybook, home, work, expected):
    work(home.session("s1").prompt("Never shown"))
    assert headline(daybook, home) == expected


def test_an_id_is_the_last_resort(daybook, home):
    home.session("s1", branch="").prompt().reply()
    assert headline(daybook, home) == "claude-code session s1"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [((), "Changed a.py"), *(((flag,), "Split the cart") for flag in ("--recaps", "--include-prompts"))],
)
def test_a_handoff_is_headed_by_its_plan(daybook, home, flags, expected):
    home.session("s1").prompt(f"{HANDOFF}# Plan: Split the cart\n\nSteps").edit("a.py")
    assert headline(daybook, home, *flags) == expected


def test_a_handoff_whose_plan_has_no_heading_is_headed_by_its_work(daybook, home):
    home.session("s1").prompt(f"{HANDOFF}## Context\n\nSteps").edit("a.py")
    assert headline(daybook, home, "--include-prompts") == "Changed a.py"


def test_every_command_names_a_session_by_its_headline(daybook, home):
    home.session("s1").prompt().commit("Round the total").fork("s2").prompt().commit("Add tax")

    for command, *args in [("list", "--all"), ("show", "s1"), ("chain", "s1"), ("digest", "--all")]:
        printed = daybook.run(command, home, *args).stdout
        assert ("Add tax" in printed, "claude-code session" in printed) == (True, False), command
    assert "the latest is s2 Add tax" in daybook.run("resume", home, "s1", "--print").stderr
    row = daybook.json("list", home, "--day", DAY)[0]
    assert (row["title"], row["headline"]) == ("claude-code session s1", "Round the total")


@pytest.mark.parametrize("name", ["corpus", "corpus-recent", "corpus-scripted"])
def test_at_most_one_working_session_in_twenty_is_named_by_its_id(corpus, tmp_path, name):
    if not (source := corpus.with_name(name)).is_dir():
        pytest.skip(f"{name} is absent")
    site = Daybook(tmp_path).build(source, "--format", "json")

    sessions = (json.loads(path.read_bytes()) for path in site.root.glob("data/sessions/*.json"))
    working = [one for one in sessions if one["tool_calls"] >= 5]
    assert working
    assert sum(one["id"][:8] in one["headline"] for one in working) <= len(working) / 20
