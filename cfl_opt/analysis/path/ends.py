"""The ends of a path: where its search may begin and stop."""

import math
from collections.abc import Callable
from fractions import Fraction

from ...core.cover import Cover
from ...core.problem import Problem

PLAIN_DENOMINATOR = 1000


def plain_range(
    problem: Problem, high: Fraction | None, cover: Cover
) -> tuple[Fraction, Fraction | None]:
    """A range that settles the one asked for, with ends that are easy on a solver's arithmetic."""
    # From here on, no saving on this cover's dictionary pays for dearer pointers.
    last = math.ceil(cover.cost_line(problem)[0] / (problem.effective_costs.steps[1] or 1))

    def plain(lam: Fraction, outwards: Callable[[Fraction], int]) -> Fraction:
        rounded = Fraction(outwards(lam * PLAIN_DENOMINATOR), PLAIN_DENOMINATOR)
        return lam if lam.denominator <= PLAIN_DENOMINATOR else rounded

    low = plain(min(problem.lam, Fraction(last)), math.floor)
    return low, None if high is None or high >= last else plain(high, math.ceil)
