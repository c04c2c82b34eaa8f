"""The cards that a site keeps, and its manifest, as stored formats."""

import json
from typing import NamedTuple

import pytest

from daybook.model.cards import Card
from daybook.model.named_json import NewerDataError, from_json, to_json
from daybook.site import settings
from tests.support import DAY, WEEK, files_under

CARDS = f".daybook/cards/{DAY}.jsonl"


@pytest.fixture
def logs(home):
    home.session("s1").title("Round tax").prompt("About plums").commit("Fix it", sha="4f2a9c1").reply()
    home.session("s2", cwd="/home/dev/docs").prompt().reply()
    return home


def test_a_card_is_named_gated_json(daybook, logs):
    card = json.loads(daybook.build(logs).text(CARDS).splitlines()[0])

    assert (card["version"], card["folder"]) == (1, "~/shop")
    session = card["session"]
    assert (session["id"], session["days"], session["stored_title"]) == ("s1", [DAY], "Round tax")
    assert session["work"]["commits"][0]["subject"] == "Fix it"
    assert session["figures"]["spend"]["tokens"]["output"] == 200
    assert "prompt" not in session


def test_every_card_of_the_sample_week_is_read_back_as_it_was_written(daybook):
    lines = [
        line
        for path, data in daybook.build(WEEK).files().items()
        if "/cards/" in path
        for line in data.splitlines(True)
    ]

    assert len(lines) > 20
    assert [Card.from_bytes(line).to_bytes() for line in lines] == lines


def test_a_field_can_be_added_anywhere_and_older_data_leaves_it_unknown():
    class Before(NamedTuple):
        prompts: int
        usd: float

    class After(NamedTuple):
        usd: float
        errors: int | None = None
        prompts: int = 0

    assert from_json(After, json.loads(to_json(Before(3, 0.5)))) == After(0.5, None, 3)
    with pytest.raises(NewerDataError):
        from_json(Before, json.loads(to_json(After(0.5, 0, 3))))


@pytest.mark.parametrize("newer", [{"version": 2}, {"mood": "calm"}])
def test_a_card_from_a_newer_daybook_is_refused_and_nothing_changes(daybook, logs, newer):
    site = daybook.build(logs)
    cards = [json.loads(line) | newer for line in site.text(CARDS).splitlines()]
    (site.root / CARDS).write_text("".join(json.dumps(card) + "\n" for card in cards))
    logs.logs[0].prompt()
    before = files_under(site.root)

    assert "newer daybook" in daybook.build(logs, code=1).result.stderr
    assert files_under(site.root) == before


@pytest.mark.parametrize("damage", [lambda _: b"", lambda data: data[:-40], lambda data: b"\0" * len(data)])
def test_damaged_cards_are_made_again_from_the_ledger(daybook, logs, damage):
    before = daybook.build(logs).files()
    (daybook.out / CARDS).write_bytes(damage(before[CARDS]))
    for log in logs.logs:
        log.delete()

    assert daybook.build(logs, "--strict").files() == before


def test_a_change_to_daybooks_code_redraws_the_site_and_warns_of_nothing(daybook, logs, monkeypatch):
    before = daybook.build(logs, "--transcripts").text(f"days/{DAY}.md")
    logs.logs[0].delete()
    (daybook.out / f"days/{DAY}.md").write_text(before.replace("Round", "Older"))
    monkeypatch.setattr(settings, "code_digest", lambda *_: "another")

    site = daybook.build(logs, "--transcripts", "--strict", "--day", "2026-05-20")

    assert site.text(f"days/{DAY}.md") == before
    assert "settings changed" not in site.result.stderr


def test_a_folder_that_an_alias_hides_is_not_on_the_card_and_passes_no_new_filter(daybook, logs):
    config = daybook.folder / "config.toml"
    config.write_text('[aliases]\n"sh*" = "Client"')
    assert daybook.build(logs, "--config", config).containing("shop") == []
    logs.logs[0].delete()
    daybook.ledger.unlink()

    site = daybook.build(logs, "--config", config, "--exclude-project", "shop")
    assert [session["ref"] for session in site.day()["sessions"]] == ["s2"]
    assert "no new filter can test it" in site.result.stderr
    assert [s["project"] for s in daybook.build(logs, "--config", config).day()["sessions"]] == ["Client", "docs"]
