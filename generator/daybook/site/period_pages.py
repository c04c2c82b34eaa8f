"""What the pages of a week or a month are drawn from."""

from daybook.model.periods import month_of, week_of
from daybook.model.reviews import Review
from daybook.site.kinds import View


def period_view(review: Review, before: str, after: str, redactions: int) -> View:
    """`related` are a week's months, or a month's weeks."""
    period_of = month_of if review.is_week else week_of
    related = sorted({period_of(day.date) for day in review.days})
    neighbours = {"before": before, "after": after, "related": related}
    return View({"review": review, **neighbours, "warnings": (), "redactions": redactions})
