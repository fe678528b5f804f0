"""The bound of any tree, against the definition in plain fractions and against enumeration."""

import math
import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from helpers import COST_MODELS, all_pointers, char_problem, random_problem

import cfl_opt as cfl
from cfl_opt.checker.tree import InvalidProof, proved_bound
from cfl_opt.core.certificate import Between, Branch, Prices, Proof


def plain_bound(problem, prices, forced):
    surplus = defaultdict(Fraction)
    for start, string in all_pointers(problem):
        cost = problem.lam * problem.costs.pointer_cost(start, len(string))
        surplus[string] += max(0, sum(prices[start : start + len(string)]) - cost)
    bound = sum(prices)
    for string, gain in surplus.items():
        margin = problem.costs.string_cost(string) - gain
        bound += {None: min(0, margin), True: margin, False: 0}[forced.get(string)]
    return bound


def random_tree(rng, problem, denominator, depth, forced, nodes, prices):
    """Appends a subtree to `nodes`, and returns what it proves."""
    kind = rng.choice(["branch", "branch", "between", "prices"]) if depth else "prices"

    def child(problem, forced):
        return random_tree(rng, problem, denominator, depth - 1, forced, nodes, prices)

    if kind == "branch":
        _, string = rng.choice(list(all_pointers(problem)))
        nodes.append(Branch(string))
        bound = min([child(problem, forced | {string: is_in}) for is_in in (True, False)])
    elif kind == "between":
        low, high = problem.lam * Fraction(2, 3), problem.lam + Fraction(1, 7)
        nodes.append(Between((low, high)))
        at_low, at_high = (child(problem.with_lam(lam), forced) for lam in (low, high))
        bound = (at_low * (high - problem.lam) + at_high * (problem.lam - low)) / (high - low)
    else:
        is_first = not any(isinstance(node, Prices) for node in nodes)
        changed = range(len(prices)) if is_first else rng.sample(range(len(prices)), 3)
        for position in changed:
            prices[position] = rng.randint(0, denominator)
        values = [prices[position] for position in changed]
        values = np.array(values, dtype=np.int64 if max(values) < 2**63 else object)
        nodes.append(Prices(values, None if is_first else np.array(changed)))
        bound = plain_bound(problem, [Fraction(price, denominator) for price in prices], forced)
    return math.ceil(max(bound, 0) / problem.grid) * problem.grid


@pytest.mark.parametrize("costs", COST_MODELS)
@pytest.mark.parametrize("lam", [None, 0.1 + 0.2, 1e-7, 1e30])
def test_random_trees_prove_what_the_definition_says(costs, lam):
    bounds = []
    for seed, denominator in enumerate([1, 6, 1000, 2**55, 2**60, 2**63 - 1, 2**64, 10**40] * 2):
        problem, nodes = random_problem(seed, costs, lam, tokens=10), []
        prices = [0] * problem.corpus.token_count
        expected = random_tree(random.Random(seed), problem, denominator, 3, {}, nodes, prices)
        assert proved_bound(problem, Proof(denominator, tuple(nodes))) == expected
        assert expected <= cfl.solve(problem, "brute", prove=False).objective
        bounds.append(expected)
    assert any(bounds)


def test_prices_that_would_wrap_around_in_64_bits_prove_nothing():
    problem = char_problem("abababab", k=4)
    for shift in range(54, 63):
        assert proved_bound(problem, Proof(1, (Prices(np.full(8, 2**shift)),))) == 0


def test_a_branch_with_no_cover_is_closed_by_high_prices():
    nodes = (Branch(("a",)), Prices(np.array([1, 1])), Prices(np.array([999, 999])))
    assert proved_bound(char_problem("aa", k=1), Proof(1, nodes)) == 3


def test_depth_is_not_limited_by_recursion():
    depth, leaf = 3000, Prices(np.array([1, 2]))
    nodes = (Branch(("a",)),) * depth + (leaf,) + (Prices(np.array([9, 9])), leaf) * (depth // 2)
    assert proved_bound(char_problem("aa", k=1), Proof(1, nodes)) == 3


def test_float_prices_are_refused():
    with pytest.raises(InvalidProof, match="not integers"):
        proved_bound(char_problem("aa"), Proof(1, (Prices(np.array([0.5, 0.5])),)))
