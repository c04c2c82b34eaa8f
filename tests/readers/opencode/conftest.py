from contextlib import closing

import pytest

from tests.logs.opencode import OpenCodeHome


@pytest.fixture(params=[1, 2], ids=["1.x", "2.x"])
def opencode(request, tmp_path):
    with closing(OpenCodeHome(tmp_path / "opencode", request.param)) as home:
        yield home
