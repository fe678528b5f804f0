"""`relax`: the LP's value, held between a fractional cover's cost and the bound of token prices."""

from __future__ import annotations

import time
import warnings
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..child import Child
from ..cover import Cover, Spans, tiling
from ..errors import InputError
from ..problem import Problem
from ..result import Result
from ..solvers.registry import solve, to_seconds
from .duality import price_bound
from .fractional import TOLERANCE, Relaxation, tidy
from .lp import Proposal, solve_lp
from .program import Program, Size

__all__ = ["Relaxation", "relax"]

NOISE = 1e-9  # in w and z
BRIEF_ENTRIES = 16_000  # HiGHS takes about a second
SLOW_ENTRIES = 600_000  # HiGHS may take minutes


def relax(
    problem: Problem,
    *,
    time_limit: float | None = 60,
    threads: int | None = None,
    warm_start: Result | None = None,
) -> Relaxation:
    """Solve min d·w + c·z subject to Xw ≥ 1, w_p ≤ z_s and 0 ≤ w, z ≤ 1, with CVXPY and HiGHS.

    At the time limit, after Ctrl-C, or where the LP is too large for HiGHS, `status` is `feasible`
    and the interval comes from `warm_start`, a result for the same corpus and k, or from `anytime`.

    >>> from cfl_opt import Corpus
    >>> relax(Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)).objective
    6.0
    """
    if not isinstance(problem, Problem):
        raise InputError("relax needs a Problem: write relax(Problem(corpus))")
    if warm_start is not None and (
        warm_start.problem.corpus != problem.corpus or warm_start.problem.k != problem.k
    ):
        raise InputError("a warm start must have the same corpus and k")
    attempt = _Attempt(problem, to_seconds(time_limit), threads, warm_start)
    try:
        reason = attempt.carry_out()
    except KeyboardInterrupt:
        reason = "interrupted"
    if attempt.best.status == "optimal" and reason != "interrupted":
        reason = "proved"
    return replace(attempt.best, stop_reason=reason, seconds=attempt.seconds)


class _Attempt:
    """The narrowest interval so far."""

    def __init__(
        self, problem: Problem, limit: float, threads: int | None, known: Result | None
    ) -> None:
        self.started = time.perf_counter()
        self.problem, self.limit, self.threads, self.known = problem, limit, threads, known
        corpus = problem.corpus
        prices, spans = np.zeros(corpus.token_count), tiling(corpus, problem.longest)
        self.best = Relaxation(problem, np.inf, 0.0, {}, prices, spans, np.zeros(0))
        self.is_estimated = False
        self.take_cover(known.cover if known else Cover.from_spans(corpus, spans))

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    @property
    def left(self) -> float:
        return max(0.0, self.limit - self.seconds)

    def carry_out(self) -> str:
        if not self.problem.corpus.token_count:
            return "proved"
        if not self.left:
            self.estimate(0)
            return "time_limit"
        size = Size.of(self.problem)
        if not size.fits:
            self.estimate(0.8 * self.left)
            return "size"
        if size.entries > SLOW_ENTRIES:
            self.estimate(self.left / 4)
            if self.best.status == "optimal":
                return "proved"

        program, proposals = Program.of(self.problem), list[Proposal]()
        is_brief = size.entries <= BRIEF_ENTRIES
        with Child(
            solve_lp, program, self.left, receive=proposals.append, in_process=is_brief
        ) as child:
            if not child.wait(min(self.left / 2, 30)):
                self.estimate(min(self.left / 2, 10))
                child.wait(self.left)
        if proposals:
            self.take_fractional_cover(program, proposals[0].w)
            self.take_prices(proposals[0].prices)
            return "precision"
        failed = child.failure is not None and self.left > 0
        if failed:
            warnings.warn(f"the LP solver failed ({child.failure})", stacklevel=3)
        self.estimate(self.left / 2)
        return "solver_failed" if failed else "time_limit"

    def estimate(self, seconds: float) -> None:
        """Any cover bounds the LP from above, and any prices bound it from below."""
        if self.is_estimated:
            return
        self.is_estimated = True
        result = self.known
        if seconds > 0 and not (result is not None and _has_root_prices(result, self.problem)):
            result = solve(self.problem, "anytime", time_limit=seconds, threads=self.threads)
            self.take_cover(result.cover)
        if result is None:
            return
        if result.proof is not None:
            prices = next(result.proof.leaf_prices()).astype(object) / result.proof.denominator
            self.take_prices(prices.astype(float))
        if result is not self.known and result.stop_reason == "interrupted":
            raise KeyboardInterrupt

    def take_cover(self, cover: Cover) -> None:
        if (cost := float(cover.cost(self.problem))) < self.best.objective:
            strings = dict.fromkeys(cover.dictionary, 1.0)
            spans, w = Spans(cover.positions, cover.lengths), np.ones(len(cover.positions))
            self.best = replace(self.best, objective=cost, strings=strings, spans=spans, w=w)

    def take_fractional_cover(self, program: Program, w: Floats) -> None:
        """Repair what tolerances left uncovered, and score w afresh."""
        w = np.where(w > NOISE, w, 0)
        w = np.minimum(1, w / min(1, (program.X @ w).min()))
        z = np.zeros(len(program.c))
        np.maximum.at(z, program.string, w)
        cost = tidy(float(program.d @ w + program.c @ z))
        if cost <= self.best.objective * (1 + TOLERANCE):
            string_at = self.problem.corpus.string_at
            strings = {
                string_at(program.start[p], program.length[p]): round(share, 9)
                for p, share in zip(program.example[z > 0], z[z > 0].tolist(), strict=True)
            }
            spans, w = Spans(program.start[w > 0], program.length[w > 0]), w[w > 0].round(9)
            self.best = replace(self.best, objective=cost, strings=strings, spans=spans, w=w)

    def take_prices(self, prices: Floats) -> None:
        prices = np.where(prices > 0, prices, 0.0)
        bound = float(price_bound(self.problem, prices))
        if bound >= self.best.lower_bound:
            self.best = replace(self.best, lower_bound=bound, prices=prices)
        self.best = replace(self.best, lower_bound=min(self.best.lower_bound, self.best.objective))


def _has_root_prices(result: Result, problem: Problem) -> bool:
    """Prices found under branching, with cuts or for other costs would be valid, but weak."""
    return result.problem == problem and result.proof is not None and len(result.proof.nodes) == 1
