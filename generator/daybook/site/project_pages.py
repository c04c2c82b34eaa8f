"""What the pages of a project, and of its former names, are drawn from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import orjson

from daybook.model.slices import Slice
from daybook.render.paths import page_name
from daybook.report.project_history import project_history
from daybook.site.kinds import View
from daybook.site.manifest import Manifest


def later_cards(manifest: Manifest) -> dict[str, list[str]]:
    """By date, the page names of the sessions that have a card on a later day too."""
    names = defaultdict(list)
    for name, line in sorted(manifest.sessions.lines.items()):
        for date in orjson.loads(line).get("days", ())[:-1]:
            names[date].append(name)
    return dict(names)


def project_view(name: str, slices: Sequence[Slice], redactions: int, continued: Mapping[str, Sequence[str]]) -> View:
    """The name and the slices are gated. `continued` is from `later_cards`."""
    history = project_history(name, slices, lambda one: page_name(one.session) not in continued.get(one.date, ()))
    return View({"project": history, "redactions": redactions, "warnings": ()})


def former_view(name_now: str) -> View:
    return View({"name": name_now, "redactions": 0, "warnings": ()})
