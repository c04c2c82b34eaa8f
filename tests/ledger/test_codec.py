"""Stored facts open under a `Facts` whose fields have changed. Each test edits the source of the real one."""

import inspect
import os
import shutil
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path

import pytest

import daybook as package
from daybook.ledger.codec import Codec, decode, encode
from daybook.model import facts as f
from daybook.model.errors import DaybookError
from daybook.model.keys import key_of
from tests.support import COMMAND, Site

NEW_FIELD = "    watermark: int = 0\n", "    watermark: int = 0\n    api_errors: int = 0\n"
NEW_COLUMN = "    fast: int\n", "    batched: int\n    fast: int\n"
NEW_IN_TUPLE = "    cwd: str\n", "    folder: str\n    parents: Sequence[str]\n    cwd: str\n"
SWAPPED_COLUMNS = "fast: int\n    input: int\n    output: int\n", "fast: int\n    output: int\n    input: int\n"
CALLS = "    calls: Rows[Call] = field(default_factory=lambda: Rows(Call))\n"
USAGE = "    usage: Rows[Usage] = field(default_factory=lambda: Rows(Usage))\n"


def edited_source(*edits):
    source = inspect.getsource(f)
    for old, new in edits:
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


def codec_after(*edits):
    names = {"__name__": f.__name__, "Sequence": Sequence}
    exec(edited_source(*edits), names)
    return Codec(names["Facts"])


def sample():
    facts = f.Facts(session="s1", checksum=77, places=[f.Place("/srv/shop", "main", "2.1.150")])
    facts.records.add(11, 5000, f.ASSISTANT, 0, 0)
    facts.usage.add(21, 0, 1, 0, 10, 900, 0, 0, 70, 0, 0, 0)
    facts.usage.add(22, 0, 1, 1, 20, 800, 0, 0, 60, 0, 0, 0)
    facts.calls.add(31, 0, 2, 1)
    return facts


def as_0_1_0_wrote_it():
    line = b'{"session":"s1","places":[["/srv/shop","main","2.1.150"]],"records":40,"usage":160,"calls":32}\n'
    cells = [11, 5000, 2, 0, 0, 21, 0, 1, 0, 10, 900, 0, 0, 70, 0, 22, 0, 1, 1, 20, 800, 0, 0, 60, 0, 31, 0, 2, 1]
    return zlib.compress(line + b"".join(cell.to_bytes(8, "little") for cell in cells))


@pytest.fixture(params=["current", "0.1.0"])
def payload(request):
    return encode(sample())[0] if request.param == "current" else as_0_1_0_wrote_it()


def test_a_new_field_is_unknown_and_an_empty_old_one_is_known(payload):
    facts = codec_after(NEW_FIELD).decode(payload)
    assert (facts.api_errors, facts.knows("api_errors")) == (0, False)
    assert (facts.titles, facts.knows("titles")) == ([], True)


def test_a_new_column_is_unknown_and_the_others_keep_their_values(payload):
    facts = codec_after(NEW_COLUMN).decode(payload)
    assert [(u.batched, u.fast, u.input, u.output) for u in facts.usage] == [(0, 0, 10, 900), (0, 1, 20, 800)]
    assert (facts.knows("usage.batched"), facts.knows("usage.fast"), facts.knows("usage")) == (False, True, True)


def test_a_new_column_takes_its_default(payload):
    facts = codec_after(("    ran: int\n", "    ran: int\n    exit_code: int = -1\n")).decode(payload)
    assert list(facts.calls) == [(31, 0, 2, 1, -1)]


def test_new_fields_of_a_tuple_are_empty_and_unknown(payload):
    facts = codec_after(NEW_IN_TUPLE).decode(payload)
    assert facts.places == [("", (), "/srv/shop", "main", "2.1.150")]
    assert not facts.knows("places.folder")


def test_reordered_fields_and_columns_keep_their_values(payload):
    swapped_tuple = "    cwd: str\n    branch: str\n", "    branch: str\n    cwd: str\n"
    facts = codec_after(SWAPPED_COLUMNS, swapped_tuple, (USAGE + CALLS, CALLS + USAGE)).decode(payload)
    assert [(usage.input, usage.output) for usage in facts.usage] == [(10, 900), (20, 800)]
    assert [(place.cwd, place.branch) for place in facts.places] == [("/srv/shop", "main")]
    assert list(facts.calls) == [(31, 0, 2, 1)]


def test_removed_fields_and_columns_are_passed_over(payload):
    removed = USAGE, "    cwd: str\n", "    flags: int\n", '    session: str = ""\n'
    facts = codec_after(*((line, "") for line in removed)).decode(payload)
    assert list(facts.records) == [(11, 5000, 0, 0)]
    assert list(facts.calls) == [(31, 0, 2, 1)]
    assert facts.places == [("main", "2.1.150")]


def test_a_field_that_comes_back_is_unknown_for_the_time_that_it_was_away(payload):
    without = codec_after((USAGE, ""))
    facts = decode(without.encode(without.decode(payload))[0])
    assert (len(facts.usage), facts.knows("usage"), facts.knows("usage.output")) == (0, False, False)


def test_what_is_unknown_stays_so_when_facts_are_stored_again(payload):
    codec = codec_after(NEW_FIELD, NEW_COLUMN)
    facts = codec.decode(codec.encode(codec.decode(payload))[0])
    assert (facts.knows("api_errors"), facts.knows("usage.batched"), facts.knows("commits")) == (False, False, True)
    assert [usage.output for usage in facts.usage] == [900, 800]


def test_a_zero_that_was_collected_is_known_whatever_the_default():
    codec = codec_after((NEW_FIELD[0], NEW_FIELD[1].replace("api_errors: int = 0", "api_errors: int = -1")))
    facts = codec.decode(encode(sample())[0])
    facts.api_errors, facts.unknown = 0, frozenset()
    again = codec.decode(codec.encode(facts)[0])
    assert (again.api_errors, again.knows("api_errors")) == (0, True)


def test_asking_about_a_misspelled_fact_is_an_error():
    with pytest.raises(ValueError, match=r"usage\.outptu"):
        f.Facts().knows("usage.outptu")


def test_the_checksum_is_stored_but_is_no_part_of_the_digest():
    edited = sample()
    edited.checksum = 78
    payload, digest = encode(edited)
    assert decode(payload).checksum == 78
    assert digest == encode(sample())[1]
    edited.usage.put(0, "output", 901)
    assert digest != encode(edited)[1]
    assert not decode(as_0_1_0_wrote_it()).knows("checksum")


def large_sample():
    facts = sample()
    for number in range(20_000):
        facts.records.add(key_of(str(number)), number, f.USER, 0, 0)
    return facts


def test_tables_of_many_pieces_come_back_whole():
    facts = large_sample()
    decoded = decode(encode(facts)[0])
    for table in ("records", "usage", "calls"):
        assert list(getattr(decoded, table)) == list(getattr(facts, table))


@pytest.mark.parametrize("kept", [0, 40, 100_000, -1])
def test_a_payload_that_was_cut_short_is_damaged(kept):
    with pytest.raises(zlib.error):
        decode(encode(large_sample())[0][:kept])


def test_damage_that_breaks_the_json_is_reported_as_damage():
    uncompressed = zlib.compress(zlib.decompress(encode(large_sample())[0]), 0)
    with pytest.raises(zlib.error):
        decode(uncompressed.replace(b'"session":', b'"session";'))


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
def test_a_failure_between_two_pieces_is_not_reported_as_damage(monkeypatch, failure):
    payload, real = encode(large_sample())[0], zlib.decompressobj

    class FailingOnce:
        def __init__(self):
            self.inner, self.has_failed = real(), False

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def decompress(self, piece, limit):
            if not self.has_failed:
                self.has_failed = True
                raise failure
            return self.inner.decompress(piece, limit)

    monkeypatch.setattr(zlib, "decompressobj", FailingOnce)
    with pytest.raises(failure):
        decode(payload)


def test_a_newer_format_is_refused():
    with pytest.raises(DaybookError, match="newer daybook"):
        decode(zlib.compress(b'{"format":3}\nanything'))


def test_a_daybook_with_other_facts_builds_the_same_day_from_an_archived_log(daybook, home, tmp_path):
    session = home.session("s1").prompt().commit("Fix the cart").reply(output=7)
    before = daybook.build(home).day()
    session.delete().home.write()
    later = shutil.copytree(Path(package.__file__).parent, tmp_path / "later" / "daybook")
    new_on_call = "    tool: int  #", "    failed: int\n    tool: int  #"
    new_on_place = "    cwd: str\n", "    machine: str\n    cwd: str\n"
    source = edited_source(NEW_FIELD, NEW_COLUMN, SWAPPED_COLUMNS, new_on_call, new_on_place)
    (later / "model" / "facts.py").write_text(f"{source}\nprint('edited facts')\n", "utf-8")
    flags = ["--source", home.root, "--ledger", daybook.ledger, "--tz", "UTC", "--all", "--out", tmp_path / "again"]
    environment = {**os.environ, "PYTHONPATH": str(later.parent)}
    done = subprocess.run([*COMMAND, "build", *flags], env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "edited facts"), done.stderr
    assert Site(tmp_path / "again").day() == before
    assert before["totals"]["tokens"]["output"] == 107
