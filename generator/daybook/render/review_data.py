"""The JSON of weeks and months. Its keys are a contract: add, never rename."""

from daybook.model.clock import Clock
from daybook.model.reviews import Earlier, ProjectReview, Review, Shipped
from daybook.model.text import gated_only
from daybook.render.data_parts import HEAD, Json, commit_data, open_item_data, spend_data, summed_totals, total_data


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
        "people": [{"source": total.name or None, **total_data(total)} for total in review.people],
        "costliest_sessions": [
            {"id": one.id, "headline": one.headline, "project": one.project, **spend_data(one.figures.spend)}
            for one in review.costliest
        ],
    }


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
        return {"date": row.date, "session": row.session.id}

    rows = project.shipped
    return {
        "project": project.name,
        **total_data(project.total),
        "work": {
            "pull_requests": [{**row.pull._asdict(), **when(row)} for row in rows if row.pull],
            "commits": [{**commit_data(row.commit), **when(row)} for row in rows if row.commit],
            "tasks_completed": [{"subject": row.task, **when(row)} for row in rows if row.task],
            "files_changed": len(project.files),
        },
        "open": [
            {**open_item_data(left.item, clock), "date": left.date, "session": left.session.id} for left in project.open
        ],
    }
