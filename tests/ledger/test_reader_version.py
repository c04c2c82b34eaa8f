"""A reader's version is the one number kept by hand. This fails when a file's facts change and it does not.

After raising it, record the new facts with `python -m tests.ledger.test_reader_version`.
"""

import json
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from daybook.model.keys import digest_of
from daybook.model.layout import fields_of
from daybook.readers import READERS
from tests.logs.copilot import CopilotHome
from tests.logs.opencode import OpenCodeHome
from tests.support import CASES, CODEX, ROOT, WEEK

RECORD = Path(__file__).with_name("reader_versions.json")
HOMES = [WEEK, CODEX, *sorted(CASES.iterdir()), ROOT / "fixtures" / "releases" / "0.1.0" / "claude"]


def by_name(facts):
    """Their order is no part of it: stored facts open under any."""
    named = {}
    for name, field in fields_of(type(facts)).items():
        value = getattr(facts, name)
        named[name] = [sorted(row._asdict().items()) for row in value] if field.row else value
    return sorted(named.items())


def invented_homes(folder):
    """Write the homes that hold databases, which are not kept as fixtures."""
    copilot = CopilotHome(folder / "copilot")
    session = copilot.session().prompt().bash("pytest", "1 failed in 0.1s", code=1).commit("Mend the cart")
    session.spawn("Check the tax")
    session.compact().reply().fork().prompt().reply()
    yield copilot.write()
    for generation in (1, 2):
        with closing(OpenCodeHome(folder / f"opencode-{generation}", generation)) as opencode:
            session = opencode.session().prompt("Mend the cart").shell("pytest", "1 failed in 0.1s", exit=1)
            session.shell("git commit -m Mend", "[main abc1234] Mend").spawn("Check the tax")
            session.reply("Done.").fork().prompt("Go on").reply("Done.")
        yield opencode.root


def content(home, file):
    """A title is listed as a file inside the index that holds it, and a log in a database is known by its home."""
    path = home / file.path
    if home not in HOMES:
        return home.name.encode()
    return (path if path.exists() else path.parent).read_bytes()


def observed(reader):
    """A digest of each file's facts, under its name and content, so that editing a fixture changes no entry."""
    with tempfile.TemporaryDirectory() as folder:
        return {
            f"{file.basename} {zlib.crc32(file.name.encode() + content(home, file)):08x}": digest_of(
                by_name(reader.scan(str(home), file))
            )
            for home in [*HOMES, *invented_homes(Path(folder))]
            if reader.homes_of(home)
            for file in reader.discover(str(home)).files
        }


def changed(recorded, now):
    return [name for name, digest in recorded["facts"].items() if now.get(name, digest) != digest]


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader.name)
def test_facts_do_not_change_while_the_readers_version_stays(reader):
    recorded, now = json.loads(RECORD.read_bytes())[reader.name], observed(reader)
    assert recorded["version"] == reader.version, "record the new facts: see the top of this file"
    assert changed(recorded, now) == [], "raise the reader's version, so that existing logs are read again"
    assert len(now.keys() & recorded["facts"].keys()) * 2 > len(now), "most fixtures are new: record them"


def record():
    records = json.loads(RECORD.read_bytes())
    for reader in READERS:
        old, now = records.get(reader.name), observed(reader)
        if old and old["version"] == reader.version and changed(old, now):
            raise SystemExit(f"the facts of {reader.name} have changed: raise its version first")
        records[reader.name] = {"version": reader.version, "facts": now}
    RECORD.write_text(json.dumps(records, indent=1, sort_keys=True) + "\n", "utf-8")


if __name__ == "__main__":
    record()
