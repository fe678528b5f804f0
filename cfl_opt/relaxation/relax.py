"""`relax`: the LP's value, held between a fractional cover's cost and the bound of token prices."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._support.arrays import Floats
from .._support.child import Child
from .._support.clock import Clock
from .._support.rationals import to_integer, to_seconds
from ..cover import Cover, Spans, tiling
from ..formulations.cvxpy_lp import BRIEF_ENTRIES, Proposal, solve_lp
from ..formulations.program import Program, Size
from ..problem import Problem, require_problem
from ..solvers.duality import price_bound
from .capping import capped
from .outcome import TOLERANCE, Relaxation
from .repair import fractional_cover

SLOW_ENTRIES = 600_000  # HiGHS may take minutes
MARGINS = (0.01, 0.1)  # of the mean price
SCORING_SECONDS_PER_POINTER = 1e-6


def relax(
    problem: Problem, *, time_limit: float | None = 60, threads: int | None = None
) -> Relaxation:
    """Solve min d·w + c·z subject to Xw ≥ 1, w_p ≤ z_s and 0 ≤ w, z ≤ 1, with CVXPY and HiGHS.

    Unless the LP is small, the price iteration goes first, on `threads` threads, and shows which
    pointers HiGHS can do without. At the time limit, after Ctrl-C, or where the LP is too large for
    HiGHS, `status` is `feasible` and the result is the interval that the iteration reached.

    >>> from cfl_opt import Corpus
    >>> relax(Problem(Corpus.from_texts(["manamana"], unit="char"), k=8)).objective
    6.0
    """
    require_problem(problem, "relax")
    threads = None if threads is None else to_integer(threads, "threads", least=1)
    attempt = _Attempt(problem, to_seconds(time_limit), threads)
    try:
        reason = attempt.carry_out()
    except KeyboardInterrupt:
        reason = "interrupted"
    if attempt.best.status == "optimal" and reason != "interrupted":
        reason = "proved"
    return replace(attempt.best, stop_reason=reason, seconds=attempt.clock.seconds)


class _Attempt:
    """The clock, and the narrowest interval so far."""

    def __init__(self, problem: Problem, limit: float, threads: int | None) -> None:
        self.problem, self.clock, self.threads = problem, Clock(limit), threads
        self.size = Size.of(problem)
        cover = Cover.from_spans(problem.corpus, tiling(problem.corpus, problem.longest))
        self.best = Relaxation(
            problem,
            objective=float(cover.cost(problem)),
            lower_bound=0.0,
            strings=dict.fromkeys(cover.dictionary, 1.0),
            prices=np.zeros(problem.corpus.token_count),
            spans=Spans(cover.positions, cover.lengths),
            w=np.ones(len(cover.positions)),
        )

    @property
    def left(self) -> float:
        """The seconds that a solver may still take, so that its answer can be scored in time."""
        scoring = min(SCORING_SECONDS_PER_POINTER * self.size.pointers, self.clock.limit / 2)
        return max(0.0, self.clock.left - scoring)

    def carry_out(self) -> str:
        if not (self.size.pointers and self.left):
            return "time_limit"
        if not self.size.fits:
            self.iterate()
            return "size"

        is_brief = self.size.entries <= BRIEF_ENTRIES
        if not is_brief:
            is_slow = self.size.entries > SLOW_ENTRIES
            self.iterate(sparing=0 if is_slow else self.left / 2)
            if is_slow and self.best.status == "optimal":  # a vertex is not worth minutes
                return "proved"
            if not self.left:
                return "time_limit"
        whole = Program.of(self.problem)
        for program in [whole] if is_brief else self.widening(whole):
            reason = self.solve(program, in_process=is_brief)
            if reason != "precision" or self.best.status == "optimal":
                break
        if is_brief and reason != "precision":
            self.iterate()
        return reason

    def widening(self, whole: Program) -> Iterator[Program]:
        """HiGHS is several times faster where prices may not rise far above the iteration's."""
        for margin in MARGINS:
            yield capped(whole, self.best.prices + margin * self.best.prices.mean())
        yield whole

    def solve(self, program: Program, in_process: bool) -> str:
        """Take HiGHS's answer. Returns the stop reason, should the interval still be open."""
        answers = list[Proposal]()
        with Child(
            solve_lp, program, self.left, receive=answers.append, in_process=in_process
        ) as highs:
            highs.wait(self.left)
        if answers:
            self.take_w(answers[0].w)
            self.take_prices(answers[0].prices)
            return "precision"
        if highs.failure is not None:
            warnings.warn(f"the LP solver failed ({highs.failure})", stacklevel=4)
            return "solver_failed"
        return "time_limit"

    def iterate(self, sparing: float = 0) -> None:
        """Until it gains no more, or only `sparing` seconds are left."""
        from .iterated import iterate_lp

        if self.left:
            iterate_lp(
                self.take_w,
                self.take_prices,
                self.problem,
                self.threads,
                lambda: self.left <= sparing,
            )

    def take_w(self, proposed: Floats) -> None:
        """Keep it if it is cheaper. On a tie the later one wins, because that is HiGHS's."""
        cost, strings, spans, w = fractional_cover(self.problem, proposed)
        if cost <= self.best.objective * (1 + TOLERANCE / 100):
            bound = min(self.best.lower_bound, cost)
            self.best = replace(
                self.best, objective=cost, lower_bound=bound, strings=strings, spans=spans, w=w
            )

    def take_prices(self, proposed: Floats) -> None:
        prices = np.where(proposed > 0, proposed, 0.0)
        bound = min(float(price_bound(self.problem, prices)), self.best.objective)
        if bound >= self.best.lower_bound * (1 - TOLERANCE / 100):
            self.best = replace(self.best, lower_bound=bound, prices=prices)
