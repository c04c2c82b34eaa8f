"""Decides which weeks, months and projects have pages, and which days each is drawn from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from daybook.model import periods
from daybook.model.combining import grouped
from daybook.model.keys import digest_of
from daybook.model.places import slug_of
from daybook.site.manifest import DayEntry, Manifest
from daybook.site.pages.kinds import Subject
from daybook.site.settings import SiteSettings
from daybook.summary.reviews import Coverage, Extent, coverage_of

LONG_HISTORY_DAYS = 90
"""A project that was worked on for more days has a page for each month but its latest two."""
_RECENT_MONTHS = 2


class SummaryJob(NamedTuple):
    """This job describes the pages of one week, month or project, with all that they are drawn from."""

    subject: Subject
    name: str  # This is the name of its pages.
    days: Sequence[DayEntry] = ()
    project: str | None = None
    earlier: Sequence[DayEntry] = ()  # These are the days of the period before.
    before: str = ""  # This and `after` are the nearest periods that have pages, or empty.
    after: str = ""
    continued: Mapping[str, Sequence[str]] = {}  # Each date maps to its sessions that have a later card.
    coverage: Coverage = Coverage()
    archive: "Sequence[SummaryJob]" = ()  # These months of a project have pages of their own, oldest first.

    def digest(self, settings: SiteSettings) -> str:
        """Hash all that the pages are drawn from, so that unchanged ones need not be drawn again."""
        days = [[(day.totals.date, self._part_of(day)) for day in own] for own in (self.days, self.earlier)]
        around = self.project, self.before, self.after, self.continued, self.coverage
        return digest_of(settings.digest, days, around, [month.digest(settings) for month in self.archive])

    def _part_of(self, day: DayEntry) -> object:
        """Return what stands for a day in the digest. A project's pages do not change with other projects' work."""
        own = (digest for name, digest in day.projects if name == self.project)
        return next(own, day.drawn_from or day.totals)


def coverage_by_period(dates: Sequence[str], extent: Extent) -> dict[str, Coverage]:
    """Tell how whole each week and month of a site is, by its name. The dates come in order."""
    by_period = {**grouped(dates, periods.week_of), **grouped(dates, periods.month_of)}
    return {str(name): coverage_of(name, own, extent) for name, own in by_period.items()}


def summary_jobs(
    settings: SiteSettings, manifest: Manifest, former_names: Mapping[str, str], coverage: Mapping[str, Coverage]
) -> list[SummaryJob]:
    """List the weeks, months and projects of the manifest's days."""
    days = [manifest.days[date] for date in sorted(manifest.days)]
    projects = _projects(settings, days, former_names, _later_cards(manifest))
    return [*_periods("week", days, coverage), *_periods("month", days, coverage), *projects]


def _periods(subject: Subject, days: Sequence[DayEntry], coverage: Mapping[str, Coverage]) -> Iterator[SummaryJob]:
    period_of = periods.week_of if subject == "week" else periods.month_of
    by_name: dict[str, list[DayEntry]] = grouped(days, lambda day: period_of(day.totals.date))
    names = ["", *by_name, ""]
    for before, name, after in zip(names, names[1:], names[2:], strict=False):
        earlier = by_name.get(periods.previous(name), ())
        yield SummaryJob(subject, name, by_name[name], None, earlier, before, after, coverage=coverage[name])


def _projects(
    settings: SiteSettings, days: Sequence[DayEntry], former: Mapping[str, str], continued: Mapping[str, Sequence[str]]
) -> Iterable[SummaryJob]:
    by_project, gate = defaultdict(list), settings.tools.gate
    for day in days:
        for project in day.totals.projects:
            by_project[project.name].append(day)
    jobs: dict[str, SummaryJob] = {}
    for name, own in by_project.items():
        slug = slug_of(gate.text(name))
        jobs.update((job.name, job) for job in _of_project(name, slug, own, continued))
    for old, new in former.items():
        if gate.text(old) == old and slug_of(gate.text(new)) in jobs:
            jobs.setdefault(slug_of(old), SummaryJob("former project", slug_of(old), project=new))
    return jobs.values()


def _of_project(
    name: str, slug: str, days: Sequence[DayEntry], continued: Mapping[str, Sequence[str]]
) -> list[SummaryJob]:
    """Return the jobs of a project's older months, if its history is long, and then the job of its own page."""

    def job(subject: Subject, page: str, own: Sequence[DayEntry]) -> SummaryJob:
        later = {day.totals.date: continued[day.totals.date] for day in own if day.totals.date in continued}
        return SummaryJob(subject, page, own, name, continued=later)

    months = [(month, list(own)) for month, own in groupby(days, key=lambda day: periods.month_of(day.totals.date))]
    archived = months[:-_RECENT_MONTHS] if len(days) > LONG_HISTORY_DAYS else []
    archive = [job("project month", f"{slug}.{month}", own) for month, own in archived]
    recent = days[sum(len(own) for _, own in archived) :]
    return [*archive, job("project", slug, recent)._replace(archive=archive)]


def _later_cards(manifest: Manifest) -> dict[str, list[str]]:
    """Map each date to the page names of the sessions that also have a card on a later day."""
    names = defaultdict(list)
    for entry in manifest.sessions.stamps():
        for date in entry.days[:-1]:
            names[date].append(entry.name)
    return {date: sorted(own) for date, own in names.items()}
