"""Branch and bound on strings, best bound first. Every bound is that of integer prices.

Nodes are split in batches, and what each finds is merged in order, so threads change no result.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from typing import Any

from ...kernels.model import IN
from .anytime import Root
from .bounding import Bounder, Node
from .branching import Brancher, Split
from .heuristics import improve_and_fuse
from .node_lp import Lp, copy_of

MOST_AT_ONCE, OPEN_PER_SPLIT = 64, 8  # a batch takes one in so many of the open nodes
FRONTIER_BYTES = 300_000_000  # past this, each node that is opened is finished depth first
SEARCH_EFFORT = 0.04  # positions that local search repairs for each step of one variable
SWEEPS, MOST_SWEEPS = 16, 256
NODE_EVERY = 3  # one search in so many sets out from a node's point, and the rest from the top's

Task = Callable[[Bounder], Any]


class Tree:
    def __init__(self, root: Root, lp: Lp, top: Node) -> None:
        self.root, self.run, self.incumbent, self.top = root, root.run, root.incumbent, top.proof
        self._top_point = copy_of(top.point)
        self._bounders = [root.bounder(lp)]  # one for each thread
        self._brancher = Brancher(lp.model)
        self._order = count()
        self._heap: list[tuple[int, int, Node]] = []
        self._stack: list[Node] = []
        self._capacity = FRONTIER_BYTES // sum(part.nbytes for part in top.point)
        self._least_closed = math.inf
        self._searches_made = 0
        self._work_before = root.incumbent.work
        self._place(top)

    def grow(self) -> None:
        """Until no open node can hold a cheaper cover."""
        with ThreadPoolExecutor(max(1, self.run.options.threads - 1)) as pool:
            while nodes := self._next_batch():
                searches = self._searches(nodes[0])
                splits = [partial(self._brancher.split, node) for node in nodes]
                outcomes = self._carry_out([*searches, *splits], pool)
                for node, split in zip(nodes, outcomes[len(searches) :], strict=True):
                    self._merge(node, split)
                self.incumbent.round(nodes[0].point)

    def _next_batch(self) -> list[Node]:
        """Also reports the bound, while every node is still among the open ones."""
        values = [node.value for node in self._stack] + [value for value, *_ in self._heap[:1]]
        self._report(values)
        for bounder in self._bounders:
            bounder.aim_below(self.incumbent.cost)
        size = min(MOST_AT_ONCE, 1 + (len(self._heap) + len(self._stack)) // OPEN_PER_SPLIT)
        nodes: list[Node] = []
        while len(nodes) < size and (self._stack or self._heap):
            node = self._stack.pop() if self._stack else heapq.heappop(self._heap)[2]
            if not self._closes(node):
                nodes.append(node)
        if not nodes:
            self._report([])
        return nodes

    def _report(self, open_values: list[int]) -> None:
        # Fixing has left out only covers that cost at least as much as the incumbent.
        least = min(self._least_closed, self.incumbent.cost * self.root.scale, *open_values)
        self.run.raise_bound(self.root.presolved.bound(int(least)))
        self.run.checkpoint()

    def _searches(self, node: Node) -> list[Task]:
        """A local search whenever its share of the work allows, of length 1, 2, 1, 4, 1, 2, …"""
        steps = sum(bounder.lp.space.steps_taken for bounder in self._bounders)
        if self.incumbent.work - self._work_before > SEARCH_EFFORT * steps:
            return []
        self._searches_made += 1
        sweeps = min(SWEEPS * (self._searches_made & -self._searches_made), MOST_SWEEPS)
        point = copy_of(self._top_point if self._searches_made % NODE_EVERY else node.point)
        return [lambda bounder: improve_and_fuse(self.incumbent, bounder.lp, point, sweeps)]

    def _carry_out(self, tasks: list[Task], pool: ThreadPoolExecutor) -> list[Any]:
        """This thread takes the first task, so only it ever changes the incumbent."""
        threads, first = min(self.run.options.threads, len(tasks)), self._bounders[0]
        while len(self._bounders) < threads:
            self._bounders.append(first.twin())
        outcomes: list[Any] = [None] * len(tasks)
        waiting = iter(range(1, len(tasks)))

        def work(bounder: Bounder) -> None:
            for number in waiting:
                outcomes[number] = tasks[number](bounder)

        others = [pool.submit(work, bounder) for bounder in self._bounders[1:threads]]
        try:
            outcomes[0] = tasks[0](first)
            work(first)
        finally:
            list(waiting)  # so that a stop does not wait for the whole batch
        for other in others:
            other.result()
        return outcomes

    def _merge(self, node: Node, split: Split) -> None:
        self._brancher.learn(split)
        string, children = split[0][:2]
        if self.run.options.prove:
            node.proof.branch = string, children[0].proof, children[1].proof
        for child in sorted(children, key=lambda child: -child.value):
            self._place(child)

    def _place(self, node: Node) -> None:
        bounder = self._bounders[0]
        if bounder.needs_simplex(node):
            self.incumbent.round(node.point)
            self._settle(node)
        if node.is_decided and node.value <= bounder.cutoff:
            # Fixing has left one dictionary, which neither the point nor the bound knows of yet.
            self.incumbent.offer(node.point.status == IN)
            self._settle(node)
        if self._closes(node):
            return
        if self._stack or len(self._heap) >= self._capacity:
            self._stack.append(node)
        else:
            heapq.heappush(self._heap, (node.value, next(self._order), node))

    def _settle(self, node: Node) -> None:
        bounder = self._bounders[0]
        bounder.aim_below(self.incumbent.cost)
        if node.value <= bounder.cutoff:
            bounder.solve_exactly(node)
            self.incumbent.round(node.point)

    def _closes(self, node: Node) -> bool:
        if node.value <= self._bounders[0].cutoff and not node.is_decided:
            return False
        self._least_closed = min(self._least_closed, node.value)
        return True
