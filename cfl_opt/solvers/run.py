"""What a method works with: its options, the clock, and the best that it has found so far."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from .._support.clock import Clock
from .._support.rationals import round_up
from ..core.certificate import Proof
from ..core.cover import Cover, feasible_cover, first_cover
from ..core.problem import Problem
from ..core.result import Progress, Result
from ..core.spans import Spans
from ..core.tokenizer import String
from ..errors import InputError

GRACE = 0.25  # seconds that starting may take, however short the time limit


@dataclass(frozen=True)
class Options:
    method: str = "exact"
    time_limit: float = math.inf
    gap: Fraction = Fraction(0)
    seed: int = 0
    threads: int = 1
    prove: bool = False
    solver: Any = None
    warm_start: Result | tuple[String, ...] | None = None
    progress: Callable[[Progress], None] | None = None


class Stop(Exception):
    """Ends a method early. The argument is the result's `stop_reason`."""


class Run:
    """A method only proposes. `finish` checks the best proposal and scores it afresh.

    A method calls `checkpoint` at least once a second. Whatever it has proposed survives a
    `Stop` and a Ctrl-C.
    """

    def __init__(self, problem: Problem, options: Options) -> None:
        self.problem = problem
        self.options = options
        self.cost: Fraction | None = None
        self.bound: Fraction | None = None
        self.best_spans: Spans | None = None
        self._checked: Cover | None = None  # the best spans' cover, if it had to be built already
        self._proof: Callable[[], Proof | None] = lambda: None  # built only when the run ends
        self._proved = Fraction(0)
        self._is_within_gap, self._deaf_until = False, 0.0
        self._trace: list[Progress] = []
        self._clock = Clock(options.time_limit)

    @property
    def seconds(self) -> float:
        return self._clock.seconds

    @property
    def seconds_left(self) -> float:
        return self._clock.left

    def propose(self, spans: Spans, cost: Fraction | None = None) -> None:
        """Offer a cover of the corpus. Its `cost`, where known, saves scoring each proposal."""
        checked = None
        if cost is None:
            checked = feasible_cover(self.problem, spans)
            cost = checked.cost(self.problem)
        if self.cost is None or cost < self.cost:
            self.best_spans, self._checked, self.cost = spans, checked, cost
            self._record()

    def raise_bound(self, bound: Fraction, proof: Callable[[], Proof] | None = None) -> None:
        """Report a value that no cover can beat, and perhaps how to build the proof of it."""
        bound = round_up(max(bound, Fraction(0)), self.problem.grid)
        if proof is not None and bound >= self._proved:
            self._proof, self._proved = proof, bound
        if self.bound is None or bound > self.bound:
            self.bound = bound
            self._record()

    def checkpoint(self) -> None:
        """Raise `Stop` if the run has reached its gap or its time limit."""
        if self._deaf_until and self._clock.spent < self._deaf_until:
            return
        if self._is_within_gap:
            raise Stop("gap")
        if self.seconds_left <= 0:
            raise Stop("time_limit")

    def starting(self) -> AbstractContextManager[None]:
        """Around a method's first cover and bound, which a small problem gets at any limit."""
        return self._deaf(until=GRACE)

    def wrapping_up(self) -> AbstractContextManager[None]:
        """Around the little work that saves what a `Stop` would lose."""
        return self._deaf(until=math.inf)

    @contextmanager
    def ending_with(self, offer: Callable[[], object]) -> Iterator[None]:
        """Around a long search, whose `offer` is then made after a `Stop` too."""
        try:
            yield
        except Stop:
            with self.wrapping_up():
                offer()
            raise
        offer()

    @contextmanager
    def _deaf(self, until: float) -> Iterator[None]:
        before, self._deaf_until = self._deaf_until, until
        try:
            yield
        finally:
            self._deaf_until = before

    def finish(self, stop_reason: str) -> Result:
        problem, proof = self.problem, self._proof()
        self._proof = lambda: proof  # lets the solver's arrays go before the cover is built
        if self.best_spans is None:
            cover = first_cover(problem)
        else:
            cover = self._checked or feasible_cover(problem, self.best_spans)
        if cover is None:
            if stop_reason == "interrupted":
                raise KeyboardInterrupt
            cause = "the time limit came" if stop_reason == "time_limit" else "the method ended"
            raise InputError(f"{cause} before any cover within the budget was found")
        objective = cover.cost(problem)
        if proof is not None:
            self.bound = max(self.bound or Fraction(0), proof.bound or Fraction(0))
            proof = replace(proof, complete=proof.bound == self.bound)
        if (self.bound or 0) > objective:
            raise AssertionError(f"{self.options.method} gave an impossible answer: this is a bug")
        if self.bound == objective and stop_reason != "interrupted":
            stop_reason = "proved"
        self.cost = objective
        self._record()
        return Result(
            problem=problem,
            cover=cover,
            lower_bound=self.bound,
            method=self.options.method,
            stop_reason=stop_reason,
            seed=self.options.seed,
            proof=proof,
            trace=tuple(self._trace),
            seconds=self.seconds,
        )

    def _record(self) -> None:
        if self.cost is None:
            return
        if self.bound is not None:
            self._is_within_gap = self.cost - self.bound <= self.options.gap * self.cost
        bound = None if self.bound is None else float(self.bound)
        self._trace.append(Progress(self.seconds, float(self.cost), bound))
        if self.options.progress is not None:
            self.options.progress(self._trace[-1])
