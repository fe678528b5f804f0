"""Pick the few pointers and strings that are in use, or nearly worth using, at current prices."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .index import BLOCKED, ONCE, Model
from .jit import kernel
from .prices import FREE, IN, OUT, Cuts, Market

ABSENT, PAID = -1, 0  # the group of a string that is left at z = 0, or held at z = 1
SHORT = 8
SAFE_SURPLUS = 1.5  # a string whose surplus is this many times its cost is held at z = 1


class Point(NamedTuple):
    """A primal and a dual point of the relaxation."""

    w: Floats  # [start, length − 1]
    z: Floats
    y: Floats
    cut_prices: Floats


class WorkingSet(NamedTuple):
    """A smaller LP, whose variables are its pointers, by position, and then its groups.

    A group is a string whose z may move. Its pointers are members[first[g]:first[g + 1]].
    """

    start: Ints
    end: Ints
    group: Ints
    string: Ints  # of each group; entry PAID is unused
    first: Ints
    members: Ints
    cost: Floats
    value: Floats
    paid: float  # the cost of the strings held at z = 1


@kernel
def group_strings(forced: Ints, z: Floats, market: Market, margin: int) -> Ints:
    """Each string's group, or PAID, or ABSENT."""
    groups = 1
    group_of = np.full(len(z), ABSENT, dtype=np.int32)
    for string in range(len(z)):
        cost, surplus = market.net_cost[string], market.surplus[string]
        if forced[string] == IN or (
            forced[string] == FREE and z[string] >= 1 and surplus > SAFE_SURPLUS * cost + margin
        ):
            group_of[string], z[string] = PAID, 1
        elif forced[string] == OUT:
            z[string] = 0
        elif z[string] > 0 or cost - surplus < margin:
            group_of[string] = groups
            groups += 1
    return group_of


@kernel
def select(model: Model, group_of: Ints, point: Point, market: Market, margin: int) -> WorkingSet:
    """Keep the pointers with w > 0, and those whose reduced cost is below `margin`.

    Long strings that occur once are many and alike, and would shorten every step. Only the best
    from each start joins in one round.
    """
    tokens, longest = model.string.shape
    starts = np.empty(tokens * longest, dtype=np.uint32)  # only the pages written take memory
    ends = np.empty(tokens * longest, dtype=np.uint32)
    groups = np.empty(tokens * longest, dtype=np.uint32)
    group_count = 1
    for group in group_of:
        group_count = max(group_count, group + 1)
    string_of = np.zeros(group_count, dtype=np.int32)
    allowance = np.full(group_count + 1, margin)
    allowance[ABSENT] = 0
    paid = 0.0
    for string, group in enumerate(group_of):
        if group == PAID:
            paid += model.string_cost[string]
        elif group != ABSENT:
            string_of[group] = string
            allowance[group] -= max(0, market.net_cost[string] - market.surplus[string])

    first = np.zeros(group_count + 1, dtype=np.uint32)
    kept = 0
    for start in range(tokens):
        covered, best_end, least_loss = 0, 0, margin
        for column in range(longest):
            if model.pointer_cost[start, column] == BLOCKED:
                break
            covered += market.prices[start + column]
            string = model.string[start, column]
            group = PAID if string == ONCE else group_of[string]
            loss = model.pointer_cost[start, column] * market.scale - covered
            loss -= market.bonus[start, column] if len(market.bonus) else 0
            # Written in any case and kept by counting, since a branch here is mispredicted.
            starts[kept], ends[kept], groups[kept] = start, start + column + 1, group
            point.w[start, column] *= group != ABSENT
            is_near = max(0, loss) < allowance[group]
            if string == ONCE and column >= SHORT and is_near:
                is_near = False
                if loss < least_loss and point.w[start, column] == 0:
                    least_loss, best_end = loss, start + column + 1
            kept += (point.w[start, column] > 0) | is_near
        if best_end:
            starts[kept], ends[kept], groups[kept] = start, best_end, PAID
            kept += 1

    for group in groups[:kept]:
        first[group + 1] += group != PAID
    for group in range(group_count):
        first[group + 1] += first[group]
    cursor = first.copy()
    members = np.empty(first[-1], dtype=np.uint32)
    cost = np.zeros(kept + group_count, dtype=np.float32)
    value = np.ones(kept + group_count, dtype=np.float32)
    for pointer in range(kept):
        start = starts[pointer]
        column = int(np.int64(ends[pointer] - start)) - 1
        cost[pointer], value[pointer] = model.pointer_cost[start, column], point.w[start, column]
        if groups[pointer] != PAID:
            members[cursor[groups[pointer]]] = pointer
            cursor[groups[pointer]] += 1
    for group in range(1, group_count):
        cost[kept + group] = model.string_cost[string_of[group]]
        value[kept + group] = point.z[string_of[group]]
    return WorkingSet(
        starts[:kept], ends[:kept], groups[:kept], string_of, first, members, cost, value, paid
    )


@kernel
def restrict_cuts(cuts: Cuts, working: WorkingSet, group_of: Ints, point: Point) -> Cuts:
    """The cuts over the working set's variables, with the paid strings moved to the right."""
    longest, pointers = point.w.shape[1], len(working.start)
    variable_of = np.full(point.w.size if len(cuts.demand) else 0, ABSENT, dtype=np.int32)
    for pointer in range(pointers if len(cuts.demand) else 0):
        start, end = np.int64(working.start[pointer]), np.int64(working.end[pointer])
        variable_of[start * longest + end - start - 1] = pointer
    first, demand = cuts.first.copy(), cuts.demand.copy()
    variables = np.empty(len(cuts.variable), dtype=np.uint32)
    coefficients = np.empty(len(cuts.variable), dtype=np.float32)
    kept = 0
    for cut in range(len(demand)):
        for entry in range(cuts.first[cut], cuts.first[cut + 1]):
            string = cuts.variable[entry] - len(variable_of)
            variable = variable_of[cuts.variable[entry]] if string < 0 else group_of[string]
            if string >= 0 and variable == PAID:
                demand[cut] -= cuts.coefficient[entry]
            elif variable != ABSENT:
                variables[kept] = variable if string < 0 else pointers + variable
                coefficients[kept] = cuts.coefficient[entry]
                kept += 1
        first[cut + 1] = kept
    return Cuts(first, variables[:kept], coefficients[:kept], demand, cuts.number)


@kernel
def store(working: WorkingSet, point: Point) -> None:
    """Copy the working set's values back into the whole point."""
    pointers = len(working.start)
    for pointer in range(pointers):
        column = np.int64(working.end[pointer] - working.start[pointer]) - 1
        point.w[working.start[pointer], column] = working.value[pointer]
    for group in range(1, len(working.string)):
        point.z[working.string[group]] = working.value[pointers + group]
