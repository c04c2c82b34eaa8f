"""Sessions and two people edit, commit, amend, rebase, squash and revert at random."""

import os
import random
from dataclasses import dataclass
from datetime import timedelta

import pytest

from tests.git.scratch import code, needs_git, stored
from tests.support import Daybook

pytestmark = needs_git


@dataclass
class Piece:
    """One commit, and the truth about it. Each writes a file of its own, so that nothing conflicts."""

    subject: str
    sessions: set
    state: str = "unmerged"


class Team:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.pieces, self.branches, self.landed, self.count = [], {}, [], 0

    def name(self, kind):
        self.count += 1
        return f"{kind}{self.count}"

    def write(self, session, path):
        lines = ["from collections import defaultdict", *code(self.name("part"), self.random.randint(4, 7))]
        self.repo.edit(session, path, lines) if session else self.repo.write(path, lines)
        return {session.id} if session else set()

    def commit(self, session, subject, *options):
        if session and self.random.random() < 0.6:
            self.repo.commit_in(session, subject, *options, quiet=self.random.random() < 0.3)
        else:
            self.repo.commit(subject, *options, by=self.random.choice(["ann", "bob"]))

    def work(self):
        branch = self.random.choice([*self.branches, self.name("topic"), self.name("topic")])
        self.repo.git("switch", *([branch] if branch in self.branches else ["-c", branch, "main"]))
        session = self.repo.session().set(gitBranch=branch) if self.random.random() < 0.7 else None
        for _ in range(self.random.randint(1, 2)):
            path = f"{self.name('folder')}/module.py"
            piece = Piece(f"Add {path}", self.write(session, path))
            self.commit(session, piece.subject)
            if self.random.random() < 0.3:
                self.write(session, path)
                self.commit(session, piece.subject, "--amend")
            self.pieces.append(piece)
            self.branches.setdefault(branch, []).append(piece)

    def rebase(self):
        if self.branches:
            self.repo.git("rebase", "main", self.random.choice(list(self.branches)), by="bob")

    def land(self):
        if not self.branches:
            return
        branch, how = self.random.choice(list(self.branches)), self.random.choice(["merge", "squash", "pick"])
        pieces = self.branches.pop(branch)
        self.repo.git("switch", "main")
        if how == "merge":
            self.repo.git("merge", "--no-ff", branch, by="bob")
        elif how == "squash":
            self.repo.git("merge", "--squash", branch)
            self.repo.commit(f"Land {branch}", by="bob")
        else:
            self.repo.git("cherry-pick", f"main..{branch}", by="bob")
        for piece in pieces:
            piece.state = "merged"
        self.landed.append((self.repo.head(), how, pieces[-1:] if how == "pick" else pieces))

    def revert(self):
        if self.landed:
            sha, how, pieces = self.landed.pop(self.random.randrange(len(self.landed)))
            self.repo.git("switch", "main")
            self.repo.git("revert", *(["-m", "1"] if how == "merge" else []), sha, by="bob")
            for piece in pieces:
                piece.state = "reverted"


@pytest.mark.parametrize("seed", range(int(os.environ.get("DAYBOOK_SEEDS", "2"))))
def test_every_commit_goes_to_its_own_session_once(daybook, home, repo, tmp_path, seed):
    team = Team(repo, seed)
    for _ in range(3):
        steps = team.random.choices([team.work, team.rebase, team.land, team.revert], [3, 2, 4, 1], k=5)
        for step in (team.work, *steps):
            step()
        if team.random.random() < 0.5:
            repo.collect_garbage()
        daily = daybook.build(home, "--git", "--since", (repo.now - timedelta(days=1)).date().isoformat())
        repo.now += timedelta(hours=14)

    found = [(one.subject, id, one.state) for id, findings in stored(daybook).items() for one in findings.commits]
    assert sorted(found) == sorted((one.subject, id, one.state) for one in team.pieces for id in one.sessions)
    assert all(one.counts_here for findings in stored(daybook).values() for one in findings.commits)

    (tmp_path / "once").mkdir()
    once = Daybook(tmp_path / "once")
    pages, at_once = daily.pages(), once.build(home, "--git").pages()
    assert stored(daybook) == stored(once)
    assert [path for path in {*pages, *at_once} if pages.get(path) != at_once.get(path)] == []

    outcomes = once.json("totals", home, "--all", "--git", "--by", "outcome")
    projects = once.json("totals", home, "--all", "--git", "--by", "project")
    assert sum(row["cost_usd"] for row in outcomes) == pytest.approx(sum(row["cost_usd"] for row in projects), abs=1e-3)
    assert {row["outcome"] for row in outcomes} >= {state for _, _, state in found}
