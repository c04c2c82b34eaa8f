"""Decides which log each repeated record and API call belongs to, so that it is counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from daybook.model.facts import COPY, NOT_OWN, Usage
from daybook.model.files import LOGS, Claim, StoredFile


def settle(cluster: Sequence[StoredFile]) -> dict[int, Claim]:
    """Return what each log may count, by file id. `cluster` is logs that share ids, and their agents' meta files."""
    logs = _originals_first(cluster)
    owners: dict[int, tuple[int, int]] = {}
    inherited: dict[int, set[int]] = {}
    leaves = {title.leaf for log in logs for title in log.facts.titles if title.leaf}
    seen: set[int] = set()
    for log in logs:
        keys = log.facts.records.column("key")
        inherited[log.id] = seen.intersection(keys)
        seen.update(_claimable(log))
        if leaves:
            for at, key in enumerate(keys):
                if key in leaves:
                    owners.setdefault(key, (log.id, at))
    summaries: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for title in (title for log in logs for title in log.facts.titles if title.leaf in owners):
        log_id, at = owners[title.leaf]
        summaries[log_id].append((at, title.text))
    continued = _continued(logs)
    lost, larger = _settle_usage(logs, inherited)
    return {
        log.id: Claim(
            sorted(inherited[log.id]),
            sorted(lost[log.id]),
            sorted(larger[log.id]),
            [text for _, text in sorted(summaries[log.id])[-1:]],
            "" if log.file.agent else continued.get(log.facts.session, ""),
        )
        for log in logs
    }


def _claimable(log: StoredFile) -> Iterable[int]:
    """Return the keys of a log's records, except those that are marked as copies."""
    keys, flags = log.facts.records.column("key"), log.facts.records.column("flags")
    if max(flags, default=0) < COPY:  # COPY is the highest flag, so no record has it.
        return keys
    return (key for key, flag in zip(keys, flags, strict=True) if not flag & COPY)


def _continued(logs: Iterable[StoredFile]) -> dict[str, str]:
    """Map each session that another's log names as its continuation to that parent."""
    pairs = sorted((log.facts.session, successor) for log in logs for successor in log.facts.continued_in)
    return {successor: parent for parent, successor in pairs if successor != parent}


def _originals_first(cluster: Sequence[StoredFile]) -> list[StoredFile]:
    """Sort the logs so that each comes before those that copied records from it."""
    logs = [stored for stored in cluster if stored.file.kind in LOGS]
    # Logs of one name are one log, moved, linked or cut. They are ranked together against the others.
    same_named: dict[str, list[StoredFile]] = defaultdict(list)
    for log in logs:
        same_named[log.file.name].append(log)
    holders = _holders(same_named.values())
    parents = _continued(logs) | {log.facts.session: fork.parent for log in logs for fork in log.facts.forks}
    sessions = {log.facts.session for log in logs}
    fork_agents = {stored.file.agent for stored in cluster for meta in stored.facts.metas if meta.is_fork}

    def generation(session: str) -> int:
        line = {session}
        while (session := parents.get(session, "")) in sessions and session not in line:
            line.add(session)
        return len(line)

    def rank(group: Sequence[StoredFile]) -> tuple[object, ...]:
        session, file = min(log.facts.session for log in group), group[0].file
        # What is known to be a copy comes last, whatever its times: an agent of its parent, a fork of its ancestor.
        known = bool(file.agent), file.agent in fork_agents, generation(session)
        return known, _own_rank(group, holders), session, file.name

    return [log for group in sorted(same_named.values(), key=rank) for log in _fullest_first(group)]


def _fullest_first(same_named: list[StoredFile]) -> list[StoredFile]:
    """Sort the logs of one name so that a log as it was before a cut comes first, and so keeps its records.

    What is left after the cut may lack a call's result, or its final usage.
    """
    cuts = sorted((log for log in same_named if log.is_cut), key=lambda log: log.id)
    others = [log for log in same_named if not log.is_cut]
    if len(others) > 1:
        holders = _holders([log] for log in others)
        others.sort(key=lambda log: (_own_rank([log], holders), log.facts.session, log.digest, log.is_gone, log.home))
    return cuts + others


def _holders(groups: Iterable[Sequence[StoredFile]]) -> Counter[int]:
    """Count how many of the groups of logs hold each record."""
    return Counter(key for group in groups for key in _keys(group))


def _keys(group: Sequence[StoredFile]) -> set[int]:
    return {key for log in group for key in _claimable(log)}


def _own_rank(group: Sequence[StoredFile], holders: Counter[int]) -> tuple[int, int]:
    """Sort logs that have no record of their own first, shortest first, and the rest by their first own record."""
    firsts = (
        next((r.time for r in log.facts.records if holders[r.key] == 1 and not r.flags & COPY), None) for log in group
    )
    first_own = min((time for time in firsts if time is not None), default=None)
    return (0, len(_keys(group))) if first_own is None else (1, first_own)


def _settle_usage(
    logs: Sequence[StoredFile], inherited: dict[int, set[int]]
) -> tuple[dict[int, list[int]], dict[int, list[Usage]]]:
    """Give each API call that several logs hold to the log that made it.

    Return, by file id, the keys of the calls that the log loses, and its own calls that another log saw grow.
    """
    holders = Counter(key for log in logs for key in log.facts.usage.column("key"))
    shared: dict[int, list[tuple[bool, int, int, int, Usage]]] = defaultdict(list)
    for rank, log in enumerate(logs):
        for usage in log.facts.usage:
            if holders[usage.key] > 1:
                record = log.facts.records[usage.at]
                is_copy = record.key in inherited[log.id] or bool(record.flags & NOT_OWN)
                shared[usage.key].append((is_copy, record.time, rank, log.id, usage))
    lost: dict[int, list[int]] = defaultdict(list)
    larger: dict[int, list[Usage]] = defaultdict(list)
    for key, copies in shared.items():
        (*_, owner, first), *others = sorted(copies)
        largest = first
        for *_, log_id, usage in others:
            lost[log_id].append(key)
            largest = largest.at_largest(usage)
        if largest != first:
            larger[owner].append(largest)
    return lost, larger
