"""Whether a problem has any cover, and the evidence if it has none."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import numpy as np

from ..core.certificate import Prices, Proof
from ..core.parsing import cheapest_roughly, permitted_pointers
from ..core.problem import Problem
from ..core.result import NoCover, fewest_strings
from ..core.rules import budget_too_small
from ..core.spans import Spans
from ..errors import InfeasibleError
from .run import Run, Stop


def cover_within_budget(run: Run, exact: Callable[[Run], None]) -> Spans:
    """The fewest strings that a cover needs are the optimum of a problem with no budget.

    That is solved only until it is known on which side of the budget it lies.
    """
    problem, budget = run.problem, Fraction(run.problem.max_strings or 0)
    fewest = run.child(fewest_strings(problem), threshold=budget).carry_out(exact)
    if fewest.objective <= budget:
        return fewest.cover.spans
    if (fewest.lower_bound or 0) <= budget:
        raise Stop(fewest.stop_reason)
    error = budget_too_small(problem.rules, f"a cover needs at least {fewest.lower_bound}")
    if fewest.proof is not None and (fewest.proof.bound or 0) > budget:
        error.proof = NoCover(problem, fewest.proof)
    raise error


def prove_no_cover(run: Run, exact: Callable[[Run], None]) -> NoCover | None:
    """For a problem that a method has found to have none. None if the time limit comes first."""
    problem, budget = run.problem, run.problem.max_strings
    if (
        budget is not None
        and (required := sum(map(problem.rules.counts, problem.require))) > budget
    ):
        no_prices = Prices(np.zeros(problem.corpus.token_count, dtype=np.int64))
        return NoCover(problem, Proof(1, (no_prices,), Fraction(required)))
    if (stuck_at := _first_uncovered(problem)) is not None:
        return NoCover(problem, stuck_at)
    try:
        with suppress(Stop):
            cover_within_budget(run, exact)
    except InfeasibleError as error:
        proof: NoCover | None = error.proof
        return proof
    return None


def _first_uncovered(problem: Problem) -> int | None:
    """Where every cover by permitted strings gets stuck, whatever the budget."""
    if problem.escape is not None or not problem.rules.bars_strings:
        return None
    pointers = permitted_pointers(problem, problem.longest)
    path = cheapest_roughly(problem, pointers, np.ones(len(pointers.lengths)))
    return path if isinstance(path, int) else None
