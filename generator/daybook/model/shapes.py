"""Reads the shape of a report's values from its type annotations. The gate and the stored formats follow it."""

from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from daybook.model.combining import Rule
from daybook.model.text import OwnWords


class Scalar(NamedTuple):
    type: type
    role: object = None  # what `Annotated` adds


class Nullable(NamedTuple):
    value: "Shape"


class Many(NamedTuple):
    """The shape of a sequence of any length, whose items are all alike."""

    item: "Shape"


class Fixed(NamedTuple):
    """The shape of a plain tuple, with a shape for each position."""

    items: "tuple[Shape, ...]"


class Named(NamedTuple):
    """The shape of a named tuple, with a shape for each field."""

    type: Any  # a NamedTuple
    fields: "tuple[Shape, ...]"


Shape = Scalar | Nullable | Many | Fixed | Named


@cache
def shape_of(hint: Any) -> Shape:
    """Return the shape that a type annotation describes.

    Raise TypeError for a type that has none, so that nothing can ride through the gate in an unknown container.
    """
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in (str, int, float, bool):
        return Scalar(hint)
    if origin is Annotated:
        roles = [note for note in arguments[1:] if not isinstance(note, Rule)]
        if not roles:
            return shape_of(arguments[0])
        if arguments[0] in (str, int):
            return Scalar(arguments[0], *roles)
    if origin is Literal:
        return Scalar(str, OwnWords(frozenset(arguments)))
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return Nullable(shape_of(arguments[0]))
    if origin is Sequence:
        return Many(shape_of(arguments[0]))
    if origin is tuple:
        return Fixed(tuple(map(shape_of, arguments)))
    if isinstance(hint, type) and hasattr(hint, "_fields"):
        return Named(hint, tuple(map(shape_of, get_type_hints(hint, include_extras=True).values())))
    raise TypeError(f"{hint} is not a type that a report may hold")
