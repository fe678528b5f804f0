"""What a method works with: its options, the clock, and the best that it has found so far."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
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
from ..errors import NoCoverFound
from ..kernels import interrupts
from .settings import Settings

GRACE = 0.25  # seconds that starting may take, however short the time limit


@dataclass(frozen=True)
class Options:
    """The arguments of `solve`, and a few more for the package's own use."""

    method: str = "exact"
    time_limit: float = math.inf
    gap: Fraction = Fraction(0)
    seed: int = 0
    threads: int = 1
    prove: bool | None = None
    solver: Any = None
    warm_start: Result | tuple[String, ...] | None = None
    progress: Callable[[Progress], None] | None = None
    on_cover: Callable[[Spans], None] | None = None  # gets each cover that is the best so far
    threshold: Fraction | None = None  # stop once a cover costs no more, or the bound is above it
    settings: Settings = field(default_factory=Settings)


class Stop(Exception):
    """Ends a method early, with the result's `stop_reason`."""

    def __init__(self, reason: str = "time_limit") -> None:
        super().__init__(reason)
        self.reason = reason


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
        self._is_settled, self._no_stop_before = False, 0.0
        self._trace: list[Progress] = []
        self._clock = Clock(options.time_limit)
        self._parent: Run | None = None
        self._shares_covers, self._stops_at_gap = False, True

    def child(
        self,
        problem: Problem,
        share: float = 1,
        *,
        shares_covers: bool = False,
        stops_at_gap: bool = True,
        threshold: Fraction | None = None,
    ) -> Run:
        """A side solve. It stops when this run does, or after its `share` of the time left.

        If it `shares_covers`, only its λ differs or its k is smaller, and its covers count here.
        """
        limit = math.inf if share == 1 else share * self.seconds_left
        own = replace(self.options, warm_start=None, progress=None, on_cover=None)
        child = Run(problem, replace(own, time_limit=limit, gap=Fraction(0), threshold=threshold))
        child._parent, child._shares_covers, child._stops_at_gap = self, shares_covers, stops_at_gap
        return child

    @property
    def seconds(self) -> float:
        return self._clock.seconds

    @property
    def seconds_left(self) -> float:
        return min(self._clock.left, self._parent.seconds_left if self._parent else math.inf)

    def propose(self, spans: Spans, cost: Fraction | None = None) -> None:
        """Offer a cover of the corpus. Its `cost`, where known, saves scoring each proposal."""
        checked = None
        if cost is None:
            checked = feasible_cover(self.problem, spans)
            cost = checked.cost(self.problem)
        if self.cost is None or cost < self.cost:
            self.best_spans, self._checked, self.cost = spans, checked, cost
            if self.options.on_cover is not None:
                self.options.on_cover(spans)
            self._record()
        if self._parent and self._shares_covers:
            is_same_lam = self.problem.lam == self._parent.problem.lam
            self._parent.propose(spans, cost if is_same_lam else None)

    def raise_bound(self, bound: Fraction, proof: Callable[[], Proof] | None = None) -> None:
        """Report a value that no cover can beat, and perhaps how to build the proof of it."""
        bound = round_up(bound, self.problem.grid) if bound > 0 else Fraction(0)
        if proof is not None and bound >= self._proved:
            self._proof, self._proved = proof, bound
        if self.bound is None or bound > self.bound:
            self.bound = bound
            self._record()

    def checkpoint(self) -> None:
        """Raise `Stop` if the run has reached its gap or its time limit."""
        if self._no_stop_before == math.inf:
            return
        if self._parent:
            self._parent.checkpoint()
        if self._is_settled and self._stops_at_gap:
            raise Stop("gap")
        if self._clock.left <= 0 and self._clock.spent >= self._no_stop_before:
            raise Stop("time_limit")

    def starting(self) -> AbstractContextManager[None]:
        """Around a method's first cover and bound, which a small problem gets at any limit."""
        return self._parent.starting() if self._parent else self._not_stopping(before=GRACE)

    @contextmanager
    def ending_with(self, offer: Callable[[], object]) -> Iterator[None]:
        """Around a long search, whose `offer` is then made after a `Stop` too."""
        try:
            yield
        except Stop:
            with self._not_stopping(before=math.inf):
                offer()
            raise
        offer()

    @contextmanager
    def _not_stopping(self, before: float) -> Iterator[None]:
        outer, self._no_stop_before = self._no_stop_before, before
        try:
            yield
        finally:
            self._no_stop_before = outer

    def carry_out(self, search: Callable[[Run], None]) -> Result:
        """Let a method search until it ends or is stopped."""
        try:
            if self.problem.corpus.token_count:
                with interrupts.guarded():
                    search(self)
            reason = "converged"
        except Stop as stop:
            reason = stop.reason
        except KeyboardInterrupt:
            if self._parent:
                raise
            reason = "interrupted"
        try:
            return self.finish(reason)
        except KeyboardInterrupt:  # scoring a large cover takes seconds
            if self._parent:
                raise
            return self.finish("interrupted")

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
            raise NoCoverFound(f"{cause} before any cover within the budget was found", stop_reason)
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
        cost, bound, gap = self.cost, self.bound, self.options.gap
        if (threshold := self.options.threshold) is not None:
            self._is_settled = (bound or 0) > threshold or (cost is not None and cost <= threshold)
        if cost is None:
            return
        if bound is not None and (cost - bound <= gap * cost if gap else cost <= bound):
            self._is_settled = True
        point = Progress(self.seconds, float(cost), None if bound is None else float(bound))
        self._trace.append(point)
        if self.options.progress is not None:
            self.options.progress(point)
