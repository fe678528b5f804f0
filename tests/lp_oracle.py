"""The LP under rules and weights, written from its definition."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from helpers import all_pointers
from scipy.optimize import linprog


def c_and_d(problem):
    corpus, costs = problem.corpus, problem.costs
    weights = np.repeat(corpus.weights, corpus.lengths).tolist()
    pointers = list(all_pointers(problem))
    c = {s: costs.string_cost(s) * (len(s) > 1 or not problem.free_tokens) for _, s in pointers}
    d = {(j, s): problem.lam * weights[j] * costs.pointer_cost(j, len(s)) for j, s in pointers}
    if problem.escape is not None:  # an escape points to the empty string, and covers one token
        c[()] = 0
        d |= {(j, ()): problem.lam * weight * problem.escape for j, weight in enumerate(weights)}
    return c, d


def width(string):
    return max(len(string), 1)


def lp_by_scipy(problem, fixed_z=None, integer=False, z_bounds=None):
    """The optimum, or None. `z_bounds` maps strings to a least and a greatest z."""
    (c, d), rules = c_and_d(problem), problem.rules
    tokens = range(problem.corpus.token_count)
    X = np.array(
        [[i <= j < i + width(s) for i, s in d] + [0] * len(c) for j in tokens], dtype=float
    )
    link = np.array([[s == string for string in c] for _, s in d], dtype=float)
    A, b = [-X, np.hstack([np.eye(len(d)), -link])], [-1] * len(X) + [0] * len(d)
    if not rules.overlap:
        A, b = [*A, X], b + [1] * len(X)
    if rules.max_strings is not None:
        A, b = [*A, [[0] * len(d) + [*map(rules.counts, c)]]], [*b, rules.max_strings]
    bounds = [(0, 1)] * len(d)
    for s in c:
        low, high = (
            (0, fixed_z.get(s, not s) + 1e-9) if fixed_z else (z_bounds or {}).get(s, (0, 1))
        )
        bounds.append((max(low, s in rules.require), min(high, rules.permits(s))))
    cost, exactly = [*map(float, [*d.values(), *c.values()])], {"mip_rel_gap": 0}
    return linprog(cost, np.vstack(A), b, bounds=bounds, integrality=integer, options=exactly).fun


def plain_bound(problem, prices):
    (margin, d), y, rules = c_and_d(problem), list(map(Fraction, prices)), problem.rules
    for (j, s), cost in d.items():
        margin[s] -= max(0, sum(y[j : j + width(s)]) - cost)
    bound = sum(y) + sum(margin.pop(s) for s in rules.require)
    gains = sorted((m, rules.counts(s)) for s, m in margin.items() if m < 0 and rules.permits(s))
    bound += sum(m for m, counts in gains if not counts)
    return bound + sum([m for m, counts in gains if counts][: rules.open_places])


def require_fractional_cover(lp, slack=1e-7):
    """Assert that a Relaxation keeps every rule, and costs what it says."""
    problem, z, covered = lp.problem, lp.strings, Counter()
    (c, d), rules = c_and_d(problem), problem.rules
    cost = sum(c[s] * z[s] for s in z)
    for j, length, w in lp.pointers:
        string = problem.corpus.string_at(j, length)
        assert w <= (z[string] if string else 1) <= 1 + slack and rules.permits(string)
        cost += d[j, string] * w
        covered.update(dict.fromkeys(range(j, j + width(string)), w))
    for j in range(problem.corpus.token_count):
        assert covered[j] > 1 - slack and (rules.overlap or covered[j] < 1 + slack)
    assert all(z[s] == 1 for s in rules.require)
    if rules.max_strings is not None:
        assert sum(z[s] for s in z if rules.counts(s)) <= rules.max_strings + slack
    assert lp.objective == pytest.approx(cost, abs=slack)
