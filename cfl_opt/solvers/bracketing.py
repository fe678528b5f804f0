"""Solve at simple fractions on both sides of λ, where λ itself is too fine or too large.

At λ = 1e-7, 1e6 or 0.1 + 0.2, covers differ by less than floating point resolves. But the optimum
is concave in λ, so a cover that is optimal on both sides of λ is optimal at λ. And a cover with the
least pointer cost possible stays optimal however far λ rises.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from .._support.arrays import times
from .._support.rationals import round_up
from ..core.certificate import Above, Between, Fix, Node, Prices, Proof
from ..core.cover import Spans
from ..core.problem import Problem, least_slope
from ..core.result import Result
from .run import Run, Stop

FINEST = 2_000  # steps of the grid in the dearest pointer with its string, for a plain λ
NEAR, MOST_DENOMINATOR = Fraction(1, 25), 200  # for the first two fractions tried around λ
RESOLVED_GAP = Fraction(1, 10**5)  # floating point reaches this at any λ
HUGE = 64  # a pointer that costs this many times the dearest string

Solve = Callable[[Run], Result]


def is_needed(run: Run) -> bool:
    """Whether λ dwarfs the strings' costs, or is to blame for a grid that is too fine."""
    problem = run.problem
    if run.options.gap >= RESOLVED_GAP:
        return False
    plain = _fineness(problem.with_lam(1))
    return _is_huge(problem) or _fineness(problem) > max(Fraction(FINEST), 50 * plain)


def search(run: Run, solve: Solve) -> None:
    """`solve` carries a run out at its own λ."""
    problem = run.problem
    if _is_huge(problem):
        lam = Fraction(math.ceil(_balance(problem) * HUGE / 4))
        while 4 * lam < problem.lam:
            result = solve(_Side(run, lam))
            _report_above(run, result)
            _go_on(run, result)
            lam *= 4
    low, high = _neighbours(problem.lam)
    below = solve(_Side(run, low, share=1 if low == high else 0.9))
    _report_above(run, below)
    if low == high:
        return _go_on(run, below)
    _heed_limits(run, below)
    above = solve(_Side(run, high))
    while True:
        _report_between(run, below, above)
        _go_on(run, below, above)
        # Neither cover is optimal at the other's λ, so their lines cross in between.
        lam = (above.dictionary_cost - below.dictionary_cost) / (
            below.pointer_cost - above.pointer_cost
        )
        middle = solve(_Side(run, lam))
        below, above = (middle, above) if lam <= problem.lam else (below, middle)


class _Side(Run):
    """A run at another λ. Its covers serve the main run at once, which keeps progress live."""

    def __init__(self, main: Run, lam: Fraction, share: float = 1) -> None:
        limit = max(main.seconds_left, 0) * share
        options = replace(main.options, time_limit=limit, gap=Fraction(0), progress=None)
        super().__init__(main.problem.with_lam(lam), options)
        self._main = main
        if (cover := main.best_cover()) is not None:  # under a tight budget, that was hard won
            self.propose(Spans(cover.positions, cover.lengths))

    def propose(self, spans: Spans, cost: Fraction | None = None) -> None:
        super().propose(spans, cost)
        self._main.propose(spans)


def _heed_limits(run: Run, *results: Result) -> None:
    if any(result.stop_reason == "interrupted" for result in results):
        raise KeyboardInterrupt
    run.checkpoint()


def _go_on(run: Run, *results: Result) -> None:
    """Stop at the run's own limits, or for the reason that left one of the results unproved."""
    _heed_limits(run, *results)
    for result in results:
        if result.status != "optimal":
            raise Stop(result.stop_reason)


def _report_above(run: Run, result: Result) -> None:
    problem, lam = run.problem, result.problem.lam
    rise = problem.lam - lam
    _report(run, Above(lam), [result], lambda b: b + rise * least_slope(problem, lam, b))


def _report_between(run: Run, below: Result, above: Result) -> None:
    low, high = below.problem.lam, above.problem.lam
    share = (run.problem.lam - low) / (high - low)
    _report(run, Between((low, high)), [below, above], lambda a, b: a + share * (b - a))


def _report(run: Run, node: Node, results: list[Result], combine: Callable[..., Fraction]) -> None:
    """Pass on the bound, and the proof, that `node` makes of the results' own."""
    bound = combine(*(result.lower_bound or Fraction(0) for result in results))
    proofs = [result.proof for result in results if result.proof is not None]
    if len(proofs) == len(results) and round_up(bound, run.problem.grid) >= (run.bound or 0):
        denominator = math.lcm(*(proof.denominator for proof in proofs))
        nodes = [
            _scaled(part, denominator // proof.denominator)
            for proof in proofs
            for part in proof.nodes
        ]
        proved = round_up(combine(*(proof.bound for proof in proofs)), run.problem.grid)
        run.proof = lambda: Proof(denominator, (node, *nodes), proved)
    run.raise_bound(bound)


def _scaled(node: Node, factor: int) -> Node:
    if isinstance(node, Fix):
        return Fix(_scaled_prices(node.prices, factor), node.target)
    return _scaled_prices(node, factor) if isinstance(node, Prices) else node


def _scaled_prices(node: Prices, factor: int) -> Prices:
    cut_prices = tuple((index, price * factor) for index, price in node.cut_prices)
    return Prices(times(node.values, factor), node.positions, cut_prices)


def _neighbours(lam: Fraction) -> tuple[Fraction, Fraction]:
    """Simple fractions on either side, and near enough to give good covers if time runs out."""
    low, high = Fraction(math.floor(lam)), Fraction(math.ceil(lam))
    for q in range(2, MOST_DENOMINATOR + 1):
        if high - low <= NEAR * lam:
            break
        low = max(low, Fraction(math.floor(lam * q), q))
        high = min(high, Fraction(math.ceil(lam * q), q))
    return low, high


def _fineness(problem: Problem) -> Fraction:
    strings, pointers = problem.costs.distinct_costs(problem.longest)
    return (max(strings) + min(problem.lam, Fraction(1)) * max(pointers)) / problem.grid


def _balance(problem: Problem) -> Fraction:
    """The λ at which a pointer costs as much as the dearest string; 0 if pointers differ."""
    strings, pointers = problem.costs.distinct_costs(problem.longest)
    return max(strings) / max(pointers) if len(pointers) == 1 and max(pointers) else Fraction(0)


def _is_huge(problem: Problem) -> bool:
    return 0 < HUGE * _balance(problem) < problem.lam
