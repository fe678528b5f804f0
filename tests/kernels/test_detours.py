from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from cfl_opt.kernels.detours import detours

TOKENS = 7
START, LENGTH = np.array(
    [p for p in product(range(TOKENS), (1, 2, 3)) if sum(p) <= TOKENS], dtype=np.int32
).T.copy()
POSITIONS = np.arange(TOKENS)
X = (POSITIONS[:, None] >= START) & (POSITIONS[:, None] < START + LENGTH)


def cheapest(cost, usable, needed, overlap):
    """The LP of covering by intervals has integer optima."""
    rows = {"A_ub": -1.0 * X, "b_ub": -1.0 * needed} if overlap else {"A_eq": X, "b_eq": needed}
    return linprog(np.where(usable, cost, 1e6), **rows, bounds=(0, 1)).fun


@pytest.mark.parametrize("overlap", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_detours_equal_their_definition(seed, overlap):
    rng = np.random.default_rng(seed)
    cost = rng.integers(0, 9, len(START)).astype(float)
    usable = (rng.random(len(START)) < 0.5) | (LENGTH == 1)
    extra = detours(TOKENS, START, LENGTH, cost, usable, overlap)
    least = cheapest(cost, usable, np.ones(TOKENS), overlap)
    for p, (start, length) in enumerate(zip(START, LENGTH, strict=True)):
        # No other pointer is used on both sides of p, unless it is paid for twice.
        sides = start > POSITIONS, start + length <= POSITIONS
        through = cost[p] + sum(cheapest(cost, usable, side, overlap) for side in sides)
        assert extra[p] == pytest.approx(through - least)
