"""What a build writes for the search box."""

from daybook.render.search.files import arguments_of
from daybook.render.transcripts.prose import Prose
from tests.searching import REJECTED
from tests.support import DAY


def texts(site, kind):
    ((_, entries),) = arguments_of(site.text(f"sessions/s1/{DAY}.search.js"))[0]
    return [text for own, text, _ in entries if own == kind]


def test_an_answer_is_rendered_once(daybook, home, monkeypatch):
    rendered, render = [], Prose.markdown
    monkeypatch.setattr(Prose, "markdown", lambda self, source: rendered.append(source) or render(self, source))
    home.session("s1").prompt().reply("A **bold** claim")
    site = daybook.build(home, "--transcripts", "--jobs", "1")
    assert (rendered, texts(site, "answer")) == (["A **bold** claim"], ["A bold claim"])


def test_a_long_note_with_a_denial_is_indexed_as_the_page_cuts_it(daybook, home):
    note = "first " + "a " * 3000 + "middle " + "b " * 3000 + "last"
    home.session("s1").prompt().call("Bash", {"command": "rm x"}).result(REJECTED + note, error=True)
    site = daybook.build(home, "--transcripts")
    head, tail = texts(site, "denial")
    assert (head[:7], tail[-6:], "middle" in head + tail) == ("first a", "b last", False)
    assert f"{REJECTED[-15:]}{head}</pre>" in site.text(f"sessions/s1/{DAY}.html")


def test_a_note_with_a_denial_is_conversation(daybook, home):
    home.session("s1").prompt().call("Bash", {"command": "rm x"}).result(REJECTED + "keep the drafts", error=True)
    assert '"note":"keep the drafts"' in daybook.run("replay", home, "s1", "--transcripts").stdout.replace('": ', '":')
    site = daybook.build(home)
    assert [name for name in site.files() if "keep the drafts" in site.text(name)] == []


def test_a_months_filters_follow_a_session_that_grows(daybook, home):
    session = home.session("s1").prompt().reply()
    name = f"search/{DAY[:7]}.js"
    before = daybook.build(home, "--transcripts").text(name)
    session.prompt("A kittiwake").reply()
    after = daybook.build(home, "--transcripts").text(name)
    assert before != after == daybook.build(home, "--transcripts", "--clean").text(name)
