"""Finds what sessions' logs say about each other: which started which, and whose tests cleared whose failure."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.report.outlines import Outline

_START_UP_MS = 30_000  # An agent that a call left running in the background has begun its log by then.


class Related(NamedTuple):
    """What a session's cards take from other sessions."""

    caller: str = ""  # This session is a helper run of that one.
    helpers: tuple[str, ...] = ()  # Its helper runs and theirs, oldest first.
    cleared: tuple[
        tuple[int, int], ...
    ] = ()  # Each pairs a failed test run's time with that of the run that cleared it.


UNRELATED = Related()


def relations_of(
    outlines: Collection[Outline], person_of: Callable[[Outline], str], project_of: Callable[[str], object]
) -> dict[str, Related]:
    """Map the id of each session that has any relation to what it takes from the others.

    The outlines come oldest first, and `project_of` gives the same value for all the checkouts of one project.
    """
    callers, helpers = _callers(outlines, person_of, project_of), defaultdict[str, list[str]](list)
    for helper in callers:
        above = helper
        while (above := callers.get(above, "")) and helper not in helpers[above] and above != helper:
            helpers[above].append(helper)
    cleared = _cleared(outlines, person_of)
    return {
        name: Related(callers.get(name, ""), tuple(helpers.get(name, ())), tuple(cleared.get(name, ())))
        for name in {*callers, *helpers, *cleared}
    }


def _callers(
    outlines: Collection[Outline], person_of: Callable[[Outline], str], project_of: Callable[[str], object]
) -> dict[str, str]:
    """Map each headless session to its caller, if exactly one shell call was running its program when it began."""
    headless = grouped(
        (one for one in outlines if one.is_headless and one.days),
        lambda one: (person_of(one), one.agent, project_of(one.days[0].project)),
    )
    calls = defaultdict(list)
    for outline in outlines:
        for agent, checkout, start, end, is_detached in outline.launches:
            begun = headless.get((person_of(outline), agent, project_of(checkout)), [])
            first = bisect_left(begun, start, key=_start)
            for helper in begun[first : bisect_left(begun, end + 1 + is_detached * _START_UP_MS, key=_start)]:
                if helper.id != outline.id:
                    calls[helper.id].append(outline.id)
    return {one.id: calls[one.id][0] for one in outlines if len(calls.get(one.id, ())) == 1}


def _start(outline: Outline) -> int:
    return outline.days[0].start


def _cleared(outlines: Collection[Outline], person_of: Callable[[Outline], str]) -> dict[str, list[tuple[int, int]]]:
    """Find, for each failed test run, the next run in its folder and branch that did not fail, in any session."""
    clearing = defaultdict(list)
    for outline in outlines:
        for time, folder, branch, has_failed in outline.test_runs:
            if not has_failed:
                clearing[person_of(outline), folder, branch].append(time)
    for times in clearing.values():
        times.sort()
    cleared = defaultdict(list)
    for outline in outlines:
        for time, folder, branch, has_failed in outline.test_runs:
            times = clearing.get((person_of(outline), folder, branch), []) if has_failed else []
            if (at := bisect_left(times, time)) < len(times):
                cleared[outline.id].append((time, times[at]))
    return cleared
