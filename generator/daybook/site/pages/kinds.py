"""Lists every kind of page in a site except transcripts, and recognises the paths of all of them.

To add a kind, add a row to `PAGES`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from daybook.model.text import DATE
from daybook.pipeline.toolkit import Toolkit
from daybook.render.data.parts import Json
from daybook.render.data.sessions import day_data, dumps, session_data
from daybook.render.data.summaries import project_data, review_data
from daybook.render.paths import Links
from daybook.render.search.files import Group, search_file

Subject = Literal["index", "day", "session", "week", "month", "project", "project month", "former project"]

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]*"
_NAMES: dict[Subject, str] = {
    "index": "",
    "day": DATE.pattern,
    "session": NAME,
    "week": "[0-9]{4}-W[0-9]{2}",
    "month": "[0-9]{4}-[0-9]{2}",
    "project": NAME,
    "project month": NAME + r"\.[0-9]{4}-[0-9]{2}",
    "former project": NAME,
}
NO_JEKYLL = ".nojekyll"  # This file makes GitHub Pages serve the HTML as it is.
_SIGNATURE = "/* generator: daybook */\n"


class View(NamedTuple):
    """A view holds the data that the pages of one subject, such as a day, are drawn from."""

    values: Mapping[str, Any]  # A template sees these, which have passed the privacy gate.
    places: Mapping[str, Mapping[str, str]] = {}  # For each format, this maps anchors to their transcript pages.
    search_groups: Sequence[Group] = ()  # These are the entries of the subject's own search file.
    searches: Sequence[str] = ()  # These search files come after the subject's own.
    search_filters: object = None  # These let the search skip the days that cannot hold a word.


class Page(NamedTuple):
    """This describes one kind of page: its subject, its format, its path and what draws it."""

    subject: Subject
    format: str
    path: str  # "{}" stands for the subject's name.
    source: str | Callable[[Toolkit, View], str | bytes]  # This is a template's name, or a function.

    def draw(self, tools: Toolkit, view: View) -> str | bytes:
        """Return the content of this page for the given view."""
        if callable(self.source):
            return self.source(tools, view)
        root, has_html = "../" * self.path.count("/"), "html" in tools.options.formats
        links = Links(root, self.format, view.places.get(self.format, {}), has_html)
        return tools.theme.render(self.source, links=links, **view.values)

    def name_in(self, path: str) -> str | None:
        """Return the subject's name from a path, or None if the path is not of this kind of page."""
        match = re.fullmatch(re.escape(self.path).replace(r"\{\}", f"({_NAMES[self.subject]})"), path)
        return match and "".join(match.groups())


def _asset(name: str) -> Callable[[Toolkit, View], str]:
    return lambda tools, _: _SIGNATURE + tools.theme.asset(name)


def _search(_: Toolkit, view: View) -> bytes:
    return search_file(view.search_groups, view.searches, view.search_filters)


def _json(name: str, data_of: Callable[..., Json]) -> Callable[[Toolkit, View], bytes]:
    return lambda tools, view: dumps(data_of(view.values[name], tools.clock))


PAGES = [
    Page("index", "html", "index.html", "index.html"),
    Page("index", "html", "search/index.js", _search),
    Page("index", "html", "assets/style.css", _asset("style.css")),
    Page("index", "html", "assets/daybook.js", _asset("daybook.js")),
    Page("index", "html", NO_JEKYLL, lambda *_: _SIGNATURE),
    Page("index", "md", "index.md", "index.md"),
    Page("day", "html", "days/{}.html", "day.html"),
    Page("day", "html", "search/{}.js", _search),
    Page("day", "md", "days/{}.md", "day.md"),
    Page("day", "json", "data/days/{}.json", _json("day", day_data)),
    Page("week", "html", "weeks/{}.html", "period.html"),
    Page("week", "md", "weeks/{}.md", "period.md"),
    Page("week", "json", "data/weeks/{}.json", _json("review", review_data)),
    Page("month", "html", "months/{}.html", "period.html"),
    Page("month", "html", "search/{}.js", _search),
    Page("month", "md", "months/{}.md", "period.md"),
    Page("month", "json", "data/months/{}.json", _json("review", review_data)),
    Page("session", "html", "sessions/{}.html", "session.html"),
    Page("session", "json", "data/sessions/{}.json", _json("session", session_data)),
    Page("project", "html", "projects/{}.html", "project.html"),
    Page("project", "md", "projects/{}.md", "project.md"),
    Page("project", "json", "data/projects/{}.json", _json("project", project_data)),
    Page("project month", "html", "projects/{}.html", "project.html"),
    Page("project month", "md", "projects/{}.md", "project.md"),
    Page("project month", "json", "data/projects/{}.json", _json("project", project_data)),
    Page("former project", "html", "projects/{}.html", "moved.html"),
    Page("former project", "md", "projects/{}.md", "moved.md"),
]
TRANSCRIPT_FILE = re.compile(
    rf"sessions/(?P<session>{NAME})/(?:{NAME}\.(?:png|jpeg|gif|webp)"
    rf"|(?:agent-(?P<agent>{NAME})\.)?(?P<day>{DATE.pattern})(?:\.(?P<part>[0-9]{{1,6}}))?\.(?:html|md|js|search\.js))"
)


def pages_of(subject: Subject, name: str, formats: Sequence[str]) -> Iterator[tuple[str, Page]]:
    """Yield the path and kind of each page that a subject has in the given formats."""
    return ((page.path.format(name), page) for page in PAGES if page.subject == subject and page.format in formats)


def is_site_path(path: str) -> bool:
    """Return whether daybook might have chosen this path for a file of a site."""
    return bool(TRANSCRIPT_FILE.fullmatch(path)) or any(page.name_in(path) is not None for page in PAGES)
