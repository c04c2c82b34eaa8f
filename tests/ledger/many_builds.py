"""A plugin for tests that build many small sites, where compiling the templates would take most of the time."""

import jinja2
import pytest

_compile, _compiled = jinja2.Environment.compile, {}


def _compile_once(environment, source, *args):
    key = environment.finalize, source, args
    if key not in _compiled:
        _compiled[key] = _compile(environment, source, *args)
    return _compiled[key]


@pytest.fixture
def templates_compiled_once(monkeypatch):
    monkeypatch.setattr(jinja2.Environment, "compile", _compile_once)
