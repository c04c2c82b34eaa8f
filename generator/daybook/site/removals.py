"""What a plan would take out of a site because the settings have changed."""

from daybook.render.human import plural
from daybook.site.manifest import Grant
from daybook.site.opening import Site
from daybook.site.plan import Plan
from daybook.site.showing import granted

_FORMATS = Grant.HTML | Grant.MD | Grant.JSON


def removals(site: Site, plan: Plan) -> list[str]:
    """In words. Empty with --clean, which is itself the user's consent."""
    old, settings = site.known, site.settings
    if old.header.settings == settings.chosen:
        return []
    staying = {*plan.manifest.sessions.lines, *(job.name for job in plan.sessions)}
    withheld = {job.name for job in plan.sessions if job.scope.is_withheld}
    days = len(old.days.keys() - plan.manifest.days.keys() - {job.date for job in plan.days})
    sessions = transcripts = grants = 0
    for entry in old.sessions:
        grants |= entry.grants
        if entry.name not in staying:
            sessions += 1
        elif entry.pages and (entry.name in withheld or not settings.allows(Grant.TRANSCRIPTS)):
            transcripts += 1
    counts = {"day": days, "session": sessions, "transcript": transcripts}
    formats = granted(grants & _FORMATS & ~settings.grants)
    return [*(plural(count, noun) for noun, count in counts.items() if count), *(f"all {words}" for words in formats)]
