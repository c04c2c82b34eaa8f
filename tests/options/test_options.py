"""Ranges, zones and the config file, and what is said when they are wrong."""

from datetime import date

import platformdirs
import pytest

from daybook.model.clock import Clock
from daybook.options.settings import options_from, settings_from
from tests.support import DAY


@pytest.fixture(autouse=True)
def _today(monkeypatch):
    monkeypatch.setattr(Clock, "today", lambda clock: date(2026, 5, 17))


def options(**flags):
    return options_from(settings_from(flags))


def one_line(result):
    (line,) = result.stderr.splitlines()
    assert result.stdout == ""
    return line


@pytest.mark.parametrize(
    ("flags", "bounds"),
    [
        ({}, ("2026-04-18", DAY)),
        ({"day": "today"}, (DAY, DAY)),
        ({"day": "Yesterday"}, ("2026-05-16", "2026-05-16")),
        ({"day": "2026-5-3"}, ("2026-05-03", "2026-05-03")),
        ({"day": date(2026, 5, 3)}, ("2026-05-03", "2026-05-03")),
        ({"since": "7d"}, ("2026-05-10", "")),
        ({"until": "2026-01-31"}, ("", "2026-01-31")),
        ({"all": True}, ("", "")),
    ],
)
def test_a_range_is_read_as_people_type_it(flags, bounds):
    assert options(**flags).range == bounds


def test_both_ends_of_a_range_are_in_it(home, daybook):
    for day in range(14, 19):
        home.session(at=f"2026-05-{day}T12:00").prompt().touch("2026-05-19")
    assert daybook.build(home, "--since", "2026-05-15", "--until", DAY).days() == ["2026-05-15", "2026-05-16", DAY]


def test_a_digest_defaults_to_today_and_a_list_to_30_days(home, daybook):
    for day in ("04-17", "04-18", "05-17"):
        home.session(day, at=f"2026-{day}T12:00").title(f"Work of {day}").prompt().touch("2026-05-18")
    assert [found["id"] for found in daybook.json("list", home)] == ["04-18", "05-17"]
    digest = daybook.run("digest", home).stdout
    assert ("Work of 05-17" in digest, "Work of 04-18" in digest) == (True, False)


def test_the_zone_is_the_machines_unless_one_is_named(monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Asia/Tokyo")
    monkeypatch.delenv("TZ")
    assert (options().zone, options(tz="america/new york").zone) == ("Asia/Tokyo", "America/New_York")


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--day", "2026-02-30"], "--day: '2026-02-30'"),
        (["--since", "05/06/2026"], "--since: '05/06/2026'"),
        (["--until", ""], "--until: ''"),
        (["--since", "2026-05-18", "--until", DAY], "2026-05-18 is after"),
        (["--day", DAY, "--all"], "--day, --all"),
        (["--tz", "Mars/Olympus"], "Mars/Olympus"),
        (["--tz", "Europe"], "'Europe'"),
        (["--format", "html,pdf"], "'pdf'"),
        (["--images"], "--transcripts"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--config", "~no-such-user/absent.toml"], "absent.toml"),
    ],
)
def test_a_wrong_flag_is_named_in_one_line_and_nothing_is_written(home, daybook, flags, named):
    assert named in one_line(daybook.build(home, *flags, code=2).result)
    assert not daybook.out.exists()
    assert not daybook.ledger.exists()


@pytest.mark.parametrize("out", ["claude/projects/report", "report", "report/below"])
def test_a_wrong_output_folder_is_named_in_one_line(home, daybook, tmp_path, out):
    (tmp_path / "report").write_text("a file")
    result = daybook.run("build", home, "--out", tmp_path / out, code=None)
    assert result.exit_code in (1, 2)
    assert out.rpartition("/")[2] in one_line(result)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("transcript = true", "unknown key 'transcript'; did you mean 'transcripts'?"),
        ('transcripts = "no"', "'transcripts' must be true or false"),
        ("jobs = 0", "'jobs'"),
        ("source = [1]", "'source'"),
        ('tz = "Mars/Olympus"', "'tz': 'Mars/Olympus'"),
        ('since = "last week"', "'since': 'last week'"),
        ("[redact]\nword = []", "'redact.word'"),
        ('[redact]\npatterns = ["("]', "'redact.patterns'"),
        ("[prices.mine]\ninput = 1", "'prices.mine.output'"),
        ("[prices.mine]\ninput = nan\noutput = 1", "'prices.mine.input'"),
        ('exclude_project = "a"\nexclude-project = "b"', "'exclude-project' is set twice"),
        ("\ntz = UTC", "line 2"),
        *((f"[clients.a]\nhourly_rate = {rate}\n", "a bare number") for rate in ("120,50", "$120", "120 €", "9 EUR")),
        *(
            (text, "put a name with")
            for text in ("[plans]\nClaude Code = 1", "[clients.Acme GmbH]", "[clients.Müller]")
        ),
        *((text, "text in straight quotes") for text in ("tz = UTC\r\n", "project = [shop]", "tz = “UTC”")),
        *((f"git = {word}", "true or false, in lower case") for word in ("True", "yes")),
        ('tz = "UTC"'.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_wrong_config_is_named_in_one_line(home, daybook, config, text, named):
    line = one_line(daybook.build(home, "--config", config(text), code=2).result)
    assert "daybook.toml" in line
    assert named in line


@pytest.mark.parametrize("url", ["https://example.com/a/b.git", "git@example.com:a/b.git"])
def test_a_repository_is_not_named_by_its_url(home, daybook, config, url):
    for flags in (("--repo", url), ("--config", config(f'repo = "{url}"'))):
        assert "takes a folder and no URL" in daybook.build(home, *flags, code=2).result.stderr


def test_a_plan_may_bear_the_products_name(config):
    plans = options(config=config('[plans]\n"Copilot CLI" = 10\nClaudeCode = 200')).plans
    assert plans == (("claude-code", 200), ("copilot", 10))


def test_the_users_config_is_read_unasked():
    folder = platformdirs.user_config_path("daybook", appauthor=False, ensure_exists=True)
    (folder / "config.toml").write_bytes(b'\xef\xbb\xbftz = "Asia/Tokyo"\r\nsince = 2026-05-01\r\n')
    assert (options().zone, options().range) == ("Asia/Tokyo", ("2026-05-01", ""))


def test_flags_win_over_the_config(config):
    path = config('tz = "Asia/Tokyo"\nsince = "3d"\nproject = "a"\ntranscripts = true\nimages = true\nno-redact = true')
    alone = options(config=path)
    assert (alone.projects, alone.privacy.images, alone.privacy.redact) == (("a",), True, False)
    with pytest.warns(UserWarning, match="--project replaces"):
        flagged = options(config=path, tz="UTC", day=DAY, project=["b"], include_prompts=False, no_redact=False)
    assert (flagged.zone, flagged.range, flagged.projects) == ("UTC", (DAY, DAY), ("b",))
    assert (flagged.privacy.prompts, flagged.privacy.transcripts, flagged.privacy.redact) == (False, False, True)


def test_paths_in_a_config_start_from_its_folder(config, tmp_path):
    found = options(config=config('source = ["ann=logs"]\nledger = "kept.sqlite"'))
    assert (found.sources, found.ledger) == (
        ((str(tmp_path / "logs"), "claude-code", "ann", False),),
        tmp_path / "kept.sqlite",
    )


def test_an_empty_range_says_when_the_nearest_activity_was(home, daybook):
    assert "No activity found." in daybook.run("list", home).stderr
    for day in ("2026-05-01", "2026-05-12"):
        home.session(at=f"{day}T12:00").prompt().touch(f"{day}T13:00")
    daybook.run("list", home, "--all")
    assert "the nearest was on 2026-05-12." in daybook.run("digest", home, "--day", "2026-05-09").stderr
    assert "No activity in the chosen projects." in daybook.run("list", home, "--project", "other").stderr
    home.session(at="2026-05-14T12:00").prompt().touch("2026-05-14T13:00")
    assert "the nearest log was last written on 2026-05-14." in daybook.run("digest", home).stderr


def test_a_source_that_is_some_other_file_is_told_what_a_source_must_be(daybook, tmp_path):
    (tmp_path / "events.jsonl").write_text("{}\n")
    said = daybook.run("list", tmp_path / "events.jsonl").stderr
    assert "events.jsonl is not a file that `share` wrote; for an agent's logs, name their folder" in said
