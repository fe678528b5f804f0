"""The primal-dual iteration on a working set.

One step of Chambolle and Pock's method, with x = (w, z) and diagonal step sizes, is

    x⁺ = the projection onto {0 ≤ w_p ≤ z_s ≤ 1} of x + (Xᵀy − cost) / stiffness
    y⁺ = max(0, y + price_step · (1 − X(2w⁺ − w)))

and the rows of the cuts are treated like those of X. The next point is the reflection 2x⁺ − x,
drawn by a shrinking share towards the point where the round began (Halpern's iteration).

The text is worked in blocks of whole documents. No sum crosses a block or a group, so the
arithmetic is the same however they are dealt out to threads.
"""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import kernel
from .prices import Cuts
from .working_set import WorkingSet

CUT_WEIGHT = 0.3  # rows of cuts are long, and at full weight would shorten every step they touch
NEWTON_TOLERANCE = 1e-2
GROUPS_PER_BATCH = 1024

Blend = tuple[float, float, float]


class Round(NamedTuple):
    """Step sizes, anchors and scratch space. `dual` holds y and then the cuts' prices."""

    block_start: Ints
    block_pointer: Ints
    stiffness: Floats
    member_stiffness: Floats  # the same values in the order of the groups' members
    trial: Floats  # the pull on each variable, and after projection its reflection
    level: Floats  # z⁺ of each group
    value_anchor: Floats
    dual: Floats
    dual_step: Floats
    dual_anchor: Floats


@kernel
def begin(working: WorkingSet, cuts: Cuts, dual: Floats, blocks: Ints, balance: float) -> Round:
    """Steps are reciprocals of row and column sums (Pock and Chambolle, 2011), times `balance`."""
    pointers, tokens = len(working.start), blocks[-1]
    stiffness = np.zeros(len(working.value), dtype=np.float32)
    dual_step = np.zeros(len(dual) + 1, dtype=np.float32)
    block_pointer = np.zeros(len(blocks), dtype=np.int64)
    block = 0
    for pointer in range(pointers):
        stiffness[pointer] = balance * (working.end[pointer] - working.start[pointer])
        dual_step[working.start[pointer]] += 1
        dual_step[working.end[pointer]] -= 1
        while working.start[pointer] >= blocks[block + 1]:
            block += 1
            block_pointer[block] = pointer
    block_pointer[block + 1 :] = pointers
    degree = 0.0
    for position in range(tokens):
        degree += dual_step[position]
        dual_step[position] = balance / max(degree, 1.0)
    for cut in range(len(cuts.demand)):
        degree = 0.0
        for entry in range(cuts.first[cut], cuts.first[cut + 1]):
            stiffness[cuts.variable[entry]] += balance * CUT_WEIGHT * cuts.coefficient[entry]
            degree += cuts.coefficient[entry]
        dual_step[tokens + cut] = balance * CUT_WEIGHT / max(degree, 1.0)
    trial = np.zeros(len(stiffness), dtype=np.float32)
    level = working.value[pointers:].copy()
    anchor = working.value.copy()
    by_member = np.empty(len(working.members), dtype=np.float32)
    for entry, pointer in enumerate(working.members):
        by_member[entry] = stiffness[pointer]
    return Round(
        blocks,
        block_pointer,
        stiffness,
        by_member,
        trial,
        level,
        anchor,
        dual,
        dual_step,
        dual.copy(),
    )


@kernel
def iterate(working: WorkingSet, cuts: Cuts, state: Round, steps: int) -> None:
    """A whole round on one thread."""
    blocks, groups = len(state.block_start) - 1, len(state.level)
    for step in range(steps):
        blend = blend_at(step, steps)
        pull(working, state, 0, blocks)
        pull_by_cuts(cuts, state)
        project_groups(working, state, 1, groups, blend)
        move(working, state, 0, blocks, blend)
        move_cut_prices(cuts, state, blend)


@kernel
def blend_at(step: int, steps: int) -> Blend:
    """The weights of x⁺, x and the anchor. A round's last step is plain, to end within bounds."""
    share = 1 / (step + 2)
    return (1.0, 0.0, 0.0) if step == steps - 1 else (2 - 2 * share, share - 1, share)


@kernel
def pull(working: WorkingSet, state: Round, first_block: int, last_block: int) -> None:
    """trial = stiffness · x + Xᵀy − cost, by prefix sums of y."""
    for block in range(first_block, last_block):
        low, high = state.block_start[block], state.block_start[block + 1]
        prices, before = state.dual[low:high], np.empty(high - low + 1)
        total = before[0] = 0.0
        for j in range(len(prices)):
            total += prices[j]
            before[j + 1] = total
        part = slice(state.block_pointer[block], state.block_pointer[block + 1])
        start, end, trial, origin = (
            working.start[part],
            working.end[part],
            state.trial[part],
            np.uint64(low),
        )
        for p in range(len(trial)):
            trial[p] = before[end[p] - origin] - before[start[p] - origin]
        stiffness, value, cost = state.stiffness[part], working.value[part], working.cost[part]
        for p in range(len(trial)):
            trial[p] = stiffness[p] * value[p] + (trial[p] - cost[p])
    if first_block == 0:
        for g in range(len(working.start), len(working.value)):
            state.trial[g] = state.stiffness[g] * working.value[g] - working.cost[g]


@kernel
def pull_by_cuts(cuts: Cuts, state: Round) -> None:
    trial, variable, coefficient = state.trial, cuts.variable, cuts.coefficient
    for cut in range(len(cuts.demand)):
        price = np.float32(state.dual[state.block_start[-1] + cut])
        if price != 0:
            for entry in range(np.uint64(cuts.first[cut]), np.uint64(cuts.first[cut + 1])):
                trial[variable[entry]] += price * coefficient[entry]


@kernel
def project_groups(working: WorkingSet, state: Round, low: int, high: int, blend: Blend) -> None:
    """Find each z⁺: where the pointers that press against it balance its own pull.

    The balance is convex and piecewise linear in z, so Newton's method ends in a few steps.
    """
    members, first, value = working.members, working.first, working.value
    trial, stiffness, level, anchor = state.trial, state.stiffness, state.level, state.value_anchor
    zero, one = np.float32(0), np.float32(1)
    for batch in range(low, high, GROUPS_PER_BATCH):
        # Scattered reads overlap only in a loop that does nothing else.
        origin, last = first[batch], min(batch + GROUPS_PER_BATCH, high)
        pointers, weights = members[origin : first[last]], state.member_stiffness[origin:]
        pulls = np.empty(len(pointers), dtype=np.float32)
        for entry in range(len(pointers)):
            pulls[entry] = trial[pointers[entry]]
        for group in range(np.uint64(batch), np.uint64(last)):
            own, z = np.uint64(len(working.start)) + group, level[group]
            for _ in range(30):  # rounding could make two sets of pointers alternate
                force, weight = trial[own], stiffness[own]
                for entry in range(first[group] - origin, first[group + np.uint64(1)] - origin):
                    presses = np.float32(pulls[entry] > weights[entry] * z)
                    force += presses * pulls[entry]
                    weight += presses * weights[entry]
                old, z = z, min(max(force, zero) / max(weight, np.float32(1e-30)), one)
                if abs(z - old) < NEWTON_TOLERANCE:
                    break
            level[group] = z
            trial[own] = z + z - value[own]
            value[own] = blend[0] * z + blend[1] * value[own] + blend[2] * anchor[own]


@kernel
def move(
    working: WorkingSet, state: Round, first_block: int, last_block: int, blend: Blend
) -> None:
    """Clip each w to its string's z⁺, and step the prices by how far each token is from covered.

    Loops that look values up are kept apart from the arithmetic, so that the latter vectorises.
    """
    new, old, anchored = np.float32(blend[0]), np.float32(blend[1]), np.float32(blend[2])
    for block in range(first_block, last_block):
        part = slice(state.block_pointer[block], state.block_pointer[block + 1])
        trial, stiffness, value = state.trial[part], state.stiffness[part], working.value[part]
        group, anchor, level = working.group[part], state.value_anchor[part], state.level
        ceiling = np.empty(len(trial), dtype=np.float32)
        for p in range(len(trial)):
            ceiling[p] = level[group[p]]
        for p in range(len(trial)):
            stepped = min(max(trial[p] / stiffness[p], np.float32(0)), ceiling[p])
            trial[p] = stepped + stepped - value[p]
            value[p] = new * stepped + old * value[p] + anchored * anchor[p]

        low, high = state.block_start[block], state.block_start[block + 1]
        start, end, origin = working.start[part], working.end[part], np.uint64(low)
        coverage = np.zeros(high - low + 1)
        for p in range(len(trial)):
            coverage[start[p] - origin] += trial[p]
            coverage[end[p] - origin] -= trial[p]
        total = 0.0
        for j in range(len(coverage)):
            total += coverage[j]
            coverage[j] = total
        y, step, y_anchor = (
            state.dual[low:high],
            state.dual_step[low:high],
            state.dual_anchor[low:high],
        )
        for j in range(len(y)):
            price = max(0.0, y[j] + step[j] * (1 - coverage[j]))
            y[j] = blend[0] * price + blend[1] * y[j] + blend[2] * y_anchor[j]


@kernel
def move_cut_prices(cuts: Cuts, state: Round, blend: Blend) -> None:
    trial, variable, coefficient, dual = state.trial, cuts.variable, cuts.coefficient, state.dual
    for cut in range(len(cuts.demand)):
        shortfall, row = np.float32(cuts.demand[cut]), state.block_start[-1] + cut
        for entry in range(np.uint64(cuts.first[cut]), np.uint64(cuts.first[cut + 1])):
            shortfall -= coefficient[entry] * trial[variable[entry]]
        price = max(0.0, dual[row] + state.dual_step[row] * shortfall)
        dual[row] = blend[0] * price + blend[1] * dual[row] + blend[2] * state.dual_anchor[row]


@kernel
def lagrangian(working: WorkingSet, cuts: Cuts, state: Round) -> float:
    """cost · x + y · (1 − Xw). It is no bound, but nears the LP's value long before one does."""
    tokens = state.block_start[-1]
    pull(working, state, 0, len(state.block_start) - 1)
    pull_by_cuts(cuts, state)
    total = working.paid
    for price in state.dual[:tokens]:
        total += price
    for cut, demand in enumerate(cuts.demand):
        total += state.dual[tokens + cut] * demand
    for variable, value in enumerate(working.value):
        total += (state.stiffness[variable] * value - state.trial[variable]) * value
    return float(total)
