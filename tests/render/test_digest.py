"""`digest` and `list`, as they read in a terminal."""

import pytest

from tests.support import DAY


@pytest.fixture
def two_days(home):
    cart = home.session("aaaaaaaa-1").title("Fix the cart").prompt().edit("cart.py", "a", "b\nc")
    cart.commit("Round the total", sha="1111111").at(f"{DAY}T09:04").reply(output=100_000).touch("2026-05-19")
    till = home.session("bbbbbbbb-2", cwd="/srv/till", at="2026-05-18T14:00").title("Print receipts").prompt().prompt()
    till.commit("Add the printer", sha="2222222").deny().at("2026-05-18T14:02").reply().touch("2026-05-19")
    return home


def test_a_days_digest_is_the_sites_markdown_in_substance(two_days, daybook):
    result = daybook.run("digest", two_days, "--day", DAY)
    for text in (result.stdout, daybook.build(two_days).text(f"days/{DAY}.md")):
        assert text.startswith("---\n")
        assert "\nsessions: 1\nprompts: 1\nactive_minutes: 4\ncost_usd: 1.52\n" in text
        assert "\n# Sunday 17 May 2026\n" in text
        assert "4 min active · 1 session · 1 prompt · $1.52 (estimate)" in text
        assert "- `1111111` Round the total\n- 1 file changed (+2 −1): `cart.py`\n" in text
        assert "Needs a look" not in text
        assert "receipts" not in text
    assert result.stderr == "1 session.\n"


def test_a_ranges_digest_opens_with_its_totals_and_work_by_project(two_days, daybook):
    digest = daybook.run("digest", two_days, "--since", DAY).stdout
    opening, _, days = digest.partition("\n## Sunday 17 May 2026\n")
    assert "6 min active · 2 days · 2 sessions · 3 prompts · $1.55 (estimate)" in opening
    shop, _, till = opening.partition("### shop\n")[2].partition("### till\n")
    assert "- `1111111` Round the total (17 May)\n" in shop
    assert "- `2222222` Add the printer (18 May)\n" in till
    assert "### Print receipts" in days.partition("\n## Monday 18 May 2026\n")[2]


def test_a_session_on_two_days_is_one_session_of_the_range(home, daybook):
    home.session().prompt().wait(days=1).prompt()
    assert "2 days · 1 session · 2 prompts" in daybook.run("digest", home, "--all").stdout


def test_sessions_with_only_housekeeping_fold_into_one_line(home, daybook):
    home.session("warm").warmup()
    home.session("cleared").command("clear", output="")
    digest = daybook.run("digest", home, "--all").stdout
    assert "2 sessions with only housekeeping." in digest
    assert "claude-code session" not in digest


def test_list_gives_a_line_a_session_oldest_first_in_the_zone_asked(two_days, daybook):
    assert daybook.run("list", two_days, "--all", "--tz", "Asia/Tokyo").stdout.splitlines() == [
        "aaaaaaaa  2026-05-17 18:00  shop    1 prompt   Fix the cart",
        "bbbbbbbb  2026-05-18 23:00  till    2 prompts  Print receipts",
    ]


def test_an_empty_list_is_still_json(two_days, daybook):
    assert daybook.json("list", two_days, "--day", "2026-05-01") == []


def test_work_in_a_site_leads_to_its_sessions_page_if_there_is_one(two_days, daybook):
    def page(*flags):
        return daybook.build(two_days, "--clean", *flags).text(f"days/{DAY}.md")

    assert "In [Fix the cart](../sessions/aaaaaaaa-1.html):\n\n- `1111111`" in page()
    assert f"In [Fix the cart](../sessions/aaaaaaaa-1/{DAY}.md):" in page("--format", "md", "--transcripts")
    assert "In “Fix the cart” (`aaaaaaaa`):" in page("--format", "md")


def test_a_day_says_each_thing_once(home, daybook):
    root = home.session("root").title("Root").prompt().task_create("Add tax").task_create("Ship")
    root.task_update(1, "completed").commit("Round the total", sha="1111111")
    for name in ("left", "right"):
        home.session("twin-" + name).title("Twin").prompt().commit("Shared", sha="2222222")
    other = home.session("other").title("Other").prompt().reply()
    other.fork("a").prompt().reply().fork("b").prompt().reply()

    digest = daybook.run("digest", home, "--day", DAY).stdout

    assert [digest.count(text) for text in ("Add tax", "- [ ] Ship", "2222222", "Fork chain:")] == [1, 1, 1, 1]
    assert "Tasks (1 of 2 done):" in digest
    assert "fork of a" in digest


def test_a_long_list_of_files_names_the_most_changed(home, daybook):
    session = home.session().title("Cart").prompt()
    for size in range(1, 9):
        session.create(f"{size}.py", "line\n" * size)

    digest = daybook.run("digest", home, "--day", DAY).stdout

    assert "- 8 files changed (+36): `8.py`, `7.py`, `6.py`, `5.py`, `4.py` and 3 more\n" in digest


def test_what_needs_a_look_comes_worst_first_and_leaves_a_chosen_mode_out(home, daybook):
    for name in ("a", "b"):
        home.session(name).title("Bold").permission_mode("bypassPermissions").prompt().reply().deny()
    home.session("c").title("Tax").prompt().task_create("Add tax").task_update(1, "in_progress").api_error()

    digest = daybook.run("digest", home, "--day", DAY).stdout

    assert digest.partition("## Needs a look\n\n")[2].partition("\n\n")[0].splitlines() == [
        "- **Error** in “Tax” (`c`): Ended on an API error",
        "- **Tasks** in “Tax” (`c`): Still marked in progress: Add tax",
    ]
    assert "**open:** API error, 1 task" in digest
    assert "Friction" not in digest


def test_a_card_carries_the_days_last_recap_on_request(home, daybook):
    home.session().prompt().system("away_summary", content="Started.").system("away_summary", content="Tax is in.")

    digest = daybook.run("digest", home, "--day", DAY, "--recaps").stdout

    assert ("\n> Tax is in.\n" in digest, "Started." in digest) == (True, False)


def test_show_names_the_commits_the_files_and_what_is_open(home, daybook):
    session = home.session("s1").prompt().edit("cart.py", "a", "b\nc").commit("Round the total", sha="1111111")
    session.commit("Add tax", sha="2222222").task_create("Ship")

    assert daybook.run("show", home, "s1").stdout.splitlines()[-4:] == [
        "open:     1 task pending: Ship",
        "commits:  1111111 Round the total",
        "          2222222 Add tax",
        "files:    cart.py (+2 -1)",
    ]
