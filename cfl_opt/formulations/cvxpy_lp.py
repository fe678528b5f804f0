"""The relaxation in CVXPY.

minimise    d·w + c·z
subject to  Xw ≥ 1                 whose multipliers are the token prices
            w_p ≤ z_s              for every pointer p, and its string s
            0 ≤ w, z ≤ 1
"""

import math
import warnings
from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats
from .._support.child import Report
from .._support.highs import own_threads
from .program import Program

BRIEF_ENTRIES = 16_000  # ones in X, up to which HiGHS takes about a second


class Proposal(NamedTuple):
    """What the solver hands back, before any of it is believed."""

    w: Floats  # [start, length − 1]
    prices: Floats


def solve_lp(report: Report, program: Program, seconds: float) -> None:
    import cvxpy as cp

    X, string = program.X, program.string
    c, d, unit = _moderate_costs(program)

    w = cp.Variable(len(d), bounds=[0, 1])
    z = cp.Variable(len(c), bounds=[0, 1])
    cover = X @ w >= 1
    lp = cp.Problem(cp.Minimize(d @ w + c @ z), [cover, w <= z[string]])

    # The default solver, Clarabel, ends slightly off the optimum; HiGHS crosses over to a vertex.
    options = {"solver": "ipm", "threads": 1, "time_limit": seconds}
    with own_threads(), warnings.catch_warnings(action="ignore"):
        lp.solve(solver=cp.HIGHS, highs_options=options)
    if lp.status == cp.OPTIMAL:
        by_place = np.zeros((program.tokens, program.longest))
        np.add.at(by_place, (program.start, program.length - 1), w.value)
        report(Proposal(by_place, unit * cover.dual_value))
    elif lp.status != cp.USER_LIMIT:
        raise RuntimeError(f"HiGHS ended with the status {lp.status}")


def _moderate_costs(program: Program) -> tuple[Floats, Floats, float]:
    """c and d in a unit in which the dearest token costs about 1000: tolerances are absolute."""
    X = program.X
    alone = program.d + program.c[program.string]
    dearest = np.minimum.reduceat(alone[X.indices], X.indptr[:-1]).max()
    unit = 2.0 ** (math.frexp(dearest or alone[alone > 0].min(initial=1))[1] - 10)
    return np.minimum(program.c / unit, 1e12), np.minimum(program.d / unit, 1e12), unit
