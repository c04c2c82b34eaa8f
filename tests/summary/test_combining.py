from typing import Annotated, NamedTuple

import pytest

from daybook.model.combining import BY_NAME, GIVEN, LATEST, SUM, UNION, combinable, combined
from daybook.model.spend import Spend, Tokens, total_spend


@combinable
class Inner(NamedTuple):
    calls: Annotated[int, SUM] = 0


@combinable
class Outer(NamedTuple):
    title: Annotated[str, LATEST] = ""
    days: Annotated[list, UNION] = ()
    tools: Annotated[list, BY_NAME] = ()
    inner: Inner = Inner()
    share: Annotated[float, GIVEN] = 0.0


ROWS = [
    Outer("old", ["b"], [("Read", 1), ("Edit", 2)], Inner(3)),
    Outer("new", ["a", "b"], [("Read", 4)], Inner(5)),
]


def test_each_field_combines_by_its_own_rule():
    assert combined(Outer, ROWS, share=0.5) == ("new", ["a", "b"], [("Read", 5), ("Edit", 2)], Inner(8), 0.5)


def test_a_field_with_no_rule_fails_when_its_type_is_defined():
    with pytest.raises(TypeError, match=r"Forgetful\.commits does not declare"):

        @combinable
        class Forgetful(NamedTuple):
            prompts: Annotated[int, SUM]
            commits: int


def test_a_field_that_the_caller_must_give_cannot_be_forgotten():
    with pytest.raises(TypeError, match="was not given"):
        combined(Outer, ROWS)


@pytest.mark.parametrize("count", range(4))
def test_spends_add_up_as_their_fields_declare(count):
    spends = [Spend("a", Tokens(n, 2 * n, 3 * n, 4 * n), n / 10, 5 * n, 6 * n) for n in range(1, count + 1)]
    assert total_spend(spends, "all") == combined(Spend, spends, name="all")


def test_a_type_with_one_field_left_to_add_up_is_combined_too():
    given = {"title": "", "days": [], "tools": [], "share": 0.5}
    assert combined(Outer, ROWS, **given) == Outer(**given, inner=Inner(8))
