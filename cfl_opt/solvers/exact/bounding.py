"""How much work a node's bound gets: rounds of the iteration, fixing, and at need the simplex."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..._support.arrays import Floats
from ...kernels.model import FREE, IN, Point
from ...kernels.node import Goal
from ...kernels.prices import USELESS, Prices, fix
from .heuristics import FRACTIONAL
from .node_lp import Lp
from .proving import TreeNode

if TYPE_CHECKING:
    from .simplex import Simplex

FIRST_STEPS, ROUNDS, GROWTH = 28, 8, 1.4  # that a node may get
BRIEF_POINTERS = 20_000  # with more, each round is a call of its own, between looks at the clock
LONG_TEXT = 2_500  # tokens: prices then gain from polishing, and take longer to settle:
LONG_FIRST_STEPS = 80
MAX_SIMPLEX_POINTERS = 300_000
SMALL_POINTERS, WIDE_SPREAD = 2_000, 1_000  # the second is a ratio of weights
RESOLUTION = 0.01  # of a typical price: the iteration settles no finer margin than this


@dataclass(slots=True)
class Node:
    proof: TreeNode
    point: Point
    estimate: float  # of its LP's value; not a bound

    @property
    def value(self) -> int:
        return self.proof.value

    def child(self, string: int, decision: int) -> Node:
        """The parent's prices prove as much under one more decision, until better are found."""
        point = self.point.copy()
        point.status[string] = decision
        return Node(TreeNode(self.proof.value, self.proof.bound), point, self.estimate)


def fractionality(point: Point) -> Floats:
    """How far each z is from 0 and 1; negative for a string that is decided."""
    return np.where(point.status == FREE, np.minimum(point.z, 1 - point.z), -1)


class Bounder:
    """Looks for covers that beat a target by more than the `gap` allowed, under one set of cuts.

    Threads can share it, but for `aim_below` and `solve_by_simplex`.
    """

    def __init__(self, lp: Lp, target: Fraction, gap: Fraction, keeps_prices: bool) -> None:
        self.lp, self.scale, self._gap, self.keeps_prices = lp, lp.scaling.scale, gap, keeps_prices
        self._resolution, self._target = RESOLUTION * lp.scaling.least, Fraction(-1)
        self.aim_below(target)

    def aim_below(self, target: Fraction) -> None:
        if target != self._target:
            presolved, grid, self._target = (
                self.lp.presolved,
                self.lp.presolved.problem.grid,
                target,
            )
            # In steps of price: no cheaper cover costs more than `ceiling`, and a bound above the
            # `cutoff` closes a node.
            self.ceiling = int((target - grid - presolved.offset) // presolved.units.step)
            allowed = -((presolved.offset - target * (1 - self._gap)) // presolved.units.step)
            self.cutoff = min(self.ceiling, int(allowed) - 1)

    def distance(self, node: Node) -> float:
        """How far the LP's value must rise for the node to close."""
        return max(self.cutoff / self.scale - node.estimate, 0.05)

    @property
    def hopeful(self) -> float:
        """The least value of an LP that closes its node by a margin that prices can show."""
        return self.cutoff / self.scale + min(2 * self._resolution, 0.1)

    def converge(self, node: Node, steps: int = 0, rounds: int = ROUNDS) -> None:
        """Iterate until the node closes, or clearly will not."""
        lp, point = self.lp, node.point
        is_long = lp.tokens > LONG_TEXT
        steps = steps or (LONG_FIRST_STEPS if is_long else FIRST_STEPS)
        at_a_time = rounds if len(point.w) < BRIEF_POINTERS else 1
        for done in range(0, rounds, at_a_time):
            goal = Goal(self.cutoff, self.hopeful, int(steps * GROWTH**done), at_a_time)
            prices, estimate = lp.converge(point, goal, node.estimate)
            node.estimate = min(lp.scaling.ceiling / self.scale, estimate)  # also if that is NaN
            self.take(node, prices)
            is_worth_polishing = is_long or self.cutoff < node.estimate * self.scale
            if node.value <= self.cutoff and is_worth_polishing:
                self.take(node, lp.polished(prices, point.status))
            if node.value > self.cutoff or node.estimate < self.hopeful:
                break

    def take(self, node: Node, prices: Prices) -> None:
        """Raise the node's bound to that of these prices, and fix the strings that they decide."""
        value, status = prices.bound, node.point.status
        slack = self.ceiling - value
        may_fix = value > USELESS and slack >= 0
        has_fixed = may_fix and fix(self.lp.model, self.scale, status, prices, slack) > 0
        kept = None
        if self.keeps_prices and (has_fixed or value > node.value):
            kept = self.lp.keep(prices)
            node.proof.fixings += ((kept, self.ceiling + 1),) * has_fixed
        if value > node.value:
            node.proof.value, node.proof.bound = value, kept

    def is_decided(self, node: Node) -> bool:
        """Whether one dictionary is left: no string is FREE, or the budget has no place for one."""
        model, status = self.lp.model, node.point.status
        is_full = model.has_budget and np.count_nonzero(status == IN) > model.budget
        return bool(is_full or status.all())

    def solve_decided(self, node: Node) -> None:
        """Such a node is a shortest path, whose distances are exact prices at any scaling."""
        status = node.point.status
        self.take(node, self.lp.pointers_alone(status, usable=status == IN))

    def needs_simplex(self, node: Node) -> bool:
        """Whether branching would not help: z is whole, or the grid is too fine to iterate on."""
        if len(self.lp.model.form) > MAX_SIMPLEX_POINTERS:
            return False
        if self._is_lopsided:
            return True
        is_too_fine, z = self._resolution > max(1, self.distance(node)), node.point.z
        return is_too_fine or not np.count_nonzero(z - z * z > FRACTIONAL * (1 - FRACTIONAL))

    def solve_by_simplex(self, node: Node, seconds_left: Callable[[], float]) -> None:
        """If HiGHS fails, the node is left as it is, to be split."""
        if (point := self._simplex.solve(node.point.status, seconds_left)) is not None:
            self.take(node, prices := self.lp.best_prices(point))
            node.point = point._replace(dual=point.dual.astype(np.float32))
            node.estimate = max(node.value, prices.bound) / self.scale

    @cached_property
    def _is_lopsided(self) -> bool:
        """Under a budget, a light document's prices may have to climb to those of a heavy one.

        That takes the iteration many rounds, and on a small model the simplex is no dearer.
        """
        model, scaling = self.lp.model, self.lp.scaling
        is_small = model.has_budget and len(model.form) < SMALL_POINTERS
        return is_small and bool(scaling.typical.max() > WIDE_SPREAD * scaling.least)

    @cached_property
    def _simplex(self) -> Simplex:
        from .simplex import Simplex  # which loads HiGHS and SciPy

        return Simplex(self.lp, penalty=2 * (self.ceiling // self.scale + 1))
