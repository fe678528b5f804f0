"""Find the evidence that a problem has no cover, once a search has shown that it has none."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from .._support.trie import tokens_to_end
from ..core.certificate import Prices, Proof
from ..core.no_cover import NoCover, fewest_strings
from ..core.parsing import cheapest_exactly
from ..core.problem import Problem
from ..core.result import Result
from ..errors import InfeasibleError
from .run import Run, Stop


def prove_no_cover(run: Run, solve: Callable[[Run], Result]) -> NoCover | None:
    """`solve` carries a run out. None if the main run's time limit comes first."""
    problem = run.problem
    budget = problem.max_strings
    if budget is None:
        return NoCover(problem, _first_uncovered(problem))
    if (required := sum(map(problem.rules.counts, problem.require))) > budget:
        no_prices = Prices(np.zeros(problem.corpus.token_count, dtype=np.int64))
        return NoCover(problem, Proof(1, (no_prices,), Fraction(required)))
    try:
        fewest = solve(_UntilOverBudget(run, budget))
    except InfeasibleError:  # whatever the budget
        return NoCover(problem, _first_uncovered(problem))
    if fewest.proof is not None and (fewest.proof.bound or 0) > budget:
        return NoCover(problem, fewest.proof)
    if fewest.stop_reason == "interrupted":
        raise KeyboardInterrupt
    warnings.warn(f"the proof that there is no cover stopped ({fewest.stop_reason})", stacklevel=3)
    return None


class _UntilOverBudget(Run):
    """Bounds the number of strings that a cover needs, but no higher than the proof requires."""

    def __init__(self, main: Run, budget: int) -> None:
        seconds = max(main.seconds_left, 0)
        options = replace(
            main.options, time_limit=seconds, gap=Fraction(0), warm_start=None, progress=None
        )
        super().__init__(fewest_strings(main.problem), options)
        self._budget = budget

    def checkpoint(self) -> None:
        if (self.bound or 0) > self._budget:
            raise Stop("gap")
        super().checkpoint()


def _first_uncovered(problem: Problem) -> int:
    pointers = (
        (start, length)
        for start, left in enumerate(tokens_to_end(problem.corpus.lengths).tolist())
        for length in range(1, min(left, problem.k) + 1)
        if problem.rules.permits(problem.corpus.string_at(start, length))
    )
    stuck_at = cheapest_exactly(problem, pointers, lambda start, length: Fraction(0))
    assert isinstance(stuck_at, int)
    return stuck_at
