"""The solutions and bounds found so far, and the choice of the next λ to solve at."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, Generic

from ..._support.clock import Clock
from ..._support.rationals import round_up
from ...checker.tree import relaxed_bound
from ...core.certificate import Fix, Prices, Proof
from ...core.corpus import Corpus
from ...core.cover import Cover, feasible_cover, first_cover
from ...core.curve import Curve, Floor, Line, Solution, Step, lower_envelope
from ...core.path import LambdaPath, has_impossible_bound, problem_at
from ...core.problem import Problem
from ...core.rational_cover import RationalCover
from ...core.result import Result
from ...core.spans import Spans
from ...errors import InputError
from ...solvers.encoding import cheapest_pointers
from ...solvers.solving import solve
from ..subject import is_missing_cover
from .ends import plain_range
from .exact_lp import ExactRelaxation, seconds_to_set_up

NARROW_GAP = Fraction(1, 50)  # these go from left to right, so each solve starts near the last


class Findings(Generic[Solution]):
    """All that is known of one curve. It is true after every step, so Ctrl-C loses nothing."""

    def __init__(self, problem: Problem, line: Line, first: Solution, floor: Floor, prove: bool):
        self.problem, self.floor = problem, floor
        self.solutions: dict[Line, Solution] = {line: first}
        self.steps: list[Step] | None = [] if prove else None

    def add(self, solution: Solution) -> None:
        self.solutions.setdefault(solution.cost_line(self.problem), solution)

    def add_bound(self, lam: Fraction | None, bound: Fraction, proof: Proof | None) -> None:
        if bound > self.floor.at(lam):
            if self.steps is not None:
                self.steps.append(Step(lam, proof))
            self.floor = self.floor.raised(lam, bound)

    def curve(self, low: Fraction, high: Fraction | None) -> Curve[Solution]:
        segments = lower_envelope(self.solutions, self.floor, low, high)
        return Curve(segments, self.floor, steps=None if self.steps is None else tuple(self.steps))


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
        self._lp_seconds = seconds_to_set_up(problem) if with_lp else 0
        cheapest = cheapest_pointers(problem.replace(max_strings=None))
        floor = Floor.through([], least_slope=cheapest.cost_line(problem)[1])
        cover = self._first_cover(cheapest, seconds)
        line, whole = cover.cost_line(problem), RationalCover.from_cover(cover)
        self.ilp = Findings(problem, line, cover, floor, options["prove"])
        self.lp = Findings(problem, line, whole, floor, options["prove"]) if with_lp else None
        self._relaxation: ExactRelaxation | None = None
        self._range = plain_range(problem, high, cover)

    def trace_lp(self, allowance: float, clock: Clock) -> None:
        """Each solve may take `allowance` seconds, and none may outlast the clock."""
        if self.lp is None or clock.left < self._lp_seconds:
            return
        for lam, _ in self._open_corners("LP", self.lp, clock):
            self._relaxation = self._relaxation or ExactRelaxation(self.problem)
            own_clock = Clock(min(allowance, clock.left))
            if (found := self._relaxation.solve(lam, own_clock)) is None:
                self.stop_reason = "solver_failed" if own_clock.left > 0 else "time_limit"
                continue
            solution, optimum, proof = found
            self.lp.add(solution)
            self.lp.add_bound(lam, optimum, proof)
            self.ilp.floor = self.ilp.floor.raised(lam, optimum)  # the LP's step proves this too
            if all(w == 1 for w in solution.weights):
                self.ilp.add(
                    feasible_cover(self.problem, Spans(solution.positions, solution.lengths))
                )

    def trace_ilp(self, allowance: float, clock: Clock) -> None:
        for lam, curve in self._open_corners("ILP", self.ilp, clock):
            problem = problem_at(self.problem, lam)
            cover = (curve.segments[-1] if lam is None else curve.segment(lam)).cover
            bound = round_up(curve.floor.at(lam), problem.grid)
            self.ilp.add_bound(lam, bound, proof=None)
            known = Result(problem, cover, bound, "path", "time_limit")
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
            self.ilp.add_bound(lam, self._bound_of(result), result.proof)
            if lam is not None and result.proof is not None:
                self._lend_prices(lam, result.proof)
            if result.stop_reason == "interrupted":
                raise KeyboardInterrupt
            if result.status != "optimal":
                self.stop_reason = result.stop_reason

    def finish(self, seconds: float) -> LambdaPath:
        ilp, lp = self.ilp.curve(self.problem.lam, self.high), None
        if self.lp is not None:
            for line, cover in self.ilp.solutions.items():
                self.lp.solutions.setdefault(line, RationalCover.from_cover(cover))
            if self.lp.steps is not None:  # each stands alone, so those at corners are enough
                corners = {None, *(lam for lam, _ in self.lp.floor.points)}
                self.lp.steps = [step for step in self.lp.steps if step.lam in corners]
            lp = self.lp.curve(self.problem.lam, self.high)
        proved = ilp.proved and (lp is None or lp.proved)
        reason = "proved" if proved and self.stop_reason != "interrupted" else self.stop_reason
        path = LambdaPath(
            ilp.segments, ilp.floor, self.problem, lp, reason, seconds, steps=ilp.steps
        )
        if has_impossible_bound(path):
            raise AssertionError("a bound lies above a solution: this is a bug")
        return path

    def _first_cover(self, cheapest: Cover, seconds: float) -> Cover:
        with suppress(InputError):
            return feasible_cover(self.problem, cheapest.spans)
        if (cover := first_cover(self.problem)) is not None:
            return cover
        return solve(self.problem.with_lam(1), time_limit=seconds, gap=1, **self.options).cover

    def _bound_of(self, result: Result) -> Fraction:
        """A path with proofs claims no more than they show."""
        if not self.options["prove"]:
            return result.lower_bound or Fraction(0)
        return (result.proof and result.proof.bound) or Fraction(0)

    def _lend_prices(self, lam: Fraction, tree: Proof) -> None:
        """Any prices bound the LP too, which helps where the simplex ran out of time."""
        if self.lp is None or self.lp.curve(lam, lam).proved:
            return
        first = next(node for node in tree.nodes if isinstance(node, Prices | Fix))
        values = (first.prices if isinstance(first, Fix) else first).values
        proof = Proof(tree.denominator, (Prices(values),))
        self.lp.add_bound(lam, relaxed_bound(self.problem, lam, proof), proof)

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
            and curve.segments[-1].pointer_cost > curve.floor.least_slope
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
