"""The solutions and bounds found so far, and the choice of the next λ to solve at."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Generic

from ..._support.rationals import common_divisor, round_up
from ...corpus import Corpus
from ...cover import Cover, Spans
from ...curve import Curve, Floor, Line, Solution, lower_envelope
from ...encoding import cheapest_pointers
from ...fractional_cover import FractionalCover
from ...path import LambdaPath, has_impossible_bound
from ...problem import Problem
from ...result import Result
from ...solvers.duality import price_bound
from ...solving import solve
from .exact_lp import ExactRelaxation

PLAIN_DENOMINATOR = 1000
NARROW_GAP = Fraction(1, 50)  # these go from left to right, so each solve starts near the last


class Findings(Generic[Solution]):
    """All that is known of one curve. It is true after every step, so Ctrl-C loses nothing."""

    def __init__(self, problem: Problem, fewest_pointers: Solution) -> None:
        self.problem = problem
        line = fewest_pointers.cost_line(problem)
        self.solutions: dict[Line, Solution] = {line: fewest_pointers}
        self.bounds = [(Fraction(0), Fraction(0))]
        self.least_slope = line[1]

    def add(self, solution: Solution) -> None:
        self.solutions.setdefault(solution.cost_line(self.problem), solution)

    def curve(self, low: Fraction, high: Fraction | None) -> Curve[Solution]:
        floor = Floor.through(self.bounds, self.least_slope)
        return Curve(lower_envelope(self.solutions, floor, low, high), floor)


class Search:
    """The LP goes first: its bounds and its whole solutions spare the ILP many solves."""

    def __init__(
        self,
        problem: Problem,
        high: Fraction | None,
        with_lp: bool,
        options: dict[str, Any],
        progress: Callable[[str], None],
    ) -> None:
        self.problem, self.high, self.options, self.progress = problem, high, options, progress
        self.stop_reason = "time_limit"
        solve(Problem(Corpus.from_tokens([])), **options)  # refuses bad options before any work
        cover = cheapest_pointers(problem)
        self.ilp = Findings(problem, cover)
        self.lp = Findings(problem, FractionalCover.from_cover(cover)) if with_lp else None
        self._relaxation: ExactRelaxation | None = None
        self._range = _plain_range(problem, high, cover)

    def trace_lp(self, allowance: float, deadline: float) -> None:
        if self.lp is None:
            return
        for lam, _ in self._open_corners("LP", self.lp, deadline):
            self._relaxation = self._relaxation or ExactRelaxation(self.problem)
            until = min(time.perf_counter() + allowance, deadline)
            if (found := self._relaxation.solve(lam, until)) is None:
                self.stop_reason = "precision" if time.perf_counter() < until else "time_limit"
                continue
            solution, optimum = found
            self.lp.add(solution)
            self.lp.bounds.append((lam, optimum))
            self.ilp.bounds.append((lam, optimum))
            if all(w == 1 for w in solution.weights):
                spans = Spans(solution.positions, solution.lengths)
                self.ilp.add(Cover.from_spans(self.problem.corpus, spans))

    def trace_ilp(self, allowance: float, deadline: float) -> None:
        for lam, curve in self._open_corners("ILP", self.ilp, deadline):
            problem = self.problem.with_lam(lam)
            bound = round_up(curve.lower_bound(lam), problem.grid)
            self.ilp.bounds.append((lam, bound))
            if bound == curve.objective(lam):
                continue
            known = Result(problem, curve.segment(lam).cover, bound, "path", "time_limit")
            seconds = max(0, min(allowance, deadline - time.perf_counter()))
            result = solve(problem, time_limit=seconds, warm_start=known, **self.options)
            self.ilp.add(result.cover)
            self.ilp.bounds.append((lam, result.lower_bound or bound))
            self._lend_prices(result)
            if result.stop_reason == "interrupted":
                raise KeyboardInterrupt
            if result.status != "optimal":
                self.stop_reason = result.stop_reason

    def finish(self, seconds: float) -> LambdaPath:
        ilp, lp = self.ilp.curve(self.problem.lam, self.high), None
        if self.lp is not None:
            for line, cover in self.ilp.solutions.items():
                self.lp.solutions.setdefault(line, FractionalCover.from_cover(cover))
            lp = self.lp.curve(self.problem.lam, self.high)
        proved = ilp.proved and (lp is None or lp.proved)
        reason = "proved" if proved and self.stop_reason != "interrupted" else self.stop_reason
        path = LambdaPath(ilp.segments, ilp.floor, self.problem, lp, reason, seconds)
        if has_impossible_bound(path):
            raise AssertionError("a bound lies above a solution: this is a bug")
        return path

    def _lend_prices(self, result: Result) -> None:
        """Any prices bound the LP too, which helps where the simplex ran out of time."""
        if self.lp is None or result.proof is None:
            return
        problem = result.problem
        if not self.lp.curve(problem.lam, problem.lam).proved:
            prices = next(result.proof.leaf_prices()).astype(object) / result.proof.denominator
            self.lp.bounds.append((problem.lam, price_bound(problem, prices.astype(float))))

    def _open_corners(
        self, name: str, findings: Findings[Solution], deadline: float
    ) -> Iterator[tuple[Fraction, Curve[Solution]]]:
        """Each λ where the best known cost bends and is not proved, the widest gap first."""
        low, high = self._range
        tried: set[Fraction] = set()
        while time.perf_counter() < deadline:
            curve: Curve[Solution] = findings.curve(low, high)
            gaps = {
                lam: 1 - curve.lower_bound(lam) / cost
                for lam in sorted({low, *curve.breakpoints, high or low} - tried)
                if (cost := curve.objective(lam)) > curve.lower_bound(lam)
            }
            if not gaps:
                return
            tried.add(lam := max(gaps, key=lambda lam: max(gaps[lam], NARROW_GAP)))
            proved = sum(segment.proved for segment in curve.segments)
            self.progress(
                f"{name}: {proved} of {len(curve.segments)} segments proved, "
                f"gap {float(gaps[lam]):.2%} at λ = {float(lam):.4g}"
            )
            yield lam, curve


def _plain_range(
    problem: Problem, high: Fraction | None, cover: Cover
) -> tuple[Fraction, Fraction | None]:
    """A range that settles the one asked for, with ends that are easy on a solver's arithmetic."""
    _, pointer_costs = problem.costs.distinct_costs(problem.longest)
    # From here on, no saving on the dictionary pays for dearer pointers.
    last = math.ceil(cover.cost_line(problem)[0] / common_divisor(pointer_costs))

    def plain(lam: Fraction, outwards: Callable[[Fraction], int]) -> Fraction:
        rounded = Fraction(outwards(lam * PLAIN_DENOMINATOR), PLAIN_DENOMINATOR)
        return lam if lam.denominator <= PLAIN_DENOMINATOR else rounded

    low = plain(min(problem.lam, Fraction(last)), math.floor)
    return low, None if high is None or high >= last else plain(high, math.ceil)
