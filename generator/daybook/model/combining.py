"""How figures add up. Each field of a type that can be added declares its rule, and `combined` applies the rules.

    @combinable
    class Friction(NamedTuple):
        tool_errors: Annotated[int, SUM] = 0
        is_partial: Annotated[bool, ANY] = False

A field whose own type is combinable needs no rule. Any other field without one fails when its module is imported, so
a new fact cannot be forgotten in a sum.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from math import fsum
from operator import attrgetter, call
from typing import Any, NamedTuple, TypeVar

Row = TypeVar("Row", bound=NamedTuple)
Item = TypeVar("Item")
Name = TypeVar("Name", bound=Hashable)
_Combine = Callable[[Sequence[Any]], Any]


class Rule(NamedTuple):
    """Makes one value of a field from its values in several rows, which come oldest first."""

    combine: _Combine


_RULES: dict[type, list[_Combine]] = {}


def combinable(kind: type[Row]) -> type[Row]:
    """Register the rules of a named tuple's fields. Raise TypeError if a field has none."""
    _RULES[kind] = [_rule_of(kind, name).combine for name in kind._fields]
    return kind


def _rule_of(kind: type, name: str) -> Rule:
    hint = kind.__annotations__[name]
    declared = [note for note in getattr(hint, "__metadata__", ()) if isinstance(note, Rule)]
    if declared:
        return declared[-1]
    if hint in _RULES:
        return Rule(partial(_nested, hint))
    raise TypeError(f"{kind.__name__}.{name} does not declare how it combines")


def _nested(kind: type[Row], parts: Sequence[Row]) -> Row:
    """Add up a field whose own type is combinable. Most such values are empty, and add nothing."""
    filled = list(filter(any, parts)) or parts[:1]
    return filled[0] if len(filled) == 1 else combined(kind, filled)


def combined(kind: type[Row], rows: Sequence[Any], **given: object) -> Row:
    """Add rows up into one `kind`, each field by its rule. `given` has the fields that the caller has worked out.

    The rows may be of any one type that has attributes of the same names. The sum of no rows has the fields' defaults.
    """
    if not rows:
        return kind(**given)  # type: ignore[call-overload, no-any-return]
    if not given and type(rows[0]) is kind:
        return tuple.__new__(kind, map(call, _RULES[kind], zip(*rows, strict=True)))
    fields_of, rules, places = _plan(kind, *given)
    values = list(map(call, rules, zip(*map(fields_of, rows), strict=True)))
    for at, name in places:
        values.insert(at, given[name])
    return tuple.__new__(kind, values)


@cache
def _plan(kind: Any, *given: str) -> tuple[Callable[[Any], Any], list[_Combine], list[tuple[int, str]]]:
    """Return a getter of the fields that are not given, their rules, and the position and name of each given one."""
    rules = {name: rule for name, rule in zip(kind._fields, _RULES[kind], strict=True) if name not in given}
    fields_of = attrgetter(*rules) if len(rules) > 1 else lambda row: [getattr(row, name) for name in rules]
    return fields_of, list(rules.values()), [(at, name) for at, name in enumerate(kind._fields) if name in given]


def grouped(items: Iterable[Item], key: Callable[[Item], Name]) -> dict[Name, list[Item]]:
    """Sort items into lists by their keys, keeping the order in which they come."""
    groups: dict[Name, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def total_counts(pairs: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    """Add up the counts of each name, and list the most frequent first."""
    counts: dict[str, int] = defaultdict(int)
    for name, count in pairs:
        counts[name] += count
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def most_used(pairs: Iterable[tuple[str, int]]) -> str:
    """Return the name whose counts add up to most, passing over the empty name."""
    return next((name for name, _ in total_counts(pairs) if name), "")


def overlaid(new: Row, old: Row) -> Row:
    """Return `new` with each of its empty fields taken from `old`."""
    return new._make(value or fallback for value, fallback in zip(new, old, strict=True))


def over_items(combine: Callable[[Iterable[Any]], Any]) -> Rule:
    """Make a rule for a field that is a list, from a function that takes the items of all the lists."""
    return Rule(lambda lists: combine(chain.from_iterable(lists)))


def each_by(attribute: str) -> Rule:
    """Make a rule for a list of combinable rows, which adds up the rows that agree in the given attribute."""
    key = attrgetter(attribute)
    return over_items(
        lambda rows: [own[0] if len(own) == 1 else combined(type(own[0]), own) for own in grouped(rows, key).values()]
    )


def _not_given(_: Sequence[Any]) -> None:
    raise TypeError("a field that depends on other fields was not given to `combined`")


SUM, MIN, MAX, ANY, ALL = Rule(sum), Rule(min), Rule(max), Rule(any), Rule(all)
DOLLARS = Rule(fsum)  # It is exact, so the sum does not depend on the order of the rows.
LATEST = Rule(lambda values: values[-1])
LATEST_SET = Rule(lambda values: next(filter(None, reversed(values)), values[-1]))
JOINED = over_items(list)
UNION = over_items(lambda items: sorted(set(items)))
BY_NAME = over_items(total_counts)
GIVEN = Rule(_not_given)  # The field depends on others, so the caller of `combined` works it out.
