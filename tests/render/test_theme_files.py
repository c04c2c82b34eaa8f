"""Which edits in a theme's folder redraw a site."""

import os

import pytest

from daybook.render.theme_files import theme_digest
from tests.support import DAY

posix = pytest.mark.skipif(os.name != "posix", reason="needs symlinks and pipes")


@pytest.fixture
def theme(tmp_path):
    (tmp_path / "theme").mkdir()
    return tmp_path / "theme"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def counts(theme, path):
    write(path, "first")
    before = theme_digest(theme)
    write(path, "other")
    return theme_digest(theme) != before


@pytest.mark.parametrize("name", ["mine/deep/note.txt", ".shared/note.md", "node_modules/kit/note"])
def test_an_edit_to_an_included_file_redraws_the_site(daybook, home, theme, name):
    home.session().prompt().reply()
    write(theme / "day.md", f"{{% include '{name}' %}}")
    for word in ("first", "other"):
        write(theme / name, word)
        assert daybook.build(home, "--format", "md", "--theme", theme).text(f"days/{DAY}.md").endswith(word)


@pytest.mark.parametrize("name", ["logo.svg", "LICENSE", "parts/more/deep/row.jinja"])
def test_a_file_of_any_depth_and_suffix_counts(theme, name):
    assert counts(theme, theme / name)


def test_a_large_file_counts(theme):
    write(theme / "style.css", "a" * 2**21)
    before = theme_digest(theme)
    write(theme / "style.css", "b" * 2**21)
    os.utime(theme / "style.css", (0, 0))
    assert theme_digest(theme) != before


@pytest.mark.parametrize("name", [".git/index", ".day.md.swp", "node_modules/a/b.js", "site/index.html", "env/lib/a"])
def test_what_tools_keep_in_the_folder_does_not_count(theme, name):
    (theme / "site" / ".daybook").mkdir(parents=True)
    write(theme / "env" / "pyvenv.cfg", "")
    assert not counts(theme, theme / name)


@posix
def test_a_symlinked_folder_counts(theme, tmp_path):
    (theme / "parts").symlink_to(tmp_path / "shared")
    assert counts(theme, tmp_path / "shared" / "row.html")


@posix
def test_pointing_a_symlink_at_another_folder_of_the_theme_counts(theme):
    digests = set()
    for name in ("dark", "light"):
        write(theme / name / "row.html", name)
    for name in ("dark", "light"):
        (theme / "parts").unlink(missing_ok=True)
        (theme / "parts").symlink_to(name)
        digests.add(theme_digest(theme))
    assert len(digests) == 2


@posix
def test_loops_broken_links_pipes_and_the_folders_above_are_passed_over(theme, tmp_path):
    for name, target in {"here": ".", "up": "..", "broken": "absent", "itself": "itself"}.items():
        (theme / name).symlink_to(target)
    os.mkfifo(theme / "pipe")
    assert counts(theme, theme / "day.md")
    assert not counts(theme, tmp_path / "beside.md")
