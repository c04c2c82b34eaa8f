"""Damaged and oversized logs give the figures of the lines that are whole."""

import tracemalloc

import pytest

from daybook.readers import lines
from tests.logs import OMIT
from tests.logs.log import encode

JSON = ("--format", "json")
BOM = b"\xef\xbb\xbf"


def messages(site):
    totals = site.day()["totals"]
    return totals["user_messages"], totals["assistant_messages"]


def test_a_last_line_cut_short_is_ignored_and_read_whole_next_time(home, daybook):
    s = home.session("s1").prompt().reply()
    line = encode(s.records.pop()) + b"\n"
    site = daybook.build(s.raw(line[:90]).home, *JSON, "--strict")
    assert messages(site) == (1, 0)
    assert site.session("s1")["skipped_lines"] == 0
    assert messages(daybook.build(s.raw(line[90:]).home, *JSON)) == (1, 1)


def test_a_whole_last_line_counts_without_its_line_end(home, daybook):
    s = home.session().prompt().reply()
    s.raw(encode(s.records.pop()))
    assert messages(daybook.build(home, *JSON)) == (1, 1)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (rb"a\udcb2b", "a\ufffdb"),
        (rb"a\uD83Db", "a\ufffdb"),
        (b"a\xffb", "a\ufffdb"),
        (rb"\ud83d\ude00 \ud83d", "\U0001f600 \ufffd"),
        (rb"\\udcb2 \udcb2", "\\udcb2 \ufffd"),
    ],
)
def test_text_that_is_not_unicode_gets_a_replacement_character(home, daybook, written, read):
    s = home.session().prompt("TEXT")
    s.raw(encode(s.records.pop()).replace(b"TEXT", written) + b"\n").reply()
    site = daybook.build(home, *JSON, "--include-prompts")
    assert messages(site) == (1, 1)
    assert site.day()["sessions"][0]["title"] == read


@pytest.mark.parametrize("damage", [lambda line: b"\0" * 64 + line, lambda line: line + line, lambda line: b"[1]"])
def test_a_malformed_line_is_counted_as_such_and_its_neighbours_stand(home, daybook, damage):
    s = home.session("s1").prompt().reply()
    s.raw(damage(encode(s.records.pop())) + b"\n").prompt().reply()
    site = daybook.build(home, *JSON)
    assert messages(site) == (2, 1)
    assert site.session("s1")["skipped_lines"] == 1


def test_the_sessions_page_says_how_many_lines_were_skipped(home, daybook):
    home.session("s1").prompt().raw(b"{\n")
    assert "1 line" in daybook.build(home, "--strict").page("s1").read_text("utf-8")


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: BOM + data,
        lambda data: BOM + b"\n" + data.replace(b"\n", b"\n\n \t\r\n"),
        lambda data: data.replace(b"Done.", "Do\u2028n\u2029e\x85.".encode()),
    ],
    ids=["crlf", "bom", "blank lines", "unicode line separators"],
)
def test_other_spellings_of_a_file_give_the_same_report(home, daybook, respell):
    s = home.session().title("Fix the cart").prompt().commit().reply("Done.")
    clean = daybook.build(home, *JSON).day()
    s.path.write_bytes(respell(s.path.read_bytes()))
    site = daybook.build(home.root, *JSON)
    assert (site.day(), site.session("")["skipped_lines"]) == (clean, 0)


@pytest.mark.parametrize("wrong", [None, 7, [None, 3]])
def test_a_field_of_the_wrong_type_is_absent_and_its_record_counts(home, daybook, wrong):
    s = home.session("s1").prompt(origin=wrong, forkedFrom=wrong, cwd=wrong, gitBranch=wrong, sessionId=wrong)
    s.prompt(message=wrong).prompt(uuid=wrong, parentUuid=wrong, timestamp=wrong)
    s.reply(message={"usage": wrong}).reply(message={"content": wrong, "usage": {"cache_creation": wrong}})
    s.call("Edit").result(wrong, data=wrong).title(wrong)
    site = daybook.build(home, "--transcripts")
    (card,) = site.day()["sessions"]
    assert messages(site) == (4, 3)
    assert (card["ref"], card["project"], card["title"]) == ("s1", "shop", "Please look into this.")
    assert card["tokens"] == {"input": 20, "output": 200, "cache_write": 2000, "cache_read": 20000}


@pytest.mark.parametrize("wrong", [None, "100", True, -5, 1e30, [100]])
def test_a_token_count_that_is_no_count_is_left_out(home, daybook, wrong):
    home.session().reply(output=wrong)
    tokens = daybook.build(home, *JSON).day()["totals"]["tokens"]
    assert tokens == {"input": 10, "output": 0, "cache_write": 1000, "cache_read": 10000}


@pytest.mark.parametrize("stamp", [OMIT, "soon", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z"])
def test_a_record_with_no_usable_time_takes_its_neighbours(home, daybook, stamp):
    home.session().prompt(timestamp=stamp).reply().prompt(timestamp=stamp)
    site = daybook.build(home, *JSON)
    assert (site.days(), messages(site)) == (["2026-05-17"], (2, 1))


def test_history_appended_twice_counts_once(home, daybook):
    s = home.session().prompt().edit().reply()
    s.records *= 2
    site = daybook.build(home, *JSON)
    (card,) = site.day()["sessions"]
    assert messages(site) == (2, 2)
    assert (card["prompts"], card["tool_calls"], card["tokens"]["output"]) == (1, 1, 200)
    assert card["work"]["files"] == [{"path": "app.py", "added": 1, "removed": 1}]


@pytest.mark.parametrize(("sidechain", "counts"), [(False, (1, 1)), (True, (0, 0))])
def test_a_cycle_of_parents_ends(home, daybook, sidechain, counts):
    s = home.session().set(isSidechain=sidechain)
    s.prompt(uuid="a", parentUuid="b").reply(uuid="b", parentUuid="a")
    site = daybook.build(home, "--transcripts")
    assert (messages(site), site.day()["totals"]["tokens"]["output"]) == (counts, 100)


def test_unknown_record_types_are_ignored(home, daybook):
    s = home.session().prompt().reply()
    plain = daybook.build(home, *JSON).day()
    for kind in ("hologram", "last-prompt", "api-request", "progress", None):
        s.at("2026-05-18T09:00:00Z").record(kind, message=s.last_assistant["message"] | {"id": "msg_other"})
    site = daybook.build(home, *JSON, "--strict")
    assert (site.days(), site.day()) == (["2026-05-17"], plain)


@pytest.mark.parametrize(("good", "bad", "warns"), [(7, 3, True), (8, 2, False), (4, 5, False)])
def test_over_a_fifth_of_ten_lines_or_more_malformed_is_a_warning(home, daybook, good, bad, warns):
    s = home.session("s1").raw(b"{not json\n" * bad)
    for _ in range(good):
        s.prompt()
    site = daybook.build(home, *JSON, "--strict", code=int(warns))
    assert messages(site) == (good, 0)
    assert site.day()["warnings"] == ([{"code": "claudecode_malformed_lines", "file": "s1.jsonl"}] if warns else [])
    assert ("s1.jsonl" in site.result.stderr) == warns
    assert "-home-dev-shop" not in site.result.stderr


def test_a_line_of_15_mb_counts(home, daybook):
    home.session().prompt().bash("cat dump", "x" * 15_000_000, data=OMIT).reply()
    assert messages(daybook.build(home, *JSON, "--strict")) == (2, 2)


@pytest.mark.parametrize("size", [63, 64, 65, 128, 129])
def test_lines_around_the_size_of_a_read_are_whole(tmp_path, monkeypatch, size):
    monkeypatch.setattr(lines, "_CHUNK", 64)
    record = {"a": "x" * (size - len('{"a":""}\n'))}
    (tmp_path / "log").write_bytes(b"\n".join([encode(record)] * 3))
    assert list(lines.Lines(str(tmp_path / "log"))) == [record] * 3


def test_memory_does_not_grow_with_a_logs_text(home, daybook):
    s = home.session().prompt()
    daybook.run("list", home, "--all")  # so that imports are not measured
    for _ in range(200):
        s.create("data.txt", "x" * 50_000)
    home.write()
    tracemalloc.start()
    try:
        (listed,) = daybook.json("list", home.root, "--all", "--jobs", "1")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert listed["messages"] == 401
    assert peak < 4_000_000 < 20_000_000 < s.path.stat().st_size


def test_400_agents_all_count(home, daybook):
    s = home.session().prompt()
    for number in range(400):
        s.spawn(f"Part {number}").finish()
    totals = daybook.build(home, *JSON).day()["totals"]
    assert (totals["sessions"], totals["sidechain_messages"], totals["tokens"]["output"]) == (1, 800, 80_000)
