"""The cheapest cover under given pointer costs: a shortest path, in O(nk)."""

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .index import BLOCKED, ONCE, Model
from .jit import kernel


@kernel
def cheapest_cover(cost: Ints | Floats) -> tuple[Ints, Ints]:
    """The starts and lengths of a cheapest cover, where `cost` is [start, length − 1].

    With best[j] the least cost of covering the first j tokens, a pointer from `start` offers
    best[start] + cost to every j that it reaches. Ties go to the earliest start and then to the
    shortest string, so a document's cover does not depend on its neighbours. Every token must lie
    under some pointer that is not BLOCKED.
    """
    tokens, longest = cost.shape
    zero = cost[:0].sum()  # 64-bit integer or float, as the costs are
    best = np.full(tokens + 1, zero)
    last_start = np.full(tokens + 1, -1, dtype=np.int32)
    last_length = np.zeros(tokens + 1, dtype=np.int16)
    for start in range(tokens):
        cheapest, chosen = zero + BLOCKED, 0
        for length in range(min(longest, tokens - start), 0, -1):
            if cost[start, length - 1] <= cheapest:
                cheapest, chosen = cost[start, length - 1], length
            end = start + length
            if cheapest < BLOCKED and (last_start[end] < 0 or best[start] + cheapest < best[end]):
                best[end] = best[start] + cheapest
                last_start[end], last_length[end] = start, chosen

    starts = np.empty(tokens, dtype=np.int32)
    lengths = np.empty(tokens, dtype=np.int32)
    entry = end = tokens
    while end > 0:
        entry -= 1
        starts[entry], lengths[entry] = last_start[end], last_length[end]
        end = int(last_start[end])
    return starts[entry:].copy(), lengths[entry:].copy()


@kernel
def costs_given(model: Model, chosen: Bools) -> Ints:
    """Pointer costs once the `chosen` strings are paid for; any other is paid at each use.

    So every choice has a cover, and the cover never costs more than the choice promises.
    """
    cost = model.pointer_cost.copy()
    for start in range(cost.shape[0]):
        for column in range(cost.shape[1]):
            string = model.string[start, column]
            if string == ONCE:
                break
            if not chosen[string]:
                cost[start, column] += model.string_cost[string]
    return cost


@kernel
def score(model: Model, starts: Ints, lengths: Ints) -> tuple[int, Bools]:
    """A cover's cost, and which repeated strings it uses."""
    used = np.zeros(len(model.length), dtype=np.bool_)
    total = 0
    for entry, start in enumerate(starts):
        total += model.pointer_cost[start, lengths[entry] - 1]
        string = model.string[start, lengths[entry] - 1]
        if string != ONCE and not used[string]:
            used[string] = True
            total += model.string_cost[string]
    return total, used
