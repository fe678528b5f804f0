"""Pick the few pointers, strings and cuts that are in use, or nearly so, at the present prices."""

from typing import NamedTuple

import numpy as np

from .._support.arrays import Floats, Ints
from .jit import helper, kernel, signed
from .model import FREE, IN, PAID, Cuts, Model, Point, Scaling
from .prices import ReducedCosts

ABSENT = -1  # the group of a string that stays at z = 0; PAID is that of one held at z = 1
SHORT = 8
SAFE_SURPLUS = 1.5  # a string whose surplus is this many times its cost is held at z = 1
CUT_WEIGHT = 0.3  # rows of cuts are long, and at full weight would shorten every step they touch
BUDGET_WEIGHT = 0.5
STRING_WIDTH = 0.15  # of the budget's price
NEARLY_TIGHT = 0.1
POINTERS, GROUPS, ROWS, PLACES = range(4)  # the entries of `WorkingSet.sizes`


class WorkingSet(NamedTuple):
    """A smaller LP, whose variables are its pointers, by group, and then its groups.

    A group is a string whose z may move. Its pointers are first[g] up to first[g + 1].
    Every array has room for the whole model; only the pages that get written take memory.
    """

    sizes: Ints
    first: Ints
    start: Ints
    end: Ints
    origin: Ints  # each variable's pointer or string in the model
    cost: Floats
    value: Floats
    stiffness: Floats  # the reciprocal of each variable's step size
    trial: Floats
    anchor: Floats
    dual: Floats  # y, μ, and then the prices of `rows`
    dual_step: Floats
    dual_anchor: Floats
    potential: Floats
    flow: Ints  # a row for each thread: changes in coverage along the text, and then Σ z
    rows: Cuts  # the cuts that take part
    row_origin: Ints
    group_of: Ints  # for each string of the model
    allowance: Floats  # for each group: how far from worth using a pointer of it may be
    variable_of: Ints  # for each pointer of the model; empty without cuts


@kernel
def select(
    model: Model,
    scaling: Scaling,
    cuts: Cuts,
    point: Point,
    reduced: ReducedCosts,
    width: float,
    work: WorkingSet,
) -> None:
    """Keep whatever is positive, or has a reduced cost below `width` typical prices.

    Step sizes are reciprocals of row and column sums (Pock and Chambolle, 2011).
    """
    tokens, scale, sizes = len(model.first) - 1, scaling.scale, work.sizes
    status, z, group_of, mu = point.status, point.z, work.group_of, point.dual[tokens]
    groups, places = signed(1), model.budget + 1
    least_width = max(width * scaling.least, STRING_WIDTH * mu)
    for s in range(len(status)):
        own, surplus = reduced.net_cost[s] / scale + mu, reduced.surplus[s] / scale
        group_of[s] = ABSENT
        if status[s] == IN or (
            status[s] == FREE and z[s] >= 1 and surplus > SAFE_SURPLUS * own + least_width
        ):
            group_of[s], z[s], places = PAID, 1, places - 1
        elif status[s] != FREE:
            z[s] = 0
        elif z[s] > 0 or own - surplus < least_width:
            work.allowance[groups] = width * min(1, 1 - (own - surplus) / least_width)
            group_of[s], groups = groups, groups + 1
    work.allowance[PAID], work.allowance[ABSENT] = width, 0
    pointers = _list_pointers(model, scaling, point.w, reduced, groups, work)
    sizes[POINTERS], sizes[GROUPS], sizes[PLACES] = pointers, groups, places

    # A budget that cannot bind leaves its price at 0.
    budget_step = BUDGET_WEIGHT * max(mu, scaling.least) * (groups > places + 1 or mu > 0)
    for s in range(len(status)):
        if group_of[s] != ABSENT:
            own_z = pointers + group_of[s]
            work.origin[own_z], work.cost[own_z] = s, model.string_cost[s]
            work.value[own_z], work.stiffness[own_z] = z[s], budget_step
    degree = 0
    for j in range(tokens):
        degree, work.flow[0, j] = degree + work.flow[0, j], 0
        work.dual[j], work.dual_step[j] = point.dual[j], scaling.typical[j] / max(degree, 1)
    work.dual[tokens], work.dual_step[tokens], work.flow[0, tokens] = mu, budget_step / groups, 0
    sizes[ROWS] = _list_cuts(cuts, point, work) if len(cuts.demand) else 0


@helper
def _list_pointers(
    model: Model, scaling: Scaling, w: Floats, reduced: ReducedCosts, groups: int, work: WorkingSet
) -> int:
    """Long strings that occur once are many and alike, and would shorten every step. Only the best
    from each start joins in one round."""
    first, length, string, cost = model.first, model.length, model.string, model.cost
    potential, bonus, scale, group_of = (
        reduced.potential,
        reduced.bonus,
        scaling.scale,
        work.group_of,
    )
    listed, starts, kept = work.trial.view(np.uint32), work.anchor.view(np.uint32), 0
    for start in range(len(first) - 1):
        typical = scaling.typical[start] * scale
        best, least_loss = -1, work.allowance[PAID] * typical
        for p in range(first[start], first[start + 1]):
            group = group_of[string[p]]
            loss = cost[p] * scale + potential[start] - potential[start + length[p]]
            loss -= bonus[p] if len(bonus) else 0
            w[p] *= group != ABSENT
            is_near = max(0, loss) < work.allowance[group] * typical
            if length[p] > SHORT and string[p] == PAID:
                is_near = False
                if loss < least_loss and w[p] == 0:
                    best, least_loss = p, loss
            # Written in any case and kept by counting, since a branch here is mispredicted.
            listed[kept], starts[kept] = p, start
            kept += (w[p] > 0) | is_near
        if best >= 0:
            listed[kept], starts[kept], kept = best, start, kept + 1

    cursor = work.first[1:]  # as each group fills up, its cursor moves on to the next one's first
    for group in range(groups + 2):
        work.first[group] = 0
    for entry in range(kept):
        cursor[group_of[string[listed[entry]]] + 1] += 1
    for group in range(groups):
        cursor[group + 1] += cursor[group]
    for p in range(len(work.variable_of)):
        work.variable_of[p] = ABSENT
    for entry in range(kept):
        p, start = listed[entry], starts[entry]
        own = cursor[group_of[string[p]]]
        cursor[group_of[string[p]]] += 1
        work.start[own], work.end[own], work.origin[own] = start, start + length[p], p
        work.cost[own], work.value[own] = cost[p], w[p]
        work.stiffness[own] = scaling.typical[start] * length[p]
        work.flow[0, start] += 1
        work.flow[0, start + length[p]] -= 1
        if len(work.variable_of):
            work.variable_of[p] = own
    return kept


@helper
def _list_cuts(cuts: Cuts, point: Point, work: WorkingSet) -> int:
    """Those that have a price or are nearly tight, with the paid strings moved to the right."""
    rows, pointers, before = work.rows, len(point.w), work.flow.shape[1] - 1
    count = kept = rows.first[0] = 0
    for cut in range(len(cuts.demand)):
        demand, supply, degree = cuts.demand[cut], np.float32(0), np.float32(0)
        for entry in range(cuts.first[cut], cuts.first[cut + 1]):
            variable, coefficient = cuts.variable[entry], cuts.coefficient[entry]
            if variable < pointers:
                own = signed(work.variable_of[variable])
            else:
                group = work.group_of[variable - pointers]
                demand -= coefficient * np.float32(group == PAID)
                own = work.sizes[POINTERS] + group if group > PAID else ABSENT
            rows.variable[kept], rows.coefficient[kept] = own, coefficient
            kept += own != ABSENT
        for entry in range(rows.first[count], kept):
            supply += rows.coefficient[entry] * work.value[rows.variable[entry]]
            degree += abs(rows.coefficient[entry])
        price, weight = point.dual[before + cut], CUT_WEIGHT * cuts.typical[cut]
        if price == 0 and (demand <= 0 or supply > demand + NEARLY_TIGHT):
            kept = signed(rows.first[count])
            continue
        for entry in range(rows.first[count], kept):
            work.stiffness[rows.variable[entry]] += weight * abs(rows.coefficient[entry])
        work.dual[before + count], work.dual_step[before + count] = price, weight / max(degree, 1)
        rows.first[count + 1], rows.demand[count], work.row_origin[count] = kept, demand, cut
        count += 1
    return count


@kernel
def store(model: Model, work: WorkingSet, point: Point) -> float:
    """Copy the working set's point back, and return its Lagrangian, cost · x + dual · (b − Ax).

    That is no bound, but it nears the LP's value long before one does.
    """
    tokens, pointers, rows = len(model.first) - 1, work.sizes[POINTERS], work.rows
    mu, potential = np.float64(work.dual[tokens]), work.potential
    total = potential[tokens] - mu * work.sizes[PLACES]
    for p in range(pointers):
        point.w[work.origin[p]] = work.value[p]
        total += (work.cost[p] + potential[work.start[p]] - potential[work.end[p]]) * work.value[p]
    for own in range(pointers + 1, pointers + work.sizes[GROUPS]):
        point.z[work.origin[own]] = work.value[own]
        total += (work.cost[own] + mu) * work.value[own]
    for s in range(len(point.z)):
        total += model.string_cost[s] * (work.group_of[s] == PAID)
    for j in range(tokens + 1):
        point.dual[j] = work.dual[j]
    for row in range(work.sizes[ROWS]):
        price = point.dual[tokens + 1 + work.row_origin[row]] = work.dual[tokens + 1 + row]
        total += price * rows.demand[row]
        for entry in range(rows.first[row], rows.first[row + 1]):
            total -= price * rows.coefficient[entry] * work.value[rows.variable[entry]]
    return float(total)
