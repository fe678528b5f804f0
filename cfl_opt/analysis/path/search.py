"""The solutions and bounds found so far, and the choice of the next λ to solve at."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, Generic

from ..._support.clock import Clock
from ..._support.rationals import round_up
from ...core.corpus import Corpus
from ...core.cover import Cover, Spans, feasible_cover, first_cover
from ...core.curve import Curve, Floor, Line, Solution, lower_envelope
from ...core.path import LambdaPath, has_impossible_bound
from ...core.problem import Problem
from ...core.rational_cover import RationalCover
from ...core.result import Result
from ...errors import InputError
from ...solvers.duality import price_bound
from ...solvers.solving import solve
from ..subject import is_missing_cover
from .ends import at_infinity, cheapest_without_budget, plain_range
from .exact_lp import ExactRelaxation

NARROW_GAP = Fraction(1, 50)  # these go from left to right, so each solve starts near the last


class Findings(Generic[Solution]):
    """All that is known of one curve. It is true after every step, so Ctrl-C loses nothing."""

    def __init__(self, problem: Problem, first: Solution, least_slope: Fraction) -> None:
        self.problem, self.least_slope = problem, least_slope
        self.solutions: dict[Line, Solution] = {first.cost_line(problem): first}
        self.bounds = [(Fraction(0), Fraction(0))]

    def add(self, solution: Solution) -> None:
        self.solutions.setdefault(solution.cost_line(self.problem), solution)

    def add_bound(self, lam: Fraction | None, bound: Fraction) -> None:
        """At λ = None, which stands for infinity, it bounds the pointers' cost."""
        if lam is None:
            self.least_slope = max(self.least_slope, bound)
        else:
            self.bounds.append((lam, bound))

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
        seconds: float,
    ) -> None:
        """It may take `seconds` to find a first cover within a tight budget."""
        self.problem, self.high, self.options, self.progress = problem, high, options, progress
        self.stop_reason = "time_limit"
        solve(Problem(Corpus.from_tokens([])), **options)  # refuses bad options before any work
        cheapest = cheapest_without_budget(problem)
        slope, cover = cheapest.cost_line(problem)[1], self._first_cover(cheapest, seconds)
        self.ilp = Findings(problem, cover, slope)
        self.lp = Findings(problem, RationalCover.from_cover(cover), slope) if with_lp else None
        self._relaxation: ExactRelaxation | None = None
        self._range = plain_range(problem, high, cover)

    def trace_lp(self, allowance: float, clock: Clock) -> None:
        """Each solve may take `allowance` seconds, and none may outlast the clock."""
        if self.lp is None:
            return
        for lam, _ in self._open_corners("LP", self.lp, clock):
            self._relaxation = self._relaxation or ExactRelaxation(self.problem)
            own_clock = Clock(min(allowance, clock.left))
            if (found := self._relaxation.solve(lam, own_clock)) is None:
                self.stop_reason = "solver_failed" if own_clock.left > 0 else "time_limit"
                continue
            solution, optimum = found
            self.lp.add(solution)
            self.lp.add_bound(lam, optimum)
            self.ilp.add_bound(lam, optimum)
            if all(w == 1 for w in solution.weights):
                self.ilp.add(feasible_cover(self.problem, _spans(solution)))

    def trace_ilp(self, allowance: float, clock: Clock) -> None:
        for lam, curve in self._open_corners("ILP", self.ilp, clock):
            if lam is None:
                problem, bound = at_infinity(self.problem), curve.floor.least_slope
                cover = curve.segments[-1].cover
            else:
                problem, bound = self.problem.with_lam(lam), curve.lower_bound(lam)
                cover = curve.segment(lam).cover
            known = Result(problem, cover, round_up(bound, problem.grid), "path", "time_limit")
            self.ilp.add_bound(lam, known.lower_bound or bound)
            if known.status == "optimal":
                continue
            seconds = max(0, min(allowance, clock.left))
            try:
                result = solve(problem, time_limit=seconds, warm_start=known, **self.options)
            except InputError as error:  # a method that takes no warm start may find no cover
                if not is_missing_cover(error):
                    raise
                continue
            self.ilp.add(result.cover)
            self.ilp.add_bound(lam, result.lower_bound or bound)
            if lam is not None:
                self._lend_prices(result)
            if result.stop_reason == "interrupted":
                raise KeyboardInterrupt
            if result.status != "optimal":
                self.stop_reason = result.stop_reason

    def finish(self, seconds: float) -> LambdaPath:
        ilp, lp = self.ilp.curve(self.problem.lam, self.high), None
        if self.lp is not None:
            for line, cover in self.ilp.solutions.items():
                self.lp.solutions.setdefault(line, RationalCover.from_cover(cover))
            lp = self.lp.curve(self.problem.lam, self.high)
        proved = ilp.proved and (lp is None or lp.proved)
        reason = "proved" if proved and self.stop_reason != "interrupted" else self.stop_reason
        path = LambdaPath(ilp.segments, ilp.floor, self.problem, lp, reason, seconds)
        if has_impossible_bound(path):
            raise AssertionError("a bound lies above a solution: this is a bug")
        return path

    def _first_cover(self, cheapest: Cover, seconds: float) -> Cover:
        with suppress(InputError):
            return feasible_cover(self.problem, _spans(cheapest))
        if (spans := first_cover(self.problem)) is not None:
            return feasible_cover(self.problem, spans)
        return solve(self.problem.with_lam(1), time_limit=seconds, gap=1, **self.options).cover

    def _lend_prices(self, result: Result) -> None:
        """Any prices bound the LP too, which helps where the simplex ran out of time."""
        if self.lp is None or result.proof is None:
            return
        problem = result.problem
        if not self.lp.curve(problem.lam, problem.lam).proved:
            prices = next(result.proof.leaf_prices()).astype(object) / result.proof.denominator
            self.lp.bounds.append((problem.lam, price_bound(problem, prices.astype(float))))

    def _open_corners(
        self, name: str, findings: Findings[Solution], clock: Clock
    ) -> Iterator[tuple[Fraction | None, Curve[Solution]]]:
        """Each λ where the best known cost bends and is not proved, the widest gap first.

        Under a budget even the last slope takes a solve, which comes first, at λ = None.
        """
        low, high = self._range
        curve: Curve[Solution] = findings.curve(low, high)
        if (
            high is None
            and curve.segments[-1].pointer_cost > findings.least_slope
            and clock.left > 0
        ):
            self.progress(f"{name}: the cheapest pointers within the budget")
            yield None, curve
        tried: set[Fraction] = set()
        while clock.left > 0:
            curve = findings.curve(low, high)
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


def _spans(cover: Cover | RationalCover) -> Spans:
    return Spans(cover.positions, cover.lengths)
