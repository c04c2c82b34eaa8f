import re

from tests.pipeline.test_links import ids_in, links_in, repeated_ids
from tests.support import DAY, WEEK


def exported(daybook, source, *args):
    """Every export must stand alone: each link within it resolves, and none leads to a file."""
    target = daybook.folder / "report.html"
    daybook.run("export", source, "-o", target, *args)
    page = target.read_text("utf-8")
    assert set(links_in("report.html", page)) <= {f"#{name}" for name in ids_in(page)}
    assert not re.search(r'<[^<>]* src="(?!data:)', page)
    assert repeated_ids(page) == []
    return page


def test_a_day_of_facts_is_small_and_reads_without_scripts(daybook):
    page = exported(daybook, WEEK, "--day", "2026-05-14")

    without_scripts = re.sub(r"(?s)<script>.*?</script>", "", page)
    assert len(page.encode()) < 200_000
    for fact in ("Thursday 14 May 2026", "Build one shopping list", "Audit the map", "Draw the week as a grid"):
        assert fact in without_scripts


def test_a_range_opens_with_its_totals_and_work_and_holds_each_day(daybook):
    page = exported(daybook, WEEK, "--all", "--transcripts")

    assert [name for name in ids_in(page) if name.startswith("day-")] == [
        f"day-2026-05-{day}" for day in (11, 12, 13, 14, 15, 17)
    ]
    assert "Release 1.8.0" in page.partition('id="day-')[0]
    assert "I want a weekly meal planner" in page


def test_a_session_holds_its_agents_and_no_other_session(daybook, home):
    session = home.session("s1").prompt("Own prompt").deny()
    session.spawn("Child").spawn("Grandchild").finish("From below").finish("From the child")
    home.session("s2").title("Unrelated").prompt().reply()

    page = exported(daybook, home, "--session", "s1", "--transcripts")

    assert [text in page for text in ("Own prompt", "From the child", "From below")] == [True] * 3
    assert 'href="#call-' in page
    assert "Unrelated" not in page


def test_a_session_keeps_to_the_level_and_the_range(daybook, home):
    session = home.session("s1", at="2026-05-16T09:00:00Z").prompt().commit("Earlier work")
    session.at(f"{DAY}T09:00:00Z").prompt("Private words").commit("Later work")

    page = exported(daybook, home, "--session", "s1", "--day", DAY)

    assert [text in page for text in ("Later work", "Earlier work", "Private words")] == [True, False, False]


def test_ids_are_unique_when_threads_number_their_calls_alike(daybook, home):
    session = home.session("s1").prompt().call("Bash", id="call_0").denial()
    session.spawn().call("Bash", id="call_0").denial().finish()

    assert exported(daybook, home, "--all", "--transcripts").count('chip bad">Denied') >= 2


def test_an_empty_range_says_so(daybook, home):
    home.session().prompt().reply()

    assert "No activity" in exported(daybook, home, "--day", "2026-05-01")
