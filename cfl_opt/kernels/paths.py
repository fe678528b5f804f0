"""The cheapest cover once each string has a charge: a shortest path, in O(nk)."""

import numpy as np

from .._support.arrays import Ints
from .jit import kernel, signed
from .model import UNUSABLE, Model


def cheapest_path(model: Model, charge: Ints) -> tuple[Ints, Ints] | int:
    """The pointers of a cheapest cover and their starts, or the position where all get stuck.

    A pointer costs its own cost and its string's `charge`, which may be UNUSABLE.
    """
    distance = np.empty(len(model.first), dtype=np.int64)
    pointers, starts = np.empty((2, len(model.first)), dtype=np.uint32)
    entry = shortest_path(model, charge, distance, pointers, starts)
    if entry < 0:
        return int(np.flatnonzero(distance < UNUSABLE)[-1])
    return pointers[entry:].astype(np.int32), starts[entry:].astype(np.int32)


@kernel
def shortest_path(model: Model, charge: Ints, distance: Ints, last: Ints, origin: Ints) -> int:
    """Leaves the path at the end of `last` and `origin`. Returns where it begins there, or −1.

    With distance[j] the least cost of covering the first j tokens, a pointer offers
    distance[start] + its cost to its end or, with overlaps, to every j that it reaches. Ties go
    to the earliest start and then to the shortest string, so documents do not affect each other.
    """
    first, length, string, cost = model.first, model.length, model.string, model.cost
    tokens = len(first) - 1
    for j in range(tokens + 1):
        distance[j] = UNUSABLE
    distance[0] = 0
    for start in range(tokens):
        cheapest, chosen, low = UNUSABLE, 0, signed(first[start])
        for p in range(signed(first[start + 1]) - 1, low - 1, -1):
            offer = distance[start] + cost[p] + charge[string[p]]
            if offer <= cheapest or not model.overlap:
                cheapest, chosen = offer, p
            shorter = signed(length[p - 1]) if p > low else 0
            for end in range(
                start + (shorter + 1 if model.overlap else length[p]), start + length[p] + 1
            ):
                if cheapest < distance[end]:
                    distance[end], last[end], origin[end] = cheapest, chosen, start
    if distance[tokens] == UNUSABLE:
        return -1
    entry, end = tokens + 1, tokens
    while end > 0:
        entry -= 1
        last[entry], origin[entry] = last[end], origin[end]
        end = signed(origin[entry])
    return entry
