"""Jinja environments that write what the stock one writes, with less work for each value, attribute and call."""

import operator
import re
from collections.abc import Callable, MutableMapping
from typing import Any

from jinja2 import Environment, Template, Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame, MacroRef
from jinja2.runtime import Macro
from jinja2.utils import missing
from markupsafe import Markup, escape

from daybook.model.outcomes import LANDING_KINDS
from daybook.model.text import SafeText

_NEEDS_ESCAPE = re.compile("[&<>'\"]").search
# A template copied from 0.2.0 has a dict of labels for open items, which lacks the kinds that git has since added.
_LABELLED_IN_0_2 = {"error", "checks", "agents", "question", "tasks"}
_LATER_LABELS = {"uncommitted": "Files", "unmerged": "Branch"}


class _CodeGenerator(CodeGenerator):
    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        """Send each `{{ value }}` through `FastEnvironment.escaped`. Jinja's `nativetypes` uses the same hook."""
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write(f"environment.escaped({finalize.src or ''}")
        else:
            super()._output_child_pre(node, frame, finalize)


class FastEnvironment(Environment):
    """The environment for a user's theme. It allows all that Jinja allows in a template."""

    code_generator_class = _CodeGenerator

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Return a plain dict. Every render and import copies the globals, and Jinja's `ChainMap` is slow to copy."""
        return {**self.globals, **(d or {})}

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Return `obj[argument]`, or else the attribute of that name."""
        if isinstance(obj, tuple) and type(argument) is str:  # `map`, `sum` and the like ask so of each item.
            return self.getattr(obj, argument)
        if type(obj) is dict and argument in LANDING_KINDS and obj.keys() >= _LABELLED_IN_0_2:
            return obj.get(argument, _LATER_LABELS[argument])
        return super().getitem(obj, argument)

    @staticmethod
    def escaped(value: Any) -> str:
        """Escape a value for HTML, without making a new `Markup` where there is nothing to escape."""
        kind = type(value)
        if kind is Markup or ((kind is SafeText or kind is str) and not _NEEDS_ESCAPE(value)):
            return value  # type: ignore[no-any-return]
        if kind is int or kind is float:
            return str(value)
        return "" if kind is Undefined else escape(value)  # `{{ a if b }}` is undefined when `b` is false


class _DirectCodeGenerator(_CodeGenerator):
    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        self.write("(")
        self.visit(node.node, frame)
        self.write(f").{node.attr}")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        self.write("environment.call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")

    def macro_def(self, macro_ref: MacroRef, frame: Frame) -> None:
        self.write("environment.as_function(")
        super().macro_def(macro_ref, frame)
        self.write(")")


class DirectEnvironment(FastEnvironment):
    """The environment for the default theme, which compiles attributes and calls to Python's own.

    Its templates must keep three rules. `a.b` names an attribute that exists, so a key or a doubtful name is written
    `a['b']`. No function that they call takes Jinja's context. And they never turn `autoescape` off.
    """

    code_generator_class = _DirectCodeGenerator
    call = operator.call

    @staticmethod
    def as_function(macro: Macro) -> Callable[..., str]:
        """Return a function that hands positional arguments straight to a macro's code, as they need no sorting out."""
        if macro.caller or macro.catch_kwargs or macro.catch_varargs:
            return macro
        code = macro._func
        code.__defaults__ = (missing,) * len(macro.arguments)  # The code puts the macro's own defaults in their place.

        def function(*arguments: Any, **keywords: Any) -> str:
            return macro(*arguments, **keywords) if keywords else str.__new__(Markup, code(*arguments))

        return function


def rendered(template: Template, values: dict[str, Any]) -> str:
    """Render a template, and break the reference cycle between its macros and its context, which holds its values.

    `Template.render` leaves that to the garbage collector. The cycle of an import `with context` still waits for it.
    """
    context = template.new_context(values)
    try:
        return "".join(template.root_render_func(context))
    except Exception:
        template.environment.handle_exception()  # This raises it again, with the template's lines in the traceback.
    finally:
        context.vars.clear()
