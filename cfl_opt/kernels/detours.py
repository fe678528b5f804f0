"""What a cover loses or gains by going through one given pointer."""

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import kernel


@kernel
def detours(usable: Floats, cost: Floats) -> Floats:
    """For each pointer, the cheapest cover that has it at `cost`, less the cheapest of all.

    Other pointers cost `usable`. Both are [start, length − 1], and infinite where there is none.
    """
    tokens, longest = cost.shape
    before, after = np.full(tokens + 1, np.inf), np.full(tokens + 1, np.inf)
    before[0] = after[tokens] = 0.0
    for start in range(tokens):
        cheapest = np.inf
        for length in range(min(longest, tokens - start), 0, -1):
            cheapest = min(cheapest, usable[start, length - 1])
            before[start + length] = min(before[start + length], before[start] + cheapest)
    for start in range(tokens - 1, -1, -1):
        cheapest = np.inf
        for length in range(min(longest, tokens - start), 0, -1):
            cheapest = min(cheapest, usable[start, length - 1] + after[start + length])
            after[start + length - 1] = min(after[start + length - 1], cheapest)
    extra = np.full(cost.shape, np.inf)
    for start in range(tokens):
        for length in range(1, min(longest, tokens - start) + 1):
            through = before[start] + cost[start, length - 1] + after[start + length]
            extra[start, length - 1] = through - before[tokens]
    return extra


@kernel
def cheapest_rivals(extra: Floats, string: Ints, owner: Ints) -> Floats:
    """For each token, the least `extra` of a pointer over it whose string is not its `owner`."""
    tokens, longest = extra.shape
    rival = np.full(tokens, np.inf)
    for start in range(tokens):
        for column in range(longest):
            if extra[start, column] < np.inf:
                for j in range(start, start + column + 1):
                    if string[start, column] != owner[j]:
                        rival[j] = min(rival[j], extra[start, column])
    return rival
