"""Combine the better parts of two covers, exactly, by a minimum cut.

The pointers that only one cover has fall into stretches of text, and each stretch may follow
either cover. A string that only one cover has is paid for if any stretch that uses it follows that
cover. Choosing for all stretches at once is a selection problem (Rhys, 1970).
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ..._support.arrays import Bools, Floats, Ints
from ...kernels.model import Model
from ..presolve import Encoding

UNCUTTABLE = 2**30
OLD, NEW = 0, 1  # the network's source and sink; every other node ends on the side of one


def fuse(model: Model, old: Encoding, new: Encoding) -> Bools:
    """A dictionary that costs no more than either cover. Ties follow `new`, to keep moving."""
    pointer_at = np.full((2, len(model.first)), -1, dtype=np.int32)
    for side, cover in enumerate((old, new)):
        pointer_at[side, cover.starts] = cover.pointers
    differing = np.flatnonzero(pointer_at[OLD] != pointer_at[NEW])
    pointer_at = pointer_at[:, differing]
    lengths = np.where(pointer_at >= 0, model.length[pointer_at], 0)
    reached = np.maximum.accumulate(differing + lengths.max(axis=0))
    stretch_at = 1 + np.cumsum(differing >= np.append(0, reached[:-1]))

    disputed = np.flatnonzero(old.used != new.used)
    first_string = int(stretch_at.max(initial=1)) + 1
    node_of = np.zeros(len(old.used), dtype=np.int32)
    node_of[disputed] = first_string + np.arange(len(disputed))

    edges = []
    saving = np.zeros(first_string)
    for side, cover in enumerate((old, new)):
        present = lengths[side] > 0
        pointers = pointer_at[side, present]
        stretches, strings = stretch_at[present], node_of[model.string[pointers]]
        costs = np.bincount(stretches, model.cost[pointers], first_string)
        saving += costs if side == OLD else -costs
        own = disputed[cover.used[disputed]]
        edges.append(_pay(side, node_of[own], model.string_cost[own]))
        needs = stretches[strings > 0], strings[strings > 0]
        edges.append(np.broadcast_arrays(*(needs if side == OLD else needs[::-1]), UNCUTTABLE))
    for side, loss in ((OLD, saving), (NEW, -saving)):
        edges.append(_pay(side, np.flatnonzero(loss > 0), loss[loss > 0]))

    tails, heads, capacities = map(np.concatenate, zip(*edges, strict=True))
    follows_old = _source_side(tails, heads, capacities, first_string + len(disputed))
    chosen = old.used.copy()
    chosen[disputed] = follows_old[first_string:] == old.used[disputed]
    return chosen


def _pay(side: int, nodes: Ints, costs: Ints | Floats) -> tuple[Ints, ...]:
    """Edges that are cut, at these costs, when the nodes end on `side`."""
    ends = (nodes, NEW) if side == OLD else (OLD, nodes)
    return np.broadcast_arrays(*ends, costs)


def _source_side(tails: Ints, heads: Ints, capacities: Ints, nodes: int) -> Bools:
    ends = tails.astype(np.int32), heads.astype(np.int32)
    network = csr_array((capacities.astype(np.int64), ends), shape=(nodes, nodes))
    network.data = np.minimum(network.data, UNCUTTABLE).astype(np.int32)
    unsaturated = network - maximum_flow(network, OLD, NEW).flow > 0
    side = np.zeros(nodes, dtype=np.bool_)
    side[breadth_first_order(unsaturated, OLD, return_predecessors=False)] = True
    return side
