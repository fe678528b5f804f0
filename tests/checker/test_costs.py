"""The checker's facts about costs: the same as the solvers', and true of every cover."""

import random
import tracemalloc
from fractions import Fraction
from itertools import chain

import pytest
from helpers import (
    COST_MODELS,
    all_pointers,
    char_problem,
    escape_problems,
    feasible_problems,
    random_problem,
    random_rules,
)

import cfl_opt as cfl
from cfl_opt.checker.costs import StatedCosts, least_pointer_cost
from cfl_opt.core.costs import EffectiveCosts


def test_the_facts_hold_for_optima():
    for problem in chain(feasible_problems(25, tokens=8), escape_problems(25, tokens=8)):
        own, lam = StatedCosts(problem), problem.lam
        assert own.grid(lam) == problem.grid
        assert own.least_pointer_cost == problem.effective_costs.least_pointer_cost
        here, above = (cfl.solve(problem.with_lam(x), "brute", prove=False) for x in (lam, lam + 3))
        assert here.objective % own.grid(lam) == 0 and here.objective <= own.most(lam)
        assert above.objective >= here.objective + 3 * own.least_slope(lam, here.objective)


def test_a_slip_in_the_solvers_grid_does_not_pass(monkeypatch):
    monkeypatch.setattr(EffectiveCosts, "grid", lambda self, lam: Fraction(9))
    result = cfl.solve(char_problem("manamana"))
    assert (result.status, result.objective) == ("optimal", 9)  # but the optimum is 6
    assert not cfl.check(result)


@pytest.mark.parametrize("costs", COST_MODELS)
def test_the_plain_shortest_path_agrees_with_encode(costs):
    compared = 0
    for seed in range(60):
        ruled = random_rules(random_problem(seed, costs, tokens=20), seed)
        problem = ruled.replace(
            max_strings=None, require=(), forbid=(), allow=None, free_tokens=False
        )
        strings = sorted({string for _, string in all_pointers(problem)})
        dictionary = set(random.Random(seed).sample(strings, 1 + 2 * len(strings) // 3))
        try:
            expected = cfl.encode(problem, dictionary).pointer_cost
        except cfl.InputError:
            continue
        assert least_pointer_cost(problem, dictionary) == expected
        compared += 1
    assert compared > 30


def test_a_parse_by_short_strings_lists_no_longer_ones():
    problem = cfl.Problem(cfl.Corpus.from_texts(["ab" * 1000], unit="char"), k=2000)
    tracemalloc.start()
    try:
        assert least_pointer_cost(problem, [("a", "b")]) == 1000
        assert tracemalloc.get_traced_memory()[1] < 3e6  # all 2 million pointers would take more
    finally:
        tracemalloc.stop()
