"""The shortcuts that make drawing quick change nothing that is drawn."""

import shutil
import subprocess

import platformdirs

from tests.support import COMMAND, ROOT, WEEK, Daybook, files_under


def test_the_default_theme_draws_the_same_when_compiled_as_a_users_would_be(tmp_path):
    copy = shutil.copytree(ROOT / "themes", tmp_path / "theme")
    direct = Daybook(tmp_path / "direct").build(WEEK, "--transcripts").files()
    assert Daybook(tmp_path / "usual").build(WEEK, "--transcripts", "--theme", copy).files() == direct


def test_a_filled_damaged_or_unwritable_cache_gives_the_same_site(tmp_path):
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
