"""A file is written whole or not at all."""

import os

import pytest

from daybook.runtime.files import write_atomically
from tests.support import files_under


def test_missing_folders_are_made_and_no_draft_stays(tmp_path):
    folder = tmp_path / "out"
    write_atomically(folder / "days" / "page.html", b"new")
    assert files_under(folder) == {"days/page.html": b"new"}


def test_a_target_whose_name_is_as_long_as_a_name_may_be_is_written(tmp_path):
    write_atomically(tmp_path / ("n" * 255), b"new")
    assert (tmp_path / ("n" * 255)).read_bytes() == b"new"


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch, failure):
    folder, midway = tmp_path / "out", {}
    (folder / "drafts").mkdir(parents=True)
    (folder / "page.html").write_bytes(b"old")

    def fsync(_):
        midway.update(files_under(folder))
        raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(failure):
        write_atomically(folder / "page.html", b"new", drafts=folder / "drafts", is_durable=True)
    assert midway == {"page.html": b"old", f"drafts/draft-{os.getpid()}": b"new"}
    assert files_under(folder) == {"page.html": b"old"}
