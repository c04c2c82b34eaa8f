"""A setting that cannot do what was meant says so."""

import time
from pathlib import Path

import pytest

from daybook.model.errors import SettingWarning, UsageError
from daybook.options.dates import machine_zone
from daybook.options.settings import options_from, settings_from


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[aliases]\nexclude_project = "acme*"', "above the first [table]"),
        ('[aliases]\nproject = ["acme*"]', "above the first [table]"),
        ('[aliases]\nwords = ["acme"]', "under [redact]"),
        ("[redact]\nstrict = true", "above the first [table]"),
        ('[prices]\ntz = "UTC"', "above the first [table]"),
        ('words = ["acme"]', "under [redact]"),
        ('[redact]\npatterns = ["\\bacme\\b"]', "pattern 1 holds a backspace"),
        ('exclude_project = "C:\\repos"', "single quotes"),
        ('out = "C:\\temp"', "single quotes"),
        ("[redact]\npatterns = ['acme[[:digit:]]']", "POSIX class"),
        ("[redact]\npatterns = ['(?a)(?u)acme']", "not a regular expression"),
        (f"[redact]\npatterns = ['{'(' * 2000}acme{')' * 2000}']", "not a regular expression"),
        ('out = "$NO_SUCH_PLACE/site"', "$NO_SUCH_PLACE, which is not set"),
    ],
    ids=lambda text: text[:30],
)
def test_a_rule_that_cannot_apply_is_refused(home, daybook, config, text, said):
    (line,) = daybook.build(home, "--config", config(text), code=2).result.stderr.splitlines()
    assert said in line
    assert "acme" not in line


@pytest.mark.parametrize(
    ("text", "flags", "said"),
    [
        ('[aliases]\ntheme = "Looks"', [], "renames a folder"),
        ("[redact]\npatterns = ['[[x]acme']", [], "pattern 1 may not mean"),
        ('exclude_project = "$NO_SUCH_PLACE/acme"', [], "not set"),
        ('exclude_project = "acme"', ["--exclude-project", "other"], "replaces the config's exclude_project"),
        ('project = "acme"', ["--project", "other"], "replaces the config's project"),
    ],
)
def test_a_doubtful_rule_warns_once(home, daybook, config, text, flags, said):
    lines = daybook.build(home, "--config", config(text), *flags).result.stderr.splitlines()
    (line,) = [line for line in lines if "warning" in line.lower()]
    assert said in line
    assert "acme" not in line


def test_flags_that_keep_the_configs_limits_are_no_warning(home, daybook, config):
    path = config('project = "*"\nexclude_project = "acme"\n[aliases]\n"*/theme" = "Looks"')
    site = daybook.build(home, "--config", path, "--project", "shop", "--exclude-project", "ac*")
    assert "warning" not in site.result.stderr


@pytest.mark.parametrize("variable", ["$HOME", "${HOME}", "%USERPROFILE%"])
def test_a_config_may_use_variables(config, variable, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(Path.home()))
    text = f"ledger = '{variable}/l'\nsource = 'ann={variable}/logs'\nexclude_project = '{variable}/own'"
    options = options_from(settings_from({"config": config(text)}))
    assert (options.ledger, options.labels) == (Path.home() / "l", {str(Path.home() / "logs"): "ann"})
    assert f"{Path.home()}/own" in options.excluded


def test_a_ledger_in_a_folder_named_like_a_variable_is_kept(config, tmp_path):
    (tmp_path / "$HOME").mkdir()
    with pytest.warns(SettingWarning, match="taken as written"):
        assert settings_from({"config": config("ledger = '$HOME/l'")})["ledger"] == tmp_path / "$HOME/l"


@pytest.fixture
def machine(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the zone is set through TZ")
    with monkeypatch.context() as patch:

        def set_zone(variable, named):
            patch.setenv("TZ", variable)
            patch.setattr("tzlocal.get_localzone_name", lambda: named)
            time.tzset()

        yield set_zone
    time.tzset()


@pytest.mark.parametrize("named", [None, "Etc/UTC"])
@pytest.mark.parametrize("variable", ["JST-9", "GMT0BST,M3.5.0/1,M10.5.0", "Europe/Berln"])
def test_a_zone_with_no_name_is_not_taken_for_utc(machine, variable, named):
    machine(variable, named)
    with pytest.raises(UsageError, match="--tz"):
        machine_zone()


@pytest.mark.parametrize(("variable", "zone"), [("", "UTC"), ("UTC0", "UTC"), (":Japan", "Japan")])
def test_a_zone_that_tzlocal_misses_is_used_where_it_is_certain(machine, variable, zone):
    machine(variable, None)
    assert machine_zone() == zone


@pytest.mark.parametrize(("rate", "is_doubtful"), [("1.200", True), ("1200", False), ("120.50", False)])
def test_a_rate_that_may_have_a_thousands_separator_warns(home, daybook, config, rate, is_doubtful):
    path = config(f'[clients.acme]\nprojects = "shop"\nhourly_rate = {rate}')
    said = daybook.build(home, "--config", path).result.stderr
    assert said.count("write thousands without a separator") == is_doubtful
