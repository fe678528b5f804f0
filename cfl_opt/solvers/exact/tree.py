"""Branch and cut on strings, best bound first. Every bound is that of integer prices."""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass, field
from itertools import count

from .anytime import Root
from .bounding import Bounder
from .branching import Brancher, doubt
from .pricing import NodeRelaxation
from .proving import TreeNode

BRANCHINGS_PER_DIVE = 8
FRONTIER_BYTES = 300_000_000  # past this, each node that is opened is finished depth first


@dataclass(order=True)
class _Open:
    value: int
    order: int
    node: TreeNode = field(compare=False)
    relaxation: NodeRelaxation = field(compare=False)


class Tree:
    def __init__(self, root: Root) -> None:
        self.root, self.run, self.incumbent = root, root.run, root.incumbent
        self.bounder = Bounder(root)
        self.top = TreeNode(root.bound.value, root.bound)
        self._brancher = Brancher(len(root.relaxation.point.z))
        self._order = count()
        self._heap: list[_Open] = []
        self._stack: list[_Open] = []
        self._capacity = FRONTIER_BYTES // sum(part.nbytes for part in root.relaxation.point)
        self._least_closed = math.inf
        self._branchings = 0

    def grow(self) -> None:
        """Until no open node can hold a cheaper cover."""
        relaxation = self.root.relaxation
        for bound in self.bounder.cut_root(relaxation):
            if bound.value > self.top.value:
                self.top.value, self.top.bound = bound.value, bound
                self.root.raise_bound(bound.value)
        self._place(self.top, relaxation)
        while self._stack or self._heap:
            entry = self._stack.pop() if self._stack else heapq.heappop(self._heap)
            self._branch(entry.node, entry.relaxation)
            values = (entry.value for entry in self._stack + self._heap[:1])
            self.root.raise_bound(int(min(self._least_closed, min(values, default=math.inf))))
            self.run.checkpoint()

    def _branch(self, node: TreeNode, relaxation: NodeRelaxation) -> None:
        self._look_for_covers(relaxation)
        if node.value > self.bounder.cutoff or doubt(relaxation).max(initial=-1) < 0:
            self._least_closed = min(self._least_closed, node.value)
            return
        string, relaxations = self._brancher.split(relaxation, self.bounder.room(relaxation))
        bounds = list(map(self.bounder.settle, relaxations))
        self._brancher.learn(relaxation, string, relaxations)
        # The parent's prices prove as much under one more forced string, and sometimes do best.
        children = [
            TreeNode(bound.value, bound if self.run.options.prove else None)
            if bound.value > node.value
            else TreeNode(node.value, node.bound)
            for bound in bounds
        ]
        if self.run.options.prove:
            node.branch = string, children[0], children[1]
        for side in sorted((0, 1), key=lambda side: -children[side].value):
            self._place(children[side], relaxations[side])

    def _place(self, node: TreeNode, relaxation: NodeRelaxation) -> None:
        if node.value > self.bounder.cutoff:
            self._least_closed = min(self._least_closed, node.value)
            return
        relaxation.shed_cache()
        entry = _Open(node.value, next(self._order), node, relaxation)
        if self._stack or len(self._heap) >= self._capacity:
            self._stack.append(entry)
        else:
            heapq.heappush(self._heap, entry)

    def _look_for_covers(self, relaxation: NodeRelaxation) -> None:
        """Round at every node. Dive now and then, with efforts 1, 2, 1, 4, 1, 2, 1, 8 and so on."""
        self.incumbent.round(relaxation)
        self._branchings += 1
        dives, rest = divmod(self._branchings, BRANCHINGS_PER_DIVE)
        if not rest:
            self.incumbent.improve(relaxation, sweeps=8 * min(dives & -dives, 128))
