"""A Jinja environment that gives the same output as the stock one, with less work for each value and macro call."""

import re
from collections.abc import MutableMapping
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from jinja2 import Environment, Template, Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from jinja2.utils import missing
from markupsafe import Markup, escape

from daybook.model.text import SafeText

_PLAIN = MethodType, FunctionType, BuiltinFunctionType, partial
_NEEDS_ESCAPE = re.compile("[&<>'\"]").search


class _Context(Context):
    def call(
        self, function: Any, /, *arguments: Any, _loop_vars: Any = None, _block_vars: Any = None, **keywords: Any
    ) -> Any:
        """Call a macro or a plain function directly. Jinja would inspect it at length for a context that it takes."""
        if type(function) is Macro:
            absent = len(function.arguments) - len(arguments)
            if keywords or absent < 0 or function.caller or function.catch_kwargs or function.catch_varargs:
                return function(self.eval_ctx, *arguments, **keywords)
            # Positional arguments need no sorting out, and a macro fills in its own defaults.
            text = function._func(*arguments + (missing,) * absent)
            return str.__new__(Markup, text) if self.eval_ctx.autoescape else text
        if type(function) in _PLAIN and not hasattr(function, "jinja_pass_arg"):
            return function(*arguments, **keywords)
        return super().call(function, *arguments, _loop_vars=_loop_vars, _block_vars=_block_vars, **keywords)


class _CodeGenerator(CodeGenerator):
    def _output_child_pre(self, node: nodes.Expr, frame: Frame, finalize: Any) -> None:
        """Send each `{{ value }}` through `FastEnvironment.escaped`. Jinja's `nativetypes` uses the same hook."""
        if frame.eval_ctx.autoescape and not frame.eval_ctx.volatile:
            self.write(f"environment.escaped({finalize.src or ''}")
        else:
            super()._output_child_pre(node, frame, finalize)


class FastEnvironment(Environment):
    context_class = _Context
    code_generator_class = _CodeGenerator

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Return a plain dict. Every render and import copies the globals, and Jinja's `ChainMap` is slow to copy."""
        return {**self.globals, **(d or {})}

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Look a name up in a named tuple at once. `map`, `sum` and the like come here with each item's attribute."""
        if isinstance(obj, tuple) and type(argument) is str:
            return self.getattr(obj, argument)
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


class DirectEnvironment(FastEnvironment):
    """Compiles `a.b` to Python's own attribute access, which is several times quicker than Jinja's.

    Jinja falls back to `a['b']`, and then to an undefined value. A user's template may rely on that, so this serves
    only the default theme, which writes `a['b']` wherever it means either.
    """

    code_generator_class = _DirectCodeGenerator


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
