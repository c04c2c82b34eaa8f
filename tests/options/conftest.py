import pytest


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "daybook.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "daybook.toml"

    return write
