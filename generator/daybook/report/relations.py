"""Finds what sessions' logs say about each other: who started whom, fixed failing tests or opened a pull request."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from daybook.model.combining import grouped
from daybook.model.places import Location
from daybook.report.outlines import Outline
from daybook.report.work.pulls import KnownPull, Purpose

_START_UP_MS = 30_000  # An agent that a call left running in the background has begun its log by then.


class Related(NamedTuple):
    """What a session's cards take from other sessions."""

    caller: str = ""  # This session is a helper run of that one.
    helpers: tuple[str, ...] = ()  # Its helper runs and theirs, oldest first.
    cleared: tuple[tuple[int, int], ...] = ()  # the times of a failed test run and of the run that cleared it
    errand: Purpose | None = None  # the work that a helper run or a review served, unless it made commits itself
    pulls: tuple[tuple[str, KnownPull], ...] = ()  # Others opened these for its commits. Each is under its name.
    outside: tuple[Location, ...] = ()  # The filter keeps these locations out. The report's selection adds them.


UNRELATED = Related()


def relations_of(
    outlines: Collection[Outline], person_of: Callable[[Outline], str], project_of: Callable[[str], object]
) -> dict[str, Related]:
    """Map the id of each session that has any relation to what it takes from the others.

    The outlines come oldest first, and `project_of` gives the same value for all the checkouts of one project.
    """
    calls, helpers = _calls(outlines, person_of, project_of), defaultdict[str, list[str]](list)
    callers = {helper: caller for helper, (caller, _) in calls.items()}
    for helper in callers:
        above = helper
        while (above := callers.get(above, "")) and helper not in helpers[above] and above != helper:
            helpers[above].append(helper)
    cleared = _cleared(outlines, person_of)
    pulls = _pulls(outlines, person_of, project_of)
    reviews = {one.id: pulls[one.id][one.reviewed] for one in outlines if one.reviewed in pulls.get(one.id, ())}
    return {
        name: Related(
            callers.get(name, ""),
            tuple(helpers.get(name, ())),
            tuple(cleared.get(name, ())),
            _errand(name, calls, reviews),
            tuple(pulls.get(name, {}).items()),
        )
        for name in {*callers, *helpers, *cleared, *pulls}
    }


def _errand(
    session: str, calls: Mapping[str, tuple[str, Purpose | None]], reviews: Mapping[str, KnownPull]
) -> Purpose | None:
    """Return the commit or pull request that a helper run's caller was working on when it started the run.

    A review that gets no pull request this way counts for that of the branch which it reviewed.
    """
    errand, above, seen = None, session, set()
    while above in calls and above not in seen and not (errand and errand.locations):
        seen.add(above)
        above, errand = calls[above]
    return reviews[session].purpose if session in reviews and not (errand and errand.pull) else errand


def _pulls(
    outlines: Collection[Outline], person_of: Callable[[Outline], str], project_of: Callable[[str], object]
) -> dict[str, dict[str, KnownPull]]:
    """Find the pull requests that each session refers to and another opened, where a name fits only one."""
    opened: dict[object, dict[object, KnownPull]] = defaultdict(dict)
    for outline in outlines:
        for pull in outline.pulls:
            for name in () if pull.location.outside or pull.location.remote else pull.names:
                opened[person_of(outline), project_of(pull.location.checkout), name][pull.row.identity] = pull
    found: dict[str, dict[str, KnownPull]] = defaultdict(dict)
    for outline in outlines if opened else ():
        for name in filter(None, (*outline.missing_pulls, outline.reviewed)):
            checkout = outline.repository or outline.days[0].project
            fitting = list(opened.get((person_of(outline), project_of(checkout), name), {}).values())
            if len(fitting) == 1:
                found[outline.id][name] = fitting[0]
    return found


def _calls(
    outlines: Collection[Outline], person_of: Callable[[Outline], str], project_of: Callable[[str], object]
) -> dict[str, tuple[str, Purpose | None]]:
    """Map each headless session to its caller, and to what the caller was working on.

    Just one call must have been running its program when it began. Work in another project is left out,
    since the helper run's card would name that project.
    """
    headless = grouped(
        (one for one in outlines if one.is_headless and one.days),
        lambda one: (person_of(one), one.agent, project_of(one.days[0].project)),
    )
    calls = defaultdict(list)
    for outline in outlines:
        for (agent, checkout, start, end, is_detached), errand in zip(outline.launches, outline.errands, strict=True):
            is_near = all(project_of(one.checkout) == project_of(checkout) for one in errand.locations)
            begun = headless.get((person_of(outline), agent, project_of(checkout)), [])
            first = bisect_left(begun, start, key=_start)
            for helper in begun[first : bisect_left(begun, end + 1 + is_detached * _START_UP_MS, key=_start)]:
                if helper.id != outline.id:
                    calls[helper.id].append((outline.id, errand if is_near else None))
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
