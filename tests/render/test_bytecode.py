"""The cache of compiled templates changes nothing that is drawn."""

import shutil
import subprocess

import jinja2
import platformdirs
import pytest

from daybook.model.clock import Clock
from daybook.privacy.gate import Privacy
from daybook.render.theme import Theme
from daybook.runtime.cache import CacheFolder
from tests.support import COMMAND, WEEK, files_under


@pytest.fixture
def draw(tmp_path):
    """Draws `page` from a theme of these files, as a new process would."""

    def draw_page(page, files, zone="UTC"):
        (tmp_path / "theme").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "theme" / name).write_text(text, "utf-8")
        return Theme(tmp_path / "theme", Clock(zone), Privacy(), CacheFolder(tmp_path / "cache")).render(page)

    return draw_page


@pytest.fixture
def compiled(monkeypatch):
    names, compile_template = [], jinja2.Environment.compile

    def counted(environment, source, name, *args):
        names.append(name)
        return compile_template(environment, source, name, *args)

    monkeypatch.setattr(jinja2.Environment, "compile", counted)
    return names


@pytest.mark.parametrize(
    "version", ["daybook.render.bytecode.VERSION", "daybook.render.theme._SET_UP", "jinja2.__version__"]
)
def test_a_template_is_compiled_once_for_each_version(draw, compiled, monkeypatch, tmp_path, version):
    assert [draw("a.html", {"a.html": "text"}) for _ in range(2)] == ["text", "text"]
    assert compiled == ["a.html"]
    monkeypatch.setattr(version, "99")
    assert draw("a.html", {}) == "text"
    assert compiled == ["a.html", "a.html"]
    assert len(files_under(tmp_path / "cache")) == 1


def test_a_part_that_html_and_markdown_share_is_escaped_for_each(draw):
    files = {"a.html": "{% include 'part' %}", "a.md": "{% include 'part' %}", "part": "{% set x = '*<' %}{{ x }}"}
    assert (draw("a.html", files), draw("a.md", files)) == ("*&lt;", r"\*\<")


def test_a_constant_time_follows_the_zone(draw):
    files = {"a.html": "{{ 0|time }}"}
    assert (draw("a.html", files), draw("a.html", files, "Asia/Tokyo")) == ("00:00", "09:00")


def test_an_entry_with_any_byte_changed_is_not_run(draw, tmp_path):
    draw("a.html", {"a.html": "the text of the page"})
    (entry,) = (tmp_path / "cache").iterdir()
    whole = entry.read_bytes()
    for at in range(0, len(whole), 11):
        entry.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert draw("a.html", {}) == "the text of the page"


def test_a_filled_damaged_or_unwritable_cache_gives_the_same_site(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def built(name):
        words = ["build", "--source", WEEK, "--day", "2026-05-14", "--out", tmp_path / name]
        subprocess.run([*COMMAND, *words], check=True, capture_output=True)
        return files_under(tmp_path / name)

    first = built("first")
    cache = platformdirs.user_cache_path("daybook", appauthor=False)
    assert len(list(cache.iterdir())) > 10
    assert built("filled") == first
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert built("damaged") == first
    shutil.rmtree(cache)
    cache.write_text("a file in the folder's place")
    assert built("unwritable") == first


def test_a_users_theme_may_hand_a_dict_to_a_macro_that_the_default_theme_has_compiled(draw, tmp_path):
    Theme(None, Clock("UTC"), Privacy(), CacheFolder(tmp_path / "cache")).fill_cache("parts/results.html")
    page = "{% from 'parts/results.html' import commit_tag %}{{ commit_tag({'sha': 'abcdef012', 'url': ''}) }}"
    assert draw("a.html", {"a.html": page}) == '<code class="tag">abcdef0</code>'
