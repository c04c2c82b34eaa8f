import pytest
from jinja2 import Environment, StrictUndefined, UndefinedError, pass_context
from markupsafe import Markup

from daybook.model.clock import Clock
from daybook.model.text import SafeText
from daybook.render.environment import DirectEnvironment, FastEnvironment, rendered

VALUES = ["<b>&'\"", *"<>&'\"", "plain", SafeText("a"), SafeText("<a>"), Markup("<i>"), 3, 1.5, True, None, ["<"]]


@pytest.mark.parametrize(
    "source",
    [
        "{% for value in values %}{{ value }}{{ value if false }}{% endfor %}",
        "{% macro m(a, b='<') %}<p>{{ a }}{{ b }}{% endmacro %}{% for v in values %}{{ m(v) }}{% endfor %}",
        "{% macro m() %}{{ caller('<') }}{% endmacro %}{% call(v) m() %}{{ v }}{% endcall %}",
        "{% for value in values %}{% set ms = loop.index %}{{ clock.iso(ms=ms) }}{{ clock.day(ms) }}{% endfor %}",
        "{% macro m(a, b) %}{{ a }}{{ b is defined }}{% endmacro %}{{ m(1) }}{{ m(1, 2) }}{{ m(b=1, a='<') }}",
        "{% macro m(a) %}{{ a }}{{ varargs }}{{ kwargs }}{% endmacro %}{{ m(1) }}{{ m(1, 2) }}{{ m(1, c=3) }}",
        "{% macro m() %}{{ caller is defined }}{% endmacro %}{{ m() }}",
        "{% macro m() %}<p>{% endmacro %}{% autoescape false %}{{ m()|e }}{% endautoescape %}{{ m()|e }}",
        "{% set outer = 1 %}{% block b %}{% set inner = '<' %}{{ peek('inner') }}{% endblock %}",
        "{{ (values[0] ~ 'x').upper() }}{{ (-3).real }}{{ (clock if values).zone }}{{ (values|first).title() }}",
        "{{ clock['zone'] }}{{ clock['absent'] is defined }}{{ {'a': 1}['a'] }}{{ namespace(a=1).a }}",
        "{% autoescape false %}{{ values[0] }}{% endautoescape %}",
        "{% autoescape values %}{{ values[0] }}{% endautoescape %}",
        "{% for value in values %}{% set inner = value %}{{ peek('inner') }}{% endfor %}",
    ],
)
@pytest.mark.parametrize("finalize", [None, repr])
@pytest.mark.parametrize("ours", [FastEnvironment, DirectEnvironment])
def test_it_writes_what_stock_jinja_writes(source, finalize, ours):
    def template(kind):
        environment = kind(autoescape=True, finalize=finalize)
        environment.globals["peek"] = pass_context(lambda context, name: context[name])
        return environment.from_string(source)

    given = {"values": VALUES, "clock": Clock("UTC")}
    assert rendered(template(ours), given) == template(Environment).render(given)


def test_too_many_arguments_are_still_an_error():
    with pytest.raises(TypeError, match="not more than 1 argument"):
        FastEnvironment().from_string("{% macro m(a) %}{% endmacro %}{{ m(1, 2) }}").render()


def test_an_unknown_name_is_still_an_error():
    with pytest.raises(UndefinedError):
        FastEnvironment(autoescape=True, undefined=StrictUndefined).from_string("{{ absent }}").render()
