"""How much work a node's bound gets: rounds of the iteration, fixing, and at need the simplex."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from ..._support.arrays import Floats
from ...kernels.model import FREE, Point
from ...kernels.node import Goal
from ...kernels.prices import USELESS, ReducedCosts, fix
from .node_lp import WIDTH, Lp, copy_of
from .proving import TreeNode

if TYPE_CHECKING:
    from .simplex import Simplex

FIRST_STEPS, ROUNDS = 40, 7  # that a node may get; each round has 40% more steps
BRIEF_POINTERS = 20_000
LONG_TEXT = 2_500
FRACTIONAL = 0.02
MAX_SIMPLEX_POINTERS = 300_000
RESOLUTION = 0.01  # of a typical price: the iteration settles no finer margin than this


@dataclass(slots=True)
class Node:
    proof: TreeNode
    point: Point
    estimate: float  # of its LP's value; not a bound

    @property
    def value(self) -> int:
        return self.proof.value

    @property
    def is_whole(self) -> bool:
        z = self.point.z
        return not np.count_nonzero(z - z * z > FRACTIONAL * (1 - FRACTIONAL))

    @property
    def is_decided(self) -> bool:
        """Whether no string is left to branch on."""
        return FREE not in self.point.status

    def child(self, string: int, decision: int) -> Node:
        """The parent's prices prove as much under one more decision, until better are found."""
        point = copy_of(self.point)
        point.status[string] = decision
        return Node(TreeNode(self.proof.value, self.proof.bound), point, self.estimate)


def fractionality(point: Point) -> Floats:
    """How far each z is from 0 and 1; negative for a string that is decided."""
    return np.where(point.status == FREE, np.minimum(point.z, 1 - point.z), -1)


class Bounder:
    """For one thread and one set of cuts."""

    def __init__(self, lp: Lp, cost: int, gap: Fraction, keeps_prices: bool) -> None:
        self.lp, self.scale, self._gap, self.keeps_prices = lp, lp.scaling.scale, gap, keeps_prices
        self._offset = lp.presolved.offset / lp.presolved.units.unit
        self._resolution = RESOLUTION * lp.scaling.least
        self._simplex: Simplex | None = None
        self.aim_below(cost)

    def twin(self) -> Bounder:
        """The same, for another thread."""
        twin = copy.copy(self)
        twin.lp, twin._simplex = self.lp.twin(), None
        return twin

    def aim_below(self, cost: int) -> None:
        """Look only for covers that are cheaper than this, by more than the gap that is allowed."""
        allowed = int((cost + self._offset) * self.scale * self._gap) if self._gap else 0
        # A bound above the cutoff closes a node.
        self.cost, self.cutoff = cost, cost * self.scale - max(self.scale, allowed + 1)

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
        # On a long text, prices take longer to settle and gain more from polishing.
        is_large = lp.tokens > LONG_TEXT
        steps = steps or FIRST_STEPS * (1 + is_large)
        # A kernel cannot be interrupted, so on a large model each round is a call of its own.
        at_a_time = rounds if len(point.w) < BRIEF_POINTERS else 1
        for done in range(0, rounds, at_a_time):
            goal = Goal(self.cutoff, self.hopeful, WIDTH, int(steps * 1.4**done), at_a_time)
            value, node.estimate = lp.converge(point, goal, node.estimate)
            self.take(node, value, lp.space.reduced)
            is_worth_it = is_large or self.cutoff < node.estimate * self.scale
            if node.value <= self.cutoff and is_worth_it:
                self.take(node, *lp.best_prices(point))
            if node.value > self.cutoff or node.estimate < self.hopeful:
                break

    def take(self, node: Node, value: int, prices: ReducedCosts) -> None:
        """Raise the node's bound to that of these prices, and fix the strings that they decide."""
        slack = (self.cost - 1) * self.scale - value
        has_fixed = value > USELESS and slack >= 0 and fix(node.point.status, prices, slack) > 0
        kept = None
        if self.keeps_prices and (has_fixed or value > node.value):
            kept = self.lp.keep(value, prices)
            node.proof.fixings += ((kept, self.cost),) * has_fixed
        if value > node.value:
            node.proof.value, node.proof.bound = value, kept

    def needs_simplex(self, node: Node) -> bool:
        """Whether branching would not help: z is whole, or the grid is too fine to iterate on."""
        if node.value > self.cutoff or len(self.lp.model.cost) > MAX_SIMPLEX_POINTERS:
            return False
        is_too_fine = self._resolution > max(1, self.distance(node))
        return is_too_fine or node.is_whole

    def solve_exactly(self, node: Node) -> None:
        if self._simplex is None:
            from .simplex import Simplex

            self._simplex = Simplex(self.lp, penalty=2 * self.cost)
        if (point := self._simplex.solve(node.point.status)) is not None:
            value, prices = self.lp.best_prices(point)
            self.take(node, value, prices)
            node.point = Point(point.status, *(part.astype(np.float32) for part in point[1:]))
            node.estimate = value / self.scale
