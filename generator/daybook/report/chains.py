"""Follows fork chains by session id, across projects and through sessions whose logs are gone."""

from collections import defaultdict, deque
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

from daybook.model.cards import Relative
from daybook.model.facts import Fork
from daybook.model.headlines import best_clues
from daybook.model.reports import ChainNode, Kin
from daybook.report.agents.links import in_cycles
from daybook.report.outlines import Outline, OutlineDay

DRAWN_LIMIT = 40
_ALONE = Kin()
_NO_FORK = Fork("", "", 0)
_EVER = "9999"  # after every date


class _Family(NamedTuple):
    """Describes a whole chain as it stood at the end of some day."""

    size: int
    latest: str  # its most recently active fork
    line: dict[str, int]  # that one and its ancestors, with their distances from it


class Chains:
    """Knows which session was forked from which, and lays out each session's chain."""

    def __init__(
        self, outlines: Mapping[str, Outline], shown: Mapping[str, Sequence[OutlineDay]], withheld: Container[str]
    ) -> None:
        """Link the sessions into chains.

        `shown` has the days of each session that the report may mention, and `withheld` the sessions whose text it may
        not show.
        """
        self._first_days: dict[str, str] = {}  # of the relatives that shared cards name
        named = sorted(pair for outline in outlines.values() for pair in outline.relatives)
        for _, relative in named:
            if relative.first_day:
                self._first_days.setdefault(relative.id, relative.first_day)
        if named:
            outlines = {**{relative.id: _stub(relative) for _, relative in named}, **outlines}
        self._outlines, self._shown, self._withheld = outlines, shown, withheld
        forks = sorted(
            (outline.fork.time, outline.id, outline.fork.parent) for outline in outlines.values() if outline.fork
        )
        self._parents = {fork: parent for _, fork, parent in forks}
        cyclic = in_cycles(self._parents)
        for session in sorted(cyclic):  # Each cycle is broken at its lowest id.
            if session not in cyclic:
                continue
            member = self._parents.pop(session)
            while member in cyclic:
                cyclic.remove(member)
                member = self._parents.get(member, "")
        self._forks: dict[str, list[str]] = defaultdict(list)
        for fork, parent in self._parents.items():
            self._forks[parent].append(fork)
        self._places = {fork: place for place, fork in enumerate(self._parents)}
        self._born: dict[str, str] = {}  # the first day on which a fork, or one of its own, was used
        for date, name in sorted((first, fork) for fork in self._parents if (first := self._first_day(fork))):
            while name and name not in self._born:
                self._born[name], name = date, self._parents.get(name, "")
        self._families: dict[tuple[str, str], _Family] = {}  # by member and day, once asked for

    def kin(self, session: str, *, day: str = _EVER, steps: int | None = None, limit: int | None = DRAWN_LIMIT) -> Kin:
        """Return a session's chain as it stood at the end of a day, depth first from its root.

        Only the nearest `limit` sessions within `steps` forks of this one are drawn.
        """
        fork = self._outlines[session].fork
        has_forks = session in self._forks and self.forks_of(session, day)
        if not (fork or has_forks):
            return _ALONE
        family = self._family(session, day)
        drawn = set(islice(self._by_distance(session, day, steps), limit))
        root = session
        while self._parents.get(root) in drawn:
            root = self._parents[root]
        children = defaultdict(list)
        for name in sorted(drawn - {root}, key=self._places.__getitem__, reverse=True):
            children[self._parents[name]].append(name)
        stack, skipped = [(root, 0)], 0
        if steps is None and family.latest and family.latest not in drawn:  # It is drawn however far away it is.
            if above := min(drawn & family.line.keys(), key=family.line.__getitem__, default=""):
                children[above].insert(0, family.latest)
                skipped = family.line[above] - 1
            else:
                stack.insert(0, (family.latest, 0))
        nodes, last_active = [], self._last_active(family, day)
        while stack:
            name, depth = stack.pop()
            node = self.node(name, depth, day)._replace(is_last_active=name == last_active)
            nodes.append(node._replace(is_latest=True, skipped=skipped) if name == family.latest else node)
            stack += [(child, depth + 1) for child in children[name]]
        fork = fork or _NO_FORK
        return Kin(fork.parent, fork.message, self.forks_of(session, day), nodes, family.size - len(nodes), fork.time)

    def relatives(self, session: str, day: str, *, is_whole: bool) -> list[Relative]:
        """List what a card must store for its chain to be drawn without the logs.

        That is the whole chain if `is_whole`, and otherwise the part that pages show.
        """
        if session not in self._outlines or not self.has_relatives(session):
            return []
        then, now = self.kin(session, day=day), self.kin(session, limit=None if is_whole else DRAWN_LIMIT)
        latest = self._family(session, day).latest, self._family(session, _EVER).latest
        forks = {
            node.id: self._outlines[node.id].fork or _NO_FORK
            for node in (*now.chain, *then.chain)
            if node.state != "missing"
        }
        return [
            Relative(name, fork.parent, fork.time, self._first_day(name), name == latest[0], name == latest[1])
            for name, fork in forks.items()
        ]

    def forks_of(self, session: str, day: str = _EVER) -> Sequence[str]:
        """List the sessions that had been forked directly from this one, and used, by the end of the day."""
        return list(self._forks_by(session, day))

    def has_relatives(self, session: str) -> bool:
        return session in self._forks or self._outlines[session].fork is not None

    def latest_descendant(self, session: str) -> str | None:
        """Return the most recently active of a session's forks and their forks, if it has any."""
        descendants, stack = [], list(self.forks_of(session))
        while stack:
            descendants.append(self._outlines[stack.pop()])
            stack += self.forks_of(descendants[-1].id)
        return max(descendants, key=lambda outline: _last_activity(outline, _EVER)).id if descendants else None

    def node(self, session: str, depth: int = 0, day: str = _EVER) -> ChainNode:
        """Describe one session of a chain, with only as much as the report may show of it."""
        outline = self._outlines.get(session)
        if outline is None:
            return ChainNode(session, depth, "missing")
        forked_at = outline.fork.time if outline.fork else 0
        days = [one for one in self._shown.get(session, ()) if one.date <= day]
        if not days:
            return ChainNode(session, depth, "outside", forked_at, first_day=self._first_day(session))
        node = ChainNode(session, depth, "shown", forked_at, "", "", days[0].date, days[-1].date, agent=outline.agent)
        if session in self._withheld or outline.is_withheld:
            return node
        prompt = "" if outline.title else next((one.prompt for one in days if one.prompt), "")
        node = node._replace(stored_title=outline.title, prompt=prompt, messages=sum(one.messages for one in days))
        return node if outline.title else node._replace(clues=best_clues(one.clues for one in days))

    def _first_day(self, session: str) -> str:
        own = (day.date for day in self._outlines[session].days[:1])
        return min(filter(None, [*own, self._first_days.get(session)]), default="")

    def _latest(self, members: Sequence[str], day: str) -> str:
        """Return the fork in a chain that was most recently active at the end of the day.

        Whoever shared a card knew of activity that is on no card, so their word holds until some fork is active again.
        """
        forks = {name: self._outlines[name] for name in members if name in self._parents}
        told = [
            (date, one.id)
            for name in members
            if name in self._outlines
            for date, one in self._outlines[name].relatives
            if date <= day and one.id in forks and (one.is_latest if day == _EVER else one.was_latest)
        ]
        told_on, latest = max(told, default=("", ""))
        if told and not any(told_on < one.date <= day for fork in forks.values() for one in fork.days):
            return latest
        return max(forks.values(), key=lambda outline: _last_activity(outline, day)).id if forks else ""

    def _last_active(self, family: _Family, day: str) -> str:
        """Return whichever of a chain's root and its latest fork was worked on later.

        Return "" unless the report may show both in full, since the answer would tell of work outside it.
        """
        ends = {}
        for name in (family.latest, next(reversed(family.line), "")):
            days = [one for one in self._shown.get(name, ()) if one.date <= day]
            if not days or name in self._withheld or self._outlines[name].is_withheld:
                return ""
            ends[name] = days[-1].end
        return max(ends, key=ends.__getitem__)

    def _forks_by(self, session: str, day: str) -> Iterator[str]:
        """Yield the session's forks that had been used by that day.

        An unused one shows only on a session's own page.
        """
        forks = self._forks.get(session, ())
        return iter(forks) if day == _EVER else (fork for fork in forks if self._born.get(fork, _EVER) <= day)

    def _family(self, session: str, day: str) -> _Family:
        if (session, day) not in self._families:
            members = list(self._by_distance(session, day, None))
            name = latest = self._latest(members, day)
            line: dict[str, int] = {}
            while name:
                line[name], name = len(line), self._parents.get(name, "")
            self._families.update(dict.fromkeys(zip(members, repeat(day)), _Family(len(members), latest, line)))
        return self._families[session, day]

    def _by_distance(self, session: str, day: str, steps: int | None) -> Iterator[str]:
        """Yield a session and its relatives, nearest first.

        It is lazy, so that drawing a few relatives costs the same in a chain of thousands.
        """
        distances, queue = {session: 0}, deque([session])
        yield session
        while queue and distances[name := queue.popleft()] != steps:
            for other in chain([self._parents.get(name)], self._forks_by(name, day)):
                if other and other not in distances:
                    distances[other] = distances[name] + 1
                    queue.append(other)
                    yield other


def _stub(relative: Relative) -> Outline:
    """Return an empty outline for a session that is known only because a shared card names it."""
    fork = Fork(relative.parent, "", relative.forked_at) if relative.parent else None
    return Outline(relative.id, "", "", "", fork, (), ())


def _last_activity(outline: Outline, day: str) -> tuple[int, str]:
    ends = (one.end for one in outline.days if one.date <= day)
    return max([outline.fork.time if outline.fork else 0, *ends]), outline.id
