"""Tells which sessions made a commit, by their logs, and which wrote it, by the lines of their edits."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from daybook.git.changes import Change, Made
from daybook.git.patches import REMOVED, Patch, marks_of
from daybook.git.repository import GitCommit
from daybook.model.combining import grouped
from daybook.report.work.traces import TracedCommit

_SECOND, _MINUTE, _DAY = 1000, 60_000, 86_400_000
_CLOSE = 2 * _MINUTE  # A commit's date is this near to its record, unless its hooks are slow.
_SLOW = 30 * _MINUTE
_RECENT = 14 * _DAY
_SURE_LINES = 8  # So many lines of one edit do not turn up in a commit by chance.


@dataclass(eq=False)
class Edit:
    """One edit of one file."""

    session: str
    checkout: str
    record: int
    time: int
    path: str
    lines: Sequence[int]


class Share(NamedTuple):
    """What one session wrote of a commit."""

    edits: Sequence[Edit]
    lines: int
    is_enough: bool  # Its lines alone show that it wrote the commit.


def is_same_subject(logged: str, subject: str) -> bool:
    """Return whether a log's subject is that of a commit. A log may have only its start."""
    start, whole = ("".join(text.split()) for text in (logged.removesuffix("…"), subject))
    return bool(start) and (start == whole or (len(start) >= 30 and whole.startswith(start)))


def agrees(logged: TracedCommit, commit: GitCommit) -> bool:
    """Return whether a commit is the logged one, and not another whose hash happens to start alike."""
    return is_same_subject(logged.subject, commit.subject) or abs(commit.committed - logged.time) < _DAY


def place_logged(
    made: Sequence[Made], changes: Sequence[Change], resolved: Mapping[str, str], edits: Sequence[Edit]
) -> list[Change]:
    """Add each logged commit to its change. Return changes for those that git does not have, made from their edits."""
    by_sha = {version.sha: (change, version) for change in changes for version in change.versions}
    by_session, dates = grouped(edits, lambda edit: edit.session), [change.authored for change in changes]
    lost, unplaced = [], []
    chains = list(_amend_chains(made))
    for chain, since in chains:
        known = ((one, by_sha.get(resolved.get(one.commit.sha, ""))) for one in reversed(chain))
        if change := next((found[0] for one, found in known if found and agrees(one.commit, found[1])), None):
            change.made += chain
        else:
            unplaced.append((chain, since))
    for chain, since in unplaced:
        first, last = chain[0], chain[-1]
        own = (edit for edit in by_session.get(first.session, ()) if since < edit.time <= last.commit.time)
        marks = {mark for edit in own for mark in marks_of(edit.path, edit.lines)}
        start = bisect_left(dates, first.commit.time - (_RECENT if first.commit.amends else _SLOW))
        near = changes[start : bisect_left(dates, first.commit.time + _SLOW)]
        if change := _by_subject_and_time(chain, marks, near):
            change.made += chain
        elif first.is_placed:
            lost.append(Change([], Patch({}, sorted(marks)), made=chain))
    for change in changes:
        change.made.sort(key=lambda one: (one.commit.amends, one.commit.time, one.session))
    return lost


def _amend_chains(made: Sequence[Made]) -> Iterator[tuple[list[Made], int]]:
    """Yield each logged commit with its session's amends of it, and the time of the commit before it."""
    for own in grouped(made, lambda one: (one.session, one.checkout)).values():
        chains: list[list[Made]] = []
        for one in own:
            before = chains[-1][-1].commit if chains else None
            branches = {before.branch, one.commit.branch} - {""} if before else set()
            if before and one.commit.amends and len(branches) < 2:
                chains[-1].append(one)
            else:
                chains.append([one])
        yield from zip(chains, [0, *(chain[-1].commit.time for chain in chains)], strict=False)


def _by_subject_and_time(chain: Sequence[Made], marks: set[int], near: Iterable[Change]) -> Change | None:
    """Find a commit that was quiet, or whose logged hash is gone. Two of its subject, date and lines must fit."""
    first, ranked = chain[0].commit, []
    for change in near:
        if not first.amends and any(not one.commit.amends for one in change.made):
            continue
        is_named = any(is_same_subject(one.commit.subject, v.subject) for one in chain for v in change.versions)
        gap = abs(change.authored - first.time)
        has_lines = len(marks & change.marks) * 2 >= min(len(marks), len(change.marks)) > 0
        if first.amends:  # It has the date of the commit that it replaced.
            is_timely = change.authored <= first.time and abs(change.committed - first.time) <= _CLOSE
            fits = is_named and (is_timely or (has_lines and change.committed >= first.time - _CLOSE))
        else:
            is_timely = gap <= _CLOSE
            # A commit with another subject that was made afterwards may be anyone's squash of this one.
            fits = (is_timely or has_lines) if is_named else has_lines and is_timely and change.authored <= first.time
        if fits:
            ranked.append(((not is_named, not has_lines, gap), change))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


class Lines:
    """Gives each line that an edit wrote to the first commit that holds it, and to no later one.

    That is why a commit which moves, copies, squashes or restores a session's code is not that session's.
    """

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._by_name = grouped(edits, lambda edit: edit.path.rpartition("/")[2])
        self._unspent: dict[str, dict[int, list[Edit]]] = {}

    def was_edited(self, path: str) -> bool:
        return any(edit.path.endswith(f"/{path}") for edit in self._by_name.get(path.rpartition("/")[2], ()))

    def take(self, change: Change) -> dict[str, Share]:
        """Return each session's share of a change. Call this for the oldest change first."""
        makers = {one.session for one in change.made}
        won: dict[str, Counter[Edit]] = defaultdict(Counter)
        new: Counter[str] = Counter()
        total = 0
        for path, lines in change.patch.added.items():
            # A line that the commit also removes from this file was only moved or indented.
            fresh = {line for line in lines if change.marks.isdisjoint(marks_of(path, [line], REMOVED))}
            total += len(fresh)
            for line, edit in self._writers(path, lines, change, makers):
                won[edit.session][edit] += 1
                new[edit.session] += line in fresh
        shares = {}
        for session, counts in won.items():
            edits, count = sorted(counts, key=lambda edit: edit.time), new[session]
            if change.authored - edits[-1].time > _RECENT:
                is_enough = count >= 3 and count * 2 >= total
            else:
                is_enough = count > 0 and (count * 2 >= total or (count >= 3 and count * 5 >= total))
            shares[session] = Share(edits, counts.total(), is_enough)
        return shares

    def take_lost(self, change: Change) -> dict[str, Share]:
        """Return the share of a commit that only a log knows: the lines of its session that its squash holds."""
        squash, session = change.successor, change.made[0].session
        counts: Counter[Edit] = Counter()
        for path, lines in squash.patch.added.items():
            unspent = self._lines_of(path)
            for line in unspent.keys() & lines:
                own = [one for one in unspent[line] if one.session == session and one.time <= change.committed]
                if own := [one for one in own if one.path.endswith(f"/{path}")]:
                    counts[own[-1]] += 1
                    unspent[line] = [one for one in unspent[line] if one not in own]
        return {session: Share(sorted(counts, key=lambda edit: edit.time), counts.total(), False)}

    def _writers(self, path: str, lines: Sequence[int], change: Change, makers: set[str]) -> Iterator[tuple[int, Edit]]:
        """Yield the lines of one file that an edit wrote, each with that edit, and spend them."""
        unspent, end = self._lines_of(path), f"/{path}"
        authored, committed = change.authored + _SECOND, change.committed + _SECOND  # Git drops the milliseconds.
        writers = {
            line: [edit for edit in unspent[line] if edit.time < committed and edit.path.endswith(end)]
            for line in unspent.keys() & lines
        }
        # A commit that has only a few lines of a larger edit has them by chance, as it might an import.
        hits = Counter(edit for edits in writers.values() for edit in edits)
        held = {e for e, n in hits.items() if n >= _SURE_LINES or n * 3 >= len(e.lines) or e.session in makers}
        for line, edits in writers.items():
            if edits := [edit for edit in edits if edit in held]:
                writer = next((edit for edit in reversed(edits) if edit.time < authored), edits[0])
                unspent[line] = [one for one in unspent[line] if one not in edits or one.time > writer.time]
                yield line, writer

    def _lines_of(self, path: str) -> dict[int, list[Edit]]:
        """Map each line to the edits that wrote it in a file of this name, oldest first."""
        if (name := path.rpartition("/")[2]) not in self._unspent:
            lines = self._unspent[name] = {}
            for edit in sorted(self._by_name.get(name, ()), key=lambda edit: (edit.time, edit.session)):
                for line in edit.lines:
                    lines.setdefault(line, []).append(edit)
        return self._unspent[name]
