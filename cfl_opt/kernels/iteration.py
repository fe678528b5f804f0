"""The primal-dual iteration on a working set.

One step of Chambolle and Pock's method, with x = (w, z) and diagonal step sizes, is

    x⁺ = the projection onto {0 ≤ w_p ≤ z_s ≤ 1} of x + (Xᵀy − cost) / stiffness
    y⁺ = y + dual_step · (1 − X(2w⁺ − w)), and at least 0 where pointers may overlap

and the budget and the cuts are treated like rows of X. The next point is the reflection 2x⁺ − x,
drawn by a shrinking share towards the point where the round began (Halpern's iteration).

Coverage is added up in integers, so the result is the same however threads share the pointers.
"""

import numpy as np

from .._support.arrays import Floats
from .jit import helper, kernel, summing_helper, unsigned
from .working_set import GROUPS, PLACES, POINTERS, ROWS, WorkingSet

NEWTON_TOLERANCE = 1e-2
WHOLE = 2.0**30  # the coverage of a token by a whole pointer
BEGIN, PRIMAL, DUAL = 1, 2, 4  # the phases of a round, which threads run one at a time

Blend = tuple[np.float32, np.float32, np.float32]
Share = tuple[int, int, int, int, int]  # a row of `flow`; a range of pointers; its groups


@kernel
def iterate(
    work: WorkingSet, overlap: bool, phases: int, share: Share, low: int, high: int, steps: int
) -> None:
    """Steps `low` up to `high`, of a round of so many `steps`."""
    tokens = len(work.potential) - 1
    if phases & BEGIN:
        for variable in range(work.sizes[POINTERS] + work.sizes[GROUPS]):
            work.anchor[variable] = work.value[variable]
        for row in range(tokens + 1 + work.sizes[ROWS]):
            work.dual_anchor[row] = work.dual[row]
        total = work.potential[0] = 0.0
        for j in range(tokens):
            total = work.potential[j + 1] = total + work.dual[j]
    for step in range(low, high):
        # The weights of x⁺, x and the anchor. A round's last step is plain, to end within bounds.
        pull = 1 / (step + 2)
        weights = (1.0, 0.0, 0.0) if step == steps - 1 else (2 - 2 * pull, pull - 1, pull)
        blend = np.float32(weights[0]), np.float32(weights[1]), np.float32(weights[2])
        if phases & PRIMAL:
            _primal_step(work, share, blend)
        if phases & DUAL:
            _dual_step(work, overlap, blend)


@helper
def _primal_step(work: WorkingSet, share: Share, blend: Blend) -> None:
    """Loops that look values up are kept apart from the arithmetic, which then vectorises."""
    trial, value, stiffness, cost = work.trial, work.value, work.stiffness, work.cost
    start, end, potential, rows, first = work.start, work.end, work.potential, work.rows, work.first
    flow, low, high = work.flow[share[0]], unsigned(share[1]), unsigned(share[2])
    tokens, zs = len(potential) - 1, unsigned(work.sizes[POINTERS])
    first_z, last_z = zs + unsigned(share[3]), zs + unsigned(share[4])
    zero, one = np.float32(0), np.float32(1)

    for p in range(low, high):
        trial[p] = potential[end[p]] - potential[start[p]]
    for own in range(first_z, last_z):
        trial[own] = -work.dual[tokens]
    for row in range(work.sizes[ROWS]):
        price = work.dual[tokens + 1 + row]
        if price != 0:
            for entry in range(unsigned(rows.first[row]), unsigned(rows.first[row + 1])):
                trial[rows.variable[entry]] += price * rows.coefficient[entry]
    for p in range(low, high):
        trial[p] = value[p] + (trial[p] - cost[p]) / stiffness[p]

    # z⁺ is where the pointers that press against it balance its own pull. The balance is convex
    # and piecewise linear in z, so Newton's method ends in a few steps.
    taken = 0
    for own in range(first_z, last_z):
        near, far = unsigned(first[own - zs]), unsigned(first[own - zs + unsigned(1)])
        own_force, z = stiffness[own] * value[own] + trial[own] - cost[own], value[own]
        for _ in range(30):  # rounding could make two sets of pointers alternate
            force, weight = _pressure(trial, stiffness, near, far, z)
            force, weight = force + own_force, weight + stiffness[own]
            old, z = z, min(max(force, zero) / max(weight, np.float32(1e-30)), one)
            if abs(z - old) < NEWTON_TOLERANCE:
                break
        for p in range(near, far):
            trial[p] = min(trial[p], z)
        trial[own] = z + z - value[own]
        value[own] = blend[0] * z + blend[1] * value[own] + blend[2] * work.anchor[own]
        taken += int(trial[own] * np.float32(WHOLE))
    flow[tokens + 1] = taken

    for p in range(low, high):
        stepped = min(max(trial[p], zero), one)
        trial[p] = stepped + stepped - value[p]
        value[p] = blend[0] * stepped + blend[1] * value[p] + blend[2] * work.anchor[p]
    for p in range(low, high):
        amount = int(trial[p] * np.float32(WHOLE))
        flow[start[p]] += amount
        flow[end[p]] -= amount


@summing_helper
def _pressure(
    trial: Floats, stiffness: Floats, low: int, high: int, z: float
) -> tuple[np.float32, np.float32]:
    """The force and the stiffness of the pointers that would rise above z."""
    force = weight = np.float32(0)
    for p in range(low, high):
        presses = stiffness[p] * np.float32(trial[p] > z)
        force, weight = force + presses * trial[p], weight + presses
    return force, weight


@helper
def _dual_step(work: WorkingSet, overlap: bool, blend: Blend) -> None:
    """Raise each price by how far the reflected point falls short in its row."""
    dual, step, anchor, rows, flow = (
        work.dual,
        work.dual_step,
        work.dual_anchor,
        work.rows,
        work.flow,
    )
    tokens, one = len(work.potential) - 1, np.float32(1)
    for thread in range(1, len(flow)):
        for j in range(tokens + 2):
            flow[0, j], flow[thread, j] = flow[0, j] + flow[thread, j], 0
    covered, total, floor = 0, 0.0, np.float32(0 if overlap else -np.inf)
    coverage = work.potential[1:]  # until the new prices are added up in it
    for j in range(tokens):
        covered, flow[0, j] = covered + flow[0, j], 0
        coverage[j] = covered
    for j in range(tokens):
        price = max(floor, dual[j] + step[j] * (one - np.float32(coverage[j] * (1 / WHOLE))))
        dual[j] = blend[0] * price + blend[1] * dual[j] + blend[2] * anchor[j]
    for j in range(tokens):
        total = work.potential[j + 1] = total + dual[j]
    flow[0, tokens] = 0
    shortfall = np.float32(flow[0, tokens + 1] / WHOLE - work.sizes[PLACES])
    for row in range(-1, work.sizes[ROWS]):  # the budget comes first
        if row >= 0:
            shortfall = rows.demand[row]
            for entry in range(unsigned(rows.first[row]), unsigned(rows.first[row + 1])):
                shortfall -= rows.coefficient[entry] * work.trial[rows.variable[entry]]
        own = tokens + 1 + row
        price = max(np.float32(0), dual[own] + step[own] * shortfall)
        dual[own] = blend[0] * price + blend[1] * dual[own] + blend[2] * anchor[own]
