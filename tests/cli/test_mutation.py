"""No damage to a record crashes any command. DAYBOOK_SEEDS=200 tries more than the usual few."""

import json
import os
import random
import shutil

import pytest

from tests.logs.codex import LAYOUTS, CodexHome
from tests.support import CASES, WEEK, files_under

SEEDS = range(int(os.environ.get("DAYBOOK_SEEDS", "2")))
ODD_VALUES = [
    *(None, True, False, 0, -1, 1.5, 1e308, 2**63, 10**30, [], {}, [None], [[]], [{}], ["x"], {"type": []}),
    *("", " ", "x", "main", "../x", "\0", "\udcb2", "9" * 5000, "0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"),
]


def slots(value):
    """Every container and key in a JSON value."""
    if not isinstance(value, dict | list):
        return
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        yield from slots(value[key])


def mutated(rng, line):
    try:
        record = json.loads(line)
    except ValueError:
        return line
    places = list(slots(record))
    if not places or rng.random() < 0.1:
        return line[: rng.randrange(len(line))]
    for holder, key in rng.sample(places, min(len(places), rng.randint(1, 4))):
        other, other_key = rng.choice(places)
        holder[key] = rng.choice([*ODD_VALUES, *[json.loads(json.dumps(other[other_key]))] * 4])
    if rng.random() < 0.4:
        holder, key = rng.choice(places)
        del holder[key]
    return json.dumps(record).encode()


def damaged_home(rng, root):
    """One session of the week and three cases, damaged."""
    for case in rng.sample(sorted(path for path in CASES.iterdir() if path.is_dir()), 3):
        shutil.copytree(case, root, dirs_exist_ok=True)
    chosen = rng.choice(sorted(path.stem for path in WEEK.glob("projects/*/*-*-*.jsonl")))
    share = rng.choice([0.1, 0.5, 1])
    files = files_under(root) | {name: data for name, data in files_under(WEEK).items() if chosen in name}
    damage(rng, root, files, share)


def damaged_codex_home(rng, root):
    """A thread in each layout, with agents and a fork, damaged."""
    codex = CodexHome(root)
    for layout in LAYOUTS:
        t = codex.thread(layout=layout).title("Fix the cart").tier("priority").prompt().think("Hm")
        t.plan({"Mend it": "in_progress"}).run("pytest", "1 failed", code=1).patch().patch("new.py", "").commit()
        t.deny().interrupt().prompt().tool("exec", 'await tools.exec_command({cmd: "git push"})').reply()
        if layout != "bare":
            t.spawn(history="ordinal" if layout == "paginated" else "copy").spawn().finish().finish()
            t.compact().completed("Plan", text="# Mend it").event("error", message="429").fork().prompt().reply()
    damage(rng, root, files_under(codex.write()), rng.choice([0.1, 0.5, 1]))


def damage(rng, root, files, share):
    for name, data in files.items():
        lines = data.split(b"\n") if name.endswith(".jsonl") else [data]
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"\n".join(mutated(rng, line) if rng.random() < share else line for line in lines))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make", [damaged_home, damaged_codex_home], ids=["claude", "codex"])
def test_mutated_records_crash_no_command(daybook, tmp_path, make, seed):
    rng, root = random.Random(seed), tmp_path / "logs"
    make(rng, root)
    zone = "--tz", rng.choice(["UTC", "Pacific/Kiritimati", "America/Adak"])
    site = daybook.build(root, "--transcripts", "--images", *zone)
    assert sum(site.day(date)["totals"]["sessions"] for date in site.days()) > 0
    daybook.run("digest", root, "--all", *zone)
    daybook.run("export", root, "--all", "--transcripts", "-o", tmp_path / "all.html", *zone)
    daybook.run("share", root, "--all", "-o", tmp_path / "ada.daybook", *zone)
    daybook.run("digest", tmp_path / "ada.daybook", "--all", "--strict")
    daybook.run("list", root, "--all", "--show-chain", *zone)
    daybook.run("tasks", root, "--orphans", "--json")
    ids = [json.loads(path.read_bytes())["id"] for path in sorted(site.root.glob("data/sessions/*.json"))]
    for id in rng.sample(ids, min(2, len(ids))):
        for command, *flags in [
            *(["show"], ["show", "--json"], ["chain"], ["chain", "--json"], ["tasks"], ["tasks", "--json"]),
            *(["replay", "--transcripts"], ["resume", "--latest", "--print"]),
        ]:
            # An id may not survive the gate, and a session may have lost the folder to resume in.
            assert daybook.run(command, root, *flags, *zone, "--", id, code=None).exit_code in (0, 1)
    daybook.run("rebuild-index", root)
    assert daybook.run("forget", root, "--", rng.choice(ids), code=None).exit_code in (0, 1)
    daybook.build(root, "--transcripts", "--images", *zone)
