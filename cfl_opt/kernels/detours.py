"""What a cover loses or gains by going through one given pointer.

Pointer p covers `length[p]` tokens from `start[p]`. Pointers are sorted by their start.
"""

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .jit import allocating_kernel


@allocating_kernel
def detours(
    tokens: int, start: Ints, length: Ints, cost: Floats, usable: Bools, overlap: bool
) -> Floats:
    """For each pointer, what the cheapest cover by `usable` ones costs more if it must take it."""
    before, after = np.full(tokens + 1, np.inf), np.full(tokens + 1, np.inf)
    before[0] = after[tokens] = 0.0
    for p in range(len(start)):
        if usable[p]:
            end = start[p] + length[p]
            for j in range(start[p] + 1 if overlap else end, end + 1):
                before[j] = min(before[j], before[start[p]] + cost[p])
    for p in range(len(start) - 1, -1, -1):
        if usable[p]:
            end = start[p] + length[p]
            for j in range(start[p], end if overlap else start[p] + 1):
                after[j] = min(after[j], cost[p] + after[end])
    extra = np.empty(len(start))
    for p in range(len(start)):
        extra[p] = before[start[p]] + cost[p] + after[start[p] + length[p]] - before[tokens]
    return extra
