"""Local search on the dictionary: add or drop one string, and repair the shortest path.

A string outside the dictionary may still be used by paying for it each time, so every dictionary
has a cover. The path is kept as its increments best[j + 1] − best[j]. Each depends only on the
k − 1 before it, so a repair can end once k − 1 in a row are unchanged.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .index import BLOCKED, ONCE, Model
from .jit import inlined, kernel

CHUNK_WORK = 30_000_000  # positions repaired × k


class Parse(NamedTuple):
    charge: Ints  # what a pointer pays for its string: 0 in the dictionary, else c(s)
    reach: Ints  # [start, t − 1]: the cheapest pointer from `start` over at least t tokens
    increment: Ints
    undo: Ints  # scratch: (position, old increment) pairs


@inlined
def _update_reach(costs: Ints, strings: Ints, charge: Ints, reach: Ints, start: int) -> bool:
    cheapest, changed = np.int64(BLOCKED), False
    for column in range(reach.shape[1] - 1, -1, -1):
        string = strings[start, column]
        cheapest = min(cheapest, costs[start, column] + (0 if string == ONCE else charge[string]))
        changed |= reach[start, column] != cheapest
        reach[start, column] = cheapest
    return changed


@inlined
def _increment_at(reach: Ints, increment: Ints, position: int) -> int:
    least, behind = np.int64(reach[np.uint64(position), 0]), 0
    for back in range(1, min(reach.shape[1], position + 1)):
        start = np.uint64(position - back)
        if reach[start, np.uint64(back)] == BLOCKED:
            break
        behind += increment[start]
        least = min(least, reach[start, np.uint64(back)] - behind)
    return int(least)


@kernel
def parse_with(model: Model, chosen: Bools) -> Parse:
    tokens = len(model.string)
    charge = model.string_cost.copy()
    for string, is_chosen in enumerate(chosen):
        charge[string] *= not is_chosen
    reach = np.zeros(model.string.shape, dtype=np.int32)
    increment = np.zeros(tokens, dtype=np.int32)
    costs, strings = model.pointer_cost, model.string
    for position in range(tokens):
        _update_reach(costs, strings, charge, reach, position)
        increment[position] = _increment_at(reach, increment, position)
    return Parse(charge, reach, increment, np.empty((tokens, 2), dtype=np.int32))


def try_moves(
    model: Model, parse: Parse, strings: Ints, tolerance: Floats, checkpoint: Callable[[], None]
) -> int:
    """Flip each of `strings` in turn, unless that costs more than its `tolerance`.

    Returns the change in cost. A repair can run the length of a document, so the work between
    checkpoints is counted, not estimated.
    """
    total = done = 0
    while done < len(strings):
        checkpoint()
        change, tried = _try_some(model, parse, strings[done:], tolerance[done:], CHUNK_WORK)
        total, done = total + change, done + tried
    return total


@kernel
def _try_some(
    model: Model, parse: Parse, strings: Ints, tolerance: Floats, budget: int
) -> tuple[int, int]:
    charge, reach, increment, undo = parse
    costs, string_at, all_starts = model.pointer_cost, model.string, model.starts
    tokens, longest = reach.shape
    total = 0
    for move, string in enumerate(strings):
        if budget <= 0:
            return total, move
        own_cost, length = model.string_cost[string], model.length[string]
        low, high = model.first[string], model.first[string + 1]
        is_drop = charge[string] == 0
        charge[string] = own_cost - charge[string]
        change = -np.int64(own_cost) if is_drop else np.int64(own_cost)
        logged = position = horizon = 0
        entry = low
        # A drop only gets dearer as it goes, so it is abandoned as soon as it is too dear.
        while entry < high or position < horizon:
            budget -= longest
            if position >= horizon:
                if is_drop and change > tolerance[move]:
                    break
                position = all_starts[entry]
            if entry < high and all_starts[entry] == position:
                entry += 1
                if _update_reach(costs, string_at, charge, reach, position):
                    horizon = max(horizon, position + length)
                elif position >= horizon:
                    continue
            new = _increment_at(reach, increment, position)
            if new != increment[position]:
                undo[logged, 0], undo[logged, 1] = position, increment[position]
                logged += 1
                change += new - increment[position]
                increment[position] = new
                horizon = max(horizon, min(position + longest, tokens))
            position += 1

        if change <= tolerance[move]:
            total += int(change)
            continue
        charge[string] = own_cost - charge[string]
        for undone in range(low, entry):
            _update_reach(costs, string_at, charge, reach, all_starts[undone])
        for undone in range(logged):
            increment[undo[undone, 0]] = undo[undone, 1]
    return total, len(strings)
