"""`daybook.collect` and `daybook.build`."""

from datetime import UTC, datetime

import pytest

from daybook import build, collect
from daybook.model.errors import UsageError
from tests.support import DAY, Site


def test_a_session_is_one_event_with_exact_counts(home):
    s = home.session("s1", cwd="/home/dev/shop").summary("Fix the cart").prompt()
    s.set(cwd="/home/dev/shop/web").spawn(layout="inline").read("a.py").finish().reply()
    (event,), warnings = collect(home.write(), all=True)
    assert (event.kind, event.ref, event.title, warnings) == ("agent-session", "s1", "Fix the cart", [])
    assert event.project == "/home/dev/shop/web"
    assert (event.start, event.end) == (
        datetime(2026, 5, 17, 9, tzinfo=UTC),
        datetime(2026, 5, 17, 9, 0, 7, tzinfo=UTC),
    )
    assert event.meta == {
        "agent": "claude-code",
        "user_messages": 2,
        "assistant_messages": 2,
        "sidechain_messages": 4,
        "git_branch": "main",
        "cli_version": "2.1.150",
    }


def test_meta_leaves_out_empty_strings_but_not_zeros(home, daybook):
    home.session(branch="", version="").prompt()
    meta = {"agent": "claude-code", "user_messages": 1, "assistant_messages": 0, "sidechain_messages": 0}
    assert collect(home.write(), all=True).events[0].meta == meta
    assert daybook.build(home, "--format", "json").day()["sessions"][0]["meta"] == meta


def test_an_event_covers_the_range_asked_and_no_more(home):
    home.session().prompt().wait(days=1).prompt().wait(days=1).prompt().touch("2026-05-20")
    (event,) = collect(home.write(), since="2026-05-18", tz="Asia/Tokyo").events
    assert (event.meta["user_messages"], event.start.isoformat()) == (2, "2026-05-18T18:00:01+09:00")
    assert collect(home.root, day="2026-05-16").events == []


def test_prompt_text_is_in_an_event_only_on_request_whatever_the_config(home, tmp_path):
    home.session("0123456789").prompt(["quokka " * 30, "second block"])
    (tmp_path / "config.toml").write_text("transcripts = true")
    plain = collect(home.write(), all=True, config=tmp_path / "config.toml")
    assert plain.events[0].title == "claude-code session 01234567"
    assert "quokka" not in repr(plain)
    assert collect(home.root, all=True, include_prompts=True).events[0].title == "quokka " * 17 + "q"


def test_a_title_passes_the_reader_raw_and_reaches_no_output_so(home, daybook):
    secret = "aB3dE6gH9" * 4
    title = f"\x1b[31mRotate\x1b[0m {'ghp' + '_'}{secret}"
    home.session("s1").title(title).prompt()
    assert collect(home.write(), all=True).events[0].title == title
    site = daybook.build(home)
    assert site.day()["sessions"][0]["title"].startswith("Rotate [redacted:")
    assert site.containing(secret) == site.containing("\x1b") == site.containing("[31m") == []
    for words in (["digest", "--all"], ["list", "--all"], ["list", "--all", "--json"], ["show", "s1"]):
        output = daybook.run(words[0], home, *words[1:]).output
        assert ("Rotate" in output, secret in output, "[31m" in output) == (True, False, False)


def test_warnings_come_beside_the_events(home, tmp_path):
    home.session("s1").raw(b"{\n" * 9).prompt()
    events, warnings = collect([home.write(), tmp_path / "laptop"], all=True)
    assert [event.ref for event in events] == ["s1"]
    assert warnings == [
        ("claudecode_dir_missing", "laptop"),
        ("claudecode_malformed_lines", "s1.jsonl"),
    ]


def test_build_writes_what_the_command_writes_and_prints_nothing(home, daybook, tmp_path, capfd):
    home.session().prompt().reply().wait(days=1).reply()
    result = build(tmp_path / "api", source=home.write(), all=True, tz="UTC")
    assert capfd.readouterr() == ("", "")
    assert (result.days, result.sessions, result.warnings) == ([DAY, "2026-05-18"], 1, [])
    assert result.cost_usd == pytest.approx(0.01656)
    assert Site(result.out).files() == daybook.build(home).files()


def test_a_wrong_argument_raises(home):
    with pytest.raises(UsageError, match="'soon' is not a date"):
        collect(home.write(), day="soon")
