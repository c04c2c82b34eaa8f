"""The JSON of a project. Its keys are a contract: add, never rename."""

from collections.abc import Sequence

from daybook.model.clock import Clock
from daybook.model.places import slug_of
from daybook.model.project_pages import Branch, ProjectHistory
from daybook.model.slices import Total
from daybook.model.text import gated_only
from daybook.render.data_parts import HEAD, Json, active_seconds, summed_totals, usd


@gated_only
def project_data(project: ProjectHistory, clock: Clock) -> Json:
    return {
        **HEAD,
        "project": project.name,
        "slug": slug_of(project.name),
        "timezone": clock.zone,
        "days": project.days,
        **_earlier([month.total.name for month in project.months if month.is_archived]),
        "totals": summed_totals(project.total, project.models, project.friction),
        "weeks": [_row("week", week) for week in project.weeks],
        "branches": [_branch(branch) for branch in project.branches],
        "files": [
            {
                "path": file.path,
                "added": file.added,
                "removed": file.removed,
                "sessions": [session for session, _ in sessions],
                **_earlier(months),
            }
            for file, sessions, months, _ in project.files
        ],
        "open_tasks": [
            {"ref": session, "date": date, "count": item.size, "in_progress": bool(item.reason), "names": item.names}
            for session, date, item in project.open_tasks
        ],
        "folders": [_row("folder", folder) for folder in project.folders],
        "people": [_row("source", person) for person in project.people],
        "sessions": [
            {
                "ref": session.id,
                "headline": session.headline,
                "days": session.days,
                "prompts": session.figures.prompts,
                "active_seconds": active_seconds(session.figures),
                "cost_usd": usd(session.figures.spend),
                "tokens": session.figures.spend.tokens._asdict(),
            }
            for session in project.sessions.values()
        ],
    }


def _earlier(months: Sequence[str]) -> Json:
    return {"earlier_months": months} if months else {}


def _row(key: str, total: Total) -> Json:
    figures = total.figures
    return {
        key: total.name or None,
        "first_day": total.first_day,
        "last_day": total.last_day,
        "sessions": total.sessions,
        "prompts": figures.prompts,
        "active_seconds": active_seconds(figures),
        "commits": total.commits,
        "cost_usd": usd(figures.spend),
        "tokens": figures.spend.tokens._asdict(),
    }


def _branch(branch: Branch) -> Json:
    return {
        **_row("branch", branch.total),
        "pull_requests": [pull._asdict() for pull in branch.opened],
        "linked_pull_requests": [pull._asdict() for pull in branch.linked],
        "refs": [session.name for session in branch.sessions],
        **_earlier(branch.months),
    }
