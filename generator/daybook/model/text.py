"""Defines the types of text in reports, and the check that keeps raw text out of every output.

A field's type says how the privacy gate treats it. Its name says nothing, and a plain `str` is always redacted.
"""

import re
from collections.abc import Callable
from enum import IntFlag
from functools import wraps
from typing import Annotated, Any, Generic, LiteralString, NamedTuple, ParamSpec, TypeVar

from daybook.model.keys import digest_of

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Level(IntFlag):
    """What a report may show beyond the default. Cards store these numbers."""

    RECAPS = 1
    PROMPTS = 2


class OwnWords(NamedTuple):
    """Values that daybook fills in itself, which a user's pattern must not garble. Any other value is redacted."""

    words: frozenset[str]
    is_open: bool = False  # Pages can show any other value too, so a shared file may keep it.


Id = Annotated[str, "id"]
"""Ids must stay distinct, so one that cannot be shown becomes a hash and not a marker."""

Date = Annotated[str, "date"]
"""`YYYY-MM-DD` in the report's time zone, or empty."""

PromptLine = Annotated[str, Level.PROMPTS]
"""The first line of a prompt. It is empty unless prompts were asked for."""

RecapText = Annotated[str, Level.RECAPS]
"""What the agent wrote about a session. It is empty unless recaps were asked for."""

STATUSES = frozenset(
    {
        "pending",
        "in_progress",
        "completed",
        "running",
        "continues",
        "failed",
        "killed",
        "stopped",
        "unknown",
        "approved",
        "denied",
    }
)
Status = Annotated[str, OwnWords(STATUSES, is_open=True)]


class SafeText(str):
    """Text that has passed the gate, or that daybook made of such text. Any change to it gives a plain `str`."""

    __slots__ = ()


class Presentable:
    """Marks a class that holds only gated values, so that `require_gated` need not look inside it."""

    __slots__ = ()


_SEQUENCES = tuple, list
_SAFE = frozenset({int, float, bool, SafeText})


def composed(template: LiteralString, *parts: object) -> SafeText:
    """Format daybook's own words around values that have passed the gate, as `str.format` does."""
    require_gated(parts)
    return SafeText(template.format(*parts))


def hashed_id(raw: str) -> SafeText:
    """Return a hash to show in place of an id that may not be shown."""
    return SafeText(f"x-{digest_of(raw)}")


def require_gated(value: object) -> None:
    """Raise TypeError if there is raw text anywhere in the value, or a container that could hide some."""
    level: list[object] = [value]
    while level:
        # A report holds one session in many places, and keying by identity spares a second look.
        unsure = {id(item): item for item in filter(None, level) if type(item) not in _SAFE}.values()
        level = []
        for item in unsure:
            if isinstance(item, _SEQUENCES):
                level += item
            elif isinstance(item, dict):
                level += [*item, *item.values()]
            elif isinstance(item, str):
                if not DATE.fullmatch(item) and not hasattr(item, "__html__"):  # Markup is what a template has drawn.
                    raise TypeError("text that has not passed the privacy gate was about to be shown")
            elif not isinstance(item, Presentable):
                raise TypeError(f"a {type(item).__name__} cannot be checked for raw text")


class Checked(Presentable, Generic[Result]):
    """A value that has been checked for raw text, so that drawing it in several formats needs no further check."""

    __slots__ = ("value",)

    def __init__(self, value: Result) -> None:
        require_gated(value)
        self.value = value


def checked_once(value: Any) -> Any:
    """Wrap a value in `Checked`, unless it is one already."""
    return value if isinstance(value, Checked) else Checked(value)


def gated_value(value: Any) -> Any:
    """Return a value for output: the content of a `Checked`, or else the value itself once it has been checked."""
    return checked_once(value).value


def gated_only(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function that turns reports into output refuse any argument that holds raw text."""

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        require_gated(list(keywords.values()))
        return function(*map(gated_value, arguments), **keywords)

    return checked
