import pytest

from tests.git.scratch import Repo


@pytest.fixture
def repo(tmp_path, home):
    return Repo(tmp_path / "shop", home)
