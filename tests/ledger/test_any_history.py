"""Whatever happens to the logs and the ledger between builds, nothing counts twice and nothing is lost.

DAYBOOK_SEEDS=200 tries more histories than the usual few.
"""

import json
import os
import random
from collections import Counter

import pytest

from tests.logs import Home
from tests.support import Daybook, files_under

SEEDS = range(int(os.environ.get("DAYBOOK_SEEDS", "2")))


def invent(rng, root, *, calls_grow):
    """The final content of each file of a home. With `calls_grow`, a call's later record has more output tokens."""
    home, sessions = Home(root), []
    for number in range(rng.randint(3, 6)):
        if sessions and rng.random() < 0.6:
            style = rng.choice(["sdk", "first", "boundary", "copy", "continued"])
            session = rng.choice(sessions).wait(minutes=1).fork(f"s{number}", style=style)
        else:
            session = home.session(f"s{number}", cwd=rng.choice(["/srv/shop", "/opt/shop", "/srv/docs"]))
        sessions.append(session)
        for _ in range(rng.randint(1, 4)):
            session.wait(hours=rng.choice([0, 1, 9])).prompt()
            match rng.randrange(6):
                case 0:
                    output = rng.randint(4, 999)
                    session.think("Hm.", output=3 if calls_grow else output).reply(same_message=True, output=output)
                case 1:
                    layout, inherit = rng.choice([("subagents", "copy"), ("subagents", None), ("beside", None)])
                    session.spawn(f"Job {rng.random()}", layout=layout, inherit=inherit).commit().finish()
                case 2:
                    session.task_create(f"Task {rng.random()}")
                    session.task_files()
                case 3:
                    session.title(f"Title {rng.random()}").deny()
                case 4:
                    session.workflow().agent("Step").edit().finish().finish()
                case 5:
                    session.reply(output=rng.randint(1, 999))
    return files_under(home.write())


class Disk:
    """A user's ledger, and a Claude home whose files grow towards their final content, move, are cut and vanish."""

    def __init__(self, rng, root, final, daybook, patch):
        self.rng, self.root, self.final, self.daybook, self.patch = rng, root, final, daybook, patch
        self.places = {name: root / name for name in final}  # of the files that have not been deleted
        self.sizes = dict.fromkeys(final, 0)
        self.seen = {}  # by uuid, each record that a build could have read
        self.backups = []  # the ledger after each build
        (root / "projects").mkdir(parents=True)
        self.log_in()

    def log_in(self):
        for name in ("HOME", "USERPROFILE"):
            self.patch.setenv(name, str(self.root.parent))
        self.patch.setenv("CLAUDE_CONFIG_DIR", str(self.root))

    def append(self):
        for name in self.rng.sample(list(self.places), min(3, len(self.places))):
            whole = len(self.final[name])
            self.grow(name, self.rng.choice([whole, self.rng.randint(self.sizes[name], whole)]))

    def grow(self, name, size):
        self.places[name].parent.mkdir(parents=True, exist_ok=True)
        with self.places[name].open("ab") as stream:
            stream.write(self.final[name][self.sizes[name] : size])
        self.sizes[name] = size

    def move(self):
        """One session's files, to another project's folder. One may leave a hard link behind."""
        session, slug = f"s{self.rng.randrange(6)}", f"slug{self.rng.randrange(3)}"
        for name, place in self.places.items():
            if name.startswith("projects/") and (rest := name.split("/", 2)[2]).startswith(session):
                target = self.places[name] = self.root / "projects" / slug / rest
                if place.exists() and place != target:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    if not target.exists():
                        target.hardlink_to(place)
                    if self.rng.random() < 0.8:
                        place.unlink()

    def delete(self):
        if len(self.places) > 1:
            self.places.pop(self.rng.choice(list(self.places))).unlink(missing_ok=True)

    def move_home(self):
        """The user has a new name, and sometimes the old logs stay behind."""
        old, self.root = self.root, self.root.parent.with_name(f"user{self.rng.getrandbits(32)}") / ".claude"
        self.root.parent.mkdir()
        old.rename(self.root)
        self.places = {name: self.root / place.relative_to(old) for name, place in self.places.items()}
        self.log_in()
        if self.rng.random() < 0.3:
            for name in [name for name in self.places if self.sizes[name]]:
                self.places.pop(name).unlink(missing_ok=True)

    def some_log(self):
        logs = [n for n, place in self.places.items() if n.endswith(".jsonl") and self.sizes[n] and place.exists()]
        return self.rng.choice(logs) if logs else None

    def restart(self, name, size):
        self.places[name].unlink(missing_ok=True)
        self.sizes[name] = 0
        self.grow(name, size)

    def rewrite(self):
        """A log is replaced by an older copy, and grows again from there."""
        if name := self.some_log():
            self.restart(name, self.rng.randint(0, self.sizes[name]))

    def accept(self):
        """The same, and the user accepts the log as it now is."""
        if name := self.some_log():
            self.restart(name, self.rng.randint(0, self.sizes[name]))
            session = json.loads(self.final[name].splitlines()[0]).get("sessionId") or name.split("/")[2]
            result = self.daybook.run("rebuild-index", self.root, session, code=None)
            assert result.exit_code == 0 or "no session" in result.stderr, result.stderr  # cut before it was ever read
            self.seen.clear()

    def cut(self):
        """A log loses all that it had. It goes on with later lines only, or not at all."""
        if not (name := self.some_log()):
            return
        place, size = self.places[name], self.sizes[name]
        how = self.rng.choice(["emptied", "zero-filled", "set aside"])
        if how == "set aside":
            place.rename(place.with_name(f"{place.name}.superseded-{self.rng.getrandbits(40)}"))
        else:
            place.write_bytes(bytes(size) + b"\n" if how == "zero-filled" else b"")
        self.sizes[name] = self.final[name].index(b"\n", size - 1) + 1
        if self.rng.random() < 0.5:
            del self.places[name]

    def lose_ledger(self):
        self.daybook.ledger.unlink(missing_ok=True)

    def restore_ledger(self):
        if self.backups:
            self.daybook.ledger.write_bytes(self.rng.choice(self.backups))

    def look(self):
        for path in self.root.glob("projects/**/*.jsonl"):
            for line in path.read_bytes().splitlines():
                try:
                    record = json.loads(line)
                except ValueError:
                    continue
                if record["type"] in ("user", "assistant") and "forkedFrom" not in record:
                    self.seen[record["uuid"]] = record

    def expected(self):
        """Messages, tool calls and output tokens by day, worked out from the records alone."""
        days, calls = {}, {}
        for record in sorted(self.seen.values(), key=lambda record: record["timestamp"]):
            day, message = days.setdefault(record["timestamp"][:10], Counter()), record["message"]
            day["messages"] += 1
            if record["type"] == "assistant":
                day["tool_calls"] += sum(block["type"] == "tool_use" for block in message["content"])
                first_day, output = calls.get(message["id"], (day, 0))
                calls[message["id"]] = first_day, max(output, message["usage"]["output_tokens"])
        for day, output in calls.values():
            day["output"] += output
        return {date: (day["messages"], day["tool_calls"], day["output"]) for date, day in days.items()}


def figures(site):
    totals = {date: site.day(date)["totals"] for date in site.days()}
    return {
        date: (
            sum(n for key, n in day.items() if key.endswith("_messages")),
            day["tool_calls"],
            day["tokens"]["output"],
        )
        for date, day in totals.items()
    }


@pytest.fixture
def live(tmp_path, monkeypatch):
    def history(seed, flags, *others):
        """Yields the disk and the site after each build."""
        rng, daybook = random.Random(seed), Daybook(tmp_path / "daily")
        # A card has sums and not calls, so a call that was half written when the card was made stays as it then was.
        final = invent(rng, tmp_path / "final", calls_grow=not {"lose_ledger", "restore_ledger"} & set(others))
        disk = Disk(rng, tmp_path / "user" / ".claude", final, daybook, monkeypatch)
        for is_last in [False] * 4 + [True]:
            for change in rng.choices(["append", "append", *others], k=rng.randint(2, 8)):
                getattr(disk, change)()
            for name in disk.places if is_last else ():
                disk.grow(name, len(disk.final[name]))
            disk.look()
            if rng.random() < 0.3:
                zone = rng.choice(["UTC", "Asia/Tokyo"])
                daybook.run(rng.choice(["rebuild-index", "list"]), disk.root, "--tz", zone)
            site = daybook.build(disk.root, *flags)
            disk.backups.append(daybook.ledger.read_bytes())
            yield disk, site

    return history


@pytest.mark.parametrize("change", ["move", "accept"])
@pytest.mark.parametrize("seed", SEEDS)
def test_with_nothing_archived_the_site_equals_a_cold_build(tmp_path, live, seed, change):
    flags = ["--transcripts"] * (seed % 2)
    for step, (disk, site) in enumerate(live(seed, flags, change)):
        assert figures(site) == disk.expected()
        assert site.files() == Daybook(tmp_path / f"cold{step}").build(disk.root, *flags).files()


MISHAPS = {
    "deletions": ["move", "delete"],
    "older copies": ["rewrite"],
    "cuts": ["cut", "rewrite", "move"],
    "a moved home": ["move_home", "delete"],
    "lost ledgers": ["lose_ledger", "delete"],
    "restored ledgers": ["restore_ledger", "delete"],
    "everything": ["append", "move", "delete", "rewrite", "cut", "move_home", "lose_ledger", "restore_ledger"],
}


@pytest.mark.parametrize("mishaps", MISHAPS)
@pytest.mark.parametrize("seed", SEEDS)
def test_every_record_that_a_build_saw_counts_once(tmp_path, live, seed, mishaps):
    flags = ["--transcripts"] * (seed % 2)
    for disk, site in live(seed, flags, *MISHAPS[mishaps]):
        assert figures(site) == disk.expected()
    disk.daybook.out = tmp_path / "empty"
    afresh = disk.daybook.build(disk.root, *flags)
    assert files_under(afresh.root / "data") == files_under(site.root / "data")
