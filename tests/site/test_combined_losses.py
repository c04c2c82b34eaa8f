"""Cuts and forgetting, when the ledger or the site's private folder has been lost too."""

import shutil

import pytest

from tests.site.test_nothing_lost import MAY_16, MAY_17, figures, finished_days_ago, pages, plain_build, traces

ID = "5d1e0c2a-1111-4222-8333-444444444444"
TRANSCRIPTS, MARKDOWN = ("--transcripts",), ("--format", "md")


class Story:
    """A session of two days with an agent. The backup has its first turn, and what `cut` removes holds `quince`."""

    def __init__(self, daybook, home, flags):
        self.daybook, self.home, self.flags = daybook, home, flags
        self.session = home.session(ID, at=f"{MAY_16}T09:00:00Z").prompt().reply(output=1)
        self.build()
        self._backup = daybook.ledger.read_bytes()
        self.agent = self.session.spawn("Look", id="a1")
        self.agent.finish()
        self._harmless = len(self.session.records)
        self.session.prompt("quince").commit("quince one").wait(days=1).prompt("quince").commit("quince two")
        self.before = pages(self.build())

    def build(self):
        return self.daybook.build(self.home, *self.flags)

    def run(self, command):
        return self.daybook.run(command, self.home, ID[:5], "--out", self.daybook.out).stderr

    def cut(self):
        del self.session.records[self._harmless :]

    def lose(self, losses):
        ledger, private = self.daybook.ledger, self.daybook.out / ".daybook"
        ways = {
            "ledger": ledger.unlink,
            "newer-ledger": lambda: ledger.write_bytes(self._backup),
            "private": lambda: shutil.rmtree(private),
            "cards": lambda: shutil.rmtree(private / "cards"),
            "manifest": (private / "site.jsonl").unlink,
        }
        for loss in losses.split():
            ways[loss]()


@pytest.mark.parametrize(
    ("losses", "flags", "builds_first"),
    [
        ("ledger", TRANSCRIPTS, False),
        ("ledger", TRANSCRIPTS, True),
        ("newer-ledger", TRANSCRIPTS, False),
        ("private", TRANSCRIPTS, False),
        ("ledger cards", TRANSCRIPTS, True),
        ("ledger private", TRANSCRIPTS, True),
        ("ledger private", MARKDOWN, True),
    ],
)
def test_accepting_a_cut_purges_the_site_whatever_was_lost(daybook, home, losses, flags, builds_first):
    story = Story(daybook, home, flags)
    story.lose(losses)
    story.cut()
    story.agent.delete()
    if builds_first:
        assert traces(story.build(), "quince")
    assert "nothing was cut" not in story.run("rebuild-index")
    site = story.build()
    assert traces(site, "quince") == []
    assert [path.stem for path in (site.root / "days").glob("*.md")] == [MAY_16]


def test_accepting_keeps_the_cards_of_a_session_whose_logs_were_only_deleted(daybook, home):
    story = Story(daybook, home, ())
    story.lose("newer-ledger")
    story.session.delete(), story.agent.delete()
    for _ in range(2):
        assert "nothing was cut" in story.run("rebuild-index")
        assert pages(story.build()) == story.before


def test_a_transcript_stays_when_its_day_was_cut_while_the_ledger_was_lost(daybook, home):
    story = Story(daybook, home, TRANSCRIPTS)
    story.lose("ledger")
    story.cut()
    for _ in range(2):
        path = f"sessions/{ID}/{MAY_17}.html"
        assert story.build().files()[path] == story.before[path]


@pytest.mark.parametrize("losses", ["ledger private", "newer-ledger private", "ledger manifest"])
def test_a_lost_agents_figures_and_transcript_stay_though_its_sessions_log_exists(daybook, home, losses):
    story = Story(daybook, home, TRANSCRIPTS)
    whole = figures(story.build(), MAY_16)
    story.lose(losses)
    story.agent.delete()
    for _ in range(2):
        site, path = story.build(), f"sessions/{ID}/agent-a1.{MAY_16}.html"
        assert figures(site, MAY_16) == whole
        assert site.files()[path] == story.before[path]


def test_a_markdown_day_that_an_older_ledger_lacks_stays_without_its_card(daybook, home):
    story = Story(daybook, home, MARKDOWN)
    story.lose("newer-ledger private")
    story.session.delete(), story.agent.delete()
    for _ in range(2):
        path = f"days/{MAY_17}.md"
        assert story.build().files()[path] == story.before[path]


def test_cards_that_the_ledger_took_back_mend_a_site_that_then_loses_its_own(daybook, home):
    story = Story(daybook, home, ())
    story.lose("ledger")
    story.session.delete(), story.agent.delete()
    story.build()
    story.lose("private")
    site = story.build()
    assert pages(site) == story.before
    assert (site.root / f".daybook/cards/{MAY_17}.jsonl").exists()


def test_forget_finds_a_session_that_only_cards_name_in_full(daybook, home):
    story = Story(daybook, home, MARKDOWN)
    story.lose("ledger manifest")
    story.session.delete(), story.agent.delete()
    assert ID in story.run("forget")
    assert traces(story.build(), "quince") == []


def test_a_site_without_its_private_folder_still_catches_up_from_its_last_day(daybook, home):
    last = finished_days_ago(home, "last", 60)
    daybook.build(home)
    shutil.rmtree(daybook.out / ".daybook")
    missed = finished_days_ago(home, "missed", 45)
    assert plain_build(daybook, home).days() == [last, missed]


@pytest.mark.parametrize("losses", ["private", "ledger private"])
def test_a_failed_build_does_not_make_a_site_without_a_manifest_forget_its_days(daybook, home, losses):
    story = Story(daybook, home, ())
    story.lose(losses)
    story.session.delete(), story.agent.delete()
    home.session("new", at="2026-05-18T09:00:00Z").prompt()
    theme = daybook.folder / "theme"
    theme.mkdir()
    (theme / "index.html").write_text("{{ no_such_value }}", "utf-8")
    daybook.build(home, "--day", "2026-05-18", "--theme", theme, code=1)
    assert (daybook.out / ".daybook/unfinished").exists()
    index = daybook.build(home, "--day", "2026-05-18").text("index.html")
    assert [day for day in (MAY_16, MAY_17) if f"days/{day}.html" not in index] == []
