"""Sessions that the real Copilot CLI wrote, against what its scripted server sent. They lie beside DAYBOOK_CORPUS."""

import json
import shutil
from collections import Counter

import pytest

from tests.support import CORPUS, Daybook


@pytest.fixture(params=["corpus-copilot", "corpus-copilot-1.0.78"])
def source(request, tmp_path):
    if not (folder := CORPUS.with_name(request.param)).is_dir():
        pytest.skip("the corpus of Copilot sessions is absent")
    return shutil.copytree(folder, tmp_path / "copilot")


def expected(source):
    return json.loads((source / "expected.json").read_bytes())


def with_agents(source):
    """Yield each expected session, with the rows of itself and its sub-agents."""
    rows = expected(source)["sessions"]
    for row in rows:
        if not row["parent"]:
            yield row, [one for one in rows if one.get("stored_in", one["id"]) == row["id"]]


def tokens_of(rows):
    return {kind: sum(row["tokens"][kind] for row in rows) for kind in rows[0]["tokens"]}


def test_every_session_has_the_expected_figures(source, tmp_path):
    site = Daybook(tmp_path).build(source, "--strict", "--transcripts")
    ((day, totals),) = expected(source)["days_utc"].items()
    cards = {card["ref"]: card for card in site.day(day)["sessions"]}
    assert (site.days(), len(cards)) == ([day], totals["sessions"])
    for row, rows in with_agents(source):
        card, session = cards[row["id"]], site.session(row["id"])
        assert (card["prompts"], card["tokens"]) == (row["prompts"], tokens_of(rows)), row["scenario"]
        assert card["tool_calls"] == sum(one["tool_calls"] for one in rows)
        commits = [(one["sha"][:7], one["subject"]) for one in card["work"]["commits"]]
        assert commits == [(one["sha"][:7], one["subject"]) for one in row["commits"]]
        assert session["parent_session_id"] == row["forked_from"]
        agents = {
            one["id"]: (one["parent"], one["tokens"], one["tool_calls"], one["status"]) for one in session["agents"]
        }
        assert agents == {
            one["id"]: (one["parent"].replace(row["id"], "main"), one["tokens"], one["tool_calls"], "completed")
            for one in rows
            if one["parent"]
        }


def test_without_the_table_only_what_the_events_lack_is_missing(source, tmp_path):
    (source / "session-store.db").unlink()
    site, short = Daybook(tmp_path).build(source, "--format", "json"), set()
    cards = {card["ref"]: card for card in site.day(site.days()[0])["sessions"]}
    for row, rows in with_agents(source):
        assert Counter(cards[row["id"]]["tokens"]) <= Counter(tokens_of(rows))
        if cards[row["id"]]["tokens"] != tokens_of(rows):
            short.add(row["scenario"].split()[0])
    assert short == ({"rewind", "killed", "manual"} if "1.0.78" in expected(source)["program"] else {"rewind"})


def test_only_a_name_that_is_no_prompt_is_a_title(source, tmp_path):
    site = Daybook(tmp_path).build(source, "--format", "json")
    titles = {card["title"] for card in site.day(site.days()[0])["sessions"]}
    assert {title for title in titles if not title.startswith("copilot session ")} == {"Cart naming"}
