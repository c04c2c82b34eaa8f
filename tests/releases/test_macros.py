"""A theme may hold any one template of a release, so old and new templates must be able to call each other's macros."""

import pytest
from jinja2 import Environment, nodes

from tests.releases.support import RELEASES
from tests.support import ROOT, files_under


def templates(folder):
    files = files_under(folder).items()
    return {name: Environment().parse(data.decode()) for name, data in files if name.endswith((".html", ".md"))}


def imported_calls(tree):
    """Yield the file, the name and the call of each imported macro. An import by name counts as a call."""
    files = {node.target: node.template.value for node in tree.find_all(nodes.Import)}
    names = {}
    for node in tree.find_all(nodes.FromImport):
        for name, alias in (one if isinstance(one, tuple) else (one, one) for one in node.names):
            names[alias] = node.template.value, name
            yield node.template.value, name, nodes.Call(None, [], [], None, None)
    for call in tree.find_all(nodes.Call):
        called = call.node
        if isinstance(called, nodes.Name) and called.name in names:
            yield *names[called.name], call
        elif isinstance(called, nodes.Getattr) and getattr(called.node, "name", "") in files:
            yield files[called.node.name], called.attr, call


def unmet_calls(callers, providers):
    for caller, tree in callers.items():
        for file, name, call in imported_calls(tree):
            if file in providers:
                offered = {one.name: [arg.name for arg in one.args] for one in providers[file].find_all(nodes.Macro)}
                offered |= {one.target.name: [] for one in providers[file].body if isinstance(one, nodes.Assign)}
                takes = offered.get(name)
                if takes is None or len(call.args) > len(takes) or any(one.key not in takes for one in call.kwargs):
                    yield caller, file, name


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_old_and_new_templates_meet_each_others_calls(release):
    old, new = templates(RELEASES / release / "themes"), templates(ROOT / "themes")
    assert len(old) > 10
    assert {*unmet_calls(new, old), *unmet_calls(old, new)} == set()
