"""Weeks, months and projects: pages that add up the slices of several days, redrawn when one of those changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from daybook.model import periods
from daybook.model.keys import digest_of
from daybook.model.places import slug_of
from daybook.model.reviews import Coverage
from daybook.model.slices import Slice, Total
from daybook.pipeline.workers import Workers
from daybook.report.reviews import coverage_of, period_review
from daybook.report.slices import slices_of_totals
from daybook.site.folder import Folder
from daybook.site.kinds import Subject, View
from daybook.site.manifest import DayEntry, Manifest, SummaryEntry
from daybook.site.period_pages import period_view
from daybook.site.project_pages import former_view, later_cards, project_view
from daybook.site.settings import SiteSettings
from daybook.site.slice_files import read_slices, slices_path
from daybook.site.writing import draw_pages


class SummaryJob(NamedTuple):
    subject: Subject
    name: str  # of its pages
    days: Sequence[DayEntry] = ()
    project: str | None = None
    earlier: Sequence[DayEntry] = ()  # the days of the period before
    before: str = ""  # the neighbours that have pages
    after: str = ""
    continued: Mapping[str, Sequence[str]] = {}  # by date, the sessions that have a later card
    coverage: Coverage = Coverage()

    def digest(self, settings: SiteSettings) -> str:
        days = [[(day.totals.date, day.drawn_from or day.totals) for day in own] for own in (self.days, self.earlier)]
        return digest_of(settings.digest, days, self.project, self.before, self.after, self.continued, self.coverage)


def summary_jobs(settings: SiteSettings, manifest: Manifest, former_names: Mapping[str, str]) -> list[SummaryJob]:
    days = [manifest.days[date] for date in sorted(manifest.days)]
    projects = _projects(settings, days, former_names, later_cards(manifest))
    return [*_periods("week", days), *_periods("month", days), *projects]


def _periods(subject: Subject, days: Sequence[DayEntry]) -> Iterator[SummaryJob]:
    period_of = periods.week_of if subject == "week" else periods.month_of
    grouped: dict[str, list[DayEntry]] = defaultdict(list)
    for day in days:
        grouped[period_of(day.totals.date)].append(day)
    names = ["", *grouped, ""]
    for before, name, after in zip(names, names[1:], names[2:], strict=False):
        earlier = grouped.get(periods.previous(name), ())
        coverage = coverage_of(name, days[0].totals.date, days[-1].totals.date)
        yield SummaryJob(subject, name, grouped[name], None, earlier, before, after, coverage=coverage)


def _projects(
    settings: SiteSettings, days: Sequence[DayEntry], former: Mapping[str, str], continued: Mapping[str, Sequence[str]]
) -> Iterable[SummaryJob]:
    grouped, gate = defaultdict(list), settings.tools.gate
    for day in days:
        for project in day.totals.projects:
            grouped[project.name].append(day)
    jobs = {}
    for name, own in grouped.items():
        slug = slug_of(gate.text(name))
        later = {day.totals.date: continued[day.totals.date] for day in own if day.totals.date in continued}
        jobs[slug] = SummaryJob("project", slug, own, name, continued=later)
    for old, new in former.items():
        if gate.text(old) == old and slug_of(gate.text(new)) in jobs:
            jobs.setdefault(slug_of(old), SummaryJob("former project", slug_of(old), project=new))
    return jobs.values()


def draw_summaries(
    settings: SiteSettings, jobs: Sequence[SummaryJob], old: Iterable[SummaryEntry], workers: Workers
) -> tuple[list[SummaryEntry], int]:
    """`old` are those that may be kept. Returns them all, and the number of pages written."""
    folder, known = Folder(settings.out), {(entry.subject, entry.name): entry for entry in old}
    entries, stale, written = [], [], 0
    for job in jobs:
        entry = known.get((job.subject, job.name))
        if entry and entry.digest == job.digest(settings) and folder.holds(entry.files):
            entries.append(entry)
        else:
            stale.append((settings, job))
    for entry, count in workers.run("Adding up", _draw, stale, is_heavy=sum(len(job.days) for _, job in stale) > 600):
        entries.append(entry)
        written += count
    return sorted(entries), written


def _draw(settings: SiteSettings, job: SummaryJob) -> tuple[SummaryEntry, int]:
    folder = Folder(settings.out)
    files = draw_pages(settings, folder, job.subject, job.name, view_of(settings, job))
    return SummaryEntry(job.subject, job.name, job.digest(settings), files), folder.written


def view_of(settings: SiteSettings, job: SummaryJob) -> View:
    if job.project is not None:
        name = settings.tools.gate.report(Total(job.project))[0].name
        if job.subject == "former project":
            return former_view(name)
        return project_view(name, *gated_slices(settings, job.days, job.project), job.continued)
    slices, redactions = gated_slices(settings, job.days, job.project)
    review = period_review(job.name, slices, gated_slices(settings, job.earlier)[0], job.coverage)
    return period_view(review, job.before, job.after, redactions)


def gated_slices(
    settings: SiteSettings, days: Iterable[DayEntry], project: str | None = None
) -> tuple[Sequence[Slice], int]:
    """Gated, with the number of values redacted in them."""
    slices = []
    for day in days:
        if any(path == slices_path(day.totals.date) for path, _ in day.files):
            slices += read_slices(settings.out, day.totals.date, project)
        else:
            slices += (one for one in slices_of_totals(day.totals) if project in (None, one.project))
    return settings.tools.gate.report(slices)
