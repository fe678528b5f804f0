"""Branch and bound on strings, best bound first. Every bound is that of integer prices.

Nodes are split in batches, and what each finds is merged in order, so threads change no result.
"""

from __future__ import annotations

import heapq
import math
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from ...kernels.model import FREE
from .anytime import Root
from .bounding import Bounder, Node
from .branching import Brancher, Lesson, Pair
from .heuristics import improve
from .node_lp import Lp

BRANCHINGS_PER_DIVE = 16
MOST_AT_ONCE, OPEN_PER_SPLIT = 32, 8  # a batch takes one in so many of the open nodes
FRONTIER_BYTES = 300_000_000  # past this, each node that is opened is finished depth first
HEURISTIC_SHARE = 0.15

Split = tuple[int, Pair, list[Lesson]]


class Tree:
    def __init__(self, root: Root, lp: Lp, top: Node) -> None:
        self.root, self.run, self.incumbent, self.top = root, root.run, root.incumbent, top.proof
        self._bounders = [Bounder(root, lp)]
        self._brancher = Brancher(lp.model)
        self._order = count()
        self._heap: list[tuple[int, int, Node]] = []
        self._stack: list[Node] = []
        self._capacity = FRONTIER_BYTES // sum(part.nbytes for part in top.point)
        self._least_closed = math.inf
        self.branchings = self._dives = 0
        self._place(top)

    @property
    def is_finished(self) -> bool:
        return not (self._stack or self._heap)

    def grow(self, most_branchings: float = math.inf) -> None:
        """Until no open node can hold a cheaper cover, or after so many branchings."""
        with ThreadPoolExecutor(max(1, self.run.options.threads - 1)) as pool:
            self._report()
            while not self.is_finished and self.branchings < most_branchings:
                nodes = self._next_batch()
                for node, split in zip(nodes, self._split_all(nodes, pool), strict=True):
                    self._merge(node, *split)
                self._report()
                if nodes:
                    self._look_for_covers(nodes[0])

    def _report(self) -> None:
        values = [node.value for node in self._stack] + [value for value, *_ in self._heap[:1]]
        # Fixing has left out only covers that cost at least as much as the incumbent.
        least = min(self._least_closed, self.incumbent.cost * self.root.scale, *values)
        self.run.raise_bound(self.root.presolved.bound(int(least)))
        self.run.checkpoint()

    def _next_batch(self) -> list[Node]:
        if self._bounders[0].cost != self.incumbent.cost:
            for bounder in self._bounders:
                bounder.aim_below(self.incumbent.cost)
        size = min(MOST_AT_ONCE, 1 + (len(self._heap) + len(self._stack)) // OPEN_PER_SPLIT)
        nodes: list[Node] = []
        while len(nodes) < size and not self.is_finished:
            node = self._stack.pop() if self._stack else heapq.heappop(self._heap)[2]
            if not self._closes(node):
                nodes.append(node)
        return nodes

    def _split_all(self, nodes: list[Node], pool: ThreadPoolExecutor) -> list[Split]:
        threads, first = min(self.run.options.threads, len(nodes)), self._bounders[0]
        while len(self._bounders) < threads:
            self._bounders.append(Bounder(self.root, first.lp.twin()))
            self._bounders[-1].aim_below(first.cost)
        splits: dict[int, Split] = {}
        waiting = iter(list(enumerate(nodes)))

        def work(bounder: Bounder) -> None:
            for number, node in waiting:
                splits[number] = self._brancher.split(node, bounder)

        others = [pool.submit(work, bounder) for bounder in self._bounders[1:threads]]
        try:
            work(first)
        finally:
            list(waiting)  # so that a stop does not wait for the whole batch
        for other in others:
            other.result()
        return [splits[number] for number in range(len(nodes))]

    def _merge(self, node: Node, string: int, children: Pair, lessons: list[Lesson]) -> None:
        self._brancher.learn(lessons)
        self.branchings += 1
        if self.run.options.prove:
            node.proof.branch = string, children[0].proof, children[1].proof
        for child in sorted(children, key=lambda child: -child.value):
            self._place(child)

    def _place(self, node: Node) -> None:
        bounder = self._bounders[0]
        if bounder.needs_simplex(node):
            self.incumbent.round(node.point)
            bounder.aim_below(self.incumbent.cost)
            if node.value <= bounder.cutoff:
                bounder.solve_exactly(node)
                self.incumbent.round(node.point)
            for each in self._bounders:
                each.aim_below(self.incumbent.cost)
        if self._closes(node):
            return
        if self._stack or len(self._heap) >= self._capacity:
            self._stack.append(node)
        else:
            heapq.heappush(self._heap, (node.value, next(self._order), node))

    def _closes(self, node: Node) -> bool:
        if node.value <= self._bounders[0].cutoff and FREE in node.point.status:
            return False
        self._least_closed = min(self._least_closed, node.value)
        return True

    def _look_for_covers(self, node: Node) -> None:
        """Round. Dive now and then, with efforts 1, 2, 1, 4, 1, 2, 1, 8 and so on."""
        self.incumbent.round(node.point)
        steps = sum(bounder.lp.space.steps_taken for bounder in self._bounders)
        if (
            self.branchings >= BRANCHINGS_PER_DIVE * (self._dives + 1)
            and 8 * self.incumbent.work < HEURISTIC_SHARE * steps
        ):
            self._dives += 1
            sweeps = 8 * min(self._dives & -self._dives, 128)
            improve(self.incumbent, self._bounders[0].lp, node.point, sweeps)
