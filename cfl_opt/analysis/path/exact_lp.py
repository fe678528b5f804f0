"""The relaxation at any λ, exactly. HiGHS only suggests a basis, and integers confirm it."""

import math
import time
from fractions import Fraction
from typing import Any

import highspy
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..._support.arrays import Ints
from ..._support.trie import tokens_to_end
from ...costs import AffineCosts
from ...errors import InputError
from ...formulations.incidence import incidence
from ...formulations.program import MAX_ENTRIES, Size
from ...fractional_cover import FractionalCover
from ...kernels.index import ONCE
from ...problem import Problem
from ...solvers.presolve import fold
from .integer_systems import BigInts, solve_exactly, times

PIVOTS_AT_A_TIME = 500  # between these, the clock and Ctrl-C are heard
MAX_MAGNIFICATIONS = 8
COST_RANGE = 10**6


class ExactRelaxation:
    """minimise (c + λd)·x subject to Ax = b and x ≥ 0, where x is w, z and the slacks of

        Xw ≥ 1,    z(s) − w_p ≥ 0 for each p in J(s).

    A string that occurs once has no z: its pointer pays for it. Only the costs depend on λ, so
    each solve sets out from the last one's basis.
    """

    def __init__(self, problem: Problem) -> None:
        self._corpus = problem.corpus
        if (entries := Size.of(problem).entries) > MAX_ENTRIES:
            raise InputError(
                f"the LP's path is limited to {MAX_ENTRIES:,} ones in X, and this has {entries:,}: "
                "lower k, or leave the LP out with --no-lp (lp=False)"
            )
        room = tokens_to_end(problem.corpus.lengths)
        folded = fold(problem)
        starts, columns = np.nonzero(np.arange(problem.longest) < room[folded.source, None])
        self._positions, self._lengths = folded.source[starts], columns + 1
        strings = folded.model.string[starts, columns]
        rows = _constraints(starts, self._lengths, strings, len(room))
        self._A = sparse.hstack([rows, -sparse.eye_array(rows.shape[0], dtype=int)], format="csr")
        self._A_transposed = self._A.T.tocsr()
        self._b = (np.arange(rows.shape[0]) < len(room)).astype(int).astype(object)
        self._c, self._d, self._cost_denominator = self._costs(problem, strings)
        self._highs = _load(self._A, self._b)

    def solve(self, lam: Fraction, deadline: float) -> tuple[FractionalCover, Fraction] | None:
        """An optimal solution and the optimum, or None if they were not confirmed in time."""
        cost = self._c * lam.denominator + self._d * lam.numerator
        shown = cost / max(cost.max(), 1) * 100
        for _ in range(MAX_MAGNIFICATIONS):
            if not self._pivot(shown, deadline) or (vertex := self._vertex(cost)) is None:
                break
            (x, x_denominator), (y, y_denominator) = vertex
            reduced = cost * y_denominator - times(self._A_transposed, y)
            if reduced.min() >= 0:  # so y is feasible for the dual, and b·y is a bound
                unit = y_denominator * lam.denominator * self._cost_denominator
                return self._cover(x, x_denominator), Fraction(self._b @ y, unit)
            # Reduced costs have the same optima. Magnified, they show what was within tolerance.
            shown = np.minimum(reduced, -reduced.min() * COST_RANGE) / -reduced.min()
        return None

    def _pivot(self, cost: BigInts, deadline: float) -> bool:
        highs = self._highs
        highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost.astype(float))
        while (left := deadline - time.perf_counter()) > 0:
            highs.setOptionValue("time_limit", highs.getRunTime() + left)
            highs.run()
            if (status := highs.getModelStatus()) != highspy.HighsModelStatus.kIterationLimit:
                return bool(status == highspy.HighsModelStatus.kOptimal)
        return False

    def _vertex(self, cost: BigInts) -> tuple[tuple[BigInts, int], tuple[BigInts, int]] | None:
        """The basis's x ≥ 0 and its y, each as numerators and a denominator."""
        basic = self._highs.getBasicVariables()[1]
        columns = basic[basic >= 0]
        rows = np.setdiff1d(np.arange(len(self._b)), -1 - basic[basic < 0])
        basis = self._A[rows][:, columns]
        factors: Any = splu(basis.astype(float).tocsc())  # SciPy's stubs leave out "T"
        primal = solve_exactly(basis, self._b[rows], factors.solve)
        dual = solve_exactly(basis.T.tocsr(), cost[columns], lambda v: factors.solve(v, "T"))
        if primal is None or dual is None:
            return None
        x, y = np.zeros(len(cost), dtype=object), np.zeros(len(self._b), dtype=object)
        x[columns], y[rows] = primal[0], dual[0]
        if x.min() < 0 or not np.array_equal(times(self._A, x), self._b * primal[1]):
            return None
        return (x, primal[1]), (y, dual[1])

    def _cover(self, x: BigInts, denominator: int) -> FractionalCover:
        used = np.flatnonzero(x[: len(self._positions)])
        used = used[np.argsort(self._positions[used], kind="stable")]
        weights = tuple(Fraction(min(w, denominator), denominator) for w in x[used])
        return FractionalCover(self._corpus, self._positions[used], self._lengths[used], weights)

    def _costs(self, problem: Problem, strings: Ints) -> tuple[BigInts, BigInts, int]:
        """c and d for every column, as integers over one denominator."""
        costs = problem.costs
        string_costs, pointer_costs = costs.distinct_costs(problem.longest)
        denominator = math.lcm(*(cost.denominator for cost in string_costs | pointer_costs))
        c, d = np.zeros((2, self._A.shape[1]), dtype=object)
        pointers = np.arange(len(strings))
        payers = np.where(strings == ONCE, pointers, len(strings) + strings)
        for length in range(1, problem.longest + 1):
            level = self._lengths == length
            asked = self._positions[level][: 1 if isinstance(costs, AffineCosts) else None].tolist()
            own = [costs.string_cost(self._corpus.string_at(j, length)) for j in asked]
            c[payers[level]] = [int(cost * denominator) for cost in own]
            d[pointers[level]] = [int(costs.pointer_cost(j, length) * denominator) for j in asked]
        return c, d, denominator


def _constraints(starts: Ints, lengths: Ints, strings: Ints, tokens: int) -> sparse.csr_array:
    """The rows Xw, then z(s) − w_p. The columns are w, then z."""
    X, linked = incidence(starts, lengths, tokens), np.flatnonzero(strings != ONCE)
    w = sparse.eye_array(len(starts), dtype=int, format="csr")[linked]
    z = sparse.eye_array(strings.max() + 1, dtype=int, format="csr")[strings[linked]]
    blocks: Any = [[X, None], [-w, z]]
    return sparse.csr_array(sparse.block_array(blocks))


def _load(matrix: sparse.csr_array, b: BigInts) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")  # it would start afresh after every pause
    highs.setOptionValue("simplex_iteration_limit", PIVOTS_AT_A_TIME)
    width, sides = matrix.shape[1], b.astype(float)
    highs.addVars(width, np.zeros(width), np.full(width, highspy.kHighsInf))
    entries = matrix.indptr[:-1], matrix.indices, matrix.data.astype(float)
    highs.addRows(len(b), sides, sides, matrix.nnz, *entries)
    return highs
