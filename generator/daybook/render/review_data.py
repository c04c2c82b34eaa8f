"""The JSON of weeks and months. Its keys are a contract: add, never rename."""

from daybook.model.clock import Clock
from daybook.model.outcomes import Extensions
from daybook.model.periods import is_week
from daybook.model.reviews import Earlier, ProjectReview, Review, Shipped
from daybook.model.slices import Total
from daybook.model.text import gated_only
from daybook.render.data import _HEAD, Json, _figures, _messages, _open_item, _outcomes, _spend


@gated_only
def review_data(review: Review, clock: Clock) -> Json:
    return {
        **_HEAD,
        "week" if is_week(review.name) else "month": review.name,
        "since": review.since,
        "until": review.until,
        "timezone": clock.zone,
        "records_begin": review.coverage.first or None,
        "records_end": review.coverage.last or None,
        "days_with_totals_only": review.bare_days,
        "totals": {
            **_total(review.total),
            **_figures(review.total.figures, review.models),
            "friction": _outcomes(review.friction, Extensions())["friction"],
        },
        "previous": _previous(review.earlier) if review.earlier and review.earlier.total.first_day else None,
        "days": [
            {
                "date": day.date,
                **_total(day.total),
                "projects": [{"project": spend.name, **_spend(spend)} for spend in day.projects],
            }
            for day in review.days
        ],
        "projects": [_project(project, clock) for project in review.projects],
        "agent_types": [{"agent_type": spend.name, **_spend(spend)} for spend in review.agent_types],
        "agents": [{"agent": total.name, **_total(total)} for total in review.agents],
        "people": [{"source": total.name or None, **_total(total)} for total in review.people],
        "costliest_sessions": [
            {"id": one.id, "headline": one.headline, "project": one.project, **_spend(one.figures.spend)}
            for one in review.costliest
        ],
    }


def _total(total: Total) -> Json:
    figures = {key: value for key, value in _figures(total.figures, ()).items() if key != "models"}
    return {"sessions": total.sessions, **_messages(total.figures), "commits": total.commits, **figures}


def _previous(earlier: Earlier) -> Json:
    return {
        "name": earlier.name,
        "since": earlier.since,
        "until": earlier.until,
        "is_partial": earlier.is_partial,
        "totals": _total(earlier.total),
    }


def _project(project: ProjectReview, clock: Clock) -> Json:
    def when(row: Shipped) -> Json:
        return {"date": row.date, "session": row.session.id}

    rows = project.shipped
    return {
        "project": project.name,
        **_total(project.total),
        "work": {
            "pull_requests": [{**row.pull._asdict(), **when(row)} for row in rows if row.pull],
            "commits": [
                {"sha": row.commit.sha, "branch": row.commit.branch, "subject": row.commit.subject, **when(row)}
                for row in rows
                if row.commit
            ],
            "tasks_completed": [{"subject": row.task, **when(row)} for row in rows if row.task],
            "files_changed": len(project.files),
        },
        "open": [
            {**_open_item(left.item, clock), "date": left.date, "session": left.session.id} for left in project.open
        ],
    }
