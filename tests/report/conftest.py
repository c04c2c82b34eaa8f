from functools import cache

import pytest

from tests.support import DAY, Daybook


@pytest.fixture
def s(home):
    """The session `s1`, just after its first prompt."""
    return home.session("s1").prompt()


@pytest.fixture
def show(daybook, home):
    return lambda *flags: daybook.json("show", home, "s1", *flags)


@pytest.fixture
def card(daybook, home):
    return lambda day=DAY: daybook.build(home, "--format", "json").day(day)["sessions"][0]


@pytest.fixture(scope="session")
def other_corpus(corpus, tmp_path_factory):
    """The folder of a corpus that lies beside the main one, and its site. That is shared, so only to be read."""

    @cache
    def build(name):
        if not (source := corpus.with_name(name)).is_dir():
            pytest.skip(f"{name} is absent")
        return source, Daybook(tmp_path_factory.mktemp(name)).build(source, "--format", "json", "--strict")

    return build
