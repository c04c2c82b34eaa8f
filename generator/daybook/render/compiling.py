"""Makes templates quick to load and quick to run."""

import marshal
import re
from importlib.util import MAGIC_NUMBER
from pathlib import Path

import jinja2
from jinja2 import nodes
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

from daybook.model.keys import digest_of
from daybook.model.running import Cache
from daybook.render.theme_files import theme_folders

_NEEDS_ESCAPING = re.compile("[&<>\"']")
_DEFAULT_THEME = theme_folders(None)[0]
_COMPILER = digest_of(digest_of(Path(__file__).read_bytes()), MAGIC_NUMBER.hex(), jinja2.__version__)


class Compiled(BytecodeCache):
    def __init__(self, cache: Cache, settings: str) -> None:
        """`settings` is a digest of whatever else shapes the compiled code."""
        self._cache, self._settings = cache, settings

    def load_bytecode(self, bucket: Bucket) -> None:
        if data := self._cache.get(bucket.key, _COMPILER + self._settings + bucket.checksum):
            bucket.code = marshal.loads(data)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._cache.put(bucket.key, _COMPILER + self._settings + bucket.checksum, marshal.dumps(bucket.code))


def html_text(value: object) -> str:
    """`markupsafe.escape`, without the cost of making a Markup that is only going to be joined."""
    if type(value) is Markup or (type(value) is str and not _NEEDS_ESCAPING.search(value)):
        return value
    return escape(value)


class DirectGenerator(CodeGenerator):
    """Compiles the default theme's attributes and calls as plain Python, in place of Jinja's forgiving look-ups.

    Those take half the time of drawing a page. A user's own templates keep them.
    """

    @property
    def _is_direct(self) -> bool:
        return Path(self.filename or "").is_relative_to(_DEFAULT_THEME)

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        if self._is_direct:
            self.writeline(f"from {__name__} import html_text as escape")
            self.writeline("from operator import call")

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        if not self._is_direct:
            super().visit_Getattr(node, frame)
            return
        self.visit(node.node, frame)
        self.write(f".{node.attr}")

    def visit_CondExpr(self, node: nodes.CondExpr, frame: Frame) -> None:
        if self._is_direct and node.expr2 is None:
            node.expr2 = nodes.Const("")
        super().visit_CondExpr(node, frame)

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        if not self._is_direct:
            super().visit_Call(node, frame, forward_caller=forward_caller)
            return
        self.write("call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")
