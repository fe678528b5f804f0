"""The primal-dual iteration on a working set.

One step of Chambolle and Pock's method, with x = (w, z) and diagonal step sizes, is

    x⁺ = the projection onto {0 ≤ w_p ≤ z_s ≤ 1} of x + primal_step · (Xᵀy − cost)
    y⁺ = y + dual_step · (1 − X(2w⁺ − w)), and at least 0 where pointers may overlap

and the budget and the cuts are treated like rows of X. The next point is the reflection 2x⁺ − x,
drawn by a shrinking share towards the point where the round began (Halpern's iteration).

The first line works on a chunk of groups at a time, and the second on a block of documents. Each
fits the cache and depends on no other, so threads can share them and change no result.
"""

import numpy as np

from .._support.arrays import Floats
from . import lanes, working_set
from .jit import helper, kernel, prefetch, signed, summing_helper, unsigned
from .lanes import LANES
from .model import Cuts, Model, Point, Scaling
from .prices import Prices, add_surpluses, add_up, evaluate, round_prices
from .working_set import AHEAD, CHUNKS, GROUPS, PLACES, POINTERS, ROWS, Scratch, WorkingSet

NEWTON_TOLERANCE = np.float32(1e-2)
NEWTON_STEPS = 30  # at most, since rounding could make two sets of pointers alternate
CACHED_POINTERS = 200_000  # up to here, loading a variable ahead of its use only takes time
PRIMAL, SIDE_ROWS, COVER_ROWS = 1, 2, 4  # the phases of a step, which threads run one at a time
WHOLE_STEP = PRIMAL | SIDE_ROWS | COVER_ROWS
COVERED = 2**30  # coverage is added up in so many parts of 1: integers add faster than floats
ANCHOR_STEP = -1  # the number of the step that moves nothing, but drops the anchor

Blend = tuple[np.float32, np.float32, np.float32]  # the weights of x⁺, x and the anchor
Steps = tuple[int, int, int]  # from one step up to another, of a round of so many
Part = tuple[int, int, int]  # some phases, and of their work the i-th of so many parts


@kernel
def whole_round(
    model: Model,
    scaling: Scaling,
    cuts: Cuts,
    point: Point,
    prices: Prices,
    work: WorkingSet,
    scratch: Scratch,
    steps: int,
) -> tuple[float, int]:
    """Choose a working set, iterate on it, and leave the point's `prices` with their bound.

    It is one call, so that threads seldom wait for the GIL. Returns the estimate of the LP's value,
    and the size of a step.
    """
    blocks, allowance = model.blocks, scratch.allowance
    if len(cuts.demand):
        round_prices(scaling, cuts, point.dual, prices)  # for what the cuts offer
    working_set.choose_strings(model, scaling, point, work, allowance)
    working_set.choose_pointers(
        model, scaling, point, prices.bonus, allowance, blocks, scratch.reals
    )
    working_set.lay_out(model, scaling, cuts, point, work, scratch)
    # numba would compile `iterate` once more for each literal integer that it is given.
    whole = signed(WHOLE_STEP), signed(0), signed(1)
    iterate(model, work, point.dual, (signed(ANCHOR_STEP), steps, steps), whole, scratch)
    estimate = working_set.store(model, work, point)
    round_prices(scaling, cuts, point.dual, prices)
    add_surpluses(model, scaling.scale, prices, blocks, scratch.integers)
    evaluate(model, scaling, point.status, prices, point.margin)
    return estimate, work.sizes[POINTERS] + work.sizes[GROUPS] + work.rows.first[work.sizes[ROWS]]


@kernel
def iterate(
    model: Model, work: WorkingSet, dual: Floats, steps: Steps, part: Part, scratch: Scratch
) -> None:
    """A round begins with the step ANCHOR_STEP."""
    (phases, own, parts), chunks, blocks = part, work.sizes[CHUNKS], len(model.blocks) - 1
    for step in range(steps[0], steps[1]):
        # A round's last step is plain, to end within bounds.
        pull, is_last = 1 / (step + 2), step == steps[2] - 1
        weights = (1.0, 0.0, 0.0) if is_last else (2 - 2 * pull, pull - 1, pull)
        blend = np.float32(weights[0]), np.float32(weights[1]), np.float32(weights[2])
        moves = step != ANCHOR_STEP
        if phases & PRIMAL and moves:
            if work.sizes[ROWS]:
                _offer_cuts(work, dual)  # a round with cuts is not cut into parts
            for chunk in range(chunks * own // parts, chunks * (own + 1) // parts):
                _primal_step(work, chunk, blend, scratch)
        if phases & SIDE_ROWS:
            if moves:
                _side_step(work, dual, len(model.first) - 1, blend)
            else:
                _drop_anchor(work, dual)
            zs, mu = unsigned(work.sizes[POINTERS]), dual[len(model.first) - 1]
            for group in range(unsigned(work.sizes[GROUPS])):
                work.trial[zs + group] = -mu - work.cost[zs + group]
        if phases & COVER_ROWS:
            for block in range(blocks * own // parts, blocks * (own + 1) // parts):
                if moves:
                    _dual_step(model, work, dual, block, blend, scratch)
                else:
                    low = model.blocks[block]
                    add_up(dual, low, model.blocks[block + 1] - low, scratch.reals)
                _offer_prices(model, work, block, scratch.reals)


@helper
def _drop_anchor(work: WorkingSet, dual: Floats) -> None:
    for variable in range(work.sizes[POINTERS] + work.sizes[GROUPS]):
        work.anchor[variable] = work.value[variable]
    for row in range(len(dual)):
        work.dual_anchor[row] = dual[row]


@helper
def _primal_step(work: WorkingSet, chunk: int, blend: Blend, scratch: Scratch) -> None:
    trial, value, anchor, z, cap = work.trial, work.value, work.anchor, scratch.z, scratch.caps
    low, high = unsigned(work.chunks[chunk, 0]), unsigned(work.chunks[chunk + 1, 0])
    groups = unsigned(work.chunks[chunk, 1]), unsigned(work.chunks[chunk + 1, 1])
    for p in range(low, high):
        trial[p] = value[p] + (trial[p] - work.cost[p]) / work.inverse_step[p]
    for p in range(low, min(high, unsigned(work.first[1]))):
        cap[p - low] = 1
    _balance_groups(work, groups, scratch)

    for group in range(*groups):
        own, p = unsigned(work.sizes[POINTERS]) + group, unsigned(work.first[group])
        trial[own] = z[group] + z[group] - value[own]
        value[own] = blend[0] * z[group] + blend[1] * value[own] + blend[2] * anchor[own]
        while p < work.first[group + unsigned(1)]:  # the next group overwrites what is too many
            lanes.store(cap, p - low, lanes.spread(z[group]))
            p += unsigned(LANES)

    for p in range(low, high):
        stepped = min(max(trial[p], np.float32(0)), cap[p - low])
        trial[p] = stepped + stepped - value[p]
        value[p] = blend[0] * stepped + blend[1] * value[p] + blend[2] * anchor[p]


@helper
def _balance_groups(work: WorkingSet, groups: tuple[int, int], scratch: Scratch) -> None:
    """Find each z⁺, which is where the pointers that press against it balance its own pull.

    The balance is convex and piecewise linear in z, so Newton's method ends in a few steps. The
    groups take each step together, so that none has to wait for another's result.
    """
    trial, inverse_step, z, unsettled = work.trial, work.inverse_step, scratch.z, scratch.unsettled
    zs, count = unsigned(work.sizes[POINTERS]), groups[1] - groups[0]
    for group in range(*groups):
        z[group], unsettled[group - groups[0]] = work.value[zs + group], group
    for _ in range(NEWTON_STEPS):
        waiting, count = count, unsigned(0)
        for entry in range(waiting):
            group = unsigned(unsettled[entry])
            own, old = zs + group, z[group]
            low, high = unsigned(work.first[group]), unsigned(work.first[group + unsigned(1)])
            force, weight = _pressure(trial, inverse_step, low, high, old)
            force = max(force + inverse_step[own] * work.value[own] + trial[own], np.float32(0))
            z[group] = min(
                force / max(weight + inverse_step[own], np.float32(1e-30)), np.float32(1)
            )
            unsettled[count] = group
            count += unsigned(abs(z[group] - old) >= NEWTON_TOLERANCE)


@helper
def _pressure(
    trial: Floats, inverse_step: Floats, low: int, high: int, z: float
) -> tuple[np.float32, np.float32]:
    """The force and the inverse steps of the pointers that would rise above z."""
    force = weight = lanes.spread(0)
    while low < high:
        wanted = lanes.load(trial, low, high)
        presses = lanes.if_above(wanted, lanes.spread(z), lanes.load(inverse_step, low, high))
        force = lanes.add(force, lanes.multiply(presses, wanted))
        weight, low = lanes.add(weight, presses), low + unsigned(LANES)
    return lanes.total(force), lanes.total(weight)


@helper
def _dual_step(
    model: Model, work: WorkingSet, dual: Floats, block: int, blend: Blend, scratch: Scratch
) -> None:
    """Raise each token's price by how far the reflected point falls short of covering it.

    This leaves the new prices' sums in `scratch.reals`, as `add_up` would.
    """
    low, trial, slot = unsigned(model.blocks[block]), work.trial, work.slot
    size, step, anchor = unsigned(model.blocks[block + 1]) - low, work.dual_step, work.dual_anchor
    rise, sums = scratch.integers, scratch.reals  # of the coverage at each token; of prices
    for j in range(size + unsigned(1)):
        rise[j] = 0
    is_large = work.sizes[POINTERS] > CACHED_POINTERS
    for span in range(unsigned(work.block_first[block]), unsigned(work.block_first[block + 1])):
        if is_large:
            prefetch(trial, slot[span + unsigned(AHEAD)])
        start, amount = work.start[span] - low, signed(trial[slot[span]] * np.float32(COVERED))
        rise[start] += amount
        rise[start + work.length[span]] -= amount
    shortfall, total, floor = COVERED, 0.0, np.float32(0 if model.overlap else -np.inf)
    for j in range(size):
        shortfall, sums[j], old = shortfall - rise[j], total, dual[low + j]
        price = max(floor, old + step[low + j] * (np.float32(shortfall) / np.float32(COVERED)))
        price = dual[low + j] = blend[0] * price + blend[1] * old + blend[2] * anchor[low + j]
        total += price
    sums[size] = total


@helper
def _offer_prices(model: Model, work: WorkingSet, block: int, potential: Floats) -> None:
    low, trial, slot = unsigned(model.blocks[block]), work.trial, work.slot
    is_large = work.sizes[POINTERS] > CACHED_POINTERS
    for span in range(unsigned(work.block_first[block]), unsigned(work.block_first[block + 1])):
        if is_large:
            prefetch(trial, slot[span + unsigned(AHEAD)])
        start = work.start[span] - low
        trial[slot[span]] = potential[start + work.length[span]] - potential[start]


@helper
def _offer_cuts(work: WorkingSet, dual: Floats) -> None:
    rows = work.rows
    for row in range(work.sizes[ROWS]):
        price = dual[work.row_origin[row]]
        if price != 0:
            for entry in range(unsigned(rows.first[row]), unsigned(rows.first[row + 1])):
                work.trial[rows.variable[entry]] += price * rows.coefficient[entry]


@summing_helper
def _side_step(work: WorkingSet, dual: Floats, tokens: int, blend: Blend) -> None:
    """The dual step for the budget and the cuts."""
    rows, zs, taken = work.rows, work.sizes[POINTERS], 0.0
    for own in range(unsigned(zs + 1), unsigned(zs + work.sizes[GROUPS])):
        taken += work.trial[own]
    own, shortfall = tokens, np.float32(taken - work.sizes[PLACES])
    for row in range(-1, work.sizes[ROWS]):  # the budget comes first
        if row >= 0:
            own, shortfall = signed(work.row_origin[row]), rows.demand[row]
            for entry in range(unsigned(rows.first[row]), unsigned(rows.first[row + 1])):
                shortfall -= rows.coefficient[entry] * work.trial[rows.variable[entry]]
        price = max(np.float32(0), dual[own] + work.dual_step[own] * shortfall)
        dual[own] = blend[0] * price + blend[1] * dual[own] + blend[2] * work.dual_anchor[own]
