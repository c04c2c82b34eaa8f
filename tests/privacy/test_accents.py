import pytest


@pytest.mark.parametrize(("in_rule", "in_log"), [("\xe9", "e\u0301"), ("e\u0301", "\xe9"), ("e\u0301", "e\u0301")])
def test_an_alias_hides_its_folder_however_the_accent_is_spelled(daybook, home, tmp_path, in_rule, in_log):
    home.session(cwd=f"/srv/lagoon-caf{in_log}").prompt().edit("a.py").reply()
    config = tmp_path / "config.toml"
    config.write_text(f'[aliases]\n"lagoon-caf{in_rule}" = "client-a"\n', "utf-8")

    site = daybook.build(home, "--config", config)

    assert site.containing("client-a")
    assert not site.containing("lagoon")
