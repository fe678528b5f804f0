"""The nodes that wait to be split, and which comes next."""

import heapq
from itertools import count, cycle

from .relaxation import Node

BY_BOUND = (False, False, True)  # the turns of the two orders
PESSIMISM = 2  # a node's best cover is taken to lie so many times further above its LP

Heap = list[tuple[float, int]]  # a key, and the number of a node that may have been taken since


class OpenNodes:
    """Two orders take turns. The least bound raises the tree's. The *best projection* leads to a
    cheaper cover, without which many nodes would be split in vain.

    A node's projection is its LP's value, plus a part of the top's `distance` from the cutoff. That
    part is how fractional the node is, beside the top. Past `most_bytes`, the newest goes first.
    """

    def __init__(self, top: Node, distance: float, most_bytes: int) -> None:
        self._rate = PESSIMISM * distance / max(top.point.fractionality, 1)
        self._most = most_bytes // sum(part.nbytes for part in top.point)
        self._nodes: dict[int, Node] = {}
        self._by_bound: Heap = []
        self._by_projection: Heap = []
        self._numbers, self._turns = count(), cycle(BY_BOUND)

    def __len__(self) -> int:
        return len(self._nodes)

    def add(self, node: Node) -> None:
        self._nodes[number := next(self._numbers)] = node
        projection = node.estimate + self._rate * node.point.fractionality
        for heap, key in ((self._by_bound, node.value), (self._by_projection, projection)):
            heapq.heappush(heap, (key, number))
            if len(heap) > 2 * len(self) + self._most:
                heap[:] = sorted(entry for entry in heap if entry[1] in self._nodes)

    def pop(self) -> Node:
        if len(self) > self._most:
            return self._nodes.popitem()[1]
        heap = self._by_bound if next(self._turns) else self._by_projection
        return self._nodes.pop(self._first_in(heap))

    def least_bound(self, at_most: int) -> int:
        return min(at_most, self._nodes[self._first_in(self._by_bound)].value) if self else at_most

    def _first_in(self, heap: Heap) -> int:
        while heap[0][1] not in self._nodes:
            heapq.heappop(heap)
        return heap[0][1]
