"""The ends of a path: where its search may begin and stop, and its last slope."""

import math
from collections.abc import Callable
from fractions import Fraction

from ...core.costs import AffineCosts
from ...core.cover import Cover, first_cover
from ...core.problem import Problem
from ...formulations.program import levels
from ...solvers.encoding import cheapest_pointers, encode

PLAIN_DENOMINATOR = 1000


def at_infinity(problem: Problem) -> Problem:
    """The problem in which only pointers cost, so that its optimum is the path's last slope."""
    if isinstance(problem.costs, AffineCosts):
        return problem.replace(costs="pointers", lam=problem.costs.per_pointer)
    return problem.replace(string_cost=lambda string: 0, lam=1)


def cheapest_without_budget(problem: Problem) -> Cover:
    """The cover with the cheapest pointers, also for the LP, under every rule but the budget."""
    problem = problem.replace(max_strings=None)
    if not problem.forbid and problem.allow is None:
        return cheapest_pointers(problem)
    first_cover(problem)  # names a token that cannot be covered
    strings = (string for level in levels(problem) for string in level.strings(problem.corpus))
    return encode(problem, [s for s in strings if problem.rules.permits(s)]).cover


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
