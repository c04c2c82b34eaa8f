"""Errors and notes pass the user's own redaction rules."""

import os
import subprocess

import pytest
from click.testing import CliRunner

from daybook.cli import main
from daybook.options.config import default_config
from tests.support import COMMAND, IS_WINDOWS, native

RULES = '[redact]\nwords = ["heron"]\npatterns = ["ACME-[0-9]+"]\n[aliases]\n"falcon" = "client"\n'
PRIVATE = "heron/ACME-12/falcon"
SHOWN = "[redacted:word]/[redacted:custom]/client"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "daybook.toml").write_text(RULES, "utf-8")
    return tmp_path / "daybook.toml"


@pytest.fixture
def usual_config():
    default_config().parent.mkdir(parents=True)
    default_config().write_text(RULES, "utf-8")


def stderr_of(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 2
    return result.stderr


@pytest.mark.parametrize("flag", ["--day", "--tz", "--theme", "--format", "--jobs", "--no-redact"])
def test_a_wrong_value_is_echoed_under_the_rules(config, flag):
    assert SHOWN in stderr_of("build", flag, PRIVATE, "--config", config)
    assert SHOWN in stderr_of("build", f"--config={config}", flag, PRIVATE)


@pytest.mark.parametrize("words", [["heron"], ["--heron"], ["build", "--heron"], ["build", "heron", "--config"]])
def test_clicks_own_errors_keep_their_form_under_the_usual_config(usual_config, words):
    message = stderr_of(*words)
    assert "Error: " in message
    assert "heron" not in message


def test_a_failure_is_told_under_the_rules(daybook, home, config):
    home.session().prompt()
    assert SHOWN in daybook.run("show", home, PRIVATE, "--config", config, code=1).stderr


def test_a_note_is_told_under_the_rules(daybook, home, config):
    home.session("s1").prompt()
    config.write_text('[redact]\nwords = ["no tasks"]', "utf-8")
    assert daybook.run("tasks", home, "s1", "--config", config).stderr == "This session has [redacted:word].\n"


@pytest.mark.parametrize(
    "text",
    [
        f'tz = "{PRIVATE}"\n{RULES}',
        f'"{PRIVATE}" = 1\n' + RULES.replace('["heron"]', '[1, "heron"]').replace('["ACME', '["(", "ACME'),
        f'{RULES}"{PRIVATE}" = 1',
        f'{RULES}["{PRIVATE}"]\n["{PRIVATE}"]',
    ],
    ids=["wrong value", "some rules wrong", "wrong alias", "not TOML"],
)
def test_a_config_that_is_partly_wrong_still_lends_its_rules(config, text):
    config.write_text(text, "utf-8")
    assert SHOWN in stderr_of("build", "--config", config)


def test_a_broken_pattern_is_not_quoted(config):
    config.write_text('[redact]\npatterns = ["falcon", "(heron"]', "utf-8")
    message = stderr_of("build", "--config", config)
    assert "pattern 2 is not a regular expression" in message
    assert "heron" not in message


def test_a_mistyped_config_name_is_echoed_under_the_usual_config(usual_config):
    assert native(SHOWN) in stderr_of("build", "--config", PRIVATE)


@pytest.mark.skipif(IS_WINDOWS or not os.path.exists("/dev/stdin"), reason="needs a path for a pipe")
def test_a_config_from_a_pipe_lends_its_rules():
    words = [*COMMAND, "build", "--config", "/dev/stdin", "--tz", PRIVATE]
    assert SHOWN in subprocess.run(words, input=RULES, capture_output=True, encoding="utf-8", check=False).stderr


def test_no_arguments_give_the_help_page_with_its_lines():
    assert "\nEvery day:\n" in stderr_of()
