import pytest

from daybook.readers.claude import scan


@pytest.fixture
def scanned(monkeypatch):
    """The basenames of the files that were read."""
    names, read = [], scan.scan
    monkeypatch.setattr(scan, "scan", lambda home, file, **how: names.append(file.basename) or read(home, file, **how))
    return names
