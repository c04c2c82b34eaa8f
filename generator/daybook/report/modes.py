"""Follows the permission mode through a session's days."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from daybook.model.facts import MAIN, MESSAGE
from daybook.model.reports import YOLO, ModeChange
from daybook.report.history import History


class _State(NamedTuple):
    time: int
    permission: str
    is_planning: bool

    def after(self, track: str, value: str, time: int) -> "_State":
        if track == "permission":
            return _State(time, value, self.is_planning)
        return _State(time, self.permission, value == "plan")

    @property
    def mode(self) -> str:
        return "plan" if self.is_planning else self.permission


class Modes:
    """Replays a session's changes of permission mode and plan mode."""

    def __init__(self, history: History) -> None:
        self._states: dict[str, list[_State]] = {day: [] for day in history.tallies}
        self._ran_yolo: set[str] = set()
        state = _State(0, "", False)
        for log in (log for log in history.logs if not log.stored.file.agent and log.facts.modes):
            changes = list(reversed(log.facts.modes))
            # A session that is opened, given a slash command and closed has run nothing.
            turns = {*log.facts.usage.column("at"), *log.facts.calls.column("at")}
            turns.update(prompt.at for prompt in log.facts.prompts if not prompt.is_command)
            for at, (record, day) in enumerate(zip(log.facts.records, log.days, strict=True)):
                # Changes among inherited records go to no day, but set the mode in which the session's own begin.
                states = self._states.get(day, [])
                while changes and changes[-1].at == at:
                    _, track, value = changes.pop()
                    state = state.after(track, value, record.time)
                    states.append(state)
                if not states and record.flags & MESSAGE and log.facts.names[record.thread] == MAIN:
                    states.append(state._replace(time=record.time))
                if state.permission == YOLO and at in turns:
                    self._ran_yolo.add(day)
        for before, day in pairwise(self._states):
            states, earlier = self._states[day], self._states[before]
            # Agents that work past midnight do so in yesterday's mode, whatever the session changes to later.
            carried = (history.tallies[day].keys() & history.tallies[before].keys()) - {MAIN}
            starts = [min(history.tallies[day][agent].times) for agent in carried]
            if earlier and (not states or any(start < states[0].time for start in starts)):
                states.insert(0, earlier[-1]._replace(time=history.span([day])[0]))
                if states[0].permission == YOLO and (carried or MAIN not in history.tallies[day]):
                    self._ran_yolo.add(day)

    def changes(self, days: Sequence[str]) -> list[ModeChange]:
        """List the mode in which these days began, and each change to a different one."""
        changes: list[ModeChange] = []
        for state in (state for day in days for state in self._states[day]):
            mode = state.mode or ("default" if changes else "")
            if mode and (not changes or changes[-1].mode != mode):
                changes.append(ModeChange(state.time, mode))
        return changes

    def is_yolo(self, days: Sequence[str]) -> bool:
        """Return whether the session ran anything with permissions bypassed on these days."""
        return not self._ran_yolo.isdisjoint(days)
