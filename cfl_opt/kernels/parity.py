"""Small sets of items whose equations cancel modulo 2, and whose parities add up to 1."""

import heapq
from typing import NamedTuple

import numpy as np

from .._support.arrays import Bools, Floats, Ints
from .jit import allocating_kernel

BITS = 256  # the equations that one search may meet
WORDS = BITS // 64
MOST_NEIGHBOURS = 64  # items that join by one equation; a common string has thousands
MOST_WORK = 3_000_000  # items queued in one call, which then takes a fraction of a second


class Lists(NamedTuple):
    """List i is `entries[first[i]:first[i + 1]]`."""

    first: Ints
    entries: Ints


class _Room(NamedTuple):
    """A vector is three bit sets: its equations, the pivots that it sums, and its parity."""

    basis: Ints  # a vector for each bit
    vector: Ints
    pivot_item: Ints  # for each bit
    bit_of: Ints  # for each equation
    met_by: Ints  # the same: the seed that met it last
    queued_by: Ints  # for each item
    is_taken: Bools  # the same


def odd_sets(equations: Lists, items: Lists, is_odd: Bools, size: Floats, seeds: Ints) -> Lists:
    """For each seed, at most one such set near it. `equations` lists each item's, and vice versa.

    Items join a Gaussian elimination in order of their distance from the seed, until one of them
    is an odd sum of earlier ones. In a graph, that is Dijkstra's search for a short odd cycle.
    """
    room = _Room(  # made out here, since code that makes arrays is slow to compile
        basis=np.zeros((BITS, 2 * WORDS + 1), dtype=np.uint64),
        vector=np.zeros(2 * WORDS + 1, dtype=np.uint64),
        pivot_item=np.empty(BITS, dtype=np.int64),
        bit_of=np.zeros(len(items.first), dtype=np.int64),
        met_by=np.full(len(items.first), -1),
        queued_by=np.full(len(is_odd), -1),
        is_taken=np.zeros(len(is_odd), dtype=np.bool_),
    )
    first, found = _search(equations, items, is_odd, size, seeds, room)
    return Lists(np.array(first), np.array(found)[1:])


@allocating_kernel
def _search(
    equations: Lists, items: Lists, is_odd: Bools, size: Floats, seeds: Ints, room: _Room
) -> tuple[list[int], list[int]]:
    """`Lists.first`, and the entries after one that only gives the list its type."""
    basis, vector, pivot_item, bit_of, met_by, queued_by, is_taken = room
    first, found, work, one = [0], [0], 0, np.uint64(1)
    for seed in seeds:
        if is_taken[seed] or work > MOST_WORK:
            continue
        pivot_item[:], queued_by[seed], met = -1, seed, 0
        queue = [(0.0, seed)]
        while queue:
            distance, item = heapq.heappop(queue)
            own = equations.entries[equations.first[item] : equations.first[item + 1]]
            if met + len(own) > BITS:
                break
            vector[:] = 0
            vector[-1] = is_odd[item]
            for equation in own:
                if met_by[equation] != seed:
                    met_by[equation], bit_of[equation] = seed, met
                    met += 1
                    low = items.first[equation]
                    count = items.first[equation + 1] - low
                    for entry in range(min(count, MOST_NEIGHBOURS)):
                        other = items.entries[low + (seed + entry) % count]
                        if queued_by[other] != seed:
                            queued_by[other], work = seed, work + 1
                            heapq.heappush(queue, (distance + size[other], other))
                vector[bit_of[equation] >> 6] ^= one << np.uint64(bit_of[equation] & 63)

            bit = met - 1
            while bit >= 0:
                if vector[bit >> 6] >> np.uint64(bit & 63) & one:
                    if pivot_item[bit] < 0:
                        break
                    for word in range(len(vector)):
                        vector[word] ^= basis[bit, word]
                bit -= 1 if vector[bit >> 6] else (bit & 63) + 1
            if bit >= 0:
                vector[WORDS + (bit >> 6)] ^= one << np.uint64(bit & 63)
                pivot_item[bit] = item
                for word in range(len(vector)):
                    basis[bit, word] = vector[word]
            elif vector[-1]:
                found.append(item)
                for bit in range(met):
                    if vector[WORDS + (bit >> 6)] >> np.uint64(bit & 63) & one:
                        found.append(pivot_item[bit])
                for entry in range(first[-1] + 1, len(found)):
                    is_taken[found[entry]] = True
                first.append(len(found) - 1)
                break
    return first, found
