"""The lower bound that token prices prove, worked out in integers by a team of threads."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from threading import get_ident

import numpy as np

from .._support.arrays import Floats, Ints, times
from .._support.rationals import round_up
from ..core import certificate
from ..core.certificate import Proof
from ..core.problem import Problem
from ..kernels.model import ALWAYS_IN, IN, Scaling
from ..kernels.prices import MOST_SURPLUS, Prices, add_surpluses, evaluate
from .presolve import Presolved, presolve
from .units import MAX_STEPS

NO_FLOATS = np.zeros(0, dtype=np.float32)


def complete(
    presolved: Presolved,
    scaling: Scaling,
    status: Ints,
    prices: Prices,
    margins: Floats = NO_FLOATS,
) -> None:
    """Work out the surpluses, which must start as zeros, and the bound under these decisions."""
    model, total = presolved.model, prices.surplus
    by_thread = defaultdict(lambda: np.zeros_like(total), {get_ident(): total})

    def add(blocks: Ints) -> None:
        own = prices._replace(surplus=by_thread[get_ident()])
        potential = np.empty(model.longest_block + 1, dtype=np.int64)
        add_surpluses(model, scaling.scale, own, blocks, potential)

    presolved.team.over_blocks(model, add)
    for surplus in by_thread.values():
        if surplus is not total:
            total += np.minimum(surplus, MOST_SURPLUS - total, out=surplus)
    evaluate(model, scaling, status, prices, margins)


def price_bound(problem: Problem, y: Floats) -> Fraction:
    """No fractional cover costs less than this. With overlaps, negative prices count as 0."""
    return bound_with_proof(problem, y)[0]


def bound_with_proof(problem: Problem, y: Floats) -> tuple[Fraction, Callable[[], Proof]]:
    """`price_bound`, as the arguments of `Run.raise_bound`.

    Prices are rounded to the finest step whose sums fit in 64 bits, and the rest is exact.
    """
    y = np.nan_to_num(np.maximum(y, 0) if problem.overlap else y, posinf=0, neginf=0)
    if not (total := Fraction(float(np.abs(y).sum()))):
        bound = problem.effective_costs.dictionary_cost(problem.require)
        return bound, partial(_proof, problem, np.zeros(len(y), np.int64), Fraction(1), bound)
    # No pointer can gain more than `total`, so capping costs above that loses next to nothing.
    presolved = presolve(problem, known_cost=total * 16)
    model, units = presolved.model, presolved.units
    scale, prices = max(1, MAX_STEPS // units.cap), Prices.empty(model)
    prices.y[:] = np.rint(y[presolved.text.source()] * float(scale / units.unit))
    status = np.zeros(len(model.string_cost), dtype=np.int8)
    status[ALWAYS_IN] = IN
    scaling = Scaling(scale, 4 * MAX_STEPS, 0.0, NO_FLOATS, NO_FLOATS, presolved.text.merged)
    complete(presolved, scaling, status, prices)
    step, is_useful = units.unit / scale, prices.bound > 0
    bound = presolved.offset + is_useful * prices.bound * step
    shares = presolved.text.share_out(prices.y * is_useful)
    return bound, partial(_proof, problem, shares, step, bound)


def _proof(problem: Problem, prices: Ints, step: Fraction, bound: Fraction) -> Proof:
    leaf = certificate.Prices(times(prices, step.numerator))
    return Proof(step.denominator, (leaf,), round_up(bound, problem.grid))
