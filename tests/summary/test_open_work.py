"""What is still open over a range, in `list --open` and on the index, and whose each item of a week is."""

import json
import re

import pytest

from daybook.render.wording import next_step
from tests.logs import Home
from tests.support import DAY

NEXT = "2026-05-18"
LATER = f"{NEXT}T09:00:00Z"
GREEN, RED = "4 passed in 0.20s", "1 failed, 3 passed in 0.20s"


@pytest.fixture
def still_open(home, daybook):
    def listed(*args):
        rows = daybook.json("list", home, "--open", *(args or ["--all"]))
        return [(row["id"], item["kind"], *item.get("names", ())) for row in rows for item in row["open"]]

    return listed


def test_the_most_pressing_comes_first_in_the_list_and_on_the_index(home, daybook, still_open):
    home.session("a").title("Door").prompt().todo_write({"Paint the door": "in_progress"})
    home.session("b").title("Query").prompt().call("AskUserQuestion")
    home.session("c").title("Outage").prompt().api_error()
    home.session("d").title("Finished").prompt().reply()
    assert still_open() == [("c", "error"), ("b", "question"), ("a", "tasks", "Paint the door")]
    site = daybook.build(home)
    pages = [site.text(page).split("Still open")[1].split("Projects")[0] for page in ("index.html", "index.md")]
    for text in (daybook.run("list", home, "--open", "--all").stdout, *pages):
        assert re.findall("Outage|Query|Door|Finished", text) == ["Outage", "Query", "Door"]


def test_a_row_is_that_of_list_and_says_since_when(home, daybook):
    home.session().prompt().todo_write({"Paint the door": "in_progress"}).at(LATER).prompt().reply()
    (plain,), (row,) = daybook.json("list", home, "--all"), daybook.json("list", home, "--all", "--open")
    assert row.items() >= plain.items()
    assert [item["since"] for item in row["open"]] == [DAY]


def test_an_empty_list_says_so(home, daybook):
    home.session().prompt().reply()
    result = daybook.run("list", home, "--all", "--open")
    assert (result.stdout, "Nothing is open" in result.stderr) == ("", True)
    assert "Still open" not in daybook.build(home).text("index.html")


def test_the_next_step_needs_the_recaps_level(home, daybook):
    home.session().prompt().todo_write({"Paint the door": "pending"}).system(
        "away_summary", content="We sanded it. Next: buy blue paint."
    )
    assert "Next: buy blue paint." in daybook.run("list", home, "--all", "--open", "--recaps").stdout
    assert "Next: buy blue paint." in daybook.build(home, "--recaps").text("index.html")
    assert "blue" not in daybook.run("list", home, "--all", "--open", "--json").stdout
    assert not daybook.build(home).containing("blue paint")


@pytest.mark.parametrize(
    ("recap", "step"),
    [
        ("It is pushed; next action is waiting for review.", "waiting for review."),
        ("The next step is to tag it.", "tag it."),
        ("The next release is late.", ""),
    ],
)
def test_a_next_step_is_taken_only_from_words_that_announce_one(recap, step):
    assert next_step(recap) == step


def test_a_fork_that_goes_on_settles_an_error_within_the_range(home, still_open):
    s = home.session("a").prompt().api_error()
    s.fork("b", at=LATER).prompt().reply()
    assert still_open() == []
    assert still_open("--day", DAY) == [("a", "error")]


def test_an_earlier_fork_settles_nothing(home, still_open):
    s = home.session("a").prompt().reply()
    fork = s.fork("b").prompt().reply()
    s.at(LATER).prompt().api_error()
    fork.at("2026-05-19T09:00").prompt().reply()
    assert still_open() == [("a", "error")]


def test_housekeeping_answers_no_question(home, still_open):
    home.session("a").prompt().call("AskUserQuestion").at(LATER).warmup()
    assert still_open() == [("a", "question")]


def test_another_session_settles_failing_tests_only_on_their_branch(home, still_open):
    home.session("a").prompt().bash("pytest", RED, error=True)
    home.session("b", at=LATER, branch="other").prompt().bash("pytest", GREEN)
    assert still_open() == [("a", "checks")]
    home.session("c", at=LATER).prompt().bash("pytest", RED, error=True)
    assert still_open() == [("c", "checks")]
    home.session("d", at=f"{NEXT}T15:00:00Z").prompt().bash("pytest", GREEN)
    assert still_open() == []


def test_a_task_leaves_when_it_is_completed_later_in_its_project(home, still_open):
    home.session("early", at="2026-05-16T09:00:00Z").prompt().todo_write({"Oil the hinge": "completed"})
    home.session("a").prompt().todo_write({"Paint the door": "pending", "Oil the hinge": "pending"})
    home.session("b", at=LATER).prompt().todo_write({"Paint the door": "completed"})
    home.session("c", at=LATER, cwd="/srv/barn").prompt().todo_write({"Oil the hinge": "completed"})
    assert still_open() == [("a", "tasks", "Oil the hinge")]


def test_a_failed_agent_leaves_when_another_sessions_does_its_job(home, still_open):
    home.session("a").prompt().spawn("Count the stock").fail()
    assert still_open() == [("a", "agents", "Count the stock")]
    home.session("b", at=LATER).prompt().spawn("Count the stock").finish()
    assert still_open() == []


def test_a_week_names_its_people_in_name_order_and_on_every_item(home, daybook, tmp_path):
    for name, own, replies in (("Zoe", Home(tmp_path / "zoe"), 9), ("ada", Home(tmp_path / "ada"), 1)):
        s = own.session(f"s-{name}").title(f"Work {replies}").prompt().commit(f"Change {replies}")
        s.bash("gh pr create --fill", f"https://github.com/acme/shop/pull/{replies}")
        s.todo_write({f"Task {replies}": "pending"})
        for _ in range(replies):
            s.reply()
        own.write()
    site = daybook.build(f"Zoe={tmp_path / 'zoe'}", "--source", f"ada={tmp_path / 'ada'}")
    people = json.loads(site.text("data/weeks/2026-W20.json"))["people"]
    assert [(one["source"], one["pull_requests"]) for one in people] == [("Zoe", 1), ("ada", 1)]
    lines = site.text("weeks/2026-W20.md").splitlines()
    rows = [line.split(" | ")[:3] for line in lines if line.startswith(("| ada |", "| Zoe |"))]
    assert rows == [["| ada", "1", "1"], ["| Zoe", "1", "1"]]
    for words in ("Change 1", "pull/1", "Task 1", "| [Work 1"):
        assert "by ada" in next(line for line in lines if words in line)
    assert site.text("weeks/2026-W20.html").count('<span class="whose">ada</span>') == 4


def test_a_week_of_one_person_names_them_without_a_table(home, daybook):
    home.session().prompt().reply()
    site = daybook.build(f"ada={home.write()}")
    assert "All of this is the work of ada." in site.text("weeks/2026-W20.md")
    assert "| Person |" not in site.text("weeks/2026-W20.md")


def test_work_on_no_branch_is_one_row(home, daybook):
    home.session(branch="HEAD").prompt().commit(branch="detached HEAD")
    home.session(branch="").prompt().reply()
    assert [row["sessions"] for row in daybook.json("totals", home, "--all", "--by", "branch")] == [2]
