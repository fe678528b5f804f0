"""The relaxation at any λ, exactly. HiGHS only suggests a basis, and integers confirm it."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..._support.clock import Clock
from ..._support.highs import own_threads, pivot
from ...core.certificate import Prices, Proof
from ...core.problem import Problem
from ...core.rational_cover import RationalCover
from ...errors import InputError
from ...formulations.program import MAX_ENTRIES, Program, Size
from ...solvers.run import Stop
from .integer_systems import BigInts, solve_exactly, times
from .standard_form import standard_form

PIVOTS_AT_A_TIME, SECONDS_AT_A_TIME = 500, 1.0  # after either, the clock and Ctrl-C are heard
ENTRIES_A_SECOND = 1_000_000  # ones in X, while the LP is being set up
MAX_MAGNIFICATIONS = 8
COST_RANGE = 10**6


class Optimum(NamedTuple):
    solution: RationalCover
    value: Fraction
    proof: Proof  # the duals of the cover rows, which are token prices


def seconds_to_set_up(problem: Problem) -> float:
    """Roughly, until the first pivot. That work cannot be cut short, so it needs this much time."""
    if (entries := Size.of(problem).entries) > MAX_ENTRIES:
        raise InputError(
            f"the LP's path is limited to {MAX_ENTRIES:,} ones in X, and this has {entries:,}: "
            "lower k, or leave the LP out with --no-lp (lp=False)"
        )
    return entries / ENTRIES_A_SECOND


class ExactRelaxation:
    """minimise (c + λd)·x subject to Ax = b and x ≥ 0, the LP in standard form.

    Only the costs depend on λ, so each solve sets out from the last one's basis.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._unit = Fraction(1, math.lcm(*(x.denominator for x in problem.effective_costs.steps)))
        program = Program.of(problem.with_lam(1), lambda cost: cost // self._unit, object)
        self._pointers = np.flatnonzero(program.permitted[program.string])
        self._positions, self._lengths = program.start, program.length
        self._A, self._b, self._c, self._d = standard_form(program, self._pointers)
        self._A_transposed = self._A.T.tocsr()
        self._required_cost = problem.effective_costs.dictionary_cost(problem.require)
        self._highs = _load(self._A, self._b)

    def solve(self, lam: Fraction | None, clock: Clock) -> Optimum | None:
        """None if no optimum was confirmed in time.

        At λ = None, which stands for infinity, only the pointers' cost counts.
        """
        of_c, of_d = (0, 1) if lam is None else (lam.denominator, lam.numerator)
        cost = self._c * of_c + self._d * of_d
        shown = cost / max(cost.max(), 1) * 100
        for _ in range(MAX_MAGNIFICATIONS):
            if not self._pivot(shown, clock) or (vertex := self._vertex(cost)) is None:
                break
            (x, x_denominator), (y, y_denominator) = vertex
            reduced = cost * y_denominator - times(self._A_transposed, y)
            if reduced.min() >= 0:  # so y is feasible for the dual, and b·y is a bound
                denominator = y_denominator * self._unit.denominator * max(of_c, 1)
                value = Fraction(int(self._b @ y), denominator)
                value += 0 if lam is None else self._required_cost
                prices = Prices(y[: self._problem.corpus.token_count])
                return Optimum(
                    self._cover(x, x_denominator), value, Proof(denominator, (prices,), value)
                )
            # Reduced costs have the same optima. Magnified, they show what was within tolerance.
            shown = np.minimum(reduced, -reduced.min() * COST_RANGE) / -reduced.min()
        return None

    def _pivot(self, cost: BigInts, clock: Clock) -> bool:
        def checkpoint() -> None:
            if clock.left <= 0:
                raise Stop

        columns = np.arange(len(cost), dtype=np.int32)
        self._highs.changeColsCost(len(cost), columns, cost.astype(float))
        with suppress(Stop):
            return pivot(self._highs, PIVOTS_AT_A_TIME, checkpoint, SECONDS_AT_A_TIME)
        return False

    def _vertex(self, cost: BigInts) -> tuple[tuple[BigInts, int], tuple[BigInts, int]] | None:
        """The basis's x ≥ 0 and its y, each as numerators and a denominator."""
        with own_threads():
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

    def _cover(self, x: BigInts, denominator: int) -> RationalCover:
        used = np.flatnonzero(x[: len(self._pointers)])
        positions, lengths = (
            part[self._pointers[used]] for part in (self._positions, self._lengths)
        )
        order = np.lexsort((lengths, positions))
        weights = tuple(Fraction(min(w, denominator), denominator) for w in x[used[order]])
        corpus, required = self._problem.corpus, self._problem.require
        return RationalCover(corpus, positions[order], lengths[order], weights, required)


def _load(matrix: sparse.csr_array, b: BigInts) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")  # it would start afresh after every pause
    highs.setOptionValue("threads", 1)
    width, sides = matrix.shape[1], b.astype(float)
    highs.addVars(width, np.zeros(width), np.full(width, highspy.kHighsInf))
    entries = matrix.indptr[:-1], matrix.indices, matrix.data.astype(float)
    highs.addRows(len(b), sides, sides, matrix.nnz, *entries)
    return highs
