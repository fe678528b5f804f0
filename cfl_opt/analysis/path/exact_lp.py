"""The relaxation at any λ, exactly. HiGHS only suggests each optimum, and integers confirm it."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import highspy
import numpy as np
from scipy import sparse

from ..._support.arrays import Floats, Ints
from ..._support.clock import Clock
from ..._support.highs import own_threads, pivot
from ...core.certificate import Prices, Proof
from ...core.path import Line
from ...core.problem import Problem
from ...core.rational_cover import RationalCover
from ...errors import InputError
from ...formulations.program import MAX_ENTRIES, Program, Size
from ...solvers.run import Stop
from .integer_systems import BigInts, combined, dot, guessed, narrowed, solve_exactly, times

# Ctrl-C is heard after so many pivots × rows, or a second or two. A pause changes the pivots that
# follow, so one by the clock would make the solutions depend on the machine.
WORK_AT_A_TIME, LEAST_PIVOTS = 50_000_000, 100
ENTRIES_A_SECOND = 1_000_000  # ones in X, while the LP is being set up
MAX_MAGNIFICATIONS = 8
COST_RANGE = 10**6
PRIMAL_SIMPLEX = 4  # as HiGHS numbers it

HIGHS_OPTIONS = {
    "output_flag": False,
    "presolve": "off",  # it would start afresh after every pause
    "simplex_scale_strategy": 0,  # every entry is 1 or −1
    "simplex_dual_edge_weight_strategy": 1,  # Devex, for the first solve
    "threads": 1,
}

Vertex = tuple[Line, RationalCover]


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

    Only the costs depend on λ, so the last solve's basis stays feasible, and the primal simplex
    sets out from it.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._scale = math.lcm(*(step.denominator for step in problem.effective_costs.steps))
        program = Program.of(problem.with_lam(1), lambda cost: int(cost * self._scale), object)
        pointers = np.flatnonzero(program.permitted[program.string])
        pointers = pointers[np.lexsort((program.length[pointers], program.start[pointers]))]
        self._spans = [
            column[pointers].astype(np.int32) for column in (program.start, program.length)
        ]
        self._A, self._b, self._c, self._d = _standard_form(program, pointers)
        self._A_transposed = self._A.T.tocsr()
        self._required_cost = problem.effective_costs.dictionary_cost(problem.require)
        self._highs = highs = highspy.Highs()
        for option in HIGHS_OPTIONS.items():
            highs.setOptionValue(*option)
        A, b, width = self._A, self._b.astype(float), len(self._c)
        highs.addVars(width, np.zeros(width), np.full(width, highspy.kHighsInf))
        highs.addRows(len(b), b, b, A.nnz, A.indptr[:-1], A.indices, A.data.astype(float))

    def solve(
        self, lam: Fraction | None, clock: Clock, known: Fraction | None = None
    ) -> tuple[Proof, Vertex | None]:
        """Token prices that prove the optimum, and a solution, unless one is `known` at that cost.

        At λ = None, which stands for infinity, only the pointers' cost counts. Raises `Stop` if no
        optimum is confirmed.
        """
        of_c, of_d = (0, 1) if lam is None else (lam.denominator, lam.numerator)
        cost = combined(of_c, self._c, of_d, self._d)
        unit = max(int(cost.max()), 1) / 100  # HiGHS's tolerances suit costs of that size
        shown = cost / unit
        for _ in range(MAX_MAGNIFICATIONS):
            floats, reduced = self._pivot(shown, clock), None
            duals = np.array(floats.row_dual) * unit
            for y, y_denominator in self._exactly(duals, self._A_transposed, cost):
                reduced = combined(y_denominator, cost, -1, times(self._A_transposed, y))
                if reduced.min() < 0:
                    continue
                # y is feasible for the dual, so b·y is a bound.
                least, denominator = dot(self._b, y), y_denominator * self._scale * max(of_c, 1)
                value = Fraction(least, denominator) + (0 if lam is None else self._required_cost)
                prices = Prices(narrowed(y[: self._problem.corpus.token_count]))
                proof = Proof(denominator, (prices,), value)
                if value == known:
                    return proof, None
                for x, x_denominator in self._exactly(np.array(floats.col_value), self._A, self._b):
                    missed = combined(1, times(self._A, x), -x_denominator, self._b)
                    is_feasible = x.min() >= 0 and not missed.any()
                    if is_feasible and dot(cost, x) * y_denominator == least * x_denominator:
                        return proof, self._vertex(x, x_denominator, lam)
            if reduced is None or (worst := -int(reduced.min())) <= 0:
                break
            # Reduced costs have the same optima. Magnified, they show what was within tolerance.
            shown = np.minimum(reduced.astype(object), worst * COST_RANGE) / worst
        raise Stop("solver_failed")

    def _pivot(self, cost: BigInts, clock: Clock) -> highspy.HighsSolution:
        def checkpoint() -> None:
            if clock.left <= 0:
                raise Stop("time_limit")

        columns = np.arange(len(cost), dtype=np.int32)
        self._highs.changeColsCost(len(cost), columns, cost.astype(float))
        pivots = max(LEAST_PIVOTS, WORK_AT_A_TIME // len(self._b))
        if not pivot(self._highs, pivots, checkpoint, seconds_left=lambda: clock.left):
            raise Stop("solver_failed")
        self._highs.setOptionValue("simplex_strategy", PRIMAL_SIMPLEX)
        return self._highs.getSolution()

    def _exactly(
        self, floats: Floats, matrix: sparse.csr_array, target: BigInts
    ) -> Iterator[tuple[BigInts, int]]:
        """Candidates for x, given A and b, or for y, given Aᵀ and the costs, with denominators.

        First what HiGHS's floats seem to be, which is nearly always right; then its basis's own.
        """
        if (guess := guessed(floats)) is not None:
            yield guess
        with own_threads():
            basic = self._highs.getBasicVariables()[1]
        basis = np.setdiff1d(np.arange(len(self._b)), -1 - basic[basic < 0]), basic[basic >= 0]
        rows, columns = basis if matrix is self._A else reversed(basis)
        if found := solve_exactly(matrix[rows][:, columns], target[rows]):
            vector = np.zeros(len(floats), dtype=object)
            vector[columns] = found[0]
            yield narrowed(vector), found[1]

    def _vertex(self, x: BigInts, denominator: int, lam: Fraction | None) -> Vertex:
        problem, (positions, lengths) = self._problem, self._spans
        used = np.flatnonzero(x[: len(positions)])
        numerators = x[used].tolist()
        w = {n: Fraction(min(n, denominator), denominator) for n in set(numerators)}
        weights = tuple(map(w.__getitem__, numerators))
        cover = RationalCover(
            problem.corpus, positions[used], lengths[used], weights, problem.require
        )
        if not lam:  # w or z is then free, and x may have more of it than the cover does
            return cover.cost_line(problem), cover
        c, d = (Fraction(dot(part, x), denominator * self._scale) for part in (self._c, self._d))
        return (c + self._required_cost, d), cover


def _standard_form(
    program: Program, pointers: Ints
) -> tuple[sparse.csr_array, BigInts, BigInts, BigInts]:
    """A, b, c and d over these pointers. The required strings, a constant, are not in c.

    x is w, then z, then the slacks of

        Xw ≥ 1, or Xw = 1       z_s − w_p ≥ 0       −Σ z_s ≥ −(the places left in the budget)

    A string has no z of its own if it is required or costs nothing and takes no place, for then
    z = 1 will do, nor if it occurs once, for then z is its pointer's w. No optimum needs w or z
    above 1.
    """
    string = program.string[pointers]
    takes_place = program.counted & (program.max_strings is not None)
    is_open = ~program.required & ((program.c != 0) | takes_place)
    occurrences = np.bincount(string, minlength=len(program.c)) * is_open
    shared = np.flatnonzero(occurrences > 1)
    width = len(pointers) + len(shared)
    z_column = np.zeros(len(program.c), dtype=np.int64)
    z_column[string] = np.arange(len(pointers))
    z_column[shared] = np.arange(len(pointers), width)

    column: Any = sparse.eye_array(width, dtype=int, format="csr")
    linked = np.flatnonzero(occurrences[string] > 1)
    rows = [
        program.X[:, pointers] @ column[: len(pointers)],
        column[z_column[string[linked]]] - column[linked],
    ]
    b = [1] * program.tokens + [0] * len(linked)
    if program.max_strings is not None:
        rows.append(-column[z_column[takes_place & (occurrences > 0)]].sum(axis=0)[None])
        b.append(int((takes_place & program.required).sum()) - program.max_strings)
    slacks: Any = sparse.eye_array(len(b), dtype=int, format="csc")
    slacks = slacks[:, 0 if program.overlap else program.tokens :]
    A = sparse.hstack([sparse.vstack([*map(sparse.csr_array, rows)]), -slacks], format="csr")

    c, d = np.zeros((2, A.shape[1]), dtype=object)
    c[z_column[occurrences > 0]] = program.c[occurrences > 0]
    d[: len(pointers)] = program.d[pointers]
    return A, narrowed(np.array(b, dtype=object)), narrowed(c), narrowed(d)
