"""The LP's path along one stretch of λ, from left to right.

The simplex pivots through everything between one λ and the next. So where the ILP's search jumps
to wherever two lines cross, this one looks only a few segments ahead.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from ..._support.clock import Clock
from ...core.path import Line, Step, crossing
from ...core.problem import Problem
from ...core.rational_cover import RationalCover
from ...solvers.run import Stop
from .exact_lp import ExactRelaxation

# The solves in one job. Its first has no basis to set out from, and takes as long as one other for
# every 30 tokens.
SOLVES, TOKENS_A_SOLVE = 128, 8
LOOK_AHEAD = 3  # segments
FEW = 8  # segments, which are not worth a job of their own


class Stretch(NamedTuple):
    low: Fraction
    high: Fraction | None  # None for infinity
    width: Fraction  # a guess at that of its first segments
    last_slope: Fraction | None  # the LP's, if it is known


@dataclass
class Traced:
    """Each step's proof has the optimum at its λ. `rest` is what is left for other jobs."""

    solutions: dict[Line, RationalCover] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    rest: list[Stretch] = field(default_factory=list)
    stop_reason: str = "proved"


def trace_stretch(problem: Problem, stretch: Stretch, allowance: float, seconds: float) -> Traced:
    """Each solve may take `allowance`, and all together `seconds`."""
    traced = Traced()
    try:
        _trace(problem, stretch, allowance, Clock(seconds), traced)
    except Stop as stop:
        traced.stop_reason = stop.reason
    except KeyboardInterrupt:
        traced.stop_reason = "interrupted"
    return traced


def _trace(
    problem: Problem, stretch: Stretch, allowance: float, clock: Clock, traced: Traced
) -> None:
    def solve(lam: Fraction | None, known: Fraction | None = None) -> list[Line]:
        """The optimal line, unless it costs what is `known`."""
        proof, vertex = relaxation.solve(lam, Clock(min(allowance, clock.left)), known)
        traced.solutions.update(found := [vertex] if vertex else [])
        traced.steps.append(Step(lam, proof))
        return [line for line, _ in found]

    if clock.left <= 0:
        raise Stop("time_limit")
    relaxation, (reached, high, width, last_slope) = ExactRelaxation(problem), stretch
    if high is None and last_slope is None:
        last_slope = solve(None)[0][1]
    (line,) = solve(reached)  # which is optimal at `reached`, as far as all is proved
    ahead: list[Line] = []  # each is optimal somewhere further on, and the nearest is the last
    while reached != high and line[1] != last_slope:
        if len(traced.steps) >= max(SOLVES, problem.corpus.token_count // TOKENS_A_SOLVE):
            traced.rest = _halves(Stretch(reached, high, width, last_slope))
            return
        corner = crossing(line, ahead[-1]) if ahead else None
        lam = _plain_near(reached + LOOK_AHEAD * width, width)
        if corner is not None and corner < reached + 2 * LOOK_AHEAD * width:
            lam = corner
        lam = lam if high is None else min(lam, high)
        if cheaper := solve(lam, known=line[0] + lam * line[1]):
            ahead += cheaper
        elif lam == corner:
            line, reached, width = ahead.pop(), lam, (width + lam - reached) / 2
            width = _plain_near(width, width / 4)  # or its digits would pile up
        else:
            reached, width = lam, 2 * width


def _halves(stretch: Stretch) -> list[Stretch]:
    low, high, width, _ = stretch
    half = low if high is None else min(low, (high - low) / 2)
    if half < FEW * width:
        return [stretch]
    middle = _plain_near(low + half, half / 4)
    return [stretch._replace(high=middle), stretch._replace(low=middle)]


def _plain_near(lam: Fraction, distance: Fraction) -> Fraction:
    """A fraction of few digits, at most `distance` above `lam`."""
    unit = Fraction(2) ** (distance.numerator.bit_length() - distance.denominator.bit_length() - 1)
    return math.ceil(lam / unit) * unit
