"""The lower bound that any token prices prove, for callers outside the tuned solver."""

from fractions import Fraction

import numpy as np

from .._support.arrays import Floats
from ..core.problem import Problem
from ..kernels.model import IN, PAID, Scaling
from ..kernels.prices import evaluate
from .exact.workspace import reduced_costs
from .presolve import presolve
from .units import MAX_STEPS


def price_bound(problem: Problem, prices: Floats) -> Fraction:
    """No fractional cover costs less than this. With overlaps, negative prices count as 0.

    Prices are rounded to the finest step whose sums fit in 64 bits, and the rest is exact.
    """
    prices = np.nan_to_num(np.maximum(prices, 0) if problem.overlap else prices, posinf=0, neginf=0)
    if not (total := Fraction(float(np.abs(prices).sum()))):
        return problem.effective_costs.dictionary_cost(problem.require)
    # No pointer can gain more than `total`, so capping costs above that loses next to nothing.
    presolved = presolve(problem, known_cost=total * 16)
    model, units = presolved.model, presolved.units
    scale = max(1, MAX_STEPS // units.cap)
    reduced = reduced_costs(model, cuts=0)
    steps = np.rint(prices[presolved.text.source()] * float(scale / units.unit))
    reduced.potential[1:], reduced.net_cost[:] = (
        np.cumsum(steps.astype(np.int64)),
        model.string_cost * scale,
    )
    status, none = np.zeros(len(model.string_cost), dtype=np.int8), np.zeros(0, dtype=np.float32)
    status[PAID] = IN
    scaling = Scaling(scale, 4 * MAX_STEPS, 0.0, none, none, presolved.text.merged)
    return presolved.offset + max(0, evaluate(model, scaling, status, reduced)) * units.unit / scale
