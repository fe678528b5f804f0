"""The cheapest cover once each string has a charge: a shortest path, in O(nk)."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Ints
from .jit import kernel, signed
from .model import ALWAYS_IN, UNUSABLE, Model, length_of
from .team import ONE_THREAD, Team

NO_POINTER = -1


class Encoding(NamedTuple):
    """A cover of the model: its cost, the strings that it uses, and its pointers with starts."""

    cost: int
    used: Bools
    pointers: Ints
    starts: Ints

    @property
    def size(self) -> int:
        """The places that it takes in the budget."""
        return int(np.count_nonzero(self.used[1:]))


def cheapest_path(model: Model, charge: Ints, team: Team = ONE_THREAD) -> Encoding | int:
    """A cheapest cover, or the position where all get stuck.

    For choosing the path, a pointer costs its own cost and its string's `charge`, which may be
    UNUSABLE. The cover's cost is the model's, with no charges.
    """
    pointer_at = np.full(model.tokens, NO_POINTER, dtype=np.int32)
    used = np.zeros(len(model.string_cost), dtype=np.bool_)
    used[ALWAYS_IN] = True

    def part(blocks: Ints) -> tuple[int, int]:
        scratch = np.empty((3, model.longest_block + 1), dtype=np.int64)
        return _shortest_paths(model, charge, blocks, scratch, pointer_at, used)

    costs, stuck = zip(*team.over_blocks(model, part), strict=True)
    if max(stuck) >= 0:
        return int(min(position for position in stuck if position >= 0))
    starts = (pointer_at != NO_POINTER).nonzero()[0].astype(np.int32)
    paid = model.string_cost[used]
    fits = len(paid) * int(paid.max()) < 2**63
    cost = sum(costs) + int(paid.sum(dtype=np.int64 if fits else object))
    return Encoding(cost, used, pointer_at[starts], starts)


def distances(model: Model, charge: Ints) -> Ints:
    """For each j, the least cost with charges of covering the first j tokens, or UNUSABLE."""
    scratch, whole = np.empty((3, model.tokens + 1), dtype=np.int64), model.blocks[[0, -1]]
    pointer_at, used = np.empty(model.tokens, np.int32), np.empty(len(charge), np.bool_)
    _shortest_paths(model, charge, whole, scratch, pointer_at, used)
    distance: Ints = scratch[0]
    return distance


@kernel
def _shortest_paths(
    model: Model, charge: Ints, blocks: Ints, scratch: Ints, pointer_at: Ints, used: Bools
) -> tuple[int, int]:
    """The pointers' cost, up to UNUSABLE; and the position where all paths get stuck, or −1.

    With distance[j] the least cost of covering a block's first j tokens, a pointer offers
    distance[start] + its cost to its end or, with overlaps, to every j that it reaches. Ties go
    to the earliest start and then to the shortest string, so documents do not affect each other.
    """
    first, length_kind, string, cost = model.first, model.length_kind, model.string, model.cost
    distance, last, origin, total = scratch[0], scratch[1], scratch[2], 0
    for block in range(len(blocks) - 1):
        low, size = blocks[block], blocks[block + 1] - blocks[block]
        for j in range(size + 1):
            distance[j] = UNUSABLE
        distance[0] = 0
        for j in range(size):
            cheapest, chosen, cost_offset = UNUSABLE, 0, model.cost_offset[low + j]
            for p in range(signed(first[low + j + 1]) - 1, signed(first[low + j]) - 1, -1):
                offer = distance[j] + cost[cost_offset + length_kind[p]] + charge[string[p]]
                if offer <= cheapest or not model.overlap:
                    cheapest, chosen = offer, p
                end = near = j + length_of(length_kind[p])
                if model.overlap:  # a shorter pointer, or this one again, serves those before
                    near = j + 1 + (length_of(length_kind[p - 1]) if p > first[low + j] else 0)
                for reached in range(near, end + 1):
                    if cheapest < distance[reached]:
                        distance[reached], last[reached], origin[reached] = cheapest, chosen, j
        end = size
        while distance[end] == UNUSABLE:
            end -= 1
        if end < size:
            return total, low + end
        while end > 0:
            p, end = last[end], origin[end]
            pointer_at[low + end], used[string[p]] = p, True
            total = min(total + cost[model.cost_offset[low + end] + length_kind[p]], UNUSABLE)
    return total, -1
