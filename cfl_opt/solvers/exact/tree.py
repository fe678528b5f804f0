"""Fixing and cuts at the root, then branch and bound on strings.

Every bound is that of integer prices. Nodes are split in batches, and what each finds is merged in
order, so threads change no result.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.result import PRECISION
from ...kernels.model import IN, OUT, UNDECIDED
from ..run import Stop
from .branching import Brancher, Split
from .cuts import CutPool
from .heuristics import HEURISTICS, Scheduler
from .open_nodes import OpenNodes
from .proving import NO_CUTS, Bound, proof_of
from .relaxation import Effort, Node
from .root import Root

if TYPE_CHECKING:
    from .simplex import Simplex

# At the root. Cuts and children both need a settled point.
SETTLING = Effort(first_steps=80, steps=560, caution=4, polishes=True)
# Cuts end when a window of rounds gains less than this share of a typical price, or after so many.
LEAST_GAIN, MOST_ROUNDS = 0.1, 120
# For each typical price between the LP and the cutoff, the window has so many rounds, and the cuts
# so many times the entries of X.
ROUNDS_PER_PRICE, WEIGHT_PER_PRICE = 1.2, 0.13
WINDOWS = 2, 30  # the shortest and the longest
NEAR, FEW_UNDECIDED = 8, 200  # typical prices, and strings: within either, a tree may be small

# In the tree.
MOST_AT_ONCE, OPEN_PER_SPLIT = 64, 8  # a batch takes one in so many of the open nodes
OUT_OF_REACH = 3e7  # nodes × pointers: in so large a tree, a cheaper cover is the likelier gain
EAGERNESS = 4  # heuristics then get so many times the work and the length
MAX_SIMPLEX_POINTERS = 300_000
LOPSIDED_POINTERS, LOPSIDED_WEIGHTS = 2_000, 1_000  # at most so many, and at least this ratio
FINEST_COST = 2**40  # units; of a dearer cover, floating point cannot tell the last one
BLIND_WORK = 500_000  # nodes × pointers spent on a gap that floating point cannot see


class Tree:
    _open: OpenNodes  # once it grows

    def __init__(self, root: Root) -> None:
        self.run, self.lp, self.top, self.incumbent = root.run, root.lp, root.node, root.incumbent
        # What short searches have gained says little of long ones, which do best from a new start.
        self.heuristics = Scheduler(root.incumbent, HEURISTICS[::-1])
        self._pool = CutPool(self.heuristics.random)
        # Fixing in a child decides only strings that are out of play, and doubles the proof.
        self._brancher = Brancher(root.lp, fixes=False)
        self._least_closed = self.lp.scaling.ceiling
        self._target: Fraction | None = None
        self._blind_nodes_left = BLIND_WORK // root.pointers
        self._proof_room = math.inf if self.run.options.prove else self.lp.limits.proof_prices
        self.lp.keeps_prices = self.run.options.prove is not False
        self._aim()

    def tighten_root(self) -> None:
        """Fix strings, and add cuts while they pay. Deeper, they do not."""
        top = self.top
        self._fix_by_pointers_alone()
        self.lp.advance(top, SETTLING, self._report_top)
        estimates = [top.estimate]
        while self.lp.parts.cuts and len(estimates) <= MOST_ROUNDS and self._is_open(top):
            if self._is_tree_small() or self.lp.may_close(top.estimate):
                return
            # The tree grows exponentially with this, so cuts get more room and more rounds.
            distance, price = self.lp.distance(top), self.lp.scaling.least
            weight = WEIGHT_PER_PRICE * max(distance / price, 3)
            if tighter := self._pool.tighten(self.lp, top.point, weight):
                self.lp, top.point = tighter
                self.lp.advance(top, SETTLING, self._report_top)
                if self._is_open(top) and self.heuristics.is_due(self.lp):
                    self.heuristics.run_long(self.lp, top.point)
            estimates.append(top.estimate)
            window = int(np.clip(ROUNDS_PER_PRICE * distance / price, *WINDOWS))
            wanted = LEAST_GAIN * price
            if len(estimates) > window and estimates[-1] - estimates[-1 - window] < wanted:
                return

    def grow(self) -> None:
        """Until no open node can hold a cheaper cover."""
        lp, room = self.lp, self.lp.limits.open_node_bytes
        self._open = OpenNodes(self.top, lp.distance(self.top), room)
        self._place(self.top)
        while nodes := self._next_batch():
            tasks: list[Callable[[], Any]] = [partial(self._brancher.split, lp, n) for n in nodes]
            eagerness = EAGERNESS if self._is_out_of_reach() else 1
            if self.heuristics.is_due(lp, eagerness):
                # This thread takes the first task, so only it ever changes the incumbent.
                point = nodes[0].point.copy()
                tasks.insert(0, partial(self.heuristics.run_long, lp, point, eagerness))
            for node, splits in zip(nodes, lp.team.run(tasks)[-len(nodes) :], strict=True):
                self._merge(node, splits)
            self.incumbent.round(nodes[0].point)

    def _aim(self) -> None:
        if self._target is not self.run.cost:
            assert self.run.cost is not None
            self._target = self.run.cost
            self.lp.aim_below(self._target, self.run.options.gap)

    def _is_open(self, node: Node) -> bool:
        self._aim()
        return node.value <= self.lp.cutoff

    def _report_top(self) -> None:
        self._report(self.top.value)

    def _report(self, least: int) -> None:
        """Raise the run's bound to the least of the tree's leaves, and look at the clock."""
        run, presolved = self.run, self.lp.presolved
        assert run.cost is not None
        # Fixing has left out only covers that cost at least as much as the best one.
        bound = min(presolved.bound(least), run.cost)
        proof = partial(proof_of, presolved, self.top.proof, self._pool.cut, run.cost)
        run.raise_bound(bound, proof if self.lp.keeps_prices else None)
        run.checkpoint()

    def _fix_by_pointers_alone(self) -> None:
        """Leave out each string that costs too much beside the cheapest pointers of all.

        The LP's prices miss this on runs, where a sliver of one long string covers everything.
        """
        status, left_out = self.top.point.status, -1
        while self._is_open(self.top) and left_out < np.count_nonzero(status == OUT):
            left_out = int(np.count_nonzero(status == OUT))
            self.lp.take(self.top, self.lp.pointers_alone(status, usable=status != OUT))
            self._report_top()

    def _is_tree_small(self) -> bool:
        """Whether branching beats cutting."""
        top, is_near = self.top, self.lp.distance(self.top) < NEAR * self.lp.scaling.least
        if top.point.fractional_strings > self.lp.limits.few_fractional:
            return False
        return is_near or int(np.count_nonzero(top.point.status == UNDECIDED)) <= FEW_UNDECIDED

    def _next_batch(self) -> list[Node]:
        """Also reports the bound, while every node is still among the open ones."""
        self._report(self._open.least_bound(at_most=self._least_closed))
        size = min(MOST_AT_ONCE, 1 + len(self._open) // OPEN_PER_SPLIT)
        nodes: list[Node] = []
        while len(nodes) < size and self._open:
            if self._is_open(node := self._open.pop()):
                nodes.append(node)
            else:
                self._close(node)
        if not nodes:
            self._report(self._least_closed)
        self._heed_precision(len(nodes))
        return nodes

    def _heed_precision(self, nodes: int) -> None:
        """With costs of too many digits, the last of a gap closes only by trying every string."""
        cost, bound = self.run.cost or 0, self.run.bound or 0
        if self.incumbent.cost > FINEST_COST and bound >= cost * (1 - PRECISION):
            self._blind_nodes_left -= nodes
            if self._blind_nodes_left < 0:
                raise Stop("precision")

    def _is_out_of_reach(self) -> bool:
        """The tree doubles with each usual rise that lies between its top and the cutoff."""
        depth = self.lp.distance(self.top) / self._brancher.usual_rise
        is_known = len(self._open) >= OPEN_PER_SPLIT
        return is_known and depth > math.log2(OUT_OF_REACH / len(self.top.point.w))

    def _merge(self, node: Node, splits: list[Split]) -> None:
        self._brancher.learn(splits)
        string, children, *_ = splits[0]
        if self.lp.keeps_prices:
            node.proof.branch = string, children[0].proof, children[1].proof
            self._proof_room -= self.run.problem.corpus.token_count
            if self._proof_room < 0:  # the root's prices are all the proof that is left
                self.top.proof.branch, self.lp.keeps_prices = None, False
        for child in sorted(children, key=lambda child: -child.value):
            self._place(child)

    def _place(self, node: Node) -> None:
        if self._is_open(node) and self._needs_simplex(node) and not self._is_decided(node):
            self._solve_by_simplex(node)
        if not self._is_open(node):
            self._close(node)
        elif self._is_decided(node):
            self._solve_decided(node)
        else:
            self._open.add(node)

    def _close(self, node: Node) -> None:
        self._least_closed = min(self._least_closed, node.value)

    def _is_decided(self, node: Node) -> bool:
        """Whether one dictionary is left: every string is decided, or the budget is full."""
        model, status = self.lp.model, node.point.status
        is_full = model.has_budget and np.count_nonzero(status == IN) > model.budget
        return bool(is_full or np.count_nonzero(status) == len(status))

    def _solve_decided(self, node: Node) -> None:
        """Such a node is a shortest path, whose distances are exact prices at any scaling."""
        lp, chosen = self.lp, node.point.status == IN
        self.incumbent.offer(chosen)
        self._aim()
        lp.take(node, lp.pointers_alone(node.point.status, usable=chosen))
        if self._is_open(node):  # integer prices fall short by their rounding, but fractions do not
            cover, prices = lp.presolved.solve_in_fractions(chosen)
            if cover is not None:
                self.run.propose(cover)
            self._aim()
            node.proof.value, node.proof.bound = lp.objective_limit + 1, Bound(prices, *NO_CUTS)
        self._close(node)

    def _needs_simplex(self, node: Node) -> bool:
        """Whether branching would not help: z is whole, or the iteration cannot decide it."""
        if not self.lp.parts.simplex or len(node.point.w) > MAX_SIMPLEX_POINTERS:
            return False
        is_too_fine = self.lp.resolution > max(1, self.lp.distance(node))
        return self._is_lopsided or is_too_fine or not node.point.fractional_strings

    def _solve_by_simplex(self, node: Node) -> None:
        """If HiGHS fails, the node is left as it is, to be split."""
        self.incumbent.round(node.point)
        if not self._is_open(node):
            return
        point = self._simplex.solve(node.point.status, lambda: self.run.seconds_left)
        if point is not None:
            self.lp.take(node, prices := self.lp.best_prices(point))
            self.incumbent.round(point)
            # Its prices can be extreme, and the children's iteration would not come back from them.
            node.point = node.point._replace(w=point.w, z=point.z)
            node.estimate = max(node.value, prices.bound) / self.lp.scale

    @cached_property
    def _is_lopsided(self) -> bool:
        """Under a budget, a light document's prices may have to climb to those of a heavy one.

        That takes the iteration many rounds, and on a small model the simplex is no dearer.
        """
        model, scaling = self.lp.model, self.lp.scaling
        is_small = model.has_budget and len(model.string) < LOPSIDED_POINTERS
        return is_small and bool(scaling.typical.max() > LOPSIDED_WEIGHTS * scaling.least)

    @cached_property
    def _simplex(self) -> Simplex:
        from .simplex import Simplex  # which loads HiGHS and SciPy

        return Simplex(self.lp, penalty=2 * (self.lp.objective_limit // self.lp.scale + 1))
