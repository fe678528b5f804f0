from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from cfl_opt.kernels.detours import cheapest_rivals, detours

TOKENS, LONGEST = 7, 3
POINTERS = [p for p in product(range(TOKENS), range(LONGEST)) if sum(p) < TOKENS]
X = np.array([[start <= j <= start + more for start, more in POINTERS] for j in range(TOKENS)])


def cheapest(usable, needed):
    """The LP of covering by intervals has integer optima."""
    costs = [min(usable[p], 1e6) for p in POINTERS]
    return linprog(costs, -1.0 * X, -1.0 * needed, bounds=(0, 1)).fun


@pytest.mark.parametrize("seed", range(5))
def test_detours_and_rivals_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    cost = rng.integers(0, 9, (TOKENS, LONGEST)).astype(float)
    usable = np.where((rng.random(cost.shape) < 0.5) | (np.arange(LONGEST) == 0), cost, np.inf)
    extra, least = detours(usable, cost), cheapest(usable, np.ones(TOKENS))
    for column, p in enumerate(POINTERS):
        # No other pointer is used on both sides of p, unless it is paid for twice.
        sides = np.arange(TOKENS) < p[0], np.arange(TOKENS) > sum(p)
        through = cost[p] + sum(cheapest(usable, side & ~X[:, column]) for side in sides)
        assert extra[p] == pytest.approx(through - least)

    string, owner = rng.integers(0, 3, cost.shape), rng.integers(0, 3, TOKENS)
    over = [[p for p, covers in zip(POINTERS, row, strict=True) if covers] for row in X]
    assert cheapest_rivals(extra, string, owner).tolist() == [
        min((extra[p] for p in over[j] if string[p] != owner[j]), default=np.inf)
        for j in range(TOKENS)
    ]
