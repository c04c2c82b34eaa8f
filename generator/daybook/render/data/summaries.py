"""Builds the JSON of weeks, months and projects. Its keys are a contract: add, never rename."""

from collections.abc import Sequence

from daybook.model.clock import Clock
from daybook.model.places import slug_of
from daybook.model.reports import Session
from daybook.model.text import gated_only
from daybook.render.data.limits import limits_data, plans_data
from daybook.render.data.money import causes_data, money_data
from daybook.render.data.parts import (
    HEAD,
    Json,
    active_seconds,
    commit_data,
    open_item_data,
    outcomes_data,
    pull_data,
    spend_data,
    summed_totals,
    total_data,
    usd,
)
from daybook.summary.open_work import LeftOpen
from daybook.summary.projects import Branch, ProjectHistory
from daybook.summary.results import Results
from daybook.summary.reviews import Earlier, ProjectReview, Review, Shipped
from daybook.summary.slices import Total, dearest_first


@gated_only
def review_data(review: Review, clock: Clock) -> Json:
    return {
        **HEAD,
        "week" if review.is_week else "month": review.name,
        "since": review.since,
        "until": review.until,
        "timezone": clock.zone,
        "records_begin": review.coverage.first or None,
        "records_end": review.coverage.last or None,
        "days_with_totals_only": review.bare_days,
        "totals": summed_totals(review.total, review.models, review.friction),
        **outcomes_data(review.outcomes),
        **causes_data(review.spending),
        "previous": _previous(review.earlier) if review.earlier and review.earlier.total.first_day else None,
        "days": [
            {
                "date": day.date,
                **total_data(day.total),
                "projects": [{"project": spend.name, **spend_data(spend)} for spend in day.projects],
            }
            for day in review.days
        ],
        "projects": [_project(project, clock) for project in review.projects],
        "agent_types": [{"agent_type": spend.name, **spend_data(spend)} for spend in review.agent_types],
        "agents": [{"agent": total.name, **total_data(total)} for total in review.agents],
        "people": [
            {"source": total.name or None, **total_data(total), "pull_requests": review.pulls_by_person[total.name]}
            for total in (dearest_first(review.people) if review.people[1:] else ())
        ],
        "limits": limits_data(review.limits, clock, is_period=True),
        **({"plans": plans_data(review.plans)} if review.plans else {}),
        "costliest_sessions": [
            {
                "id": one.id,
                "headline": one.headline,
                "project": one.project,
                **_source(one),
                **spend_data(one.figures.spend),
            }
            for one in review.costliest
        ],
        "warnings": [{"code": warning.code, "file": warning.file} for warning in review.coverage.warnings],
    }


def _source(session: Session) -> Json:
    return {"source": session.person} if session.person else {}


def _previous(earlier: Earlier) -> Json:
    return {
        "name": earlier.name,
        "since": earlier.since,
        "until": earlier.until,
        "is_partial": earlier.is_partial,
        "totals": total_data(earlier.total),
    }


def _project(project: ProjectReview, clock: Clock) -> Json:
    def when(row: Shipped) -> Json:
        return {"date": row.date, "session": row.session.id, **_source(row.session)}

    rows = project.shipped
    return {
        "project": project.name,
        **total_data(project.total),
        "work": {
            "pull_requests": [{**pull_data(row.pull), **when(row)} for row in rows if row.pull],
            "commits": [{**commit_data(row.commit), **when(row)} for row in rows if row.commit],
            "tasks_completed": [{"subject": row.task, **when(row)} for row in rows if row.task],
            "files_changed": len(project.files),
        },
        "open": _open(project.open, clock),
        **_results(project.results),
    }


def _open(rows: Sequence[LeftOpen], clock: Clock) -> list[Json]:
    return [
        {**open_item_data(left.item, clock), "date": left.date, "session": left.session.id, **_source(left.session)}
        for left in rows
    ]


def _results(results: Results) -> Json:
    """Return what came of a project's work and what that cost, or nothing if neither is known."""
    if not (results.has_costs or results.as_of):
        return {}
    pulls = [
        {
            **pull_data(piece.pull),
            "last_day": piece.date,
            "sessions": piece.sessions,
            "reviews": piece.reviews,
            "commits": [commit_data(commit) for commit in piece.commits],
            "active_seconds": round(piece.active_ms / 1000),
            **spend_data(piece.spend),
        }
        for piece in results.pulls
        if piece.pull
    ]
    return {"as_of": results.as_of or None, **outcomes_data(results.outcomes), "pull_requests": pulls}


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
        **causes_data(project.spending),
        **_results(project.results),
        **({"open": _open(project.open, clock)} if project.results.as_of or project.open else {}),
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
        "people": [
            _row("source", person) | money_data(person.money, person.figures.spend)
            for person in dearest_first(project.people)
        ],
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
        "pull_requests": [pull_data(pull) for pull in branch.opened],
        "linked_pull_requests": [pull_data(pull) for pull in branch.linked],
        "refs": [session.name for session in branch.sessions],
        **_earlier(branch.months),
    }
