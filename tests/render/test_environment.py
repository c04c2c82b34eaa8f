import pytest
from jinja2 import Environment, StrictUndefined, UndefinedError, pass_context
from markupsafe import Markup

from daybook.model.clock import Clock
from daybook.model.spend import Spend, Tokens
from daybook.model.text import SafeText
from daybook.render.environment import DirectEnvironment, FastEnvironment, rendered

VALUES = ["<b>&'\"", *"<>&'\"", "plain", SafeText("a"), SafeText("<a>"), Markup("<i>"), 3, 1.5, True, None, ["<"]]

WITHIN_THE_DEFAULT_THEMES_RULES = [
    "{% for value in values %}{{ value }}{{ value if false }}{% endfor %}",
    "{% macro m(a, b='<') %}<p>{{ a }}{{ b }}{% endmacro %}{% for v in values %}{{ m(v) }}{% endfor %}",
    "{% macro m() %}{{ caller('<') }}{% endmacro %}{% call(v) m() %}{{ v }}{% endcall %}",
    "{% for value in values %}{% set ms = loop.index %}{{ clock.iso(ms=ms) }}{{ clock.day(ms) }}{% endfor %}",
    "{% macro m(a, b) %}{{ a }}{{ b is defined }}{% endmacro %}{{ m(1) }}{{ m(1, 2) }}{{ m(b=1, a='<') }}",
    "{% macro m(a, b=a ~ '>', class='') %}{{ b }}{{ class }}{% endmacro %}{{ m(1) }}{{ m(*[1, 2], class='<') }}",
    "{% macro m(a) %}{{ a }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }}{{ m(1, 2) }}{{ m(1, c=3) }}",
    "{% macro m() %}{{ caller is defined }}{% endmacro %}{{ m() }}",
    "{{ (values[0] ~ 'x').upper() }}{{ (-3).real }}{{ (clock if values).zone }}{{ (values|first).title() }}",
    "{{ clock['zone'] }}{{ clock['absent'] is defined }}{{ {'a': 1}['a'] }}{{ namespace(a=1).a }}",
    "{{ spend['usd'] }}{{ spend[2] }}{{ spend['absent'] is defined }}{{ [spend]|sum(attribute='tokens.total') }}",
]
BEYOND_THEM = [
    "{{ {'merged': 1}['unmerged'] is defined }}",
    "{{ {'a': '<'}.a }}{{ clock.absent is defined }}",
    "{% macro m() %}<p>{% endmacro %}{% autoescape false %}{{ m()|e }}{% endautoescape %}{{ m()|e }}",
    "{% set outer = 1 %}{% block b %}{% set inner = '<' %}{{ peek('inner') }}{% endblock %}",
    "{% autoescape false %}{{ values[0] }}{% endautoescape %}",
    "{% autoescape values %}{{ values[0] }}{% endautoescape %}",
    "{% for value in values %}{% set inner = value %}{{ peek('inner') }}{% endfor %}",
]


@pytest.mark.parametrize(
    ("ours", "source"),
    [
        *((FastEnvironment, source) for source in [*WITHIN_THE_DEFAULT_THEMES_RULES, *BEYOND_THEM]),
        *((DirectEnvironment, source) for source in WITHIN_THE_DEFAULT_THEMES_RULES),
    ],
)
@pytest.mark.parametrize("finalize", [None, repr])
def test_it_writes_what_stock_jinja_writes(ours, source, finalize):
    def template(kind):
        environment = kind(autoescape=True, finalize=finalize)
        environment.globals["peek"] = pass_context(lambda context, name: context[name])
        return environment.from_string(source)

    given = {"values": VALUES, "clock": Clock("UTC"), "spend": Spend("a", Tokens(1, 2), 0.5)}
    assert rendered(template(ours), given) == template(Environment).render(given)


@pytest.mark.parametrize(
    ("ours", "message"), [(FastEnvironment, "not more than 1 argument"), (DirectEnvironment, "2 were given")]
)
def test_too_many_arguments_are_still_an_error(ours, message):
    with pytest.raises(TypeError, match=message):
        ours().from_string("{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}").render()


@pytest.mark.parametrize("ours", [FastEnvironment, DirectEnvironment])
@pytest.mark.parametrize("source", ["{{ absent }}", "{{ absent.name }}", "{{ absent() }}"])
def test_an_unknown_name_is_still_an_error(ours, source):
    with pytest.raises(UndefinedError):
        ours(autoescape=True, undefined=StrictUndefined).from_string(source).render()
