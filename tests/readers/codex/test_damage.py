"""Damaged rollouts give the figures of the lines that are whole."""

import pytest

from tests.ledger.support import counts
from tests.logs.codex import LAYOUTS
from tests.logs.log import encode
from tests.support import DAY

JSON = ("--format", "json")


def test_a_last_line_cut_short_is_ignored_and_read_whole_next_time(daybook, codex):
    t = codex.thread().prompt().say("Done.").usage()
    line = encode(t.records.pop()) + b"\n"
    assert counts(daybook.build(t.raw(line[:90]).home, *JSON, "--strict")) == (1, 1, 0)
    assert counts(daybook.build(t.raw(line[90:]).home, *JSON, "--strict")) == (1, 1, 100)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_malformed_lines_are_counted_and_their_neighbours_stand(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt().raw(b"{\n").raw(b"\0\0[1]\n").reply()
    site = daybook.build(codex, *JSON)
    assert (counts(site)[:2], site.session(t.id)["skipped_lines"]) == ((1, 1), 2)


@pytest.mark.parametrize("layout", ["legacy", "paginated"])
def test_a_rollout_without_its_header_still_counts(daybook, codex, layout):
    t = codex.thread(layout=layout).prompt().reply()
    t.records[0] = encode(t.records[0])[:50] + b"\n"
    site = daybook.build(codex, *JSON)
    assert (counts(site), site.session(t.id)["project"]) == ((1, 1, 100), "shop")


def test_an_empty_rollout_and_one_with_only_a_header_are_no_sessions(daybook, codex):
    t = codex.thread().prompt().reply()
    codex.thread().records.clear()
    codex.thread()
    assert [card["ref"] for card in daybook.build(codex, *JSON, "--strict").day()["sessions"]] == [t.id]


def test_other_spellings_of_a_file_give_the_same_report(daybook, codex):
    t = codex.thread().prompt().commit().reply()
    clean = daybook.build(codex, *JSON).day()
    t.path.write_bytes(b"\xef\xbb\xbf" + t.path.read_bytes().replace(b"\n", b"\r\n\n"))
    assert daybook.build(codex.root, *JSON, "--strict").day() == clean


def test_text_that_is_not_unicode_gets_a_replacement_character(daybook, codex):
    t = codex.thread().prompt("a\udcb2b").commit("c\udcb2d").run("echo \udcb2").reply()
    site = daybook.build(codex, "--transcripts")
    assert site.session(t.id)["title"] == "a\ufffdb"
    assert [one["subject"] for one in site.session(t.id)["work"]["commits"]] == ["c\ufffdd"]


@pytest.mark.parametrize("wrong", [None, "100", True, -5, 1e30, [100]])
def test_a_token_count_that_is_no_count_is_left_out(daybook, codex, wrong):
    t = codex.thread().prompt().say("Done.").usage()
    t.records[-1]["payload"]["info"]["last_token_usage"]["output_tokens"] = wrong
    tokens = daybook.build(codex, *JSON).day()["totals"]["tokens"]
    assert tokens == {"input": 1000, "output": 0, "cache_write": 0, "cache_read": 10000}


@pytest.mark.parametrize("stamp", [None, "soon", "9999-12-31T23:59:59Z"])
def test_a_record_with_no_usable_time_takes_its_neighbours(daybook, codex, stamp):
    for record in codex.thread().prompt().reply().prompt().reply().records[3:]:
        record["timestamp"] = stamp
    site = daybook.build(codex, *JSON)
    assert (site.days(), counts(site)) == ([DAY], (2, 2, 200))


@pytest.mark.parametrize("layout", ["legacy", "paginated"])
def test_history_appended_twice_counts_once(daybook, codex, layout):
    codex.thread(layout=layout).prompt().patch().reply().records *= 2
    site = daybook.build(codex, *JSON)
    assert counts(site) == (2, 2, 200)
    assert site.day()["sessions"][0]["work"]["files"] == [{"path": "app.py", "added": 1, "removed": 1}]


def test_unknown_records_are_ignored(daybook, codex):
    t = codex.thread().prompt().reply()
    plain = daybook.build(codex, *JSON).day()
    t.wait(days=1).record("hologram", {"role": "user"}).event("hologram", message="Hello").item("hologram")
    site = daybook.build(codex, *JSON, "--strict")
    assert (site.days(), site.day()) == ([DAY], plain)


def test_agents_that_are_each_others_parent_still_count(daybook, codex):
    pair = [codex.thread().prompt().reply() for _ in range(2)]
    for one, other in (pair, pair[::-1]):
        one.records[0]["payload"]["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": other.id}}}
    assert counts(daybook.build(codex, "--transcripts"))[2] == 200
