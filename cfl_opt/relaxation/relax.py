"""`relax`: the LP's value, held between a fractional cover's cost and the bound of token prices."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import joblib
import numpy as np

from .._support.arrays import Floats, Ints
from .._support.child import Child
from .._support.clock import Clock
from .._support.rationals import to_integer, to_seconds
from ..core.cover import first_cover
from ..core.problem import Problem, require_problem
from ..core.result import PRECISION, fewest_strings
from ..core.rules import budget_too_small
from ..errors import NoCoverFound
from ..formulations.cvxpy_lp import BRIEF_ENTRIES, Proposal, solve_lp
from ..formulations.program import Program, Size
from ..kernels.team import Team
from ..kernels.working_set import JOINING
from ..solvers.duality import price_bound
from ..solvers.exact.incumbent import rounded
from ..solvers.exact.relaxation import Effort, open_lp
from ..solvers.presolve import Presolved, presolve_finely
from ..solvers.run import Stop
from .outcome import TOLERANCE, Relaxation
from .repair import by_place, repaired

SLOW_ENTRIES = 600_000  # HiGHS may take minutes
MARGINS = (0.01, 0.1)  # of the mean price
SCORING_SECONDS_PER_POINTER = 1e-6
OVERTIME_SECONDS, OVERTIME_SHARE = 0.5, 0.05  # past the limit, for scoring the last answer
MORE_STEPS, MOST_STEPS = 20, 400  # in a round of the price iteration
IDLE_ROUNDS, NEGLIGIBLE = 10, 1e-8  # it ends after so many in a row gain no more than this share


def relax(
    problem: Problem, *, time_limit: float | None = 60, threads: int | None = None
) -> Relaxation:
    """Solve the LP relaxation, with CVXPY and HiGHS.

    It keeps the problem's rules and weights, and lets w and z be fractions::

        minimise    d·w + c·z
        subject to  Xw ≥ 1,  w_p ≤ z_s,  0 ≤ w, z ≤ 1

    Unless the LP is small, the price iteration goes first and shows which pointers HiGHS can do
    without. At the time limit, after Ctrl-C, or where the LP is too large for HiGHS, `status` is
    `feasible` and the result is the interval that the iteration reached.

    Parameters
    ----------
    time_limit : float or None
        In seconds; None for no limit.
    threads : int, optional
        For the price iteration. By default, every core.

    Raises
    ------
    InfeasibleError
        If not even a fractional cover keeps the rules.
    InputError
        If a limit comes before any fractional cover within the budget is found.

    Examples
    --------
    >>> from cfl_opt import Corpus, Problem, relax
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
    best = attempt.best
    if best.status == "optimal" and reason != "interrupted":
        reason = "proved"
    elif reason == "precision" and not attempt.is_precise:
        reason = "solver_failed"  # it called a point optimal that its own prices do not bear out
    return replace(best, stop_reason=reason, seconds=attempt.clock.seconds)


class _Attempt:
    """The clock, and the narrowest interval so far."""

    def __init__(self, problem: Problem, limit: float, threads: int | None) -> None:
        self.problem, self.clock, self.threads = problem, Clock(limit), threads
        self.size = Size.of(problem)
        self.scoring = min(SCORING_SECONDS_PER_POINTER * self.size.pointers, limit / 2)
        self.first = first_fractional_cover(problem, limit, threads)
        self.best = replace(self.first, lower_bound=0.0)

    @property
    def left(self) -> float:
        """The seconds that a solver may still take, so that its answer can be scored in time."""
        return max(0.0, self.clock.left - self.scoring)

    @property
    def is_precise(self) -> bool:
        return (self.best.lower_bound or 0) >= (1 - PRECISION) * self.best.objective

    def is_late(self) -> bool:
        return self.clock.left < -(OVERTIME_SECONDS + OVERTIME_SHARE * self.clock.limit)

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
        if reason == "precision" and not self.is_precise:
            # Rules can force costs on a cover that are far above any token's cheapest pointer.
            reason = self.solve(whole, is_brief, price=self.best.objective / whole.tokens)
        if is_brief and reason != "precision":
            self.iterate()
        return reason

    def widening(self, whole: Program) -> Iterator[Program]:
        """HiGHS is several times faster where prices may not rise far above the iteration's."""
        for margin in MARGINS:
            yield capped(whole, self.best.prices + margin * np.abs(self.best.prices).mean())
        yield whole

    def solve(self, program: Program, in_process: bool, price: float = 0) -> str:
        """Take HiGHS's answer. Returns the stop reason, should the interval still be open."""
        answers = list[Proposal]()
        with Child(
            solve_lp, program, self.left, price, receive=answers.append, in_process=in_process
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
        """The compiled price iteration: never exact, but near in seconds at any size.

        It goes on until it gains no more, or only `sparing` seconds are left for HiGHS. Its prices
        and its w are taken also on Ctrl-C.
        """
        reserve = 0.0  # until there is something to take

        def checkpoint() -> None:
            if self.clock.left <= reserve:
                raise Stop

        if not self.left:
            return
        team = Team(self.threads or joblib.cpu_count(), checkpoint)
        with suppress(Stop):
            presolved = presolve_finely(self.problem, team, merge=True)
            lp, node = open_lp(presolved)
            point, steps, idle, reserve = node.point, 0, 0, self.scoring + sparing
            try:
                while idle < IDLE_ROUNDS:
                    steps, before = min(steps + MORE_STEPS, MOST_STEPS), node.value
                    lp.advance(node, Effort(steps, steps, polishes=True))
                    idle = 0 if node.value - before > NEGLIGIBLE * abs(before) else idle + 1
            finally:
                team.checkpoint = lambda: None
                assert node.proof.bound is not None
                prices = presolved.text.share_out(node.proof.bound.y)
                self.take_prices(prices * float(presolved.units.step))
                # An early w leaves tokens uncovered, and rounding z does better.
                whole = rounded(presolved, point)
                if idle < IDLE_ROUNDS and whole.size <= presolved.model.budget:
                    self.take_w(_by_place(presolved, whole.pointers, 1))
                used = np.flatnonzero(point.w > JOINING)
                self.take_w(_by_place(presolved, used, point.shares(used)))

    def take_w(self, proposed: Floats) -> None:
        """Keep it if it is cheaper. On a tie the later one wins, because that is HiGHS's."""
        lp, best = repaired(self.problem, proposed, self.first, self.is_late), self.best
        if lp is not None and lp.objective <= best.objective * (1 + TOLERANCE / 100):
            bound = min(best.lower_bound or 0.0, lp.objective)
            self.best = replace(lp, lower_bound=bound, prices=best.prices)

    def take_prices(self, proposed: Floats) -> None:
        lp = with_prices(self.best, proposed)
        if (lp.lower_bound or 0) >= (self.best.lower_bound or 0) * (1 - TOLERANCE / 100):
            self.best = lp


def _by_place(presolved: Presolved, pointers: Ints, w: Floats | float) -> Floats:
    """As [position in the corpus, length − 1], with any escapes in a last column."""
    problem = presolved.problem
    columns = problem.longest + (problem.escape is not None)
    placed = np.zeros((presolved.model.tokens, columns), dtype=np.float32)
    placed[presolved.starts[pointers], presolved.span_lengths(pointers).astype(np.int32) - 1] = w
    return placed[presolved.text.target(np.arange(problem.corpus.token_count))]


def capped(program: Program, ceiling: Floats) -> Program:
    """A far smaller program, in which token j may also be bought outright, for `ceiling[j]`.

    No price y_j then exceeds its ceiling, and y(p) and surplus(s) grow with y. So a pointer with
    ceiling(p) < d_p is of no use, nor is a string whose surplus at the ceiling is below c(s), and
    both are left out. An optimum that buys no token is an optimum of the whole program.
    """
    gain = program.X.T @ ceiling - program.d
    surplus = np.bincount(program.string, np.maximum(0, gain))
    is_of_use = (gain >= 0) & (program.permitted & (surplus >= program.c))[program.string]
    kept = is_of_use | program.required[program.string]
    # A purchase is a pointer of one token, to an extra string that costs nothing.
    tokens, free = np.arange(program.tokens), len(program.c)
    strings, example, string = np.unique(
        np.append(program.string[kept], np.full_like(tokens, free)),
        return_index=True,
        return_inverse=True,
    )
    return replace(
        program,
        start=np.append(program.start[kept], tokens),
        length=np.append(program.length[kept], np.ones_like(tokens)),
        string=string,
        example=example,
        c=np.append(program.c, 0)[strings],
        d=np.append(program.d[kept], ceiling),
        required=np.append(program.required, False)[strings],
        permitted=np.append(program.permitted, True)[strings],
        counted=np.append(program.counted, False)[strings],
    )


def with_prices(lp: Relaxation, proposed: Floats) -> Relaxation:
    """The same fractional cover, with these prices and the bound that they prove."""
    is_valid = proposed > 0 if lp.problem.overlap else np.isfinite(proposed)
    prices = np.where(is_valid, proposed, 0.0)
    bound = min(float(price_bound(lp.problem, prices)), lp.objective)
    return replace(lp, lower_bound=bound, prices=prices)


def first_fractional_cover(
    problem: Problem, seconds: float = math.inf, threads: int | None = 1
) -> Relaxation:
    """Any one that keeps the rules. Prices, not a solver's status, show that there is none."""
    clock = Clock(seconds)
    if (cover := first_cover(problem)) is not None:
        cost, z = float(cover.cost(problem)), dict.fromkeys(cover.dictionary, 1.0)
        prices, w = np.zeros(problem.corpus.token_count), np.ones(len(cover.spans.positions))
        return Relaxation(problem, cost, None, z, prices, cover.spans, w)
    fewest = relax(fewest_strings(problem), time_limit=max(0, clock.left), threads=threads)
    if (needed := fewest.lower_bound or 0) > (problem.max_strings or 0):
        raise budget_too_small(problem.rules, f"even a fractional cover needs {needed:.6g}")
    if fewest.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if (lp := repaired(problem, by_place(problem, fewest.spans, fewest.w))) is None:
        cause = "the time limit came" if fewest.stop_reason == "time_limit" else "the search ended"
        message = f"{cause} before any fractional cover within the budget was found"
        raise NoCoverFound(
            message, "converged" if fewest.status == "optimal" else fewest.stop_reason
        )
    return lp
