import pytest


def test_a_site_with_html_turns_jekyll_off(daybook, home):
    home.session().prompt().reply()

    assert ".nojekyll" in daybook.build(home).files()
    assert ".nojekyll" not in daybook.build(home, "--format", "md").files()


@pytest.mark.parametrize("replaces_ours", [False, True])
def test_the_users_own_file_is_neither_refused_changed_nor_removed(daybook, home, replaces_ours):
    home.session().prompt().reply()
    marker = daybook.folder / "site" / ".nojekyll"
    if replaces_ours:
        daybook.build(home)
        assert marker.exists()
    marker.parent.mkdir(exist_ok=True)
    marker.write_bytes(b"")

    for flags in (("--format", "md"), (), (), ("--clean",), ("--clean", "--format", "md")):
        assert daybook.build(home, *flags).files()[".nojekyll"] == b""
