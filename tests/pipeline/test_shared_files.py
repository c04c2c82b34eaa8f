"""A shared file is untrusted: whatever it holds, there is a whole site or a clear warning."""

import codecs
import contextlib
import json
import os
import random
import re

import pytest

from daybook.model.named_json import NewerDataError
from daybook.model.sharing import SIZE_LIMIT
from daybook.pipeline.shared_files import Reading
from tests.support import WEEK, Daybook

SEEDS = int(os.environ.get("DAYBOOK_SEEDS", "2"))
TEXTS = [
    "",
    "main",
    "?",
    "~",
    "/",
    "../../up",
    "javascript:alert(1)",
    "<script>alert(1)</script>",
    "\x1b[2J\n",
    "x" * 3000,
]
NUMBERS = [0, 1, 7, 10**12, 10**13 - 1]


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    ada = Daybook(tmp_path_factory.mktemp("ada"))
    ada.run("share", WEEK, "--all", "--recaps", "--include-prompts", "-o", ada.folder / "ada.daybook")
    return (ada.folder / "ada.daybook").read_bytes()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "ada.daybook"


def rows_of(data):
    return [json.loads(line) for line in data.splitlines()]


def data_of(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def changing(change):
    """Changes the header, or a card with agents."""

    def changed(data):
        rows = rows_of(data)
        change(rows[0], next(row["session"] for row in rows[1:] if len(row["session"].get("agents", ())) > 1))
        return data_of(rows)

    return changed


FLAWS = {
    "empty": (lambda data: b"", "damaged"),
    "other text": (lambda data: b"Dear all,\n" + data, "damaged"),
    "utf-16": (lambda data: data.decode().encode("utf-16"), "damaged"),
    "cut in a line": (lambda data: data[:-40], "damaged"),
    "cut at a line": (lambda data: data_of(rows_of(data)[:-1]), "damaged"),
    "a card twice": (lambda data: data_of([*rows_of(data), rows_of(data)[-1]]), "damaged"),
    "zone": (changing(lambda head, card: head.update(timezone="../nowhere")), "damaged"),
    "out of range": (changing(lambda head, card: head.update(since="2026-05-14")), "damaged"),
    "cycle": (changing(lambda head, card: card["agents"][0].update(parent=card["agents"][0]["id"])), "damaged"),
    "an agent twice": (changing(lambda head, card: card["agents"].append(card["agents"][0])), "damaged"),
    "depth": (changing(lambda head, card: card["agents"][0].update(depth=9)), "damaged"),
    "span": (changing(lambda head, card: card.update(end=9 * 10**12)), "damaged"),
    "portions": (changing(lambda head, card: card["portions"].append(card["portions"][0])), "damaged"),
    "cost": (changing(lambda head, card: card["figures"]["spend"].update(usd=1e6)), "damaged"),
    "figures": (changing(lambda head, card: card.update(tools=[["Bash", 9 * 10**12]])), "damaged"),
    "version": (changing(lambda head, card: head.update(version=2)), "newer"),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_file_is_skipped_and_what_was_read_stays(daybook, good, file, flaw):
    spoil, code = FLAWS[flaw]
    file.write_bytes(good)
    before = daybook.json("list", file, "--all")
    file.write_bytes(spoil(good))
    assert f"shared_file_{code}: ada.daybook was skipped" in daybook.run("digest", file, "--strict", code=1).stderr
    assert daybook.json("list", file, "--all") == before != []


NOVELTIES = {
    "a field of a card": lambda head, card: card.update(mood="fine"),
    "a field deep in a card": lambda head, card: card["agents"][0]["spend"].update(carbon=3),
    "the status of a task": lambda head, card: card.setdefault("task_lists", []).append(
        {"thread": "x", "tasks": [{"id": "1", "subject": "Prune", "status": "snoozed"}]}
    ),
    "a field of the header": lambda head, card: head.update(team="blue"),
    "a word that its row needs": lambda head, card: card.setdefault("open", []).append({"kind": "mood"}),
}


@pytest.mark.parametrize("novelty", NOVELTIES)
def test_what_only_a_newer_daybook_knows_is_left_out_with_a_warning(daybook, good, file, novelty):
    file.write_bytes(good)
    whole = daybook.build(file).day("2026-05-14")["sessions"], daybook.json("totals", file, "--all", "--by", "session")
    daybook.ledger.unlink()
    file.write_bytes(changing(NOVELTIES[novelty])(good))
    for _ in ("read", "remembered"):
        site = daybook.build(file, "--clean")
        assert "shared_file_partly_read: ada.daybook" in site.result.stderr
        assert (site.day("2026-05-14")["sessions"], daybook.json("totals", file, "--all", "--by", "session")) == whole


def test_a_file_that_was_read_in_part_is_read_again_after_an_upgrade(daybook, good, file, monkeypatch):
    def without_titles(kind, value):
        session = {name: item for name, item in value.get("session", {}).items() if name != "stored_title"}
        return {**value, "session": session} if session else value

    file.write_bytes(good)
    with monkeypatch.context() as older:
        older.setattr("daybook.pipeline.shared_files.known_part", without_titles)
        older.setattr("daybook.pipeline.shared_files.code_digest", lambda package: "older")
        before = {row["title"] for row in daybook.json("list", file, "--all")}
    titles = {card["session"].get("stored_title") for card in rows_of(good)[1:]} - {None}
    assert titles.isdisjoint(before)
    assert titles <= {row["title"] for row in daybook.json("list", file, "--all")}
    assert "shared_file" not in daybook.run("digest", file, "--all", "--strict").stderr


def test_an_agent_that_only_a_newer_daybook_reads_keeps_its_name(daybook, good, file):
    file.write_bytes(changing(lambda head, card: card.update(agent="quill"))(good))
    assert "quill" in {row["agent"] for row in daybook.json("totals", file, "--all", "--by", "agent")}


def test_a_mail_programs_changes_do_no_harm(daybook, good, file):
    file.write_bytes(codecs.BOM_UTF8 + good.replace(b"\n", b"\r\n") + b"\r\n")
    assert len(daybook.build(file, "--strict").days()) == len({row["session"]["days"][0] for row in rows_of(good)[1:]})


def test_a_file_over_the_limit_is_not_read(daybook, good, file):
    file.write_bytes(good)
    os.truncate(file, SIZE_LIMIT + 1)
    site = daybook.build(file)
    assert "shared_file_too_large" in site.result.stderr
    assert site.days() == []


def slots(value):
    for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
        yield value, key
        if isinstance(item, dict | list):
            yield from slots(item)


def mutate(card, chance):
    places = list(slots(card))
    holder, key = chance.choice(places)
    old = holder[key]
    if chance.random() < 0.25:
        del holder[key]
    elif isinstance(old, list):
        holder[key] = chance.choice([[], old * 2, old[::-1], old[1:]])
    elif isinstance(old, bool):
        holder[key] = not old
    elif isinstance(old, dict):
        holder[key] = chance.choice([{}, None])
    else:
        other = chance.choice([one[at] for one, at in places if type(one[at]) is type(old)])
        holder[key] = chance.choice([other, chance.choice(TEXTS if isinstance(old, str) else NUMBERS)])


@pytest.mark.parametrize("seed", range(SEEDS))
def test_mutated_cards_are_refused_or_drawn(daybook, good, file, seed):
    """Each card gathers the mutations that are not refused, so that many reach the pages."""
    chance, (head, *cards) = random.Random(seed), rows_of(good)
    header, kept = Reading().header(json.dumps({**head, "cards": 1}).encode()), 0
    for at in list(range(len(cards))) * 12:
        mutant = json.loads(json.dumps(cards[at]))
        mutate(mutant, chance)
        with contextlib.suppress(ValueError, NewerDataError):
            list(Reading().cards(iter([json.dumps(mutant).encode()]), header))
            cards[at], kept = mutant, kept + 1
    assert 0 < kept < len(cards) * 12
    cards = list({(card["session"]["id"], *card["session"]["days"]): card for card in cards}.values())
    file.write_bytes(data_of([{**head, "cards": len(cards)}, *cards]))
    for flags in (["--exclude-project", "larder"], ["--transcripts"]):
        site = daybook.build(file, *flags)
        assert set(re.findall(r"warning: (\w+)", site.result.stderr)) <= {"shared_file_partly_read"}
        assert site.days()
        pages = b"".join(data for path, data in site.files().items() if path.endswith(".html"))
        assert not any(mark in pages for mark in (b"<script>alert", b'href="javascript:', b"\x1b"))
    daybook.run("export", file, "--all", "-o", daybook.folder / "all.html")
    for command, *flags in (["digest"], ["standup"], ["list", "--show-chain"]):
        daybook.run(command, file, "--all", *flags)
    for row in chance.sample(daybook.json("list", file, "--all"), 3):
        for command in ("show", "chain", "tasks"):
            daybook.run(command, file, row["id"], code=None)
