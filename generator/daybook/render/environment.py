"""A Jinja environment that gives the same output as the stock one, with less work for each value and macro call."""

import re
from collections.abc import MutableMapping
from typing import Any

from jinja2 import Environment, Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context, Macro
from markupsafe import Markup, escape

from daybook.model.text import Presentable, SafeText

_NEEDS_ESCAPE = re.compile("[&<>'\"]").search


class _Context(Context):
    def call(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        """Call a macro or a method of ours directly. Jinja would first inspect it to learn which context it takes."""
        if type(function) is Macro:
            arguments = self.eval_ctx, *arguments
        elif not isinstance(getattr(function, "__self__", None), Presentable):
            return super().call(function, *arguments, **keywords)
        keywords.pop("_loop_vars", None)
        keywords.pop("_block_vars", None)
        return function(*arguments, **keywords)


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

    @staticmethod
    def escaped(value: Any) -> str:
        """Escape a value for HTML, without making a new `Markup` where there is nothing to escape."""
        kind = type(value)
        if kind is Markup or ((kind is SafeText or kind is str) and not _NEEDS_ESCAPE(value)):
            return value  # type: ignore[no-any-return]
        if kind is int or kind is float:
            return str(value)
        return "" if kind is Undefined else escape(value)  # `{{ a if b }}` is undefined when `b` is false
