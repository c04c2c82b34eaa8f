"""Fork chains, walked by id: across projects, and through sessions whose logs are gone."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice

from daybook.model.facts import Fork
from daybook.model.reports import ChainNode, Kin
from daybook.report.links import in_cycles
from daybook.report.outlines import Outline, OutlineDay

DRAWN_LIMIT = 40
_ALONE = Kin()


class Chains:
    """`shown_days` gives the days of a session that the report may speak of."""

    def __init__(self, outlines: Mapping[str, Outline], shown_days: Callable[[Outline], Sequence[OutlineDay]]) -> None:
        self._outlines, self._shown_days = outlines, shown_days
        forks = sorted(
            (outline.fork.time, outline.id, outline.fork.parent) for outline in outlines.values() if outline.fork
        )
        self._parents = {fork: parent for _, fork, parent in forks}
        cyclic = in_cycles(self._parents)
        for session in sorted(cyclic):  # each cycle is opened at its lowest id
            member = self._parents.pop(session) if session in cyclic else ""
            while member in cyclic:
                cyclic.remove(member)
                member = self._parents.get(member, "")
        self._forks: dict[str, list[str]] = defaultdict(list)
        for fork, parent in self._parents.items():
            self._forks[parent].append(fork)
        self._places = {fork: place for place, fork in enumerate(self._parents)}
        self._sizes: dict[str, int] = {}  # of each session's whole chain, once asked for

    def kin(self, session: str, *, steps: int | None = None, limit: int | None = DRAWN_LIMIT) -> Kin:
        """The chain is drawn from its root, depth first, as far as `steps` from the session and `limit` nodes."""
        fork = self._outlines[session].fork
        if not fork and session not in self._forks:
            return _ALONE
        drawn = set(islice(self._by_distance(session, steps), limit))
        root = session
        while self._parents.get(root) in drawn:
            root = self._parents[root]
        children = defaultdict(list)
        for name in sorted(drawn - {root}, key=self._places.__getitem__, reverse=True):
            children[self._parents[name]].append(name)
        nodes, stack = [], [(root, 0)]
        while stack:
            name, depth = stack.pop()
            nodes.append(self.node(name, depth))
            stack += [(child, depth + 1) for child in children[name]]
        fork = fork or Fork("", "", 0)
        return Kin(
            fork.parent, fork.message, self.forks_of(session), nodes, self._size(session) - len(drawn), fork.time
        )

    def forks_of(self, session: str) -> Sequence[str]:
        return self._forks.get(session, ())

    def latest_descendant(self, session: str) -> str | None:
        descendants, stack = [], list(self.forks_of(session))
        while stack:
            descendants.append(self._outlines[stack.pop()])
            stack += self.forks_of(descendants[-1].id)
        return max(descendants, key=_last_activity).id if descendants else None

    def node(self, session: str, depth: int = 0) -> ChainNode:
        outline = self._outlines.get(session)
        if outline is None:
            return ChainNode(session, depth, "missing")
        forked_at = outline.fork.time if outline.fork else 0
        days = self._shown_days(outline)
        if not days:
            return ChainNode(
                session, depth, "outside", forked_at, first_day=outline.days[0].date if outline.days else ""
            )
        prompt = "" if outline.title else next((day.prompt for day in days if day.prompt), "")
        messages = sum(day.messages for day in days)
        return ChainNode(
            session, depth, "shown", forked_at, outline.title, prompt, days[0].date, days[-1].date, messages
        )

    def _size(self, session: str) -> int:
        if session not in self._sizes:
            members = list(self._by_distance(session, None))
            self._sizes.update(dict.fromkeys(members, len(members)))
        return self._sizes[session]

    def _by_distance(self, session: str, steps: int | None) -> Iterator[str]:
        """Lazily, so that drawing a few relatives costs the same in a chain of thousands."""
        distances, queue = {session: 0}, deque([session])
        yield session
        while queue and distances[name := queue.popleft()] != steps:
            for other in chain([self._parents.get(name)], self.forks_of(name)):
                if other and other not in distances:
                    distances[other] = distances[name] + 1
                    queue.append(other)
                    yield other


def _last_activity(outline: Outline) -> tuple[int, str]:
    return max(outline.days[-1].end if outline.days else 0, outline.fork.time if outline.fork else 0), outline.id
