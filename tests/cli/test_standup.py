"""`standup`: by project, what was done, what is open and what went wrong."""

from datetime import date

import pytest

from daybook.model.clock import Clock
from tests.support import DAY


def note(daybook, home, *flags):
    return daybook.run("standup", home, *flags).stdout.splitlines()


@pytest.fixture
def monday(monkeypatch):
    monkeypatch.setattr(Clock, "today", lambda _: date(2026, 5, 25))


def test_it_says_what_was_done_what_is_open_and_what_went_wrong(daybook, home):
    cart = home.session().title("Fix the cart").prompt().edit("cart.py").commit("Round the total")
    cart.task_create("Add tax").task_update(1, "in_progress").deny().deny("Write", kind="permission-rule")
    home.session().title("Print receipts").prompt().api_error()

    title, *lines = note(daybook, home, "--day", DAY)

    assert title.startswith("**Standup, 17 May 2026** · ")
    assert lines == [
        "",
        "**shop**",
        "- Done: Fix the cart · 1 commit, 1 file (Round the total)",
        "- Worked on: Print receipts",
        "- Open: Still marked in progress: Add tax (in “Fix the cart”)",
        "- Went wrong: Ended on an API error (in “Print receipts”) · Blocked: file edit (Write) by a rule",
    ]


def test_the_default_range_is_the_last_day_of_work_and_today(daybook, home, monday):
    for title, day in [("Older", 11), ("Last", 14), ("Today", 25), ("Ahead", 26)]:
        home.session(at=f"2026-05-{day}T09:00").title(title).prompt().reply().touch(f"2026-05-{day}T10:00")
    home.session(at="2026-05-20T09:00").command("clear", output="")

    assert sorted(note(daybook, home)[3:]) == ["- Worked on: Last", "- Worked on: Today"]
    assert note(daybook, home, "--day", "2026-05-11")[3:] == ["- Worked on: Older"]


def test_the_last_day_of_work_is_that_of_the_chosen_projects(daybook, home, monday):
    home.session(at="2026-05-11T09:00").title("Cart").prompt().reply()
    home.session(at="2026-05-14T09:00", cwd="/srv/till").prompt().reply()

    assert note(daybook, home, "--project", "shop")[2:] == ["**shop**", "- Worked on: Cart"]


def test_what_a_later_day_finished_is_not_open(daybook, home):
    session = home.session().title("Cart").prompt().task_create("Add tax")
    session.wait(days=1).prompt().task_update(1, "completed")

    assert note(daybook, home, "--day", DAY)[-1] == "- Open: 1 task pending: Add tax (in “Cart”)"
    assert note(daybook, home, "--all")[3:] == ["- Done: Cart · 1 task (Add tax)"]


@pytest.mark.parametrize(("projects", "sessions"), [(1, 30), (4, 6), (15, 2)])
def test_a_busy_day_fits_a_chat_and_keeps_its_trouble(daybook, home, projects, sessions):
    for project in range(projects):
        for number in range(sessions):
            home.session(cwd=f"/srv/p{project}").prompt().commit(f"Change {number}").task_create("More")
    home.session(cwd="/srv/quiet").title("Doomed").prompt().api_error()

    lines = note(daybook, home, "--all")

    assert 18 <= len(lines) <= 22
    assert "- Went wrong: Ended on an API error (in “Doomed”)" in lines


def test_with_no_work_it_says_so(daybook, home, monday):
    home.session().warmup()
    assert note(daybook, home) == ["**Standup, 25 May 2026**", "", "No work in this range."]


def test_it_announces_that_redaction_is_off(daybook, home):
    home.session().prompt().reply()
    assert note(daybook, home, "--all", "--no-redact")[0].endswith("**redaction is off**")


def test_work_left_in_progress_is_named_before_tasks_never_started(daybook, home):
    for name in ("Cart", "Till"):
        home.session().title(name).prompt().commit(f"Mend {name}").task_create("Some day")
    home.session().title("Tax").prompt().task_create("Add tax").task_update(1, "in_progress")

    assert note(daybook, home, "--all")[-1].startswith(
        "- Open: Still marked in progress: Add tax (in “Tax”) · 1 task pending"
    )
