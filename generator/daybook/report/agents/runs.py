"""Cuts the life of an agent or a workflow into its runs, and tells how those stood on a day."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from daybook.model.active_time import IDLE_MS
from daybook.model.agents import FAILED, Agent, Answer, RunSpan
from daybook.model.clock import Clock


class Message(NamedTuple):
    time: int
    is_reply: bool


class Stretch(NamedTuple):
    """The start of one run, and the answer that ended it, if any did."""

    start: int
    ending: Answer | None


def stretches(
    start: int, answers: Iterable[Answer], resumes: Sequence[int], messages: Sequence[Message]
) -> list[Stretch]:
    """Split an agent's life into runs.

    Only a run that has ended can be resumed. `messages` are the agent's own, in order of time.
    """
    found = [Stretch(start, None)]
    for ending in sorted((answer for answer in answers if answer.status != "running"), key=lambda answer: answer.time):
        last = found[-1].ending
        if last and (again := _resumed(last.time, resumes, messages)) and again <= ending.time:
            found.append(Stretch(again, ending))
        elif not last or (last.source, last.status) != (ending.source, ending.status):  # Otherwise it is a repeat.
            found[-1] = found[-1]._replace(ending=ending)
    if not (last := found[-1].ending):
        return found
    # Clocks step back. With no second end to confirm it, a message just after the first does not prove a new run.
    later = [message for message in messages if message.time > last.time + IDLE_MS]
    if again := _resumed(last.time, resumes, later):
        found.append(Stretch(again, None))
    return found


def _resumed(ended: int, resumes: Sequence[int], messages: Sequence[Message]) -> int:
    """Return when an agent that had ended began again, or 0 if it did not.

    It did if a call resumed it, or if it was told something and replied. A stopped agent's last record is neither.
    """
    starts = [time for time in resumes if time > ended]
    told = 0
    for at in range(bisect_right(messages, ended, key=lambda message: message.time), len(messages)):
        if not messages[at].is_reply:
            told = messages[at].time
        elif told:
            starts.append(told)
            break
    return min(starts, default=0)


def on_day(spans: Sequence[RunSpan], day: str, clock: Clock) -> list[RunSpan]:
    """Return the runs that touch a day, or else the latest one before it.

    A run that ended after the day is cut at midnight, and has the status "continues".
    """
    opening, close = clock.start_of(day), clock.end_of(day)
    begun = [span for span in spans if span.start < close] or [spans[0]]
    touching = [span for span in begun if span.end >= opening] or [begun[-1]]
    return [s if s.end < close else s._replace(status="continues", end=close - 1) for s in touching]


def recovered(spans: Sequence[RunSpan], latest: RunSpan) -> bool:
    """Return whether the latest run completed after an earlier one had failed."""
    return latest.status == "completed" and any(s.status in FAILED for s in spans if s.number < latest.number)


def with_retries_counted(agents: Sequence[Agent]) -> list[Agent]:
    """Mark each failed attempt at a workflow step that a later attempt among `agents` completed."""
    completed: dict[tuple[str, str], int] = {}
    for agent in agents:
        if agent.status == "completed":
            step = agent.run_id, agent.retry_of
            completed[step] = max(completed.get(step, 0), agent.attempt)
    return [
        agent._replace(is_made_good=True)
        if agent.status in FAILED and completed.get((agent.run_id, agent.retry_of or agent.id), 0) > agent.attempt
        else agent
        for agent in agents
    ]
