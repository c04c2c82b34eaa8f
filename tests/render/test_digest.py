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
        assert "- `1111111` Round the total\n- 1 file changed (+2 −1)\n" in text
        assert "Needs a look" not in text
        assert "receipts" not in text
    assert result.stderr == "1 session; 0 values redacted.\n"


def test_a_ranges_digest_opens_with_its_totals_and_work_by_project(two_days, daybook):
    digest = daybook.run("digest", two_days, "--since", DAY).stdout
    opening, _, days = digest.partition("\n## Sunday 17 May 2026\n")
    assert "6 min active · 2 days · 2 sessions · 3 prompts · $1.55 (estimate)" in opening
    assert "### shop\n\n- `1111111` Round the total\n" in opening
    assert "### till\n\n- `2222222` Add the printer\n" in opening
    assert "Bash (user-rejected)" in days.partition("\n## Monday 18 May 2026\n")[2]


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
