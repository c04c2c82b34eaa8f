"""Loads a theme and renders its templates, with one Jinja environment for HTML and one for Markdown."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, TemplateError, TemplateSyntaxError
from markupsafe import Markup

from daybook.model.agents import FAILED
from daybook.model.clock import Clock
from daybook.model.errors import DaybookError
from daybook.model.headlines import product, short_id
from daybook.model.keys import digest_of
from daybook.model.periods import month_of, week_of
from daybook.model.text import gated_value
from daybook.privacy.gate import Privacy
from daybook.render import human, limit_words, markdown_text, money_words, paths, tool_words, wording
from daybook.render.bytecode import TemplateCache
from daybook.render.charts import calendars, geometry, lanes
from daybook.render.charts.context import context_chart
from daybook.render.charts.cost import cost_by_time, cost_by_week
from daybook.render.charts.limits import limit_chart
from daybook.render.charts.review import review_chart
from daybook.render.data.parts import front_figures
from daybook.render.environment import DirectEnvironment, FastEnvironment, rendered
from daybook.render.statement_words import decimal_hours, statement_notes, statement_period
from daybook.render.theme_files import theme_folders
from daybook.render.views import (
    chains_once,
    commits_by_pull,
    day_views,
    failures,
    gist,
    is_past_peak,
    leading_pieces,
    list_name,
    namesake,
    nest,
    own_spending,
    shipped_first,
    task_groups,
    task_statuses,
    times_stopped,
    tree,
    trouble_first,
)
from daybook.render.wording import review_figures, review_notes, review_title, shipped_counts
from daybook.runtime.cache import CacheFolder
from daybook.summary.days import people_of
from daybook.summary.limits import times_reached
from daybook.summary.results import known_outcomes, latest_as_of
from daybook.summary.sessions import helper_ids, whole_sessions

# Templates know these by their Python names, so one that is renamed breaks a user's theme.
_FILTERS = (
    human.brief,
    human.compact,
    human.cost,
    human.date_range,
    human.decider,
    human.dollars,
    human.duration,
    human.long_date,
    human.mode,
    human.noun,
    human.number,
    human.period_label,
    human.period_title,
    human.plural,
    human.short_date,
    human.short_mode,
    human.status,
    limit_words.account_name,
    limit_words.fallback_words,
    limit_words.limit_name,
    limit_words.limit_summary,
    limit_words.lost_words,
    limit_words.plan_words,
    markdown_text.web_address,
    month_of,
    product,
    review_title,
    short_id,
    week_of,
    money_words.cost_reason,
    money_words.kind_rows,
    money_words.percent,
    money_words.saving_advice,
    money_words.saving_comparison,
    money_words.saving_notes,
    money_words.saving_title,
    own_spending,
    decimal_hours,
    statement_period,
    tool_words.blocked_calls,
    tool_words.calls_by_action,
    tool_words.failure_words,
    tool_words.tool_name,
    wording.approval_facts,
    wording.chain_marks,
    wording.spenders,
    wording.friction_words,
    wording.next_step,
    wording.open_kind,
    wording.open_label,
    wording.helpers_words,
    wording.pull_subject,
    wording.unlogged_words,
    wording.some,
    wording.state_words,
    wording.evidence_words,
    wording.as_of_words,
    wording.group_words,
    wording.done_counts,
    wording.piece_facts,
    wording.piece_title,
)
_FUNCTIONS = (
    calendars.months,
    cost_by_time,
    cost_by_week,
    front_figures,
    day_views,
    geometry.share,
    failures,
    is_past_peak,
    nest,
    tree,
    times_reached,
    times_stopped,
    leading_pieces,
    trouble_first,
    paths.anchor,
    helper_ids,
    people_of,
    chains_once,
    gist,
    whole_sessions,
    review_chart,
    review_figures,
    review_notes,
    shipped_counts,
    shipped_first,
    statement_notes,
    list_name,
    task_groups,
    task_statuses,
    commits_by_pull,
    namesake,
    known_outcomes,
    latest_as_of,
    wording.outcome_costs,
    wording.outcome_spends,
    wording.piece_counts,
)
_SET_UP = digest_of(Path(__file__).read_bytes() + Path(__file__).with_name("environment.py").read_bytes())


class Theme:
    """The default templates, styles and scripts, with any that the user's folder overrides."""

    def __init__(self, override: Path | None, clock: Clock, privacy: Privacy, cache: CacheFolder) -> None:
        self._folders = theme_folders(override)
        self._is_custom = override is not None
        self._environments = {
            # Compiled templates depend on the format's escaping, the time zone and the kind of theme.
            kind: self._environment(clock, privacy, TemplateCache(cache, _SET_UP, kind, clock.zone, self._is_custom))
            for kind in ("html", "md")
        }
        markdown = self._environments["md"]
        markdown.finalize = markdown_text.inline
        markdown.filters.update(code=markdown_text.code, fenced=markdown_text.fenced, quoted=markdown_text.quoted)
        markdown.filters.update(joined=markdown_text.joined, yaml=markdown_text.yaml)

    def render(self, template: str, **context: Any) -> str:
        """Render a template. Raise TypeError if the context holds text that has not passed the privacy gate."""
        values = {name: gated_value(value) for name, value in context.items()}
        with self.explaining():
            return rendered(self._template(template), values)

    def macros(self, template: str, image_source: Callable[[Mapping[str, str]], str], **context: Any) -> Any:
        """Return a template's macros, to be called from Python. `image_source` gives the address of an image."""
        context = {name: gated_value(value) for name, value in context.items()} | {"image_source": image_source}
        with self.explaining():
            return self._template(template).make_module(context)

    def fill_cache(self, template: str) -> None:
        """Compile a template, so that other processes find it cached. A fault in it is reported only if it is used."""
        with suppress(TemplateError, OSError, ValueError, RecursionError):
            self._template(template)

    def asset(self, name: str) -> str:
        """Return the theme's style sheet or script, joined with the files in `styles/` or `scripts/`.

        `style.css` comes after those files and `daybook.js` before them, so a theme with its own copy of either still
        gets what newer pages need.
        """
        kind = "styles" if name.endswith(".css") else "scripts"
        parts = sorted(
            {f"{kind}/{one.name}" for folder in self._folders for one in (folder / kind).glob(f"*{Path(name).suffix}")}
        )
        return "".join(map(self._text, [*parts, name] if kind == "styles" else [name, *parts]))

    def _template(self, name: str) -> Template:
        return self._environments[name.rpartition(".")[2]].get_template(name)

    def _text(self, name: str) -> str:
        path = next(folder / name for folder in self._folders if (folder / name).is_file())
        return path.read_text("utf-8-sig", "replace")

    def embedded(self) -> dict[Markup, tuple[Markup, Markup]]:
        """Return the style sheet and the script to put inside a page, each with its Content Security Policy hash."""
        return {Markup("style"): self._embedded("style.css"), Markup("script"): self._embedded("daybook.js")}

    def _embedded(self, name: str) -> tuple[Markup, Markup]:
        text = self.asset(name).replace("</", "<\\/")
        return Markup(text), Markup(f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'")

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn a template's syntax error, or an error raised by a user's theme, into a message for the user."""
        try:
            yield
        except TemplateSyntaxError as error:
            raise DaybookError(f"theme: {error.name}, line {error.lineno}: {error.message}") from None
        except (
            TemplateError,
            TypeError,
            ValueError,
            AttributeError,
            LookupError,
            ArithmeticError,
            RecursionError,
        ) as error:
            if not self._is_custom:
                raise
            raise DaybookError(f"theme: {type(error).__name__}: {error}") from None

    def _environment(self, clock: Clock, privacy: Privacy, cache: TemplateCache) -> Environment:
        environment = (FastEnvironment if self._is_custom else DirectEnvironment)(
            loader=FileSystemLoader(self._folders, "utf-8-sig"),
            autoescape=True,
            auto_reload=False,
            optimized=False,  # folding constants takes longer than it saves
            bytecode_cache=cache,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters.update({function.__name__: function for function in _FILTERS})
        environment.filters.update(
            time=partial(human.time_of_day, clock=clock),
            open_words=partial(wording.open_words, clock=clock),
            reset_words=partial(limit_words.reset_words, clock=clock),
            moment=partial(human.moment, clock=clock),
        )
        environment.globals.update(
            {function.__name__: function for function in _FUNCTIONS},
            FAILED=FAILED,
            zone=clock.zone,
            privacy=privacy._replace(patterns=(), words=(), allow=(), aliases=(), homes=()),
            time_span=partial(human.time_span, clock=clock),
            timeline=partial(lanes.timeline, clock=clock),
            swimlanes=partial(lanes.swimlanes, clock=clock),
            context_chart=partial(context_chart, clock=clock),
            limit_chart=partial(limit_chart, clock=clock),
            on_day=partial(lanes.on_day, clock=clock),
        )
        return environment


@lru_cache(8)
def default_theme(zone: str, privacy: Privacy, cache: CacheFolder) -> Theme:
    """Return the default theme, cached. Unlike a user's theme, its files cannot change while a program runs."""
    return Theme(None, Clock(zone), privacy, cache)
