"""Cuts a workflow into its runs, and tells how each of them ended."""

from collections.abc import Sequence

from daybook.model.agents import Agent, Stint, Workflow
from daybook.report.runs import RunFacts
from daybook.report.stints import Stretch


def run_stretches(run: RunFacts) -> list[Stretch]:
    """Each call starts a run, even when the one before died and left no end."""
    starts = [Stretch(start, None) for start in (run.call.time if run.call else 0, *sorted(run.resumes))]
    for answer in sorted(run.answers, key=lambda answer: answer.time):
        place = _stretch_at(answer.time, starts)
        known = starts[place].ending
        if answer.status != "running" and not (known and known.status == answer.status):
            starts[place] = starts[place]._replace(ending=answer)
    return starts


def workflow_of(run: RunFacts, parts: Sequence[Stretch], agents: Sequence[Agent]) -> Workflow:
    times = [[part.start, part.ending.time if part.ending else 0] for part in parts]
    for agent in agents:
        times[_stretch_at(agent.start, parts)] += agent.start, agent.stints[0].end
    stints = [
        Stint(place + 1, min(filter(None, found), default=0), max(found), _run_status(run, parts, place))
        for place, found in enumerate(times)
    ]
    phases = dict.fromkeys([*run.phases, *(agent.phase for agent in agents if agent.phase)])
    return Workflow(
        run.id,
        run.call.fact.call if run.call else "",
        run.name,
        list(phases),
        stints[-1].status,
        stints[0].start,
        stints[-1].end,
        [agent.id for agent in agents],
        stints if len(stints) > 1 else (),
    )


def status_at(run: RunFacts, parts: Sequence[Stretch], time: int) -> str:
    """How the run that was going at that time ended."""
    return _run_status(run, parts, _stretch_at(time, parts))


def _stretch_at(time: int, parts: Sequence[Stretch]) -> int:
    return sum(part.start <= time for part in parts[1:])


def _run_status(run: RunFacts, parts: Sequence[Stretch], place: int) -> str:
    """Each run writes the run file anew as it ends, so the file speaks for the last one that ended."""
    ending = parts[place].ending
    is_stated = len(parts) == 1 or (ending and not any(part.ending for part in parts[place + 1 :]))
    return (run.stated_status if is_stated else "") or (ending.status if ending else "running")
