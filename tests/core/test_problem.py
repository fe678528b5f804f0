from dataclasses import FrozenInstanceError
from fractions import Fraction

import pytest
from helpers import COST_MODELS, all_pointers, char_problem, random_problem

import cfl_opt as cfl


def test_a_problem_cannot_change():
    price = {"string": 2}
    problem = char_problem("abab", string_cost=lambda _: price["string"])
    price["string"] = 9
    assert problem.with_lam(3).costs.string_cost(("a", "b")) == 2
    with pytest.raises(FrozenInstanceError):
        problem.k = 2


@pytest.mark.parametrize(
    ("costs", "string", "pointer"),
    # In bits, a length up to 8 takes 3, one of 3 tokens 2, and one of 8 strings 3.
    [("length", 4, 1), ("constant", 1, 1), ("bits", 3 + 4 * 2, 3 + 3)],
)
def test_named_costs(costs, string, pointer):
    model = char_problem("manamana", costs=costs).costs
    assert (model.string_cost(tuple("mana")), model.pointer_cost(0, 4)) == (string, pointer)


def test_pointer_costs_are_asked_by_document_and_start():
    problem = char_problem("ab", "", "cde", pointer_cost=lambda s, d, i: 100 * d + 10 * i + len(s))
    assert problem.costs.pointer_cost(3, 2) == 212


@pytest.mark.parametrize("costs", COST_MODELS)
def test_every_cost_lies_on_the_grid(costs):
    for seed in range(20):
        problem = random_problem(seed, costs)
        for position, string in all_pointers(problem):
            assert problem.costs.string_cost(string) % problem.grid == 0
            assert (
                problem.lam * problem.costs.pointer_cost(position, len(string)) % problem.grid == 0
            )


def test_k_may_exceed_every_document():
    problem = char_problem("abc", k=10**12, lam="1/3")
    assert (problem.longest, problem.lam) == (3, Fraction(1, 3))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"lam": -1}, "λ must not be negative"),
        ({"costs": "free"}, "costs must be one of"),
        ({"string_cost": lambda _: -1}, "must not be negative"),
        ({"string_cost": lambda _: None}, "finite number"),
        ({"pointer_cost": lambda *_: float("nan")}, "finite number"),
    ],
)
def test_bad_settings(options, cause):
    with pytest.raises(cfl.InputError, match=cause):
        char_problem("ab", **options)


@pytest.mark.parametrize(("tokens", "k"), [(10_001, 10_001), (300_000, 10_000)])
def test_limits(tokens, k):
    with pytest.raises(cfl.InputError, match="limited"):
        char_problem("a" * tokens, k=k)
