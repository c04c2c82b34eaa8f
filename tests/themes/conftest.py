import pytest

from tests.support import WEEK, Daybook


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    """The sample week with transcripts. Shared between tests, so only to be read."""
    return Daybook(tmp_path_factory.mktemp("week")).build(WEEK, "--transcripts")
