"""Gathers a session's own records and facts from all its files, and sorts them into local days."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, compress, groupby, islice
from operator import countOf
from typing import Generic, NamedTuple, Protocol, TypeVar

from daybook.model import facts as f
from daybook.model.clock import Clock
from daybook.model.errors import BuildWarning
from daybook.model.files import LOGS, TITLE, StoredFile
from daybook.model.findings import Findings
from daybook.model.headlines import CLAUDE_CODE
from daybook.model.keys import key_of


class _Placed(Protocol):
    @property
    def at(self) -> int: ...


Fact = TypeVar("Fact", bound=_Placed)


class Dated(NamedTuple, Generic[Fact]):
    """A fact, together with the day, time, thread and place of the record that it came from."""

    fact: Fact
    day: str
    time: int
    thread: str
    record: int  # the record's key
    place: f.Place


@dataclass(slots=True, eq=False, repr=False)
class Tally:
    """Counts the records that one thread wrote on one day."""

    flags: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    places: dict[f.Place, int] = field(default_factory=lambda: defaultdict(int))  # how many messages name each
    times: "array[int]" = field(default_factory=lambda: array("q"))
    prompt_times: list[int] = field(default_factory=list)

    def having(self, flag: int) -> int:
        """Count the records that have the flag."""
        return count_flagged(self.flags, flag)


def count_flagged(counts: Mapping[int, int], flag: int, without: int = 0) -> int:
    """Count the records that have `flag` but not `without`. `counts` has a number for each combination of flags."""
    return sum(count for flags, count in counts.items() if flags & flag and not flags & without)


def count_messages(parts: Sequence[Mapping[int, int]]) -> tuple[int, int, int]:
    """Return the numbers of user, assistant and sidechain messages."""
    user = sum(count_flagged(counts, f.USER, without=f.SIDECHAIN) for counts in parts)
    assistant = sum(count_flagged(counts, f.ASSISTANT, without=f.SIDECHAIN) for counts in parts)
    return user, assistant, sum(count_flagged(counts, f.MESSAGE) for counts in parts) - user - assistant


class Log:
    """A log with the local day of each record. The day is empty for a record that counts for another log."""

    def __init__(self, stored: StoredFile, clock: Clock) -> None:
        self.stored, self.facts = stored, stored.facts
        self.inherited = set(stored.claim.inherited)
        keys, times, flags, self.threads = map(self.facts.records.column, ("key", "time", "flags", "thread"))
        self.keys, self.times, self.flags = keys, times, flags
        if max(flags, default=0) >= f.FORGOTTEN:  # The two flags of NOT_OWN are the highest.
            self.inherited.update(key for key, flag in zip(keys, flags, strict=True) if flag & f.NOT_OWN)
        first, last = min(times, default=0), max(times, default=0)
        if first and not self.inherited and clock.day(first) == clock.day(last):  # Most logs are this simple.
            self.days = [clock.day(first)] * len(times)
        else:
            pairs = zip(keys, times, strict=True)
            self.days = [clock.day(time) if time and key not in self.inherited else "" for key, time in pairs]
        self.first_own = next((at for at, day in enumerate(self.days) if day), -1)

    def dated(self, facts: Iterable[Fact]) -> Iterator[Dated[Fact]]:
        """Give each fact its record's day, time, thread and place. Skip the facts that count for another log."""
        for fact in facts:
            if 0 <= (at := fact.at) < len(self.days) and (day := self.days[at]):
                thread, place = self.facts.names[self.threads[at]], self.facts.places[self.places[at]]
                yield Dated(fact, day, self.times[at], thread, self.keys[at], place)

    @cached_property
    def places(self) -> Sequence[int]:
        """Return the index of each record's place. A record that names no folder takes the place of the one before."""
        known, places = self.facts.places, self.facts.records.column("place")
        if all(place.cwd for place in known):
            return places
        first = next((at for at, place in enumerate(known) if place.cwd), 0)
        return list(accumulate(places, lambda last, at: at if known[at].cwd else last, initial=first))[1:]


class History:
    """Holds all of one session's logs, and answers what the session did on given days."""

    def __init__(self, session: str, files: Sequence[StoredFile], clock: Clock) -> None:
        self.id, self.files, self.clock = session, files, clock
        self.shared_tasks: Sequence[StoredFile] = ()  # the files of a task folder that does not bear its id
        self.findings: Findings | None = None  # what git has said of it, if the run asks git
        logs = [Log(stored, clock) for stored in files if stored.file.kind in LOGS]
        self.logs = sorted(logs, key=_log_order)
        tallies: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        for log in self.logs:
            _add_to_tallies(log, tallies)
        self.tallies = {
            day: dict(threads) for day, threads in sorted(tallies.items()) if any(t.places for t in threads.values())
        }
        # Only a log with records of its own can date a fork, and what is left of a cut one may have none.
        forked = sorted(
            (log for log in self.logs if log.facts.forks or log.stored.claim.parent), key=lambda log: log.first_own < 0
        )
        self.fork = _fork_of(forked[0]) if forked else None
        self.started_in = next(filter(None, map(_first_folder, self.logs)), "")
        self._prompts = self.by_day(lambda facts: facts.prompts)

    def uncount_first_prompt(self) -> None:
        """Take the first prompt out of the count. In a helper run it was written by the caller, not by a person."""
        for log in self.logs[:1]:
            for at in islice((at for at, flags in enumerate(log.flags) if flags & f.PROMPT and log.days[at]), 1):
                tally = self.tallies[log.days[at]][f.MAIN]
                tally.flags[log.flags[at]] -= 1
                log.flags[at] &= ~f.PROMPT
                tally.flags[log.flags[at]] += 1
                tally.prompt_times.remove(log.times[at])

    def logs_to_read(self) -> list[Log]:
        """Return the logs to draw a transcript from.

        A log that still exists takes over the records that it shares with a deleted log of the same name.
        """
        logs = {log.stored.id: log for log in self.logs}
        for gone in (log.stored for log in self.logs if log.stored.is_gone):
            for live in (log.stored for log in self.logs if not log.stored.is_gone):
                if live.file.name == gone.file.name:
                    giver, taker = logs[gone.id], logs[live.id]
                    shared = taker.inherited.intersection(gone.facts.records.column("key")) - giver.inherited
                    logs[gone.id] = self._inheriting(gone, giver.inherited | shared)
                    logs[live.id] = self._inheriting(live, taker.inherited - shared)
        return sorted(logs.values(), key=_log_order)

    def _inheriting(self, stored: StoredFile, keys: set[int]) -> Log:
        """Return the log as it would be if the records with these keys counted for another log."""
        return Log(stored._replace(claim=stored.claim._replace(inherited=list(keys))), self.clock)

    def dated(self, pick: Callable[[f.Facts], Iterable[Fact]]) -> list[Dated[Fact]]:
        """List the session's own facts of one kind, log by log, each with its day and time."""
        return [found for log in self.logs if (facts := pick(log.facts)) for found in log.dated(facts)]

    def by_day(self, pick: Callable[[f.Facts], Iterable[Fact]]) -> dict[str, list[Dated[Fact]]]:
        """Group the session's own facts of one kind by day, in order of time."""
        days: dict[str, list[Dated[Fact]]] = defaultdict(list)
        for found in sorted(self.dated(pick), key=lambda found: found.time):
            days[found.day].append(found)
        return days

    def over(self, days: Iterable[str]) -> list[Tally]:
        """List the tallies of every thread on these days."""
        return [tally for day in days for tally in self.tallies[day].values()]

    def messages(self, days: Iterable[str]) -> tuple[int, int, int]:
        """Return the numbers of user, assistant and sidechain messages on these days."""
        return count_messages([tally.flags for tally in self.over(days)])

    def span(self, days: Iterable[str]) -> tuple[int, int]:
        """Return the times of the first and the last record on these days."""
        tallies = self.over(days)
        return min(min(tally.times) for tally in tallies), max(max(tally.times) for tally in tallies)

    def place(self, days: Sequence[str]) -> f.Place:
        """Return the folder, the branch and the version that most of the main thread's messages name.

        Where the main thread names none, the agents' messages decide.
        """
        main = [self.tallies[day][f.MAIN] for day in days if f.MAIN in self.tallies[day]]
        if len(named := {place for tally in main for place in tally.places}) == 1 and all(only := named.pop()):
            return only  # Most sessions stay in one place.
        every = self.over(days)
        return f.Place._make(_most_frequent(main, name) or _most_frequent(every, name) for name in f.Place._fields)

    def lacks(self, field: str, day: str) -> bool:
        """Return whether any of the day's logs was last read before daybook collected this field of the facts."""
        return any(not log.facts.knows(field) and day in log.days for log in self.logs)

    def first_prompt(self, days: Iterable[str]) -> str:
        """Return the first prompt of these days. A slash command makes a poor title, so it is the last resort."""
        prompts = [found.fact for day in days for found in self._prompts.get(day, ())]
        return min(prompts, key=lambda prompt: prompt.is_command).line if prompts else ""

    def typed_prose(self, days: Iterable[str]) -> bool:
        """Return whether a person typed anything but slash commands on these days."""
        return any(not found.fact.is_command for day in days for found in self._prompts.get(day, ()))

    @cached_property
    def title(self) -> str:
        """Return the best title that the session's files hold, or an empty string."""
        best = f.Title(f.SUMMARY, "")
        # A summary from elsewhere may name an agent's record. The session's own logs come later, and so win.
        for log in sorted(self.logs, key=lambda log: not log.stored.file.agent):
            summaries = [f.Title(f.SUMMARY, text) for text in log.stored.claim.summaries]
            for title in summaries if log.stored.file.agent else [*summaries, *log.facts.titles]:
                if not title.leaf and _strength(title) >= _strength(best):
                    best = title
        apart = (title.text for stored in self.files if stored.file.kind == TITLE for title in stored.facts.titles)
        return next(apart, best.text)

    @property
    def reader(self) -> str:
        """Return the name of the agent whose logs these are."""
        return self.files[0].file.reader if self.files else CLAUDE_CODE

    @property
    def skipped_lines(self) -> int:
        """Count the lines of the session's logs that could not be read."""
        most: dict[str, int] = defaultdict(int)  # Logs of one name repeat each other's lines.
        for log in self.logs:
            most[log.stored.file.name] = max(most[log.stored.file.name], log.facts.malformed + log.facts.refused)
        return sum(most.values())

    @property
    def warnings(self) -> list[BuildWarning]:
        flawed = (log for log in self.logs if log.facts.warning)
        return sorted({BuildWarning(log.facts.warning, log.stored.file.basename) for log in flawed})


def _log_order(log: Log) -> tuple[bool, int]:
    """Sort the session's logs before its agents' logs, and each by the time of its first own record."""
    return bool(log.stored.file.agent), log.times[log.first_own] if log.first_own >= 0 else 0


def _strength(title: f.Title) -> int:
    return f.TITLE_RANKS.index(title.rank)


def _fork_of(log: Log) -> f.Fork:
    """Return the parent and the time of the fork that a log begins with.

    Copied records keep their old times, so unless the log dates the fork itself, its first own record does.
    """
    records = log.facts.records
    fork = log.facts.forks[0] if log.facts.forks else f.Fork(log.stored.claim.parent, "", 0)
    keys, first_own = records.column("key"), log.first_own if log.first_own >= 0 else len(records)
    if key_of(fork.message) in keys:
        first_own = max(first_own, keys.index(key_of(fork.message)) + 1)
    if fork.time > (records[first_own - 1].time if first_own else 0):
        return fork
    return fork._replace(time=records[first_own].time if first_own < len(records) else 0)


def _first_folder(log: Log) -> str:
    """Return the first working folder that the log's own records name."""
    places = log.facts.places
    own = compress(log.facts.records.column("place"), log.days)
    return next((places[at].cwd for at in own if places[at].cwd), "")


def _add_to_tallies(log: Log, tallies: dict[str, dict[str, Tally]]) -> None:
    names, threads, times = log.facts.names, log.threads, log.times
    kinds = Counter(zip(log.days, threads, log.flags, log.facts.records.column("place"), strict=True))
    for (day, thread, flags, place), count in kinds.items():
        if day:
            tally = tallies[day][names[thread]]
            tally.flags[flags] += count
            if flags & f.MESSAGE:
                tally.places[log.facts.places[place]] += count
    start = 0
    for (day, thread), run in groupby(zip(log.days, threads, strict=True)):
        end = start + countOf(run, (day, thread))
        if day:
            tallies[day][names[thread]].times += times[start:end]
        start = end
    for at in (at for at, flags in enumerate(log.flags) if flags & f.PROMPT and log.days[at]):
        tallies[log.days[at]][names[threads[at]]].prompt_times.append(times[at])


def _most_frequent(tallies: Iterable[Tally], name: str) -> str:
    """Return the most frequent value of one field among the places of the tallies' messages."""
    counts: dict[str, int] = defaultdict(int)
    for tally in tallies:
        for place, count in tally.places.items():
            if value := getattr(place, name):
                counts[value] += count
    return min(counts, key=lambda value: (-counts[value], value), default="")
