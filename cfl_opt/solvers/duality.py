"""The lower bound that any token prices prove."""

import math
from fractions import Fraction

import numpy as np

from .._support.arrays import Floats
from ..formulations.program import levels
from ..problem import Problem

ROOM = 2**62


def price_bound(problem: Problem, prices: Floats) -> Fraction:
    """No fractional cover costs less than this, whatever the prices y ≥ 0:

        surplus(s) = Σ_{p in J(s)} max(0, y(p) − d_p)
        bound(y)   = Σ_j y_j + Σ_s min(0, c(s) − surplus(s))

    It is computed exactly, with prices rounded to the finest tick whose sums fit in 64 bits.
    """
    total = float(prices.sum())
    if not 0 < total < math.inf:
        return Fraction(0)
    ticks_in_grid = problem.grid * ROOM / (2 * Fraction(total) * problem.longest**2)
    tick = problem.grid / Fraction(2) ** math.floor(math.log2(ticks_in_grid))
    y = np.rint(prices / float(tick)).astype(np.int64)
    before = np.append(0, np.cumsum(y))
    bound = int(before[-1])
    for level in levels(problem):
        c, d = level.costs(problem, lambda cost: min(cost // tick, ROOM))
        gain = before[level.start + level.length] - before[level.start] - d
        surplus = np.zeros(len(c), dtype=np.int64)
        np.add.at(surplus, level.string, np.maximum(0, gain))
        bound += int(np.minimum(0, c - surplus).sum())
    return max(0, bound) * tick
